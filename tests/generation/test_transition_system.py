from collections import Counter
from dataclasses import replace
from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.small_logs import log_of_rows, log_of_traces, traces_of

import caseway
from caseway.compute import Backend
from caseway.generation.transition_graph import START, transition_graph
from caseway.generation.transition_system import TransitionSystem
from caseway.model.times import DAY, HOUR, weekday

event = st.tuples(
    st.sampled_from("1234"),
    st.sampled_from("abc"),
    st.none() | st.integers(0, 12),
    st.integers(0, 6),
    st.sampled_from(["Ann", "Bo", None]),
)
overlapping_logs = st.lists(event, min_size=1, max_size=20).map(
    lambda rows: log_of_rows([(c, a, t, t if t is None else t + d, r) for c, a, t, d, r in rows])
)
STAFFED = log_of_rows(
    [
        (str(case), activity, 24 * case + step, 24 * case + step + 1.5, "AB"[case % 2] + activity)
        for case in range(40)
        for step, activity in enumerate("abcd"[: 2 + case % 3])
    ]
)


def paths(log):
    return Counter(map("".join, traces_of(log)))


@given(overlapping_logs, st.integers(1, 4))
def test_any_log_gives_well_formed_cases(log, k):
    made = caseway.generate(log, cases=30, k=k)
    assert made.n_cases == 30
    assert (made.start <= made.end).all()
    assert not set(made.case_ids.to_pylist()) & set(log.case_ids.to_pylist())

    def who_does_what(each):
        frame = each.to_pandas().fillna({"org:resource": ""})
        return set(zip(frame["concept:name"], frame["org:resource"], strict=True))

    assert who_does_what(made) <= who_does_what(log)


def test_branches_keep_their_probabilities():
    made = paths(caseway.generate(log_of_traces("ab", "ab", "ab", "ac"), cases=8000))
    assert made.keys() == {"ab", "ac"}
    assert made["ab"] / 8000 == pytest.approx(0.75, abs=0.02)


def test_k_sets_how_far_back_the_walk_remembers():
    log = log_of_traces("axA", "bxB")
    assert paths(caseway.generate(log, cases=200, k=2)).keys() == {"axA", "bxB"}
    assert paths(caseway.generate(log, cases=200, k=1)).keys() == {"axA", "axB", "bxA", "bxB"}


def test_an_activity_open_for_longer_than_k_steps_still_completes_last():
    rows = [
        ("1", "long", 0, 10),
        *[("1", a, t, t + 1) for a, t in zip("xyz", (1, 3, 5), strict=True)],
    ]
    made = caseway.generate(log_of_rows(rows), cases=5, k=1)
    assert ((made.end - made.start) // HOUR).tolist() == [10, 1, 1, 1] * 5


def test_no_walk_runs_forever():
    made = caseway.generate(log_of_traces("a" * 30 + "b"), cases=3000, k=1)
    assert np.diff(made.case_offsets).max() == 2 * 31 + 1
    assert all(trace[-1] == "b" for trace in traces_of(made))


def test_resources_and_attributes_follow_their_own_histories():
    # A running total that grows by the same amount at each step of a case.
    total = (STAFFED.activity + 1) * np.array([1, 10, 100, 1000, 5])[STAFFED.case % 5]
    log = replace(STAFFED, attributes={"total": pa.array(total)})
    frame = caseway.generate(log, cases=200).to_pandas()
    teams = frame["org:resource"].str[0].groupby(frame["case:concept:name"]).nunique()
    assert set(teams) == {1}
    assert set(frame["org:resource"].str[0]) == {"A", "B"}
    assert set(frame.groupby("case:concept:name")["total"].agg(lambda v: np.ptp(np.diff(v)))) == {0}


def test_an_unseen_history_backs_off_to_the_longest_seen():
    # a-x-B never happened, but whoever did x always went on to do the next step too.
    people = {"axA": ["p", "q", "q"], "bxB": ["r", "q", "q"], "cxB": ["r", "s", "s"]}
    rows = [
        (trace, activity, step, step, names[step])
        for trace, names in people.items()
        for step, activity in enumerate(trace)
    ]
    log = log_of_rows(rows)
    generator = replace(TransitionSystem.fit(log, 2), flow=TransitionSystem.fit(log, 1).flow)
    made = generator.sample(600, seed=0, backend=Backend.on("cpu"))
    unseen = made.keep_cases(np.array([trace == list("axB") for trace in traces_of(made)]))
    assert unseen.resources == ("p", "q")


def test_by_default_as_many_cases_after_the_last_arrival():
    made = caseway.generate(STAFFED)
    assert made.n_cases == 40
    assert made.case_start.min() == STAFFED.case_start.max() + DAY


def test_the_first_arrival_is_exact():
    made = caseway.generate(STAFFED, first_arrival="2030-05-06T07:08:09+02:00")
    assert made.span[0] == datetime.fromisoformat("2030-05-06T07:08:09+02:00")


def test_cases_arrive_only_in_the_hours_when_real_ones_did():
    random = np.random.default_rng(0)
    hours = (
        random.integers(0, 8, 400) * 168
        + random.integers(0, 5, 400) * 24
        + random.uniform(9, 17, 400)
    )
    made = caseway.generate(log_of_rows([(str(n), "a", h, h) for n, h in enumerate(hours)]))
    assert weekday(made.start).max() == 4
    assert set(made.start % DAY // HOUR) == set(range(9, 17))


def test_a_log_of_dates_gives_dates():
    rows = [(str(n), a, 24 * d, 24 * d) for n in range(30) for a, d in (("a", n), ("b", n * n))]
    assert not (caseway.generate(log_of_rows(rows)).end % DAY).any()


def test_a_placeholder_date_does_not_stretch_the_durations():
    rows = [(str(n), a, 24 * n + h, 24 * n + h) for n in range(30) for h, a in enumerate("ab")]
    rows[0] = ("0", "a", -473_000, -473_000)
    assert set(caseway.generate(log_of_rows(rows), cases=500).case_duration) == {HOUR}


def test_a_seed_fixes_the_result():
    first, again, other = (caseway.generate(STAFFED, seed=seed).to_pandas() for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def same_as_numpy(backend):
    generator = TransitionSystem.fit(STAFFED, 3)
    logs = [generator.sample(500, seed=3, backend=each) for each in (Backend.on("cpu"), backend)]
    return logs[0].to_pandas().equals(logs[1].to_pandas())


def test_torch_walks_as_numpy_does():
    assert same_as_numpy(Backend.torch("cpu"))


@pytest.mark.gpu
def test_the_gpu_walks_as_numpy_does(gpu):
    assert same_as_numpy(Backend.on(gpu))


def test_an_empty_log_is_refused():
    with pytest.raises(caseway.CasewayError, match="no cases"):
        caseway.generate(log_of_rows([]))


def test_the_graph_has_the_empirical_probabilities_and_their_cases():
    graph = transition_graph(log_of_traces("ab", "ab", "ab", "b"), 1)
    first_steps = graph.source == START
    assert graph.probability[first_steps].tolist() == [0.75, 0.25]
    assert graph.cases_on(first_steps & (graph.count == 1)).tolist() == [False, False, False, True]
