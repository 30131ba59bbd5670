"""A clock that runs fast in the busy hours of the week, and stands still in the idle ones."""

from dataclasses import dataclass

import numpy as np

from caseway.model.times import DAY, HOUR, WEEK

_MONDAY = 4 * DAY
_HOURS = np.arange(7 * 24 + 1) * float(HOUR)


@dataclass(frozen=True, eq=False)
class WeeklyClock:
    """A week on it is as long as a real one. All times are local."""

    readings: np.ndarray
    """What it shows at each full hour of the week."""

    @classmethod
    def even(cls) -> "WeeklyClock":
        return cls(_HOURS)

    @classmethod
    def fit(cls, times: np.ndarray) -> "WeeklyClock":
        """Fewer than two weeks show no rhythm, and neither does a perfectly steady beat."""
        if np.ptp(times) < 2 * WEEK or not np.ptp(np.diff(np.sort(times))):
            return cls.even()
        counts = np.bincount((times - _MONDAY) % WEEK // HOUR, minlength=7 * 24)
        return cls(np.append(0, np.cumsum(counts)) / len(times) * WEEK)

    def reading(self, times: np.ndarray) -> np.ndarray:
        weeks, within = np.divmod(times - _MONDAY, WEEK)
        return weeks * WEEK + np.rint(np.interp(within, _HOURS, self.readings)).astype(np.int64)

    def time(self, readings: np.ndarray) -> np.ndarray:
        weeks, within = np.divmod(readings, WEEK)
        return _MONDAY + weeks * WEEK + np.interp(within, self.readings, _HOURS).astype(np.int64)
