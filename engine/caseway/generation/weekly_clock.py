"""A clock that runs fast in the busy hours of the week, and stands still in the idle ones."""

from dataclasses import dataclass

import numpy as np

from caseway.model.times import HOUR, MONDAY, WEEK, hour_of_week

_HOURS = np.arange(7 * 24 + 1) * float(HOUR)
_CHANCE_DISPERSION = 1.35
"""Counts of 168 hours without a rhythm exceed this ratio to Poisson's about one time in 500."""


@dataclass(frozen=True, eq=False)
class WeeklyClock:
    """A week on it is as long as a real one. All times are local."""

    readings: np.ndarray
    """What it shows at each full hour of the week."""

    @classmethod
    def even(cls) -> "WeeklyClock":
        return cls(_HOURS)

    @classmethod
    def fit(cls, times: np.ndarray, weights: np.ndarray | None = None) -> "WeeklyClock":
        """Even, unless the times show a rhythm that chance or a steady beat does not explain."""
        if len(times) < 3 or np.ptp(times) < 2 * WEEK or not np.ptp(np.diff(np.sort(times))):
            return cls.even()
        hour = hour_of_week(times)
        every_hour = np.arange(times.min(), times.max() + HOUR, HOUR)[-1000 * 7 * 24 :]
        exposure = np.bincount(hour_of_week(every_hour), minlength=7 * 24)
        counts, expected = (
            np.bincount(hour, minlength=7 * 24),
            exposure / exposure.sum() * len(times),
        )
        if _dispersion(counts, expected) < _CHANCE_DISPERSION:
            return cls.even()
        # Where the days' shares and the hours' shares explain the counts, the rest is noise.
        trust = 1 - 1 / max(_dispersion(counts, _separable(counts)), 1)
        rates = np.bincount(hour, weights, minlength=7 * 24) / exposure
        rates = trust * rates + (1 - trust) * _separable(rates)
        return cls(np.append(0, np.cumsum(rates)) / rates.sum() * WEEK)

    @property
    def is_even(self) -> bool:
        return np.array_equal(self.readings, _HOURS)

    def reading(self, times: np.ndarray) -> np.ndarray:
        weeks, within = np.divmod(times - MONDAY, WEEK)
        return weeks * WEEK + np.rint(np.interp(within, _HOURS, self.readings)).astype(np.int64)

    def time(self, readings: np.ndarray) -> np.ndarray:
        weeks, within = np.divmod(readings, WEEK)
        return MONDAY + weeks * WEEK + np.interp(within, self.readings, _HOURS).astype(np.int64)


def _separable(week: np.ndarray) -> np.ndarray:
    table = week.reshape(7, 24)
    return np.outer(table.sum(axis=1), table.sum(axis=0)).ravel() / table.sum()


def _dispersion(counts: np.ndarray, expected: np.ndarray) -> float:
    """About 1 if only chance parts the counts from what was expected."""
    possible = expected > 0
    return float(((counts - expected)[possible] ** 2 / expected[possible]).mean())
