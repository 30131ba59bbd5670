"""Keeps a generator from reproducing, by chance, a real case that can be singled out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from caseway.evaluation.copying import gaps, signatures
from caseway.model import columns, segments
from caseway.model.event_log import EventLog

FEWEST_EVENTS = 5


@dataclass(frozen=True, eq=False)
class CopyGuard:
    """Holds hashes of the real cases of five or more events that occur only once."""

    protected: np.ndarray
    resolution: int

    @classmethod
    def fit(cls, log: EventLog, resolution: int) -> "CopyGuard":
        hashes = []
        # Gaps differ by an hour between local time and UTC where the clocks change.
        for start, end in ((log.start, log.end), (log.local_start, log.local_end)):
            both = _hashes(log.case_offsets, log.activity, log.resource, start, end, resolution)
            _, kind, counts = np.unique(
                both[0] * 31 + both[1], return_inverse=True, return_counts=True
            )
            hashes.append(
                both[:, (counts[kind] == 1) & (np.diff(log.case_offsets) >= FEWEST_EVENTS)]
            )
        return cls(np.unique(np.concatenate(hashes, axis=1)), resolution)

    def apart(self, log: EventLog, activities: Sequence[str], resources: Sequence[str]) -> EventLog:
        """The log with the last event of each copy moved on, until it is a copy no longer.

        The names are those of the real log.
        """
        activity = columns.translate(log.activity, log.activities, activities)
        resource = columns.translate(log.resource, log.resources, resources)
        start, end, offsets = log.start.copy(), log.end.copy(), log.case_offsets
        cases = np.flatnonzero(np.diff(offsets) >= FEWEST_EVENTS)
        while len(cases) and len(self.protected):
            rows, bounds = (
                segments.rows_of(offsets, cases),
                segments.offsets_of(np.diff(offsets)[cases]),
            )
            both = _hashes(
                bounds, activity[rows], resource[rows], start[rows], end[rows], self.resolution
            )
            found = self.protected[np.searchsorted(self.protected[:-1], both)] == both
            cases = cases[found.any(axis=0)]
            start[offsets[cases + 1] - 1] += self.resolution
            end[offsets[cases + 1] - 1] += self.resolution
        return replace(log, start=start, end=end)


def _hashes(
    offsets: np.ndarray,
    activity: np.ndarray,
    resource: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    resolution: int,
) -> np.ndarray:
    """Two per case, for gaps counted from the last start and from the last end."""
    who_did_what = activity.astype(np.int64) << 32 | resource + 1
    return np.array(
        [
            signatures(offsets, who_did_what, gaps(start, since, offsets, resolution))
            for since in (start, end)
        ]
    )
