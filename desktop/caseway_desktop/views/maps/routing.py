"""Threads further edges through a finished layout, so that adding them moves no box."""

from itertools import pairwise

import numpy as np

from caseway_desktop.widgets.graph.layout import Layout, Point, Skeleton

Curve = tuple[Point, ...]
_LANE = 8
_SPARE_LANES = 10
_ARROW = 9
_CLEARANCE = 9
# Costs, in the lanes of sideways travel that are worth avoiding them.
_BEND, _SHARED_LANE, _SHARED_PORT, _BLOCKED = 7, 9, 14, 1e9
_CURVE_STEPS = np.linspace(0, 1, 9)[:, None]


class Router:
    """Boxes stand in rows. An edge crosses each row in a free lane, with few bends."""

    def __init__(self, skeleton: Skeleton, layout: Layout) -> None:
        self._centres = centres = np.array(layout.centres)
        self._halves = halves = np.array([node[:2] for node in skeleton.nodes]) / 2
        self._ys, self._row = np.unique(centres[:, 1].round(), return_inverse=True)
        self._half_heights = np.zeros(len(self._ys))
        np.maximum.at(self._half_heights, self._row, halves[:, 1])
        margin = _SPARE_LANES * _LANE
        left, right = (centres - halves)[:, 0].min(), (centres + halves)[:, 0].max()
        self._xs = np.arange(left - margin, right + margin, _LANE)
        self._steps = np.arange(len(self._xs), dtype=float)
        # Above each row, through it and below it.
        self._costs = np.zeros((3, len(self._ys), len(self._xs)))
        for node, row in enumerate(self._row):
            self._costs[1, row, self._within(node, _CLEARANCE)] = _BLOCKED
        for curve, (upper, lower, _) in zip(layout.curves, skeleton.edges, strict=True):
            self._occupy(curve, self._row[upper], self._row[lower])

    def route(self, source: int, target: int) -> Curve:
        rows = self._row[source], self._row[target]
        if rows[0] == rows[1]:
            return self._arch(source, target)
        upper, lower = (source, target) if rows[0] < rows[1] else (target, source)
        first, last = min(rows), max(rows)
        lanes = self._cheapest_lanes(upper, lower, first, last)
        self._costs[2, first, lanes[0]] += _SHARED_PORT
        self._costs[0, last, lanes[-1]] += _SHARED_PORT
        self._costs[1, np.arange(first + 1, last), lanes[1:-1]] += _SHARED_LANE
        xs = self._xs[lanes].tolist()
        points = [(xs[0], self._side(upper, 1))]
        for row, x, before, after in zip(range(first + 1, last), xs[1:], xs, xs[2:], strict=False):
            reach = 0.7 * self._half_heights[row]
            points += [(x, self._ys[row] - reach)] * (x != before)
            points += [(x, self._ys[row] + reach)] * (x != after)
        points.append((xs[-1], self._side(lower, -1)))
        return _flowing(points if upper == source else points[::-1])

    def _cheapest_lanes(self, upper: int, lower: int, first: int, last: int) -> list[int]:
        def port(node: int, costs: np.ndarray) -> np.ndarray:
            inset = min(_CLEARANCE + 4, 0.3 * self._halves[node, 0])
            return np.where(self._within(node, -inset), costs, _BLOCKED)

        totals, steps = [port(upper, self._costs[2, first])], self._steps
        for costs in (*self._costs[1, first + 1 : last], port(lower, self._costs[0, last])):
            so_far = totals[-1]
            rightwards = np.minimum.accumulate(so_far - steps) + steps
            leftwards = np.minimum.accumulate((so_far + steps)[::-1])[::-1] - steps
            totals.append(np.minimum(so_far, np.minimum(rightwards, leftwards) + _BEND) + costs)
        lanes = [int(totals.pop().argmin())]
        for so_far in reversed(totals):
            travel = np.abs(steps - lanes[-1]) + _BEND
            travel[lanes[-1]] = 0
            lanes.append(int((so_far + travel).argmin()))
        return lanes[::-1]

    def _arch(self, source: int, target: int) -> Curve:
        """Between neighbours in a row: over it going right, and under it going left."""
        a, b = self._centres[source, 0], self._centres[target, 0]
        way = 1 if a < b else -1
        a, b = a + way * 0.7 * self._halves[source, 0], b - way * 0.7 * self._halves[target, 0]
        start, tip = self._side(source, -way), self._side(target, -way)
        crest = self._ys[self._row[source]] - way * (self._half_heights[self._row[source]] + 26)
        return (a, start), (a, crest), (b, crest), (b, tip - way * _ARROW), (b, tip)

    def _side(self, node: int, way: int) -> float:
        return float(self._centres[node, 1] + way * self._halves[node, 1])

    def _within(self, node: int, beyond: float) -> np.ndarray:
        return np.abs(self._xs - self._centres[node, 0]) <= self._halves[node, 0] + beyond

    def _occupy(self, curve: Curve, first: int, last: int) -> None:
        xs, ys = sampled(curve).T
        crossings = np.interp(self._ys[first + 1 : last], ys, xs)
        places = [(2, first, xs[0]), (0, last, curve[-1][0])]
        places += [(1, first + 1 + index, x) for index, x in enumerate(crossings)]
        for level, row, x in places:
            self._costs[level, row, np.abs(self._xs - x) < 1.5 * _LANE] += 2 * _SHARED_PORT


def _flowing(points: list[Point]) -> Curve:
    """A spline that passes each point vertically, and an arrow to the last."""
    tip = points[-1]
    way = 1 if tip[1] > points[0][1] else -1
    points = [*points[:-1], (tip[0], tip[1] - way * _ARROW)]
    curve = [points[0]]
    for (x0, y0), (x1, y1) in pairwise(points):
        curve += [(x0, y0 + 0.8 * (y1 - y0)), (x1, y1 - 0.8 * (y1 - y0)), (x1, y1)]
    return *((float(x), float(y)) for x, y in curve), tip


def sampled(curve: Curve) -> np.ndarray:
    """Points along a curve, from its start to the foot of its arrow."""
    points, t = np.array(curve[:-1]), _CURVE_STEPS
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.vstack([weights @ points[n : n + 4] for n in range(0, len(points) - 3, 3)])


def turned_round(curve: Curve) -> Curve:
    """The same line with its arrow at the other end."""
    points = np.array(curve)
    points[-3:-1] += points[-1] - points[-2]
    points = points[-2::-1]
    tip, inward = points[-1].copy(), points[-2] - points[-1]
    points[-2:] += inward * _ARROW / max(np.hypot(*inward), 1e-6)
    return *((x, y) for x, y in points.tolist()), (tip[0], tip[1])


def loop(centre: Point, width: float, height: float) -> Curve:
    """Round the upper right corner of a box."""
    right, top = centre[0] + width / 2, centre[1] - height / 2
    foot = (right - 14, top - _ARROW + 2)
    start = (right, top + 13)
    return start, (right + 30, top + 13), (right - 2, top - 36), foot, (foot[0] - 3, top)
