"""The numbers on a map, for its nodes and its paths."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from caseway.exploration.business_hours import BusinessHours
from caseway.exploration.maps.flow import Flow
from caseway.model import segments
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
    """For each group, or NaN if it is empty."""
    counts = np.bincount(group, minlength=size)
    offsets = segments.offsets_of(counts)
    ordered = values[np.argsort(group.astype(np.min_scalar_type(size)), kind="stable")]
    for low, high in zip(
        *(ends[counts > 2].tolist() for ends in (offsets[:-1], offsets[1:])), strict=True
    ):
        ordered[low:high].sort()
    first, some = offsets[:-1][counts > 0], counts[counts > 0]
    result = np.full(size, np.nan)
    result[counts > 0] = (ordered[first + (some - 1) // 2] + ordered[first + some // 2]) / 2
    return result


def _coverage(flow: Flow, group: np.ndarray, size: int, weights: np.ndarray) -> np.ndarray:
    pairs = np.sort(flow.variant_of_move.astype(np.int64) * size + group)
    variant, reached = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], max(size, 1))
    return np.bincount(reached, weights[variant], size).astype(float)


def _durations(
    flow: Flow, hours: BusinessHours | None, cases: np.ndarray | None
) -> tuple[tuple[np.ndarray, np.ndarray], ...]:
    """Service times with their activities, and waiting times with their paths."""
    log = flow.log
    start, end = _clock(log, hours)
    moves, path = flow.case_moves
    left, reached = moves.leaving(end, NO_TIME), moves.reaching(start, NO_TIME)
    waited = (left != NO_TIME) & (reached != NO_TIME)
    worked = log.timed & log.has_durations
    if cases is not None:
        waited, worked = waited & cases[moves.owner], worked & cases[log.case]
    # An activity that starts before the last one has ended did not wait at all.
    return (
        (log.activity[worked], np.maximum((end - start)[worked], 0)),
        (path[waited], np.maximum((reached - left)[waited], 0)),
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
    counts, totals = np.bincount(group, minlength=size), np.bincount(group, values, size)
    return np.where(
        counts > 0, totals / (np.maximum(counts, 1) if measure == "mean" else 1), np.nan
    )
