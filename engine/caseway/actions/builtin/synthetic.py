"""Generating synthetic logs, and scoring them."""

from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

from caseway import progress
from caseway.actions import DeviceChoice, Param, Seed, action
from caseway.compute import Backend, Device, choose_device

if TYPE_CHECKING:
    import pyarrow as pa

    from caseway.model.comparison import Comparison, TradeOff
    from caseway.model.event_log import EventLog

# Not measured on a GPU: about the size at which the CPU takes longer than starting one does.
_EVENTS_WORTH_A_GPU = 10_000_000

Method = Annotated[Literal["transition-system"], Param("How to learn the process.")]
HistoryLength = Annotated[
    int,
    Param(
        "How many past steps decide the next one. More is closer to the log; fewer is more varied.",
        label="History length k",
        min=1,
        max=20,
        advanced=True,
        only_if=("auto_k", (False,)),
    ),
]
AutoK = Annotated[
    bool,
    Param(
        "Choose k from 1 to 6 by the elbow rule, on a slice of the log.",
        label="Choose k automatically",
        advanced=True,
    ),
]


def _column_plan(log: "EventLog", **_: Any) -> "pa.Table":
    from caseway.generation.column_plan import describe_plan

    return describe_plan(log)


def _backend(device: Device, log: "EventLog", cases: int) -> Backend:
    events = cases * log.n_events / max(log.n_cases, 1)
    return Backend.on(choose_device(device, large=events >= _EVENTS_WORTH_A_GPU))


@action(
    "Generate synthetic log",
    group="Generate",
    result_name="{0}, synthetic",
    preview=_column_plan,
)
def generate(
    log: "EventLog",
    *,
    method: Method = "transition-system",
    cases: Annotated[
        int | None,
        Param("How many cases to make.", min=1, max=10_000_000, unset="As many as the log has"),
    ] = None,
    first_arrival: Annotated[
        datetime | None,
        Param(
            "When the first case starts; without an offset, in the log's local time.",
            unset="After the log's last arrival",
        ),
    ] = None,
    k: HistoryLength = 3,
    auto_k: AutoK = False,
    seed: Seed = 0,
    device: DeviceChoice = "auto",
) -> "EventLog":
    """Learn the process behind a log and play out new cases. They still reveal much about the
    real ones, so share them with the same care."""
    from caseway.evaluation.protocol import trade_off
    from caseway.generation.transition_system import TransitionSystem

    cases = cases or log.n_cases
    backend = _backend(device, log, cases)
    tuned = 0.6 if auto_k else 0
    with progress.stage(0, tuned):
        k = trade_off(log, seed).best if auto_k else k
    with progress.stage(tuned, (tuned + 1) / 2):
        generator = TransitionSystem.fit(log, k)
    with progress.stage((tuned + 1) / 2, 1):
        made = generator.sample(cases, seed=seed, backend=backend, first_arrival=first_arrival)
    progress.resolve(cases=cases, k=k, first_arrival=made.summary()["first"])
    return made


@action("Score against a real log", group="Generate", result_name="Scores")
def compare(
    real: "EventLog",
    synthetic: "EventLog",
    *,
    whole: Annotated[
        bool,
        Param(
            "Score logs of unequal size whole, not on samples of equal size.", label="Use all cases"
        ),
    ] = False,
    cut: Annotated[
        bool,
        Param(
            "First drop synthetic events that end after the real log does.",
            label="Cut where the real log ends",
        ),
    ] = False,
    seed: Seed = 0,
) -> "Comparison":
    """Measure how far a synthetic log is from a real one in paths, times, resources and
    attributes, and how varied each is."""
    from caseway.evaluation.scoring import compare_logs

    return compare_logs(real, synthetic, whole=whole, cut=cut, seed=seed)


@action("Test the generator on this log", group="Generate", result_name="Generator test")
def evaluate(
    log: "EventLog",
    *,
    method: Method = "transition-system",
    runs: Annotated[int, Param("How many logs to generate and score.", min=1, max=100)] = 10,
    test_share: Annotated[
        float, Param("The share of cases held back.", min=0.01, max=0.9, advanced=True)
    ] = 0.2,
    k: HistoryLength = 3,
    auto_k: AutoK = False,
    seed: Seed = 0,
    device: DeviceChoice = "auto",
) -> "Comparison":
    """Learn from the earlier cases, generate the later period several times, and score each
    result against what really happened."""
    from caseway.evaluation.protocol import score_generator, trade_off
    from caseway.evaluation.sampling import split_by_time
    from caseway.generation.transition_system import TransitionSystem

    learning, test = split_by_time(log, test_share)
    backend = _backend(device, log, test.n_cases)
    with progress.stage(0, 0.25):
        balance = trade_off(learning, seed) if auto_k or learning.n_cases > 1 else None
    k = balance.best if balance and auto_k else k
    progress.resolve(k=k)
    with progress.stage(0.25, 0.3):
        generator = TransitionSystem.fit(learning, k)
    with progress.stage(0.3, 1):
        return replace(score_generator(generator, test, runs, seed, backend), trade_off=balance)


@action("Choose the history length k", group="Generate", result_name="Choice of k")
def choose_k(log: "EventLog", *, seed: Seed = 0) -> "TradeOff":
    """See how likeness and variety trade off as the transition system looks further back."""
    from caseway.evaluation.protocol import trade_off

    return trade_off(log, seed)
