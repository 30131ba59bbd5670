"""Methods that cannot scale say so before they start, and offer a sample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from caseway import progress
from caseway.errors import CasewayError
from caseway.parameters import Param, declared_parameters
from caseway.wording import counted

if TYPE_CHECKING:
    from caseway.model.event_log import EventLog

Pick = Literal["random", "latest", "earliest"]


@dataclass(frozen=True)
class Limit:
    """The most events that a method takes within a few minutes and gigabytes, on two cores."""

    events: int
    pick: Pick = "random"
    """How to draw the sample. A random one thins arrivals and queues, and the latest do not."""

    def cases_of(self, log: "EventLog") -> int:
        """A round number of cases that fits."""
        fitting = max(1, log.n_cases * self.events // log.n_events)
        unit = 10 ** max(0, len(str(fitting)) - 2)
        return fitting // unit * unit


LimitRule = Callable[["EventLog", Mapping[str, Any]], Limit | None]


class TooLarge(CasewayError):
    """Its message is for scripts. The window gives the reason, with buttons for the rest."""

    def __init__(self, reason: str, cases: int, pick: Pick) -> None:
        super().__init__(reason, cases, pick)
        self.reason, self.cases, self.pick = reason, cases, pick

    @property
    def sample(self) -> str:
        return described_sample(self.cases, self.pick)

    def __str__(self) -> str:
        return (
            f"{self.reason} Use {self.sample} with --sample {self.cases}, "
            "or all of them with --any-size."
        )


def described_sample(cases: int, pick: Pick) -> str:
    if pick == "random":
        return counted(cases, "random case")
    return f"the {pick} {counted(cases, 'case')}"


@dataclass(frozen=True, kw_only=True)
class SizeOptions:
    """What a script may say to an action that has a limit."""

    sample: Annotated[
        int | None,
        Param("Work on a sample of this many cases.", min=1, unset="All, up to the method's limit"),
    ] = None
    any_size: Annotated[bool, Param("Take the whole log, however long that takes.")] = False


SIZE_PARAMETERS = declared_parameters(SizeOptions)


def refuse_beyond(limit: Limit | None, log: "EventLog", title: str) -> None:
    if limit and log.n_events > limit.events:
        reason = (
            f"With these settings, “{title}” would be very slow or run out of memory beyond "
            f"{counted(limit.events, 'event')}, and this log has {log.n_events:,}."
        )
        raise TooLarge(reason, limit.cases_of(log), limit.pick)


def sample_of(log: "EventLog", cases: int, pick: Pick, values: Mapping[str, Any]) -> "EventLog":
    from caseway.exploration.filters.sampling import sampled

    if cases >= log.n_cases:
        return log
    progress.warn(f"Only {described_sample(cases, pick)} of {log.n_cases:,} were used.")
    return log.keep_cases(sampled(log, cases, pick, values.get("seed", 0)))
