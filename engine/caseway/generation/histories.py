"""Which value, a resource or a set of attributes, follows which history of steps and values."""

from dataclasses import dataclass

import numpy as np

from caseway.generation.steps import CLOSES, Steps
from caseway.model import sequences


@dataclass(frozen=True, eq=False)
class ValueHistories:
    """Observed values grouped by context, for histories of every length from 0 to k.

    A token is a step with its value; a closing step has its opening's token plus `n_tokens`.
    A context of length 0 is the symbol of the step to fill. A longer one is found by looking up
    `shorter context × radix + the token before it` in the `keys` of its length.
    """

    value: np.ndarray
    """Per token."""
    keys: tuple[np.ndarray, ...]
    first_context: tuple[int, ...]
    """For each length from 1, the number of its first context."""
    first_seen: np.ndarray
    """Per context, where its tokens start in `seen`."""
    seen: np.ndarray

    @property
    def n_tokens(self) -> int:
        return len(self.value)

    @property
    def pad(self) -> int:
        """The token before a case's first."""
        return 2 * self.n_tokens

    @property
    def radix(self) -> int:
        return self.pad + 1

    @classmethod
    def fit(cls, steps: Steps, value_of_event: np.ndarray, k: int) -> "ValueHistories":
        closes = steps.alphabet.effect[steps.symbol] == CLOSES
        fills = np.flatnonzero(~closes)
        values = value_of_event[steps.event[fills]]
        drawn = sequences.numbered_pairs(steps.symbol[fills], values)
        value = values[sequences.examples(drawn)]
        token_of_event = np.empty(len(value_of_event), np.int64)
        token_of_event[steps.event[fills]] = drawn
        tokens = token_of_event[steps.event] + closes * len(value)

        pad, n_contexts = 2 * len(value), len(steps.alphabet)
        contexts, keys, first_context = [steps.symbol[fills]], [], []
        for before in sequences.earlier(tokens, steps.offsets, k, pad):
            number, distinct = sequences.numbered(contexts[-1] * (pad + 1) + before[fills])
            order = np.argsort(distinct)
            rank = np.empty_like(order)
            rank[order] = np.arange(len(order))
            contexts.append(n_contexts + rank[number])
            keys.append(distinct[order])
            first_context.append(n_contexts)
            n_contexts += len(distinct)
        places, first_seen = sequences.grouped(np.concatenate(contexts))
        return cls(value, tuple(keys), tuple(first_context), first_seen, drawn[places % len(drawn)])
