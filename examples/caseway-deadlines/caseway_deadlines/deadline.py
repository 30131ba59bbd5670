"""The analysis and its result. A dataclass of plain data is saved in projects as it is."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from caseway.errors import CasewayError
from caseway.model.artifact import TabularArtifact
from caseway.model.event_log import EventLog
from caseway.model.times import DAY

IN_TIME = -1


@dataclass(frozen=True, eq=False, repr=False)
class Deadline(TabularArtifact):
    kind: ClassVar[str] = "deadline check"

    days: float
    case_ids: pa.Array
    activities: tuple[str, ...]
    missed_at: np.ndarray
    """For each case, the activity of its first event to end too late, or IN_TIME."""

    @property
    def late(self) -> np.ndarray:
        return self.missed_at != IN_TIME

    def summary(self) -> dict[str, Any]:
        return {"cases": len(self.missed_at), "late_cases": int(self.late.sum())}

    def caption(self) -> str:
        return f"{self['late_cases']:,} of {self['cases']:,} late"

    def to_table(self) -> pa.Table:
        steps = pa.array(self.activities).take(pa.array(self.missed_at, mask=~self.late))
        return pa.table({"case_id": self.case_ids, "late": self.late, "missed_at": steps})


def checked(log: EventLog, days: float) -> Deadline:
    if not log.timed.any():
        raise CasewayError("A deadline needs events with times, and this log has none.")
    too_late = np.flatnonzero(log.timed & (log.end > log.case_start[log.case] + days * DAY))
    cases, first = np.unique(log.case[too_late], return_index=True)
    missed_at = np.full(log.n_cases, IN_TIME)
    missed_at[cases] = log.activity[too_late[first]]
    return Deadline(days, log.case_ids, tuple(log.activities), missed_at)
