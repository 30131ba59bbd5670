"""Role-based circadian event distribution."""

import numpy as np

from caseway.evaluation.observations import for_both_times, moments
from caseway.evaluation.wasserstein import circadian
from caseway.exploration.roles import activity_roles, resource_roles
from caseway.generation.weekly_clock import WEEK_HOURS
from caseway.model import columns
from caseway.model.event_log import EventLog
from caseway.model.times import hour_of_week


def event_roles(real: EventLog, synthetic: EventLog) -> tuple[np.ndarray, np.ndarray]:
    """Each event's role. Roles come from the real log; a resource has its most frequent one."""
    role_of_real = np.append(activity_roles(real), columns.MISSING)

    def roles(log: EventLog) -> np.ndarray:
        in_real = columns.translate(np.arange(len(log.activities)), log.activities, real.activities)
        return np.append(resource_roles(log, role_of_real[in_real]), columns.MISSING)[log.resource]

    return roles(real), roles(synthetic)


def rbced(real: EventLog, synthetic: EventLog) -> float | None:
    """The circadian event distance of each role's events, averaged over the roles."""
    if not all(log.span and log.resources for log in (real, synthetic)):
        return None
    logs = (real, synthetic)
    roles = event_roles(real, synthetic)
    # A table for each role, after one for those who have none.
    size = (max(int(each.max()) for each in roles) + 2) * WEEK_HOURS
    cells = (
        for_both_times(log, role + 1) * WEEK_HOURS + hour_of_week(moments(log).values)
        for log, role in zip(logs, roles, strict=True)
    )
    tables = (np.bincount(each, minlength=size).reshape(-1, 7, 24)[1:] for each in cells)
    costs = [circadian(a, b) for a, b in zip(*tables, strict=True) if a.any() or b.any()]
    return float(np.mean(costs)) if costs else None
