"""Places for the shapes of a BPMN diagram, without which modelling tools show an empty page."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter

Flow = tuple[str, str]
Point = tuple[int, int]
_GAP, _LANE, _MARGIN = 60, 62, 80
"""Nodes keep to the even lanes, which leaves the odd ones for flows that pass them."""


def lay_out(
    widths: Mapping[str, int], flows: Sequence[Flow]
) -> tuple[dict[str, Point], list[list[Point]]]:
    """The centre of each node and the corners of each flow, in columns from left to right."""
    cell = _cells(list(widths), flows)
    widest: defaultdict[int, int] = defaultdict(int)
    for node, (column, _) in cell.items():
        widest[column] = max(widest[column], widths[node])
    left = [*itertools.accumulate((widest[c] + _GAP for c in range(len(widest))), initial=_GAP)]

    def y(lane: int) -> int:
        return _MARGIN + lane * _LANE

    def gap_before(column: int, lane: int) -> int:
        return left[column] - 18 - 6 * (lane % 5)

    centres = {node: (left[c] + widest[c] // 2, y(lane)) for node, (c, lane) in cell.items()}
    taken, routes = set(cell.values()), []
    for source, target in flows:
        (first, leaves), (last, enters) = cell[source], cell[target]
        passed = range(first + 1, last) if first < last else range(last, first + 1)
        lane = next(n for n in itertools.count(leaves) if all((c, n) not in taken for c in passed))
        taken.update((column, lane) for column in passed)
        out, back = gap_before(first + 1, leaves), gap_before(last, enters)
        corners = [(centres[source][0] + widths[source] // 2, y(leaves))]
        if passed and lane != leaves:
            corners += [(out, y(leaves)), (out, y(lane))]
        if lane != enters:
            corners += [(back, y(lane)), (back, y(enters))]
        routes.append([*corners, (centres[target][0] - widths[target] // 2, y(enters))])
    return centres, routes


def _cells(nodes: list[str], flows: Sequence[Flow]) -> dict[str, Point]:
    """Each node's column and lane. A branch keeps its lane until it joins another."""
    before = _forward_sources(nodes, flows)
    cell: dict[str, Point] = {}
    taken: set[Point] = set()
    for node in TopologicalSorter(before).static_order():
        column = max((cell[source][0] + 1 for source in before[node]), default=0)
        wanted = min((cell[source][1] for source in before[node]), default=0)
        cell[node] = (
            column,
            next(n for n in itertools.count(wanted, 2) if (column, n) not in taken),
        )
        taken.add(cell[node])
    return cell


def _forward_sources(nodes: list[str], flows: Sequence[Flow]) -> dict[str, list[str]]:
    """For each node the sources of its flows, without those that close a loop."""
    after: dict[str, list[str]] = {node: [] for node in nodes}
    for source, target in flows:
        after[source].append(target)
    before: dict[str, list[str]] = {}
    for root in nodes:
        path = {} if root in before else {root: iter(after[root])}
        before.setdefault(root, [])
        while path:
            node = next(reversed(path))
            if (following := next(path[node], None)) is None:
                del path[node]
            elif following not in path:
                if following not in before:
                    path[following] = iter(after[following])
                before.setdefault(following, []).append(node)
    return before
