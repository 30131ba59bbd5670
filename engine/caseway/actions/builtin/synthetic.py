"""Generating synthetic logs, and scoring them."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from caseway import formats, progress
from caseway.actions import DeviceChoice, Param, Seed, action
from caseway.compute import Backend, Device, choose_device
from caseway.errors import CasewayError

if TYPE_CHECKING:
    import pyarrow as pa

    from caseway.model.comparison import Comparison, TradeOff
    from caseway.model.event_log import EventLog

# Not measured on a GPU: about the size at which the CPU takes longer than starting one does.
_EVENTS_WORTH_A_GPU = 10_000_000

_ADAPTIVE = ("method", ("adaptive",))
_TRANSITION_SYSTEM = ("method", ("transition-system",))


def activities(log: "EventLog") -> tuple[str, ...]:
    return log.activities


MethodName = Annotated[
    Literal["adaptive", "transition-system"],
    Param("How to learn the process. The first also models calendars, queues and change."),
]
Period = Annotated[
    Literal["future", "whole-log"],
    Param("Continue the log into the future, or resemble all of it.", only_if=_ADAPTIVE),
]
HistoryLength = Annotated[
    int,
    Param(
        "How many past steps decide the next one. More is closer to the log; fewer is more varied.",
        label="History length k",
        min=1,
        max=20,
        only_if=_TRANSITION_SYSTEM,
    ),
]
AutoK = Annotated[
    bool,
    Param(
        "Choose k from 1 to 6 instead, by the elbow rule on a slice of the log.",
        label="Choose k automatically",
        only_if=_TRANSITION_SYSTEM,
    ),
]
TestShare = Annotated[
    float, Param("The share of cases held back.", min=0.01, max=0.9, advanced=True)
]


def _column_plan(log: "EventLog", rename_resources: bool, **_: Any) -> "pa.Table":
    from caseway.generation.column_plan import describe_plan

    return describe_plan(log, rename_resources)


def backend_for(device: Device, log: "EventLog", cases: int) -> Backend:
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
    method: MethodName = "adaptive",
    period: Period = "future",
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
    rename_resources: Annotated[
        bool, Param("Number the people instead of naming them.", label="Replace resource names")
    ] = False,
    contain: Annotated[
        tuple[str, ...],
        Param(
            "An activity that every case must have.",
            label="Every case has",
            advanced=True,
            suggest=activities,
            only_if=_ADAPTIVE,
        ),
    ] = (),
    avoid: Annotated[
        tuple[str, ...],
        Param(
            "An activity that no case may have.",
            label="No case has",
            advanced=True,
            suggest=activities,
            only_if=_ADAPTIVE,
        ),
    ] = (),
    k: HistoryLength = 3,
    auto_k: AutoK = False,
    seed: Seed = 0,
    device: DeviceChoice = "auto",
) -> "EventLog":
    """Learn the process behind a log and play out new cases. They still reveal much about the
    real ones, so share them with the same care."""
    from caseway.evaluation.protocol import trade_off
    from caseway.generation.column_plan import without_resource_names
    from caseway.generation.methods import Method

    cases = cases or log.n_cases
    backend = backend_for(device, log, cases)
    chosen = Method(name=method, period=period, k=0 if auto_k else k, contain=contain, avoid=avoid)
    tuned = 0.6 if auto_k else 0
    with progress.stage(0, tuned):
        chosen = replace(chosen, k=trade_off(log, seed).best) if auto_k else chosen
    with progress.stage(tuned, (tuned + 1) / 2):
        # Renamed before learning, so that no real name can come through any column.
        source = without_resource_names(log) if rename_resources else log
        generator = chosen.fit(source)
    with progress.stage((tuned + 1) / 2, 1):
        made = generator.sample(cases, seed=seed, backend=backend, first_arrival=first_arrival)
    progress.resolve(cases=cases, k=chosen.k, first_arrival=made.span and made.span[0].isoformat())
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
    training: Annotated[
        Path | None,
        Param(
            "The log that the generator learned from, if not the real one. Copies are looked for "
            "there, and replaying its last cases is scored too.",
            label="Training log",
            unset="The real log",
            advanced=True,
        ),
    ] = None,
    seed: Seed = 0,
) -> "Comparison":
    """Measure how far a synthetic log is from a real one in paths, times, resources and
    attributes, and how varied each is."""
    from caseway.evaluation.scoring import compare_logs

    learned_from = formats.read(training) if training else None
    if learned_from and "EventLog" not in learned_from.kinds():
        raise CasewayError(f"{training} is not an event log.")
    return compare_logs(real, synthetic, learned_from, whole=whole, cut=cut, seed=seed)


@action("Test the generator on this log", group="Generate", result_name="Generator test")
def evaluate(
    log: "EventLog",
    *,
    method: MethodName = "adaptive",
    period: Period = "future",
    runs: Annotated[int, Param("How many logs to generate and score.", min=1, max=100)] = 10,
    test_share: TestShare = 0.2,
    k: HistoryLength = 3,
    auto_k: AutoK = False,
    seed: Seed = 0,
    device: DeviceChoice = "auto",
) -> "Comparison":
    """Learn from the earlier cases, generate the later period several times, and score each
    result against what really happened."""
    from caseway.evaluation.protocol import score_generator, trade_off
    from caseway.evaluation.sampling import split_by_time
    from caseway.generation.methods import Method

    learning, test = split_by_time(log, test_share)
    backend = backend_for(device, log, test.n_cases)
    chosen, balance = Method(name=method, period=period, k=0 if auto_k else k), None
    if method == "transition-system" and (auto_k or learning.n_cases > 1):
        with progress.stage(0, 0.2):
            balance = trade_off(learning, seed)
        chosen = replace(chosen, k=balance.best if auto_k else k)
    progress.resolve(k=chosen.k)
    with progress.stage(0.2, 0.4):
        generator = chosen.fit(learning)
    with progress.stage(0.4, 1):
        scored = score_generator(generator, learning, test, runs, seed, backend)
    return replace(scored, trade_off=balance)


@action("Choose the history length k", group="Generate", result_name="Choice of k")
def choose_k(log: "EventLog", *, seed: Seed = 0) -> "TradeOff":
    """See how likeness and variety trade off as the transition system looks further back."""
    from caseway.evaluation.protocol import trade_off

    return trade_off(log, seed)
