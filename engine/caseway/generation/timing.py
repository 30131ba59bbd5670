"""When cases arrive, and how long after the one before each step comes."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from caseway.errors import CasewayError
from caseway.exploration.overview import outlying_events
from caseway.generation.distributions import Distribution, best_fit
from caseway.generation.steps import Steps
from caseway.generation.walk import Walks
from caseway.generation.weekly_clock import WeeklyClock
from caseway.model import sequences
from caseway.model.event_log import EventLog
from caseway.model.times import DAY, HOUR, MINUTE, SECOND, from_datetime

_RESOLUTIONS = (DAY, HOUR, MINUTE, SECOND, 1000, 1)
_LATEST = from_datetime(datetime(9999, 12, 20))[0]


@dataclass(frozen=True, eq=False)
class Timing:
    gaps: tuple[Distribution, ...]
    """Per symbol."""
    arrival_gap: Distribution
    """Measured on the arrival clock, so that no case arrives at an hour when none ever did."""
    arrival_clock: WeeklyClock
    last_arrival: int
    offset: int
    """The UTC offset of the last arrival, in which new times are written."""
    resolution: int
    """A log of dates gives dates, and a log of whole minutes whole minutes."""

    @classmethod
    def fit(cls, log: EventLog, steps: Steps) -> "Timing | None":
        """None for a log without times. Outlying dates teach it nothing."""
        usable = log.timed & ~outlying_events(log)
        if not usable.any():
            return None
        has_gap = usable[steps.event] & np.roll(usable[steps.event], 1)
        has_gap[steps.offsets[:-1]] = False
        rows = np.flatnonzero(has_gap)
        order, first = sequences.grouped(steps.symbol[rows])
        by_symbol = np.split((steps.time[rows] - steps.time[rows - 1])[order], first[1:-1])
        by_symbol += [np.zeros(0)] * (len(steps.alphabet) - len(by_symbol))

        events = np.flatnonzero(usable)
        arrivals = events[np.diff(log.case[events], prepend=-1) > 0]
        last = arrivals[log.start[arrivals].argmax()]
        local_arrivals = log.local_start[arrivals]
        clock = WeeklyClock.fit(local_arrivals)
        return cls(
            tuple(map(best_fit, by_symbol)),
            best_fit(np.diff(np.sort(clock.reading(local_arrivals)))),
            clock,
            int(log.start[last]),
            int(log.start_offset[last]),
            _resolution(np.concatenate([log.local_start[usable], log.local_end[usable]])),
        )

    def sample(
        self, walks: Walks, first_arrival: datetime | None, random: np.random.Generator
    ) -> np.ndarray:
        """A time for each step. A first arrival without an offset is in the log's local time."""
        arrivals = self._arrivals(len(walks.offsets) - 1, first_arrival, random)
        gaps = np.zeros(len(walks.symbol))
        order, first = sequences.grouped(walks.symbol)
        for distribution, rows in zip(self.gaps, np.split(order, first[1:-1]), strict=False):
            gaps[rows] = distribution.sample(len(rows), random)
        gaps[walks.offsets[:-1]] = 0
        _check_range(arrivals[-1] + np.add.reduceat(gaps, walks.offsets[:-1]).max())
        ages = sequences.running_sums(gaps.astype(np.int64), walks.offsets)
        return np.repeat(arrivals, np.diff(walks.offsets)) + self._rounded(ages)

    def _arrivals(
        self, cases: int, first: datetime | None, random: np.random.Generator
    ) -> np.ndarray:
        gaps, shift = self.arrival_gap.sample(cases, random), self.offset * MINUTE
        if first is None:
            origin, least = self.last_arrival + shift, self.resolution
        else:
            origin, least = from_datetime(first)[0] + (shift if first.tzinfo else 0), 0
            gaps[0] = 0
        _check_range(origin + gaps.sum())
        readings = self.arrival_clock.reading(np.array(origin)) + np.cumsum(gaps).astype(np.int64)
        elapsed = np.maximum(self._rounded(self.arrival_clock.time(readings) - origin), least)
        elapsed[0] *= first is None
        return origin - shift + elapsed

    def _rounded(self, times: np.ndarray) -> np.ndarray:
        return (times + self.resolution // 2) // self.resolution * self.resolution


def _resolution(times: np.ndarray) -> int:
    return next(size for size in _RESOLUTIONS if not (times % size).any())


def _check_range(last: float) -> None:
    if last > _LATEST:
        raise CasewayError("At this log's pace the cases would pass the year 9999. Ask for fewer.")
