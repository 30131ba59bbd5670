"""Observations in groups, each of which becomes a row of figures."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from caseway.exploration.maps.figures import medians
from caseway.model.event_log import EventLog
from caseway.model.statistics import Statistics
from caseway.model.times import NO_TIME, SECOND


class Groups:
    """Given each observation's group (or -1) and case. Its methods return a value per group."""

    def __init__(self, log: EventLog, group: np.ndarray, case: np.ndarray, size: int) -> None:
        self.log, self.size = log, size
        self._known = group >= 0
        self.group, self._case = group[self._known], case[self._known]

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, np.ndarray]:
        return self._distinct(self._case)

    def count(self, where: np.ndarray | None = None) -> np.ndarray:
        group = self.group if where is None else self.group[where[self._known]]
        return np.bincount(group, minlength=self.size)

    def different(self, codes: np.ndarray) -> np.ndarray:
        """How many different codes the observations have, not counting a missing one."""
        group, code = self._distinct(codes[self._known] + 1)
        return np.bincount(group[code > 0], minlength=self.size)

    def times(self, name: str, lengths: np.ndarray, known: np.ndarray) -> dict[str, np.ndarray]:
        """The median, mean and total of a length of time, if any observation has it."""
        if not known[self._known].any():
            return {}
        group = self.group[known[self._known]]
        lengths = np.maximum(lengths[self._known & known], 0)
        counts = np.bincount(group, minlength=self.size)
        totals = np.where(counts > 0, np.bincount(group, lengths, self.size) / SECOND, np.nan)
        return {
            f"median_{name}_seconds": medians(group, lengths, self.size) / SECOND,
            f"mean_{name}_seconds": totals / np.maximum(counts, 1),
            f"total_{name}_seconds": totals,
        }

    def cases(self) -> dict[str, np.ndarray]:
        counts = np.bincount(self._pairs[0], minlength=self.size)
        return {"cases": counts, "share_of_cases": counts / max(self.log.n_cases, 1)}

    def case_durations(self) -> dict[str, np.ndarray]:
        group, case = self._pairs
        timed = self.log.case_end[case] != NO_TIME
        if not timed.any():
            return {}
        lengths = np.maximum(self.log.case_duration[case[timed]], 0)
        return {"median_case_seconds": medians(group[timed], lengths, self.size) / SECOND}

    def statistics(
        self,
        table: Mapping[str, Any],
        facts: Mapping[str, Any] | None = None,
        *,
        ranked: bool = True,
    ) -> Statistics:
        """The groups that are not empty, with `ranked` the largest first."""
        counts = self.count()
        order = np.argsort(-counts, kind="stable") if ranked else np.arange(self.size)
        order = order[counts[order] > 0]
        row_of = np.zeros(self.size, np.int32)
        row_of[order] = np.arange(len(order))
        rows = pa.table(
            {name: pa.array(values, from_pandas=True) for name, values in table.items()}
        )
        group, case = self._pairs
        return Statistics(rows.take(order), row_of[group], case, self.log.n_cases, facts or {})

    def _distinct(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        keys = np.sort(codes.astype(np.int64) << 32 | self.group)
        keys = keys[np.diff(keys, prepend=-1) > 0]
        return keys.astype(np.int32), (keys >> 32).astype(np.int32)


def waits(log: EventLog) -> tuple[np.ndarray, np.ndarray]:
    """Each event's wait since the end of the one before, never negative, and where it is known."""
    known = log.timed & np.roll(log.timed, 1)
    known[log.case_offsets[:-1]] = False
    return np.where(known, np.maximum(log.start - np.roll(log.end, 1), 0), 0), known


def waiting_name(log: EventLog) -> str:
    """With one timestamp per event, the time since the last is not all waiting."""
    return "waiting" if log.has_durations else "interval"


def event_times(groups: Groups) -> dict[str, np.ndarray]:
    """For groups of events."""
    log = groups.log
    service = groups.times("service", log.end - log.start, log.timed & log.has_durations)
    times = service | groups.times(waiting_name(log), *waits(log))
    return {
        key: times[key]
        for kind in ("median", "mean", "total")
        for key in times
        if key.startswith(kind)
    }
