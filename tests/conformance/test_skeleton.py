import numpy as np
import pytest
from tests.small_logs import log_of_traces
from tests.small_nets import choice, parallel, sequence

import caseway
from caseway.errors import CasewayError
from caseway.model.process_tree import net_of_tree

REFERENCE = log_of_traces("abd", "acd", "abebd")


def broken_by(trace):
    result = caseway.check_skeleton(log_of_traces(trace), REFERENCE)
    return {result.deviations[number].text for number in result.found[:, 1]}


def test_a_log_obeys_its_own_exact_skeleton():
    log = caseway.sample_log(cases=300)
    result = caseway.log_skeleton(log, noise=0)
    assert (result["fitting_cases"], result["fitness"]) == (300, 1)
    assert result["rules"] > len(log.activities)


@pytest.mark.parametrize(
    ("trace", "rule"),
    [
        ("bd", "“b” needs an earlier “a”"),
        ("bd", "“a” happens at least once"),
        ("bd", "A case starts with “a”"),
        ("abed", "“e” leads to a later “b”"),
        ("ab", "A case ends with “d”"),
        ("abcd", "“b” and “c” never share a case"),
        ("abdd", "“a” and “d” happen equally often"),
        ("abebebd", "“b” happens at most twice"),
        ("ad", "“a” is directly followed by “b” or “c”"),
        ("abxd", "“x” never happens"),
    ],
)
def test_each_kind_of_rule_catches_its_breach(trace, rule):
    assert rule in broken_by(trace)
    assert not broken_by("abd")


def test_noise_turns_the_rare_case_into_an_exception_but_not_the_rare_activity():
    log = log_of_traces("acbd", "abcxd", *["abcd"] * 60, *["abcxd"] * 3)
    result = caseway.log_skeleton(log, noise=0.03)
    assert np.flatnonzero(result.status).tolist() == [0]
    assert "“c” needs an earlier “b”" in result.to_table()["details"][0].as_py()


def test_order_rules_agree_with_pm4py_where_no_activity_repeats():
    import pm4py

    log = caseway.play_out(
        net_of_tree(sequence("a", parallel("b", choice("c", "d")), choice("e", None), "f")),
        cases=150,
    )
    theirs = pm4py.discover_log_skeleton(log.to_pandas())
    rules = caseway.log_skeleton(log, noise=0).deviations
    for kind in ("always after", "always before", "never together"):
        ours = {tuple(r.text.replace("”", "“").split("“")[1::2]) for r in rules if r.kind == kind}
        both_ways = {pair[::-1] for pair in ours if kind == "never together"}
        assert ours | both_ways == theirs[kind.replace(" ", "_")] != set()


def test_a_case_cut_off_by_the_export_is_counted_apart():
    result = caseway.log_skeleton(log_of_traces("ab", *["abc"] * 80, "ab"), noise=0.05)
    assert result.to_table()["status"].take([0, 81]).to_pylist() == ["deviates", "unfinished"]


def test_too_many_activities_are_refused():
    with pytest.raises(CasewayError, match="at most 500 activities"):
        caseway.log_skeleton(log_of_traces([str(n) for n in range(501)]))
