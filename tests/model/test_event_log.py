import numpy as np
import pandas as pd
import pytest
from tests.small_logs import log_of_rows, log_of_traces, traces_of

from caseway import CasewayError, EventLog
from caseway.model.times import HOUR


def test_events_sort_by_case_start_end_then_file_order():
    log = log_of_rows(
        [
            ("2", "late", 5, 6),
            ("1", "long", 1, 4),
            ("1", "tie z", 1, 2),
            ("2", "early", 0, 9),
            ("1", "tie a", 1, 2),
        ]
    )
    assert log.case_ids.to_pylist() == ["2", "1"]
    assert traces_of(log) == [["early", "late"], ["tie z", "tie a", "long"]]
    assert (log.case_duration // HOUR).tolist() == [9, 3]


def test_an_untimed_event_keeps_its_place_and_stays_out_of_durations():
    untimed = (None, None)
    log = log_of_rows(
        [("1", "a", *untimed), ("1", "b", 1, 1), ("1", "c", *untimed), ("1", "d", 3, 3)]
    )
    assert traces_of(log) == [list("abcd")]
    assert log.case_duration.tolist() == [2 * HOUR]


def test_one_time_makes_an_instant():
    log = log_of_rows([("1", "a", None, 2), ("1", "b", 3, None)])
    assert log.start.tolist() == log.end.tolist()
    assert log.timed.all()
    assert not log.has_durations


def test_variants_are_ranked_by_frequency():
    log = log_of_traces("ab", "abc", "abc", "a")
    assert log.variants.of_case.tolist() == [1, 0, 0, 2]
    assert log.variants.counts.tolist() == [2, 1, 1]
    assert log.variants.sequence(0).tolist() == [0, 1, 2]


def test_a_filtered_log_keeps_nothing_of_the_removed_cases():
    log = log_of_traces(
        "ax", "ab", attributes={"note": ["s1", "s2", "p", None]}, case_attributes={"k": ["s", "p"]}
    )
    kept = log.keep_cases(np.array([False, True]))
    assert kept.activities == ("a", "b")
    assert kept.attributes["note"].to_pylist() == ["p", None]
    assert kept.attributes["note"].dictionary.to_pylist() == ["p"]
    assert kept.case_attributes["k"].dictionary.to_pylist() == ["p"]


def test_an_empty_log_has_a_summary():
    empty = log_of_traces("ab").keep_cases(np.array([False]))
    counts = dict.fromkeys(["cases", "events", "activities", "variants"], 0)
    assert empty.summary() == {**counts, "first": None, "last": None}
    assert log_of_rows([]).summary() == empty.summary()


def test_pandas_round_trip():
    log = log_of_rows(
        [("007", "a", 0, 1, "Ann"), ("007", "b", 2, 3), ("7", "a", 4, 5, "Bo")],
        attributes={"n": [1, None, 3]},
        case_attributes={"channel": ["web", "shop"]},
    )
    frame = log.to_pandas()
    assert frame["case:concept:name"].tolist() == ["007", "007", "7"]
    assert frame["case:channel"].tolist() == ["web", "web", "shop"]
    pd.testing.assert_frame_equal(EventLog.from_pandas(frame).to_pandas(), frame)


def test_from_pandas_remembers_local_time():
    time = pd.to_datetime(["2024-07-01 00:00"]).tz_localize("Europe/Rome")
    frame = pd.DataFrame({"case:concept:name": [1], "concept:name": "a", "time:timestamp": time})
    assert EventLog.from_pandas(frame).summary()["first"] == "2024-07-01T00:00:00+02:00"


def test_from_pandas_names_a_missing_column():
    with pytest.raises(CasewayError, match="concept:name"):
        EventLog.from_pandas(pd.DataFrame({"case:concept:name": ["1"]}))
