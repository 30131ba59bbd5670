"""When cases arrive, and how long after the one before each step comes."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from caseway.generation.distributions import Distribution, best_fit
from caseway.generation.steps import Steps
from caseway.generation.time_frame import TimeFrame, arrival_events, check_range
from caseway.generation.walk import Walks
from caseway.generation.weekly_clock import WeeklyClock
from caseway.model import sequences
from caseway.model.event_log import EventLog


@dataclass(frozen=True, eq=False)
class Timing:
    gaps: tuple[Distribution, ...]
    """Per kind of step: see `_kinds`."""
    effect: np.ndarray
    arrival_gap: Distribution
    """Measured on the arrival clock, so that no case arrives at an hour when none ever did."""
    arrival_clock: WeeklyClock
    frame: TimeFrame

    @classmethod
    def fit(cls, log: EventLog, steps: Steps) -> "Timing | None":
        """None for a log without times. Outlying dates teach it nothing."""
        usable = log.well_timed
        if not usable.any():
            return None
        has_gap = usable[steps.event] & np.roll(usable[steps.event], 1)
        has_gap[steps.offsets[:-1]] = False
        rows = np.flatnonzero(has_gap)
        order, first = sequences.grouped(_kinds(steps.symbol, steps.alphabet.effect)[rows])
        by_kind = np.split((steps.time[rows] - steps.time[rows - 1])[order], first[1:-1])
        by_kind += [np.zeros(0)] * (2 * len(steps.alphabet) - len(by_kind))

        arrivals = log.local_start[arrival_events(log, usable)]
        clock = WeeklyClock.fit(arrivals)
        arrival_gap = best_fit(np.diff(np.sort(clock.reading(arrivals))))
        # A kind that the log never timed takes the gaps of the symbol's other kind.
        gaps = (best_fit(own if len(own) else by_kind[n ^ 1]) for n, own in enumerate(by_kind))
        return cls(
            tuple(gaps), steps.alphabet.effect, arrival_gap, clock, TimeFrame.of(log, usable)
        )

    def sample(
        self, walks: Walks, first_arrival: datetime | None, random: np.random.Generator
    ) -> np.ndarray:
        """A local time for each step."""
        arrival_gaps = self.arrival_gap.sample(len(walks.offsets) - 1, random)
        arrivals = self.frame.arrivals(arrival_gaps, self.arrival_clock, first_arrival)
        gaps = np.zeros(len(walks.symbol))
        order, first = sequences.grouped(_kinds(walks.symbol, self.effect))
        for distribution, rows in zip(self.gaps, np.split(order, first[1:-1]), strict=False):
            gaps[rows] = distribution.sample(len(rows), random)
        gaps[walks.offsets[:-1]] = 0
        check_range(arrivals[-1] + np.add.reduceat(gaps, walks.offsets[:-1]).max())
        ages = sequences.running_sums(gaps.astype(np.int64), walks.offsets)
        return np.repeat(arrivals, np.diff(walks.offsets)) + self.frame.rounded(ages)


def _kinds(symbol: np.ndarray, effect: np.ndarray) -> np.ndarray:
    """Two for each symbol: taken while nothing is open, and while something is.

    Otherwise the days that a case lies idle before a step would be added to the work it overlaps.
    """
    change = effect[symbol]
    return 2 * symbol + (np.cumsum(change) > change)
