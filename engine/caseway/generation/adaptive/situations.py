"""What a case knows of itself when it takes a step: a row of small codes."""

from dataclasses import dataclass

import numpy as np

from caseway.compute import Array, Backend
from caseway.generation.walk import by_position
from caseway.model import segments, sequences

# Column 0 is the context trees' blank.
LAST, SECOND_LAST, THIRD_LAST, POSITION, REPEATS, AGE, LAST_WAIT, LAST_DURATION = range(1, 9)
NEXT, NEXT_WAIT, _UNTRACKED = range(9, 12)
_FIRST_COUNT = 12
GRADES = 10
"""Waits and durations are graded from 0, for none, to 9, against those of the same activity."""
_POSITIONS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18, 22, 27, 34, 45, 60, 90])
_QUANTILES = (0.15, 0.3, 0.45, 0.6, 0.72, 0.82, 0.9, 0.96)
_MOST_COUNT = 3
_MOST_REPEATS = 5
_TRACKED_ACTIVITIES = 20


@dataclass(frozen=True, eq=False)
class Moves:
    """The steps of some cases, as far as a situation cares."""

    activity: Array
    wait_grade: Array
    duration_grade: Array
    seconds: Array
    """What the step adds to the case's age."""

    def at(self, rows: Array) -> "Moves":
        return Moves(
            self.activity[rows],
            self.wait_grade[rows],
            self.duration_grade[rows],
            self.seconds[rows],
        )


@dataclass(frozen=True, eq=False)
class Layout:
    """After the fixed columns come how often each tracked activity was done, then case traits."""

    sizes: np.ndarray
    count_column: np.ndarray
    age_edges: np.ndarray

    @classmethod
    def fit(
        cls, moves: Moves, offsets: np.ndarray, n_activities: int, traits: np.ndarray
    ) -> "Layout":
        frequent = np.argsort(-np.bincount(moves.activity), kind="stable")[:_TRACKED_ACTIVITIES]
        count_column = np.full(n_activities, _UNTRACKED)
        count_column[frequent] = _FIRST_COUNT + np.arange(len(frequent))
        ages = sequences.running_sums(moves.seconds, offsets)
        edges = np.unique(np.quantile(ages, _QUANTILES).astype(np.int64))
        sizes = np.full(_FIRST_COUNT + len(frequent), _MOST_COUNT + 1)
        sizes[[LAST, SECOND_LAST, THIRD_LAST, NEXT]] = n_activities + 1
        sizes[[LAST_WAIT, LAST_DURATION, NEXT_WAIT]] = GRADES
        sizes[[POSITION, REPEATS, AGE]] = len(_POSITIONS) + 1, _MOST_REPEATS + 1, len(edges) + 1
        return cls(np.append(sizes, traits.max(axis=0) + 1), count_column, edges)

    @property
    def edge(self) -> int:
        """The code that stands for no activity: before the first one, or after the last."""
        return len(self.count_column)

    @property
    def past(self) -> list[int]:
        """The columns that are known before a step is chosen."""
        return [*range(LAST, NEXT), *range(_FIRST_COUNT, len(self.sizes))]

    def replayed(self, moves: Moves, offsets: np.ndarray, traits: np.ndarray) -> np.ndarray:
        """The situation before each real step, and after those the one at each case's end."""
        backend = Backend.on("cpu")
        cases, owner = Cases(self, traits, backend), segments.owners(offsets)
        table = cases.cells.reshape(len(traits), -1)
        before = np.empty((len(owner) + len(traits), len(self.sizes)), np.int32)
        for position, rows in by_position(offsets, backend):
            before[rows] = table[owner[rows]]
            cases.advance(owner[rows].astype(np.int64), moves.at(rows), position)
        before[len(owner) :] = table
        before[:, NEXT] = np.append(moves.activity, np.full(len(traits), self.edge))
        before[: len(owner), NEXT_WAIT] = moves.wait_grade
        return before


class Cases:
    """The situations of many cases, as one flat table on a device."""

    def __init__(self, layout: Layout, traits: np.ndarray, backend: Backend) -> None:
        self.width, self._backend = len(layout.sizes), backend
        table = np.zeros((len(traits), self.width), np.int64)
        table[:, [LAST, SECOND_LAST, THIRD_LAST]] = layout.edge
        table[:, self.width - traits.shape[1] :] = traits
        self.cells = backend.put(table.ravel())
        self._ages = backend.put(np.zeros(len(traits), np.int64))
        self._count_column, self._age_edges = map(
            backend.put, (layout.count_column, layout.age_edges)
        )

    def advance(self, cases: Array, moves: Moves, position: int) -> None:
        xp, cells, rows = self._backend.xp, self.cells, cases * self.width
        last, repeats = cells[rows + LAST], cells[rows + REPEATS]
        counts = rows + self._count_column[moves.activity]
        self._ages[cases] += moves.seconds
        cells[rows + THIRD_LAST] = cells[rows + SECOND_LAST]
        cells[rows + SECOND_LAST] = last
        cells[rows + LAST] = moves.activity
        cells[rows + REPEATS] = (repeats + (repeats < _MOST_REPEATS)) * (moves.activity == last)
        cells[rows + AGE] = xp.searchsorted(self._age_edges, self._ages[cases])
        cells[rows + LAST_WAIT] = moves.wait_grade
        cells[rows + LAST_DURATION] = moves.duration_grade
        cells[counts] = cells[counts] + (cells[counts] < _MOST_COUNT)
        cells[rows + POSITION] = int(np.searchsorted(_POSITIONS, position + 1, "right"))


def graded(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Each value's grade among the positive ones of its group. The high grades are narrow."""
    grades = np.zeros(len(values), np.int64)
    positive = np.flatnonzero(values > 0)
    order, first = sequences.grouped(group[positive])
    for rows in np.split(positive[order], first[1:-1]):
        if len(rows):
            edges = np.quantile(values[rows], _QUANTILES)
            grades[rows] = 1 + np.searchsorted(edges, values[rows])
    return grades
