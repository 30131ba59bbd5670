"""The inductive miner's cuts of a directly-follows graph (Leemans, Fahland and van der Aalst).

A graph is a square mask whose last row holds the start activities and whose last column holds the
end activities. A cut gives each activity the number of its part, counted from 0.
"""

from collections.abc import Callable

import numpy as np

from caseway.model.process_tree import Operator


def find_cut(graph: np.ndarray) -> tuple[Operator, np.ndarray] | None:
    for operator, cut in _CUTS.items():
        if (part := cut(graph)).any():
            return operator, part
    return None


def _reached(links: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    reached, newest = seeds.copy(), seeds
    while newest.any():
        newest = links[newest].any(0) & ~reached
        reached |= newest
    return reached


def _components(links: np.ndarray) -> np.ndarray:
    both_ways, part = links | links.T, np.full(len(links), -1)
    while part.min() < 0:
        part[_reached(both_ways, np.arange(len(links)) == part.argmin())] = part.max() + 1
    return part


def _choice(graph: np.ndarray) -> np.ndarray:
    return _components(graph[:-1, :-1])


def _sequence(graph: np.ndarray) -> np.ndarray:
    links, first = graph[:-1, :-1], np.arange(len(graph) - 1) == 0
    if _reached(links, first).all() and _reached(links.T, first).all():
        return np.zeros(len(links), int)
    reach, known = (links | np.eye(len(links), dtype=bool)).astype(np.float32), 0
    while known < (known := int(np.count_nonzero(reach))):
        reach = np.sign(reach @ reach)
    group = _components(reach == reach.T)
    earlier = ((reach > 0) & (group[:, None] != group)).sum(0)
    part = np.unique(earlier, return_inverse=True)[1]
    strict = _joining_optional_runs(graph, part)
    return strict if strict.any() else part


def _joining_optional_runs(graph: np.ndarray, part: np.ndarray) -> np.ndarray:
    """Parts that are only ever skipped together become one, so that the net skips them together."""
    sources, targets = np.nonzero(graph)
    count = part.max() + 1

    def spans() -> tuple[np.ndarray, np.ndarray]:
        return np.append(part, -1)[sources], np.append(part, count)[targets]

    leaves, enters = spans()
    furthest_back, furthest_on = np.full(count + 1, count), np.full(count + 1, -1)
    np.minimum.at(furthest_back, enters, leaves)
    np.maximum.at(furthest_on, leaves, enters)
    for optional in range(count):
        leaves, enters = spans()
        if ((leaves < optional) & (optional < enters)).any():
            low = high = optional
            while low > 0 and furthest_on[low - 1] <= optional:
                low -= 1
            while high < count - 1 and furthest_back[high + 1] >= optional:
                high += 1
            part = np.where((low <= part) & (part <= high), optional, part)
    return np.unique(part, return_inverse=True)[1]


def _parallel(graph: np.ndarray) -> np.ndarray:
    """A group that cannot both start and end a case is no branch, and joins a neighbour."""
    group = _components(~graph[:-1, :-1])
    part, count = np.full(len(group), -1), 0
    waiting = np.zeros(len(group), bool)
    for number in np.argsort(np.bincount(group), kind="stable"):
        waiting |= group == number
        count += bool(graph[-1, :-1][waiting].any() and graph[:-1, -1][waiting].any())
        if count:
            part[waiting], waiting[:] = count - 1, False
    return np.maximum(part, 0)


def _loop(graph: np.ndarray) -> np.ndarray:
    """The way back is what only leaves from every end and only returns to every start."""
    links, starts, ends = graph[:-1, :-1], graph[-1, :-1], graph[:-1, -1]
    inner, to_starts, from_ends = ~(starts | ends), links[:, starts], links[ends]
    in_body = links[starts & ~ends].any(0) | links[:, ends & ~starts].any(1)
    in_body |= (to_starts.any(1) & ~to_starts.all(1)) | (from_ends.any(0) & ~from_ends.all(0))
    return (inner & ~_reached((links | links.T) & inner, in_body & inner)).astype(int)


_CUTS: dict[Operator, Callable[[np.ndarray], np.ndarray]] = {
    "choice": _choice,
    "sequence": _sequence,
    "parallel": _parallel,
    "loop": _loop,
}
