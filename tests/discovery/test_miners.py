import json
import os
import subprocess
import sys

import numpy as np
import pytest
from tests.small_logs import log_of_traces
from tests.small_nets import content

import caseway
from caseway.cli import main
from caseway.discovery.pm4py_adapter import from_pm4py, pm4py
from caseway.errors import CasewayError

LOG = log_of_traces(*["abcd"] * 6, *["acbd"] * 5, *["aed"] * 4, "aefed", "aefed")


@pytest.mark.parametrize(
    ("method", "theirs"),
    [
        ("alpha", pm4py.discover_petri_net_alpha),
        ("heuristics", pm4py.discover_petri_net_heuristics),
        ("ilp", pm4py.discover_petri_net_ilp),
    ],
)
def test_variants_give_the_net_that_pm4py_finds_from_events(method, theirs):
    net = caseway.discover(LOG, method=method, noise=0)
    assert content(net) == content(from_pm4py(*theirs(LOG.to_pandas())))


@pytest.mark.parametrize("seed", range(4))
def test_the_inductive_net_behaves_as_pm4py_s_does(seed):
    log = caseway.play_out(caseway.random_net(seed=seed), cases=200, seed=seed)
    ours = caseway.align(log, caseway.discover(log, noise=0))
    theirs = caseway.align(log, from_pm4py(*pm4py.discover_petri_net_inductive(log.to_pandas())))
    assert (ours["fitness"], ours["sound"]) == (1, True)
    assert ours["precision"] == pytest.approx(theirs["precision"])


def test_noise_leaves_rare_behaviour_out():
    log = log_of_traces(*["abc"] * 30, "ac")
    assert caseway.align(log, caseway.discover(log))["deviations"] == 1


@pytest.mark.parametrize("method", ["inductive", "heuristics", "alpha", "ilp"])
@pytest.mark.parametrize("trace", [["only"], ["source", "sink", "▶", "<&>"]])
def test_one_case_with_any_names_gives_a_net_that_it_fits(method, trace):
    log = log_of_traces(trace)
    assert caseway.align(log, caseway.discover(log, method=method))["fitness"] == 1


def test_logs_that_no_miner_can_use_are_refused():
    with pytest.raises(CasewayError, match="no cases"):
        caseway.discover(LOG.keep_cases(np.zeros(LOG.n_cases, bool)))
    with pytest.raises(CasewayError, match="at most 60 activities"):
        caseway.discover(log_of_traces([str(n) for n in range(61)]), method="ilp")


def test_the_command_line_discovers_and_aligns_alike_under_any_hash_seed(tmp_path, capsys):
    log, here, there = (str(tmp_path / name) for name in ("log.csv", "here.pnml", "there.pnml"))
    caseway.write(caseway.sample_log(cases=200), log)
    assert main(["discover", log, "-o", here]) == 0
    command = [sys.executable, "-m", "caseway", "discover", log, "-o", there]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert content(caseway.read(here)) == content(caseway.read(there))
    capsys.readouterr()
    assert main(["align", log, here, "--json", "-o", str(tmp_path / "cases.csv")]) == 0
    facts = json.loads(capsys.readouterr().out)
    rows = (tmp_path / "cases.csv").read_text("utf-8-sig").splitlines()
    assert sum("fits" in row for row in rows) == facts["fitting_cases"] > 100
