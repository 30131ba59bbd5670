"""Where a generated log lies in time, and how finely its times are written."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from caseway.errors import CasewayError
from caseway.generation.weekly_clock import WeeklyClock
from caseway.model.event_log import EventLog
from caseway.model.times import DAY, HOUR, MINUTE, SECOND, from_datetime

_RESOLUTIONS = (DAY, HOUR, MINUTE, SECOND, 1000, 1)
_LATEST = from_datetime(datetime(9999, 12, 20))[0]


def arrival_events(log: EventLog, usable: np.ndarray) -> np.ndarray:
    """Each case's first event among those under a mask."""
    events = np.flatnonzero(usable)
    return events[np.diff(log.case[events], prepend=-1) > 0]


def resolution_of(log: EventLog, usable: np.ndarray) -> int:
    """The largest unit of which all local times are whole multiples."""
    times = np.concatenate([log.local_start[usable], log.local_end[usable]])
    return next(size for size in _RESOLUTIONS if not (times % size).any())


def check_range(last: float) -> None:
    if last > _LATEST:
        raise CasewayError("At this log's pace the cases would pass the year 9999. Ask for fewer.")


@dataclass(frozen=True)
class TimeFrame:
    last_arrival: int
    """In local time."""
    offset: int
    """The UTC offset of the last arrival, in which new times are written."""
    resolution: int
    """A log of dates gives dates, and a log of whole minutes whole minutes."""

    @classmethod
    def of(cls, log: EventLog, usable: np.ndarray) -> "TimeFrame":
        arrivals = arrival_events(log, usable)
        last = arrivals[log.start[arrivals].argmax()]
        offset = int(log.start_offset[last])
        return cls(int(log.start[last]) + offset * MINUTE, offset, resolution_of(log, usable))

    def arrivals(self, gaps: np.ndarray, clock: WeeklyClock, first: datetime | None) -> np.ndarray:
        """Local arrival times from the gap before each. A `first` without an offset is local."""
        if first is None:
            origin, least = self.last_arrival, self.resolution
        elif first.year == 1:
            raise CasewayError("The first arrival (--first-arrival) must be after the year 1.")
        else:
            origin = from_datetime(first)[0] + (self.offset * MINUTE if first.tzinfo else 0)
            gaps, least = np.append(0, gaps[1:]), 0
        check_range(origin + gaps.sum())
        readings = clock.reading(np.array(origin)) + np.cumsum(gaps).astype(np.int64)
        elapsed = np.maximum(self.rounded(clock.time(readings) - origin), least)
        elapsed[0] *= first is None
        return origin + elapsed

    def rounded(self, durations: np.ndarray) -> np.ndarray:
        return (durations + self.resolution // 2) // self.resolution * self.resolution

    def to_utc(self, local: np.ndarray) -> np.ndarray:
        return local - self.offset * MINUTE
