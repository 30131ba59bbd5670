"""Scoring cases, and choosing the threshold, with no labels.

The log's own cases are disturbed to make decoys, and a small model learns which surprises tell
decoys from the log. So a habit counts only as far as this log really keeps it.
"""

import numpy as np

from caseway import progress
from caseway.embedding.anomalies.habits import Habits, surprises
from caseway.embedding.anomalies.reasons import reasons_of
from caseway.embedding.answers import without_answers
from caseway.errors import CasewayError
from caseway.generation.anomalies import KINDS, inject, strangers
from caseway.model import columns
from caseway.model.event_log import EventLog
from caseway.model.traces import Anomalies

_DECOYS, _MOST_DECOY_EVENTS, _MOST_ROUNDS, _MOST_TRAINED = 3000, 300_000, 20, 20_000
_FEW_CASES = 100
# The rest were chosen on the logs of tests/generated_anomalies.py.
_LEAST_SURPRISE, _FAINT = 3.0, 2.5
_LOOSEST_RATIO = 1.2
_RATIO_PER_SHARE = 10
_LEAST_SHARE = 0.002
_RARE, _NEW = 0.03, 5
_SUSPECT, _MOST_TRUST, _TRUSTED_SHARE = -1.0, 0.6, 0.05
_TIE_BREAK = 0.01


def find(log: EventLog, seed: int = 0) -> Anomalies:
    if not log.n_cases:
        raise CasewayError("The log has no cases to screen.")
    if log.n_cases < _FEW_CASES:
        progress.warn(f"With fewer than {_FEW_CASES} cases, little can be called unusual.")
    log, rng = without_answers(log), np.random.default_rng(seed)
    progress.report(0.05, "Learning the log's habits")
    habits = Habits(log)
    progress.report(0.35, "Checking the cases")
    findings = habits.findings(log, own=1)
    real = surprises(findings)
    progress.report(0.65, "Choosing a threshold")
    odds, worst = _scores(real, *_decoys(log, habits, rng), rng), real.max(1)
    is_notable = worst > _LEAST_SURPRISE
    scores = np.minimum(odds + _TIE_BREAK * worst, np.where(is_notable, np.inf, _threshold_for(1)))
    progress.report(0.9, "Wording the reasons")
    reasons, positions = reasons_of(habits, findings, is_notable)
    return Anomalies(log.case_ids, scores, _threshold(scores), reasons, positions)


def _decoys(
    log: EventLog, habits: Habits, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The surprises of disturbed cases, and the number of each one's kind."""
    wanted = max(1, min(_DECOYS, _MOST_DECOY_EVENTS * log.n_cases // log.n_events))
    some, strays = log.keep_cases(rng.permutation(log.n_cases) < wanted), _strays(log)
    found, kinds = [], []
    for _ in range(min(wanted // some.n_cases, _MOST_ROUNDS)):
        progress.checkpoint()
        with progress.monitored(progress.QuietMonitor()):
            disturbed = inject(some, 1, seed=int(rng.integers(1 << 31)), strays=strays)
        codes, labels = columns.encode(disturbed.case_attributes["label"])
        kind = columns.translate(codes, labels.to_pylist(), KINDS)
        found.append(surprises(habits.findings(disturbed))[kind >= 0])
        kinds.append(kind[kind >= 0])
    return np.vstack(found), np.concatenate(kinds)


def _strays(log: EventLog) -> list[str]:
    """The log's rare activities and a few new ones: new ones alone would outdo any real stray."""
    rare = np.flatnonzero(np.bincount(log.activity) < _RARE * log.n_cases)
    return [log.activities[code] for code in rare] + strangers("activity", log.activities)[:_NEW]


def _scores(
    real: np.ndarray, decoys: np.ndarray, kinds: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """In two rounds. The second favours the kinds of decoy that the first suspects resemble."""
    from sklearn.metrics import pairwise_distances_argmin

    # Real cases are counted and decoys are not. Fine differences would give only that away.
    real, decoys = (np.where(rows > _FAINT, np.round(2 * rows) / 2, 0) for rows in (real, decoys))
    odds = _log_odds(real, decoys, np.ones(len(decoys)), rng)
    suspects = rng.permutation(real[odds > _SUSPECT])[:_DECOYS]
    if not len(suspects):
        return odds
    resembled = kinds[pairwise_distances_argmin(suspects, decoys)]
    shares = np.bincount(resembled, minlength=len(KINDS)) / len(suspects)
    trust = _MOST_TRUST * min(1, (odds > _SUSPECT).mean() / _TRUSTED_SHARE)
    weights = 1 - trust + trust * shares[kinds] / (np.bincount(kinds)[kinds] / len(kinds))
    return _log_odds(real, decoys, weights, rng)


def _log_odds(
    real: np.ndarray, decoys: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """How much more often decoys look like each case than the log's own cases do."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    def described(rows: np.ndarray) -> np.ndarray:
        return np.column_stack([rows, rows.max(1), rows.sum(1)])

    trained = real[rng.permutation(len(real))[:_MOST_TRAINED]]
    examples = described(np.vstack([trained, decoys]))
    model = HistGradientBoostingClassifier(
        max_iter=50,
        learning_rate=0.2,
        max_depth=3,
        min_samples_leaf=30,
        l2_regularization=1,
        max_bins=63,
        monotonic_cst=[1] * examples.shape[1],
        early_stopping=False,
        class_weight="balanced",
    )
    weights = np.concatenate([np.ones(len(trained)), weights])
    # The trees are so small that threads would mostly wait for each other.
    with threadpool_limits(1, "openmp"):
        model.fit(examples, np.arange(len(examples)) >= len(trained), weights)
        return model.decision_function(described(real))


def _threshold_for(share: float) -> float:
    return -float(np.log(min(_LOOSEST_RATIO, _RATIO_PER_SHARE * max(share, _LEAST_SHARE))))


def _threshold(scores: np.ndarray) -> float:
    """The fewer cases pass, the likelier it is that they are merely rare, so the bar rises."""
    threshold = _threshold_for(1)
    while (raised := _threshold_for(float((scores > threshold).mean()))) > threshold:
        threshold = raised
    return threshold
