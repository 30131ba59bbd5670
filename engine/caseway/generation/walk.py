"""The kernel: all cases walk at once, on any backend.

It uses integers only and takes its random numbers from the host, so a seed gives the same log on
every device.
"""

from dataclasses import dataclass

import numpy as np

from caseway import progress
from caseway.compute import Array, Backend
from caseway.errors import CasewayError
from caseway.generation.control_flow import END, INITIAL_STATE, ControlFlow
from caseway.generation.histories import ValueHistories
from caseway.generation.steps import CLOSES, OPENS, Alphabet
from caseway.model import sequences

MOST_STEPS = 60_000_000
_PATIENCE = 2
"""A walk this many times as long as the longest real case takes the shortest way out."""


@dataclass(frozen=True, eq=False)
class Walks:
    """The steps of new cases, case after case."""

    offsets: np.ndarray
    symbol: np.ndarray
    partner: np.ndarray
    """For a step that opens or closes, the other one. An instant is its own partner."""


def walk(
    flow: ControlFlow, alphabet: Alphabet, cases: int, backend: Backend, random: np.random.Generator
) -> Walks:
    put = backend.put
    first_move, symbol, next_state = put(flow.first_move), put(flow.symbol), put(flow.next_state)
    way_out, walking = put(flow.way_out), put(np.arange(cases))
    state = put(np.full(cases, INITIAL_STATE))
    rounds: list[tuple[Array, Array]] = []
    total = 0
    while walking.shape[0]:
        progress.report(1 - walking.shape[0] / cases)
        if len(rounds) < _PATIENCE * flow.longest_case:
            move = _draw(first_move, state, backend, random)
        else:
            move = way_out[state]
        goes_on = symbol[move] != END
        walking, move = walking[goes_on], move[goes_on]
        state = next_state[move]
        rounds.append((walking, symbol[move]))
        total += walking.shape[0]
        if total > MOST_STEPS:
            raise CasewayError(f"{cases:,} cases have too many events to hold. Ask for fewer.")

    owner, symbols = (backend.fetch(backend.xp.concat(part)) for part in zip(*rounds, strict=True))
    order, offsets = sequences.grouped(owner)
    return Walks(offsets, symbols[order], _partners(offsets, symbols[order], alphabet))


def _draw(first: Array, group: Array, backend: Backend, random: np.random.Generator) -> Array:
    """One member of each group, evenly."""
    chance = backend.put(random.integers(0, 2**31, group.shape[0]))
    start = first[group]
    return start + (((first[group + 1] - start) * chance) >> 31)


def _partners(offsets: np.ndarray, symbol: np.ndarray, alphabet: Alphabet) -> np.ndarray:
    """Of several open instances of one activity, the oldest closes first."""
    effect, partner = alphabet.effect[symbol], np.arange(offsets[-1])
    # Every case closes all that it opens, so an activity's nth opening meets its nth closing.
    opens, closes = (
        steps[sequences.grouped(alphabet.activity[symbol[steps]])[0]]
        for steps in (np.flatnonzero(effect == OPENS), np.flatnonzero(effect == CLOSES))
    )
    partner[opens], partner[closes] = closes, opens
    return partner


def fill(
    histories: ValueHistories,
    walks: Walks,
    alphabet: Alphabet,
    backend: Backend,
    random: np.random.Generator,
) -> np.ndarray:
    """A value for each step, drawn given the longest history that the real log has seen."""
    xp, put = backend.xp, backend.put
    lengths = np.diff(walks.offsets)
    # With the longest case first, those still walking are always a prefix.
    starts = put(walks.offsets[:-1][np.argsort(-lengths, kind="stable")])
    still_walking = (len(lengths) - np.cumsum(np.bincount(lengths))[:-1]).tolist()
    symbol, partner = put(walks.symbol), put(walks.partner)
    closes = put(alphabet.effect == CLOSES)[symbol]
    first_seen, seen = put(histories.first_seen), put(histories.seen)
    levels = [
        (put(k), first) for k, first in zip(histories.keys, histories.first_context, strict=True)
    ]
    tokens = xp.zeros_like(symbol)
    for position, count in enumerate(still_walking):
        progress.report(position / len(still_walking))
        rows = starts[:count] + position
        closing, rows = rows[closes[rows]], rows[~closes[rows]]
        tokens[closing] = tokens[partner[closing]] + histories.n_tokens
        context = symbol[rows]
        for back, (keys, first_context) in enumerate(levels, start=1):
            before = tokens[rows - back] if back <= position else histories.pad
            wanted = context * histories.radix + before
            # A context that failed at a shorter length matches no key of this one.
            place = xp.searchsorted(keys[:-1], wanted)
            context = xp.where(keys[place] == wanted, place + first_context, context)
        tokens[rows] = seen[_draw(first_seen, context, backend, random)]
    return histories.value[backend.fetch(tokens) % histories.n_tokens]
