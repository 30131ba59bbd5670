"""Large logs are worked on block by block, which changes no result and lets the user cancel."""

import numpy as np
import pytest
from pyarrow import parquet
from tests.small_logs import content_of

import caseway
from caseway import progress
from caseway.errors import Cancelled
from caseway.exploration.overview import overview
from caseway.model import segments
from caseway.workspace.project import as_project


def messy_log():
    random, size = np.random.default_rng(0), 600
    end = 19_000 * 86_400e6 + random.integers(40, size=size) * 21_600e6
    return caseway.EventLog.build(
        case=random.integers(50, size=size),
        case_ids=[f"c{number}" for number in range(50)],
        activity=random.integers(3, size=size),
        activities=["a", "b", "c"],
        resource=random.integers(-1, 2, size=size),
        resources=["Ann", "Bo"],
        end=end.astype(np.int64),
    )


WORK = {
    "map": lambda log: caseway.process_map(log, business_hours="Mon-Fri 9-17").to_table(),
    "periods": lambda log: caseway.compare_periods(log).to_table(),
    "statistics": lambda log: caseway.statistics(log, by="resource").to_table(),
    "rework": lambda log: caseway.rework(log).to_table(),
    "handovers": lambda log: caseway.handovers(log).to_table(),
    "quality": caseway.check_quality,
    "overview": lambda log: overview(log).timeline.counts().tolist(),
    "repeating": lambda log: content_of(caseway.filter_rework(log, times=6)),
    "trimmed": lambda log: content_of(caseway.filter_endpoints(log, first="a", trim=True)),
    "follows": lambda log: content_of(
        caseway.filter_follows(log, first="a", then="b", within="6h", by="another")
    ),
}


@pytest.mark.parametrize("name", WORK)
def test_the_size_of_a_block_changes_nothing(name, monkeypatch):
    whole = WORK[name](messy_log())
    monkeypatch.setattr(segments, "_BLOCK", 31)
    assert WORK[name](messy_log()) == whole


def test_a_save_can_be_cancelled_in_the_middle_of_a_log(tmp_path, monkeypatch):
    project, path = as_project(messy_log(), {}), tmp_path / "work.caseway"

    def write_table(*arguments, write=parquet.write_table, **options):
        progress.current().cancel()
        write(*arguments, **options)
        pytest.fail("the whole table was written")

    monkeypatch.setattr(parquet, "write_table", write_table)
    with progress.monitored(progress.QuietMonitor()), pytest.raises(Cancelled):
        caseway.write(project, path)
    assert not list(tmp_path.iterdir())
