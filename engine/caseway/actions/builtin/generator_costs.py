"""What the generators cost, and so how large a log an action can give them."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from caseway.actions import Limit

if TYPE_CHECKING:
    from caseway.model.event_log import EventLog
    from caseway.model.fitted_generator import FittedGenerator

_MOST_SECONDS, _MOST_MEGABYTES = 300, 8000
SCORING_SECONDS = 5
"""For a million events."""


class _Cost(NamedTuple):
    """For a million events, on two cores."""

    seconds_to_learn: float
    seconds_to_make: float
    megabytes_to_learn: int
    megabytes_more_to_make: int


_COSTS = {
    "adaptive": _Cost(5, 2.5, 400, 130),
    "transition-system": _Cost(3, 2, 330, 130),
    "lstm": _Cost(6, 9, 450, 200),
    "gan": _Cost(6, 9, 450, 200),
    "cvae": _Cost(6, 9, 450, 200),
    "simod": _Cost(6, 4, 420, 180),
    "dsim": _Cost(6, 11, 450, 230),
    "rims": _Cost(7, 20, 500, 1500),
    "agents": _Cost(6, 2, 420, 130),
}


def generator_limit(
    methods: Iterable[str],
    *,
    learned: float = 1,
    made: float = 0,
    runs: int = 1,
    seconds: float = 0,
    megabytes: float = 0,
) -> Limit:
    """Each method learns from a share of the log, and then makes a share of it in each run.

    `seconds` and `megabytes` are what else a run takes, for each million events made.
    """
    time, memory = 0.0, 0.0
    for cost in map(_COSTS.__getitem__, set(methods) or ["adaptive"]):
        time += learned * cost.seconds_to_learn + runs * made * (cost.seconds_to_make + seconds)
        more = cost.megabytes_more_to_make + megabytes
        memory = max(memory, cost.megabytes_to_learn + made * more)
    events = int(1e6 * min(_MOST_SECONDS / time, _MOST_MEGABYTES / memory))
    return Limit(round(events, 1 - int(math.log10(events))), "latest")


def check_room(log: "EventLog | FittedGenerator", cases: int, method: str = "adaptive") -> None:
    """Refuse, before any work, a number of cases like the log's that cannot be held."""
    from caseway.generation.size import BYTES_PER_EVENT, check_size

    each = max(BYTES_PER_EVENT, _COSTS[method].megabytes_more_to_make)
    check_size(cases, cases * log.n_events / max(log.n_cases, 1), each)
