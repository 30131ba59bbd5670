"""Collecting the rows that cannot be read."""

from collections.abc import Callable, Sequence

import numpy as np

from caseway.formats.refusals import LISTED_ROWS, refuse_or_skip
from caseway.formats.tables.raw import Locator
from caseway.model.accounting import BadRow


class Rejects:
    """Each bad row is counted once, under the first fault found in it."""

    def __init__(self, size: int, locate: Locator, malformed: Sequence[BadRow] = ()) -> None:
        self.mask = np.zeros(size, bool)
        self._malformed = malformed
        self._elsewhere = len(malformed)
        self._locate = locate
        self._faults: list[tuple[int, str, Callable[[int], str]]] = []

    def add(self, bad: np.ndarray, column: str, cause: str | Callable[[int], str]) -> None:
        explain = cause if callable(cause) else lambda _: cause
        rows = np.flatnonzero(bad & ~self.mask)[:LISTED_ROWS]
        self._faults += [(row, column, explain) for row in rows.tolist()]
        self.mask |= bad

    @property
    def count(self) -> int:
        return int(self.mask.sum()) + self._elsewhere

    def set_aside(self, size: int) -> "Rejects":
        """Go on with `size` good rows, from which the bad ones have been removed."""
        self._elsewhere, self.mask = self.count, np.zeros(size, bool)
        return self

    def settle(self, skip: bool) -> tuple[BadRow, ...]:
        """Stop at the first bad row, or list those that are skipped."""
        faults = sorted(self._faults, key=lambda fault: fault[0])[:LISTED_ROWS]
        places = self._locate(np.array([row for row, _, _ in faults])) if faults else []
        listed = [
            BadRow(file, place, column, explain(row))
            for (file, place), (row, column, explain) in zip(places, faults, strict=True)
        ]
        if self._malformed:
            listed = sorted([*listed, *self._malformed], key=_file_order)[:LISTED_ROWS]
        refuse_or_skip(listed, self.count, skip)
        return tuple(listed)


def _file_order(row: BadRow) -> tuple[str, int]:
    return row.file, int(row.place.rpartition(" ")[2])
