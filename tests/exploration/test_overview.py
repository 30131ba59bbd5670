import numpy as np
import pytest
from tests.small_logs import log_of_rows, log_of_traces

from caseway.exploration.event_table import event_table
from caseway.exploration.overview import overview
from caseway.model.times import HOUR

YEAR = 365 * 24


def daily_cases(count):
    return [
        (str(n), a, 24 * n + h, 24 * n + h) for n in range(count) for a, h in (("a", 0), ("b", 100))
    ]


def test_counts_and_median():
    facts = overview(log_of_traces("ab", "abcb", "abb"))
    assert facts.median_duration == 2 * HOUR
    assert dict(zip(facts.activities.labels, facts.activities.counts(), strict=True)) == {
        "b": 5,
        "a": 3,
        "c": 1,
    }
    assert facts.timeline.counts().sum() == 9
    assert facts.activities.cases_in(2, 2, 3).tolist() == [False, True, False]


def test_cases_cut_off_by_the_export_look_unfinished():
    log = log_of_rows([row for row in daily_cases(60) if row[2] <= 24 * 59 + 4])
    assert np.flatnonzero(overview(log).unfinished).tolist() == [56, 57, 58, 59]


def test_cases_that_usually_stop_early_are_finished():
    assert not overview(log_of_traces(*["a", "a", "ab"] * 20, "a")).unfinished.any()


@pytest.mark.parametrize(("hours", "rows"), [(-54 * YEAR, 1), (900 * YEAR, 1), (-54 * YEAR, 500)])
def test_far_dates_are_outlying_and_stay_out_of_the_charts(hours, rows):
    facts = overview(log_of_rows([*daily_cases(30), *[("3", "x", hours, hours)] * rows]))
    assert np.flatnonzero(facts.outlying).tolist() == [3]
    assert facts.timeline.counts().sum() == 60


def test_a_long_quiet_tail_is_not_outlying():
    tail = [("3", "x", month * 720, month * 720) for month in range(2, 60, 6)]
    assert not overview(log_of_rows([*daily_cases(30), *tail])).outlying.any()


@pytest.mark.parametrize("rows", [[], [("1", "a", None, None)]])
def test_a_log_without_times_has_an_overview_and_a_table(rows):
    log = log_of_rows(rows)
    assert overview(log).median_duration is None
    assert event_table(log).column_names == ["Case", "Activity"]
