import re

import numpy as np
import pytest
from tests.small_logs import traces_of
from tests.small_nets import choice, content, loop, parallel, sequence

import caseway
from caseway.model.petri_net import PetriNet
from caseway.model.process_tree import net_of_tree


def language(net, **values):
    return {"".join(trace) for trace in traces_of(caseway.play_out(net, **values))}


def test_cases_cover_exactly_the_language_of_the_process():
    net = net_of_tree(sequence("a", parallel("b", "c"), choice("d", None), "e"))
    assert language(net) == {"abce", "acbe", "abcde", "acbde"}


def test_a_loop_does_not_leak_into_the_choice_around_it():
    traces = language(net_of_tree(sequence("s", choice(loop("a", "b"), "c"), loop("d", None))))
    assert all(re.fullmatch("s(a(ba)*|c)d+", trace) for trace in traces)
    assert {"sad", "sabad", "scdd"} <= traces


def test_arc_weights_count_and_dead_ends_are_left_out():
    net = PetriNet.build(
        places=["i", "m", "stuck", "o"],
        transitions={"a": "a", "b": "b", "x": "x"},
        arcs=[("i", "a"), ("a", "m"), ("m", "b", 2), ("b", "o"), ("i", "x"), ("x", "stuck")],
        initial={"i": 2},
        finals=[{"o": 1}],
    )
    log = caseway.play_out(net, cases=700)
    assert log.n_cases == 700
    assert {"".join(trace) for trace in traces_of(log)} == {"aab"}


def test_a_net_without_an_end_stops_at_the_step_limit():
    net = PetriNet.build(
        places=["p"], transitions={"t": "a"}, arcs=[("p", "t"), ("t", "p")], initial={"p": 1}
    )
    assert language(net, cases=3, max_steps=4) == {"aaaa"}


@pytest.mark.parametrize(
    ("initial", "final", "cause"),
    [({}, {"o": 1}, "no initial marking"), ({"i": 1}, {"o": 2}, "final marking")],
)
def test_a_net_that_cannot_run_is_refused(initial, final, cause):
    arcs = [("i", "t"), ("t", "o")]
    net = PetriNet.build(
        places="io", transitions={"t": "a"}, arcs=arcs, initial=initial, finals=[final]
    )
    with pytest.raises(caseway.CasewayError, match=cause):
        caseway.play_out(net)


def test_the_sample_log_is_seeded_and_keeps_office_hours():
    log, again = caseway.sample_log(cases=200), caseway.sample_log(cases=200)
    assert np.array_equal(log.end, again.end)
    frame = log.to_pandas()["time:timestamp"].dt
    assert frame.hour.between(9, 16).all()
    assert frame.weekday.max() == 4
    assert log.has_durations
    assert len(log.variants) > 10


@pytest.mark.parametrize("seed", range(8))
def test_every_activity_of_a_random_net_occurs(seed):
    net = caseway.random_net(activities=10, seed=seed)
    assert len(net.activities) == 10
    assert caseway.play_out(net, cases=2000).activities == net.activities
    assert content(caseway.random_net(activities=10, seed=seed)) == content(net)


def test_the_odds_decide_the_blocks():
    straight = caseway.random_net(activities=100, choice=0, parallel=0, loop=0)
    assert len(caseway.play_out(straight, cases=20).variants) == 1
    with pytest.raises(caseway.CasewayError, match="odds above 0"):
        caseway.random_net(sequence=0, choice=0, parallel=0, loop=0)


def test_families_share_out_the_nets():
    nets = caseway.random_nets(count=5, families=2)
    assert nets.names == ("family1_1", "family1_2", "family1_3", "family2_1", "family2_2")
    assert set(nets.nets[1].activities) <= set(nets.nets[0].activities)
