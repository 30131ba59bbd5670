"""Turning a selection of cases into a log."""

from typing import TYPE_CHECKING, Annotated

from caseway import progress
from caseway.actions import Param, action
from caseway.wording import counted

if TYPE_CHECKING:
    from caseway.model.event_log import EventLog


@action("Pick cases", group="Filter", in_window=False, in_thread=True, result_name="{0}, filtered")
def pick_cases(
    log: "EventLog",
    *,
    case_id: Annotated[tuple[str, ...], Param("The id of a case.", label="Cases")],
    remove: Annotated[bool, Param("Remove these cases and keep the others.")] = False,
) -> "EventLog":
    """Keep only the cases with the given ids."""
    named = log.cases_named(case_id)
    if absent := len(set(case_id)) - int(named.sum()):
        progress.warn(f"The log lacks {counted(absent, 'case')} of those asked for.")
    return log.keep_cases(named != remove)
