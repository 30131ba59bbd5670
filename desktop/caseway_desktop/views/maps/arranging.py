"""Where a map's boxes and lines go. It runs off the event loop."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from caseway import progress
from caseway_desktop.views.maps.routing import Curve, Router, loop, turned_round
from caseway_desktop.widgets.graph.layout import Layout, Point, Skeleton, lay_out

Pair = tuple[int, int]
_REMEMBERED = 30
_QUICK_EDGES = 150
_one_at_a_time = threading.Lock()


class _Frame:
    """Graphviz's layout of the main paths, each laid downwards, and the lines added since."""

    def __init__(self, skeleton: Skeleton, layout: Layout) -> None:
        self.centres, self._router = layout.centres, Router(skeleton, layout)
        self._curves: dict[Pair, Curve] = {}
        self._laid = layout.curves

    def curve(self, pair: Pair, main: Mapping[Pair, int]) -> Curve:
        if pair in main:
            laid = self._laid[main[pair]]
            return laid if pair[0] < pair[1] else turned_round(laid)
        if pair not in self._curves:
            progress.checkpoint()
            self._curves[pair] = self._router.route(*pair)
        return self._curves[pair]


class Arranger:
    """Nodes are numbered from the top down, so no change of detail swaps above and below."""

    def __init__(self, call_graphviz: Callable[..., Layout]) -> None:
        self._call_graphviz = call_graphviz
        self._frames: dict[Skeleton, _Frame] = {}

    def arrange(
        self,
        skeleton: Skeleton,
        main: Sequence[Pair],
        shown: Sequence[Pair],
        keys: Sequence[Hashable],
        before: Mapping[Hashable, Point],
    ) -> Layout:
        """`main` has the true direction of the skeleton's edges; `before` is the last layout."""
        # A map that runs across is laid out downwards, and then turned on its side.
        across = skeleton.direction == "LR"
        boxes = tuple((h, w, r, k) if across else (w, h, r, k) for w, h, r, k in skeleton.nodes)
        with _one_at_a_time:
            frame = self._frame(replace(skeleton, nodes=boxes, direction="TB"))
            number = {pair: index for index, pair in enumerate(main)}
            curves = {pair: frame.curve(pair, number) for pair in shown if pair[0] != pair[1]}
        way = _closer_way_round(frame.centres, keys, {k: p[across] for k, p in before.items()})

        def placed(points: Sequence[Point]) -> tuple[Point, ...]:
            return tuple((y, way * x) if across else (way * x, y) for x, y in points)

        centres = placed(frame.centres)
        lines = (
            loop(centres[a], *skeleton.nodes[a][:2]) if a == b else placed(curves[a, b])
            for a, b in shown
        )
        return Layout(centres, tuple(lines))

    def _frame(self, skeleton: Skeleton) -> _Frame:
        progress.checkpoint()
        if skeleton not in self._frames:
            # Cancelling costs a new process, which takes longer than a small layout.
            is_quick = len(skeleton.edges) < _QUICK_EDGES
            with progress.monitored(progress.Monitor()) if is_quick else nullcontext():
                layout = self._call_graphviz(lay_out, skeleton)
            if len(self._frames) >= _REMEMBERED:
                del self._frames[next(iter(self._frames))]
            self._frames[skeleton] = _Frame(skeleton, layout)
        return self._frames[skeleton]


def _closer_way_round(
    centres: Sequence[Point], keys: Sequence[Hashable], before: Mapping[Hashable, float]
) -> int:
    """1, or -1 if the mirror image is more like the last layout."""
    pairs = zip(centres, keys, strict=True)
    xs = np.array([(x, before[key]) for (x, _), key in pairs if key in before])
    return -1 if len(xs) and (xs - xs.mean(axis=0)).prod(axis=1).sum() < 0 else 1
