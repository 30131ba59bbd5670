"""Drawing from what was observed in the same context, or else in a shorter one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from caseway.compute import Array, Backend
from caseway.model import sequences


def draw(first: Array, group: Array, backend: Backend, random: np.random.Generator) -> Array:
    """One member of each group, evenly, given where each group's members start."""
    chance = backend.put(random.integers(0, 2**31, group.shape[0]))
    start = first[group]
    return start + (((first[group + 1] - start) * chance) >> 31)


@dataclass(frozen=True, eq=False)
class Contexts:
    """Outcomes grouped by a root, then by the root and one clue, and so on.

    A longer context is found by looking up `shorter context × radix + clue` in its `keys`.
    """

    radix: int
    keys: tuple[Array, ...]
    first_context: tuple[int, ...]
    first_outcome: Array
    outcomes: Array

    @classmethod
    def fit(
        cls,
        root: np.ndarray,
        n_roots: int,
        clues: Iterable[np.ndarray],
        radix: int,
        outcome: np.ndarray,
    ) -> "Contexts":
        """Clues are codes below `radix`, the most telling first."""
        contexts, keys, first_context, n_contexts = [root], [], [], n_roots
        for clue in clues:
            number, distinct = sequences.numbered(contexts[-1] * radix + clue)
            order = np.argsort(distinct)
            rank = np.empty_like(order)
            rank[order] = np.arange(len(order))
            contexts.append(n_contexts + rank[number])
            keys.append(distinct[order])
            first_context.append(n_contexts)
            n_contexts += len(distinct)
        places, first = sequences.grouped(np.concatenate(contexts))
        return cls(radix, tuple(keys), tuple(first_context), first, outcome[places % len(outcome)])

    def on(self, backend: Backend) -> "Contexts":
        keys = tuple(map(backend.put, self.keys))
        first, outcomes = backend.put(self.first_outcome), backend.put(self.outcomes)
        return Contexts(self.radix, keys, self.first_context, first, outcomes)

    def draw(
        self, root: Array, clues: Sequence[Array], backend: Backend, random: np.random.Generator
    ) -> Array:
        """An outcome from the longest context that was observed."""
        context = root
        for keys, first, clue in zip(self.keys, self.first_context, clues, strict=True):
            wanted = context * self.radix + clue
            # A context that failed at a shorter length matches no key of this one.
            place = backend.xp.searchsorted(keys[:-1], wanted)
            context = backend.xp.where(keys[place] == wanted, place + first, context)
        return self.outcomes[draw(self.first_outcome, context, backend, random)]
