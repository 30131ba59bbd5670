"""The ways in which work stops short."""


class CasewayError(Exception):
    """A refusal that the user can act on. Its message says what to change."""


class Cancelled(BaseException):
    """The user stopped the job. Not an Exception, so that no error handler swallows it."""


class CasewayWarning(UserWarning):
    """Something that the user should know about a result that was still made."""
