"""What the benchmark scripts share. Run one with `python -m tests.benchmarks.NAME`."""

import resource
import time
from pathlib import Path

from caseway.wording import number

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def warm_seconds(work, repeats=3):
    """The median wall time of several runs, after one that is not counted."""
    work()
    return sorted(seconds(work) for _ in range(repeats))[repeats // 2]


def peak_megabytes():
    """The most memory that this process has held, on Linux."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def show(label, value, unit="s", target=""):
    print(
        f"{label:<62}{number(value):>10} {unit:<4}{f'target: {target}' if target else ''}",
        flush=True,
    )
