"""How varied one log is, in nats."""

import numpy as np

from caseway.evaluation.observations import cycle_times
from caseway.model import segments, sequences
from caseway.model.event_log import EventLog


def entropies(log: EventLog) -> dict[str, float | None]:
    return {
        "trace": trace_entropy(log),
        "prefix": prefix_entropy(log),
        "cycle_time": _binned_entropy(cycle_times(log).values) if log.span else None,
        "activity_duration": activity_duration_entropy(log),
    }


def trace_entropy(log: EventLog) -> float:
    return _entropy(log.variants.counts)


def prefix_entropy(log: EventLog) -> float:
    """Over the non-empty prefixes of all cases."""
    variants = log.variants
    placed = segments.positions(variants.offsets) * len(log.activities) + variants.activity
    prefix = sequences.numbered(
        sequences.running_sums(sequences.scrambled(placed), variants.offsets)
    )
    return _entropy(np.bincount(prefix[0], np.repeat(variants.counts, np.diff(variants.offsets))))


def activity_duration_entropy(log: EventLog) -> float | None:
    if not log.has_durations:
        return None
    order, first = sequences.grouped(log.activity[log.timed])
    by_activity = np.split((log.end - log.start)[log.timed][order], first[1:-1])
    return float(np.mean([_binned_entropy(values) for values in by_activity if len(values)]))


def _entropy(counts: np.ndarray) -> float:
    shares = counts / counts.sum()
    return float(shares @ np.log(1 / shares))


def _binned_entropy(values: np.ndarray) -> float:
    """Bins follow Freedman and Diaconis, or Sturges where the quartiles coincide."""
    low, high = np.percentile(values, [25, 75])
    width = 2 * (high - low) / np.cbrt(len(values)) or np.ptp(values) / (np.log2(len(values)) + 1)
    return _entropy(np.unique_counts((values - values.min()) // (width or 1)).counts)
