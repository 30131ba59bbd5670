"""Choosing cases by their sequence of activities."""

from collections.abc import Sequence

import numpy as np

from caseway.exploration.filters.typed import ticked
from caseway.model import columns, segments
from caseway.model.event_log import EventLog


def of_variants(
    log: EventLog,
    top: int | None,
    coverage: float | None,
    numbers: Sequence[int],
    sequence: Sequence[str],
) -> np.ndarray:
    """The cases of any of the variants asked for. They are numbered from 1."""
    variants = log.variants
    rank = np.arange(1, len(variants) + 1)
    chosen = np.isin(rank, numbers) | (rank <= (top or 0))
    if coverage is not None:
        chosen |= 100 * (np.cumsum(variants.counts) - variants.counts) < coverage * log.n_cases
    if sequence:
        ticked(sequence, log.activities)
        wanted = columns.translate(np.arange(len(sequence)), sequence, log.activities)
        alike = np.flatnonzero(np.diff(variants.offsets) == len(wanted))
        steps = variants.activity[segments.rows_of(variants.offsets, alike)]
        chosen[alike[(steps.reshape(-1, len(wanted)) == wanted).all(axis=1)]] = True
    return chosen[variants.of_case]


def with_endpoints(log: EventLog, first: Sequence[str], last: Sequence[str]) -> np.ndarray:
    opening, closing = log.activity[log.case_offsets[:-1]], log.activity[log.case_offsets[1:] - 1]
    return _any_of(log, first)[opening] & _any_of(log, last)[closing]


def between_endpoints(log: EventLog, first: Sequence[str], last: Sequence[str]) -> np.ndarray:
    """The events from each case's earliest `first` to its latest `last`."""
    rows, starts = np.arange(log.n_events), log.case_offsets[:-1]
    low = np.minimum.reduceat(np.where(_any_of(log, first)[log.activity], rows, len(rows)), starts)
    high = np.maximum.reduceat(np.where(_any_of(log, last)[log.activity], rows, -1), starts)
    return (rows >= low[log.case]) & (rows <= high[log.case])


def with_rework(log: EventLog, activities: Sequence[str], times: int) -> np.ndarray:
    """The cases that do one of the activities at least so many times."""
    variants, size = log.variants, max(len(log.activities), 1)
    counted = _any_of(log, activities)[variants.activity]
    pairs = segments.owners(variants.offsets).astype(np.int64) * size + variants.activity
    pairs = np.sort(pairs[counted])
    later = pairs[times - 1 :]
    chosen = np.zeros(len(variants), bool)
    chosen[later[later == pairs[: len(later)]] // size] = True
    return chosen[variants.of_case]


def _any_of(log: EventLog, activities: Sequence[str]) -> np.ndarray:
    """No activity named means all of them."""
    return ticked(activities, log.activities) | (not activities)
