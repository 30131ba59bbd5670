"""Role-based circadian event distribution."""

import numpy as np

from caseway.evaluation.observations import for_both_times, moments
from caseway.evaluation.wasserstein import circadian, week_table
from caseway.exploration.roles import activity_roles, resource_roles
from caseway.model import columns
from caseway.model.event_log import EventLog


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
    times = [moments(log).values for log in logs]
    roles = list(map(for_both_times, logs, event_roles(real, synthetic)))
    present = np.flatnonzero(np.bincount(np.concatenate(roles) + 1)[1:])
    costs = [
        circadian(week_table(times[0][roles[0] == role]), week_table(times[1][roles[1] == role]))
        for role in present
    ]
    return float(np.mean(costs)) if costs else None
