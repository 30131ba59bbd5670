"""The data-quality checks, for scripts. The window has them as a view."""

from typing import TYPE_CHECKING, Any

from caseway.actions import action

if TYPE_CHECKING:
    from caseway.model.event_log import EventLog


@action("Check data quality", group="Files", in_window=False)
def check_quality(log: "EventLog") -> dict[str, Any]:
    """Count placeholder dates, ties, duplicates, negative durations, gaps and cut-off cases."""
    from caseway.exploration import quality

    return quality.check_quality(log).summary()
