"""How many events the encoders take in a few minutes and gigabytes, judged without running them."""

from collections.abc import Sequence

import numpy as np

from caseway.model import segments, sequences
from caseway.model.event_log import EventLog

MOST_COLUMNS = 1000
"""Of the encoders that have a column for each run or position of activities."""
_MOST_CELLS = 400_000_000
_MOST_INFERENCE = 500_000_000
"""Events of variants × words, at doc2vec's usual dimension."""
_MOST_TRIED = 150_000_000
"""Events × runs of a quick encoder and its forest."""
_SLOW_TRIALS = {"doc2vec": 8, "multi-perspective": 8}
_RUNS_FOR_COSTS = 5


def most_encoded(log: EventLog, method: str, dimension: int | None = None) -> int:
    most = log.n_events * _MOST_CELLS / max(log.n_cases * _width(log, method, dimension), 1)
    if method == "doc2vec":
        size = (dimension or 16) / 16
        work = len(log.variants.activity) * min(len(log.activities), 200) * size
        work += len(log.variants) * size**3 * 5
        most = min(most, log.n_events * _MOST_INFERENCE / max(work, 1))
    return int(most)


def most_benchmarked(log: EventLog, methods: Sequence[str], splits: int) -> int:
    runs = sum(_SLOW_TRIALS.get(method, 1) for method in methods) * (splits + _RUNS_FOR_COSTS)
    return min(_MOST_TRIED // runs, *(most_encoded(log, method) for method in methods))


def _width(log: EventLog, method: str, dimension: int | None) -> int:
    """About how long each vector will be."""
    if method in ("one-hot", "count", "tf-idf"):
        return len(log.activities)
    if method not in ("n-grams", "position-profile"):
        return dimension or 64
    codes, offsets = log.variants.activity, log.variants.offsets
    beside = np.roll(codes, 1) if method == "n-grams" else segments.positions(offsets)
    return min(int(sequences.numbered_pairs(codes, beside).max(initial=0)) + 1, MOST_COLUMNS)
