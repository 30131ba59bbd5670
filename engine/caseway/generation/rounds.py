"""Many cases taking their steps at once: all the first steps, then all the second, and so on."""

from collections.abc import Iterator

import numpy as np

from caseway import progress
from caseway.compute import Array, Backend
from caseway.generation.size import check_size
from caseway.model import segments

PATIENCE = 2
"""A walk this many times as long as the longest real case takes the shortest way out."""


class Rounds:
    """Gathers the steps of new cases. A case takes part in every round until it ends."""

    def __init__(self, cases: int, backend: Backend) -> None:
        self._cases, self._backend, self._steps = cases, backend, 0
        self._rounds: list[tuple[Array, ...]] = []

    def __len__(self) -> int:
        return len(self._rounds)

    def add(self, walking: Array, *columns: Array) -> None:
        """The cases that take a step, and what there is to say of each step."""
        progress.checkpoint()
        self._rounds.append((walking, *columns))
        before, self._steps = self._steps, self._steps + walking.shape[0]
        if self._steps >> 20 > before >> 20:
            check_size(self._cases, self._steps)

    def by_case(self) -> list[np.ndarray]:
        """The cases' offsets, and then each column, case after case."""
        xp, fetch = self._backend.xp, self._backend.fetch
        case, *columns = (fetch(xp.concat(parts)) for parts in zip(*self._rounds, strict=True))
        offsets = segments.offsets_of(np.bincount(case, minlength=self._cases))
        position = np.repeat(np.arange(len(self)), [each[0].shape[0] for each in self._rounds])
        order = np.empty(len(case), np.int64)
        order[offsets[case] + position] = np.arange(len(case))
        return [offsets, *(column[order] for column in columns)]


def by_position(offsets: np.ndarray, backend: Backend) -> Iterator[tuple[int, Array]]:
    """The first rows of all cases, then the second rows of those that have one, and so on."""
    lengths = np.diff(offsets)
    # With the longest case first, those that go on are always a prefix.
    starts = backend.put(offsets[:-1][np.argsort(-lengths, kind="stable")])
    going_on = (len(lengths) - np.cumsum(np.bincount(lengths))[:-1]).tolist()
    for position, count in enumerate(going_on):
        progress.report(position / len(going_on))
        yield position, starts[:count] + position
