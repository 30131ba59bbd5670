"""Installing runs the warm-up, so whatever that misses would be compiled on first use."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

SCRIPT = """
import gc, json, sys, warnings
import numba
from caseway import kernels

def compiled():
    found = (each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher)
    ours = (each for each in found if each.py_func.__module__.startswith("caseway"))
    return {f"{each.__name__}{signature}" for each in ours for signature in each.signatures}

kernels.warm_up()
imported, ready = sorted({name.split(".")[0] for name in sys.modules}), compiled()

import caseway
warnings.simplefilter("ignore")
caseway.write(caseway.sample_log(cases=80), "log.csv")
log, net = caseway.read("log.csv"), caseway.random_net()
for each in (log, caseway.sample_cases(log, cases=30), caseway.play_out(net, cases=30)):
    caseway.align(each, net), caseway.token_replay(each, net), caseway.generate(each)
caseway.what_if(log, arrival_factor=1.5, runs=2)
caseway.find_anomalies(log), caseway.compare(log, log)
print(json.dumps({"imported": imported, "ready": len(ready), "late": sorted(compiled() - ready)}))
"""


@pytest.fixture(scope="module")
def first_use(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-use")
    return json.loads(subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=folder))


def test_real_work_needs_no_kernel_that_the_warm_up_missed(first_use):
    assert first_use["ready"]
    assert first_use["late"] == []


def test_the_build_has_what_the_warm_up_imports(first_use):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    at_hand = project["tool"]["hatch"]["build"]["targets"]["wheel"]["hooks"]["custom"]
    others = {"sklearn", "torch", "pm4py", "lxml", "ot", "rapidfuzz", "threadpoolctl"}
    others |= {"array_api_compat", "numba", "pandas", "pyarrow", "scipy"}
    assert others & {*first_use["imported"]} <= {*at_hand["dependencies"]}
