"""The figures of a first look at a log."""

from dataclasses import dataclass

import numpy as np

from caseway.exploration.tally import Tally, time_edges
from caseway.model.event_log import EventLog
from caseway.model.times import NO_TIME

_TIMELINE_BINS = 150
_DURATION_BINS = 50


@dataclass(frozen=True, eq=False)
class Overview:
    timeline: Tally
    durations: Tally
    activities: Tally
    median_duration: float | None
    unfinished: np.ndarray
    outlying: np.ndarray


def overview(log: EventLog) -> Overview:
    outlying = log.cases_with(log.outlying)
    usual = log.well_timed
    timed_cases = log.case_end != NO_TIME
    # One placeholder date would squeeze every other case into the first bar.
    charted = np.flatnonzero(timed_cases & ~outlying)
    len(log.variants)  # Cached here, off the event loop.
    return Overview(
        _tally(log.local_end[usual], log.case[usual], _TIMELINE_BINS, dates=True),
        _tally(log.case_duration[charted], charted, _DURATION_BINS, dates=False),
        Tally.of_codes(log.activity, log.case, log.activities),
        float(np.median(log.case_duration[timed_cases])) if timed_cases.any() else None,
        unfinished_cases(log),
        outlying,
    )


def _tally(values: np.ndarray, case: np.ndarray, most: int, *, dates: bool) -> Tally:
    low, high = (int(values.min()), int(values.max())) if len(values) else (0, 0)
    return Tally.of_values(values, case, time_edges(low if dates else 0, high, most, dates=dates))


def unfinished_cases(log: EventLog, outlying: np.ndarray | None = None) -> np.ndarray:
    """Cases that more likely than not would have gone on, had the export been made later.

    For each activity, the events early enough to have shown their sequel tell how often it ends
    a case, and how long the next event takes otherwise. Bayes' rule does the rest.
    """
    usable = log.well_timed if outlying is None else log.timed & ~outlying
    unfinished = np.zeros(log.n_cases, bool)
    if not usable.any():
        return unfinished
    quiet_for = log.end[usable].max() - np.where(usable, log.end, 0)
    is_last = np.zeros(log.n_events, bool)
    is_last[log.case_offsets[1:] - 1] = True
    has_next = usable & ~is_last & np.roll(usable, -1)
    wait = np.maximum(np.roll(log.end, -1) - log.end, 0)
    by_activity = np.argsort(
        log.activity.astype(np.min_scalar_type(len(log.activities))), kind="stable"
    )
    for events in np.split(by_activity, np.cumsum(np.bincount(log.activity))[:-1]):
        events = events[usable[events]]
        waits, endings = np.sort(wait[events[has_next[events]]]), events[is_last[events]]
        if len(waits) and len(endings):
            settled = events[quiet_for[events] >= waits[int(0.95 * (len(waits) - 1))]]
            ends = is_last[settled].mean() if len(settled) else 1.0
            still_to_come = 1 - np.searchsorted(waits, quiet_for[endings], "right") / len(waits)
            unfinished[log.case[endings]] = (1 - ends) * still_to_come > ends
    return unfinished
