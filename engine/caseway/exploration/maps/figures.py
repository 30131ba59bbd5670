"""The numbers on a map, for its nodes and its paths."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from caseway.exploration.business_hours import BusinessHours
from caseway.exploration.maps.flow import Flow
from caseway.model.event_log import EventLog
from caseway.model.times import NO_TIME

Measure = Literal["frequency", "cases", "mean", "median", "total"]
TIME_MEASURES: tuple[Measure, ...] = ("mean", "median", "total")
MEASURES: tuple[Measure, ...] = ("frequency", "cases", *TIME_MEASURES)


@dataclass(frozen=True, eq=False)
class Figures:
    """Times are microseconds: service for nodes and waiting for paths. NaN where there is none."""

    nodes: np.ndarray
    paths: np.ndarray

    def of(self, node: int | None, path: int | None) -> float:
        """Of whichever is given."""
        return float(self.paths[path] if node is None else self.nodes[node])


def figures(
    flow: Flow,
    measures: tuple[Measure, ...],
    hours: BusinessHours | None = None,
    cases: np.ndarray | None = None,
) -> dict[Measure, Figures]:
    """Over all cases, or those under a mask."""
    variants = flow.log.variants
    of_cases = variants.of_case if cases is None else variants.of_case[cases]
    weights = np.bincount(of_cases, minlength=len(variants))
    found: dict[Measure, Figures] = {}
    if "frequency" in measures:
        paths = flow.count.astype(float) if cases is None else flow.weighed(weights)
        found["frequency"] = Figures(flow.through_nodes(paths), paths)
    if "cases" in measures:
        nodes = _coverage(flow, flow.source[flow.path_of_move], flow.end + 1, weights)
        nodes[flow.end] = nodes[flow.start]
        paths = _coverage(flow, flow.path_of_move, len(flow.source), weights)
        found["cases"] = Figures(nodes, paths)
    if timed := [measure for measure in measures if measure in TIME_MEASURES]:
        service, waiting = _durations(flow, hours, cases)
        for measure in timed:
            found[measure] = Figures(
                _statistic(measure, *service, flow.end + 1),
                _statistic(measure, *waiting, len(flow.source)),
            )
    return found


def medians(group: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """Of values that are not negative, for each group below `size`. NaN if it is empty."""
    bits = int(values.max(initial=0)).bit_length()
    # Group and value are sorted as one number. Only spans of centuries lose their last digits.
    dropped = max(bits + size.bit_length() - 63, 0)
    bits -= dropped
    keys = np.left_shift(group, bits, dtype=np.int64)
    keys |= values >> dropped if dropped else values
    keys.sort()
    offsets = np.searchsorted(keys, np.arange(size + 1) << bits)
    counts = np.diff(offsets)
    first, some = offsets[:-1][counts > 0], counts[counts > 0]
    middles = keys[[first + (some - 1) // 2, first + some // 2]] & ((1 << bits) - 1)
    result = np.full(size, np.nan)
    result[counts > 0] = middles.mean(axis=0) * 2**dropped
    return result


def _coverage(flow: Flow, group: np.ndarray, size: int, weights: np.ndarray) -> np.ndarray:
    pairs = np.sort(flow.variant_of_move.astype(np.int64) * size + group)
    variant, reached = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], max(size, 1))
    return np.bincount(reached, weights[variant], size).astype(float)


def _durations(
    flow: Flow, hours: BusinessHours | None, cases: np.ndarray | None
) -> tuple[tuple[np.ndarray, np.ndarray], ...]:
    """Service times with their activities, and waiting times with their paths.

    What does not count is put in a group after the last, which is quicker than removing it.
    """
    log = flow.log
    start, end = _clock(log, hours)
    rows, path = flow.onward_paths
    activity = log.activity
    counts = log.timed if cases is None else log.timed & np.repeat(cases, np.diff(log.case_offsets))
    ends = end[rows]
    waits = (start[rows] if log.has_durations else ends)[1:] - ends[:-1]
    if not counts.all():
        waits[~(log.timed[rows][1:] & log.timed[rows][:-1])] = 0
        path = np.where(counts[rows][1:] & counts[rows][:-1], path, len(flow.source))
        activity = np.where(counts, activity, flow.end + 1)
    worked = slice(None if log.has_durations else 0)
    services = end[worked] - start[worked]
    # An activity that starts before the last one has ended did not wait at all.
    return (
        (activity[worked], np.maximum(services, 0, out=services)),
        (path, np.maximum(waits, 0, out=waits)),
    )


def _clock(log: EventLog, hours: BusinessHours | None) -> tuple[np.ndarray, np.ndarray]:
    if hours is None:
        return log.start, log.end
    local = np.concatenate(
        [log.local_start, log.local_end] if log.has_durations else [log.local_end]
    )
    timed = local != NO_TIME
    local[timed] = hours.elapsed(local[timed])
    return local[: log.n_events], local[len(local) - log.n_events :]


def _statistic(measure: Measure, group: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    if measure == "median":
        return medians(group, values, size)
    group = group.astype(np.intp)
    counts, totals = (np.bincount(group, each, size)[:size] for each in (None, values))
    figure = totals / np.maximum(counts, 1) if measure == "mean" else totals
    return np.where(counts > 0, figure, np.nan)
