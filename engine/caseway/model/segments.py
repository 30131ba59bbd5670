"""Arrays cut into runs by offsets, as a log's events are cut into cases."""

from collections.abc import Iterator

import numpy as np

from caseway import progress

_BLOCK = 2**17


def blocks(size: int) -> Iterator[slice]:
    """A long array's rows in parts that stay in the processor's cache. Each is a checkpoint."""
    for first in range(0, size, _BLOCK):
        progress.checkpoint()
        yield slice(first, min(first + _BLOCK, size))


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where each run starts, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(offsets: np.ndarray) -> np.ndarray:
    """For each element, the run that it is in."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def positions(offsets: np.ndarray) -> np.ndarray:
    """For each element, how many come before it in its run."""
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))


def rows_of(offsets: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """The elements of the given runs, run after run."""
    lengths = offsets[runs + 1] - offsets[runs]
    packed = offsets_of(lengths)
    return np.arange(packed[-1]) + np.repeat(offsets[runs] - packed[:-1], lengths)


def order_within(offsets: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """The stable order that sorts each run by the keys. Runs already in order cost little."""
    order = np.arange(offsets[-1])
    early = np.zeros(max(0, len(order) - 1), bool)
    for key in reversed(keys):
        early = (key[1:] < key[:-1]) | ((key[1:] == key[:-1]) & early)
    early[offsets[1:-1] - 1] = False
    if early.any():
        owner = owners(offsets)
        rows = rows_of(offsets, np.flatnonzero(np.bincount(owner[1:][early])))
        order[rows] = rows[np.lexsort((*(key[rows] for key in reversed(keys)), owner[rows]))]
    return order


def carry_forward(values: np.ndarray, known: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each unknown value replaced by the last known one in its run, or else the run's first."""
    if known.all():
        return values
    source = np.where(known, np.arange(len(values)), 0)
    source[offsets[:-1]] = offsets[:-1]
    return values[np.maximum.accumulate(source)]


def first_largest(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Where each run, none of them empty, has its largest value."""
    largest = np.maximum.reduceat(values, offsets[:-1])
    places = np.flatnonzero(values == np.repeat(largest, np.diff(offsets)))
    return places[np.searchsorted(places, offsets[:-1])]
