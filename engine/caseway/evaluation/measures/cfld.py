"""Control-flow log distance."""

import os
from itertools import pairwise

import numpy as np

from caseway import progress
from caseway.evaluation.measures.ngram import joint_sequences
from caseway.evaluation.sampling import sample_cases
from caseway.model.event_log import EventLog

MOST_VARIANTS = 4000
"""The transport problem has a cell per pair of variants, and at most this number squared."""
_ROWS_AT_A_TIME = 500


def cfld(real: EventLog, synthetic: EventLog) -> float:
    """The mean edit distance, over the longer length, under the best pairing of cases.

    Cases of one variant are interchangeable, so the pairing is a transport problem over variants.
    """
    if len(real.variants) * len(synthetic.variants) > MOST_VARIANTS**2:
        share = MOST_VARIANTS / np.sqrt(real.n_cases * synthetic.n_cases)
        progress.warn(
            f"The logs have too many variants to pair all cases, so CFLD was estimated on "
            f"{share:.0%} of them."
        )
        real, synthetic = (
            sample_cases(log, max(int(share * log.n_cases), 1), seed=0) for log in (real, synthetic)
        )
    supply, demand = real.variants.counts, synthetic.variants.counts
    surplus = real.n_cases - synthetic.n_cases
    # A last row and column take the surplus cases, at no cost.
    costs = np.zeros((len(supply) + 1, len(demand) + 1))
    _edit_distances(real, synthetic, costs[:-1, :-1])
    supply, demand = np.append(supply, max(-surplus, 0)), np.append(demand, max(surplus, 0))
    return _transport_cost(supply, demand, costs) / min(real.n_cases, synthetic.n_cases)


def _edit_distances(real: EventLog, synthetic: EventLog, into: np.ndarray) -> None:
    from rapidfuzz import process
    from rapidfuzz.distance import DamerauLevenshtein

    codes, offsets, _ = joint_sequences((real, synthetic))
    text = "".join(map(chr, codes.tolist()))
    words = [text[start:end] for start, end in pairwise(offsets.tolist())]
    ours, theirs = words[: len(into)], words[len(into) :]
    for row in range(0, len(ours), _ROWS_AT_A_TIME):
        progress.report(row / len(ours))
        into[row : row + _ROWS_AT_A_TIME] = process.cdist(
            ours[row : row + _ROWS_AT_A_TIME],
            theirs,
            scorer=DamerauLevenshtein.normalized_distance,
            dtype=np.float64,
            workers=-1,
        )


def _transport_cost(supply: np.ndarray, demand: np.ndarray, costs: np.ndarray) -> float:
    # Left alone, POT imports torch: two seconds and 200 MB for nothing.
    os.environ.setdefault("POT_BACKEND_DISABLE_PYTORCH", "1")
    import ot

    return float(ot.emd2(supply.astype(float), demand.astype(float), costs, numItermax=2**31 - 1))
