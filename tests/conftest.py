import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Two workers that each spin up OpenMP threads on two cores are many times slower than one.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("PM4PY_SHOW_PROGRESS_BAR", "False")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout."""
    if not SHARED_DATA.is_dir():
        pytest.skip("../shared/data is absent")
    return SHARED_DATA


@pytest.fixture(scope="session")
def gpu():
    from caseway.compute import available_gpu

    return available_gpu() or pytest.skip("no GPU")


@pytest.fixture
def brief_training(monkeypatch):
    """For contracts, which hold however little a network has learned."""
    monkeypatch.setattr("caseway.generation.neural.training._MOST_STEPS", 25)
