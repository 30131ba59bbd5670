"""The declarations. Every command imports this module, so it imports nothing heavy."""

from typing import TYPE_CHECKING, Annotated

from caseway.actions import Param, action

if TYPE_CHECKING:
    from caseway.model.event_log import EventLog
    from caseway_deadlines.deadline import Deadline

Days = Annotated[float, Param("How long a case may take.", min=0, unit="days")]


@action("Check a deadline", group="Explore", result_name="Deadline of {0}")
def check_deadline(log: "EventLog", *, days: Days = 7) -> "Deadline":
    """Find the cases that take too long, and the step at which their time runs out."""
    from caseway_deadlines.deadline import checked

    return checked(log, days)


@action("Filter by deadline", group="Filter")
def filter_late(log: "EventLog", *, days: Days = 7) -> "EventLog":
    """Keep the cases that take too long."""
    from caseway_deadlines.deadline import checked

    return log.keep_cases(checked(log, days).late)
