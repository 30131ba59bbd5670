"""Choosing a number of cases."""

import numpy as np

from caseway.model.event_log import EventLog
from caseway.model.times import NO_TIME


def sampled(log: EventLog, cases: int, pick: str, seed: int) -> np.ndarray:
    """A mask of cases drawn at random, or of those that started first or last."""
    if pick == "random":
        order = np.random.default_rng(seed).permutation(log.n_cases)
    else:
        order = np.argsort(log.case_start, kind="stable")[:: -1 if pick == "latest" else 1]
        # Cases without times are neither early nor late.
        order = order[np.argsort(log.case_start[order] == NO_TIME, kind="stable")]
    mask = np.zeros(log.n_cases, bool)
    mask[order[:cases]] = True
    return mask
