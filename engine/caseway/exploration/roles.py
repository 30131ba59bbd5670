"""Roles: groups of activities that the same people perform."""

import numpy as np

from caseway import progress
from caseway.model.columns import MISSING
from caseway.model.event_log import EventLog

_PEOPLE_AT_ONCE = 128


def workload(log: EventLog) -> np.ndarray:
    """How often each resource (column) performed each activity (row)."""
    known, shape = log.resource >= 0, (len(log.activities), len(log.resources))
    cells = log.activity[known].astype(np.int64) * shape[1] + log.resource[known]
    progress.checkpoint()
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def activity_roles(log: EventLog, similarity: float = 0.5) -> np.ndarray:
    """Each activity's role, numbered from the busiest; MISSING if nobody is named for it.

    Every activity starts as a role. The two whose performers overlap most are merged, for as
    long as they have at least `similarity` of their work in common.
    """
    work = workload(log)
    staffed = np.flatnonzero(work.any(axis=1))
    work, role = work[staffed], np.arange(len(staffed))
    # A row for each resource, as an activity's performers are then quick to pick out.
    shares = np.ascontiguousarray((work / work.sum(axis=1, keepdims=True)).T)

    def overlaps(index: int) -> np.ndarray:
        progress.checkpoint()
        own, common = shares[:, index], np.zeros(len(role))
        people = np.flatnonzero(own)
        for some in np.split(people, range(_PEOPLE_AT_ONCE, len(people), _PEOPLE_AT_ONCE)):
            theirs = shares.take(some, axis=0)
            common += np.minimum(theirs, own[some, None], out=theirs).sum(axis=0)
        common[index] = 0
        return common

    overlap = np.array([overlaps(index) for index in range(len(role))])
    while overlap.size and overlap.max() >= max(similarity, 1e-9):
        kept, merged = divmod(int(overlap.argmax()), len(role))
        role[role == merged] = kept
        work[kept] += work[merged]
        work[merged] = shares[:, merged] = overlap[merged] = overlap[:, merged] = 0
        shares[:, kept] = work[kept] / work[kept].sum()
        overlap[kept] = overlap[:, kept] = overlaps(kept)
    roles = np.full(len(log.activities), MISSING, np.int32)
    roles[staffed] = np.argsort(np.argsort(-work.sum(axis=1), kind="stable"))[role]
    return roles


def resource_roles(log: EventLog, role_of_activity: np.ndarray) -> np.ndarray:
    """Each resource's most frequent role, or MISSING."""
    by_role = np.zeros((role_of_activity.max(initial=0) + 2, len(log.resources)), np.int64)
    np.add.at(by_role, role_of_activity, workload(log))
    real = by_role[:-1]
    return np.where(real.any(axis=0), real.argmax(axis=0), MISSING).astype(np.int32)
