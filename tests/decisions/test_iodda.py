import numpy as np
import pytest
from tests.decisions.planted import Shop

import caseway
from caseway.decisions.iodda import Model, overlapping_models

pytestmark = pytest.mark.filterwarnings("ignore:No decision was found")


@pytest.fixture(scope="module")
def log():
    """An outcome for half of the orders, from a risk; and a rework that writes it again."""
    shop = Shop(0, orders=200)
    risk = shop.random.integers(0, 10, shop.orders)
    shop.write(1, "risk", risk)
    shop.write(2, "outcome", shop.spoiled(np.where(risk > 4, "refer", "accept"), 0.1), missing=0.5)
    shop.last_steps[:] = "Review"
    shop.write(3, "risk", 9 - risk)
    return shop.log()


def found(log, **settings):
    decisions = caseway.mine_decisions(log, method="iodda", **settings)["decisions"]
    return {(decision["output"]["attribute"], decision["shift"]) for decision in decisions}


def test_each_shift_is_a_decision_of_its_own(log):
    assert found(log) == {("outcome", 1), ("risk", 2)}


@pytest.mark.parametrize(
    ("setting", "left"),
    [
        ({"min_shift": 0.7}, ("risk", 2)),
        ({"max_shift": 1}, ("outcome", 1)),
        ({"min_traceprop": 0.7}, ("risk", 2)),
        ({"min_corr": 0.9}, ("risk", 2)),
        ({"min_support": 0.97}, ("risk", 2)),
    ],
)
def test_each_threshold_removes_what_falls_below_it(log, setting, left):
    assert found(log, **setting) == {left}


def grouped(min_dev, **traces):
    candidates = [Model([name], np.isin(np.arange(100), rows)) for name, rows in traces.items()]
    models = overlapping_models(candidates, 20, min_dev)
    return {("".join(model.inputs), int(model.traces.sum())) for model in models}


def test_inputs_are_grouped_by_the_traces_that_they_share():
    assert grouped(0.03, a=range(100), b=range(100), c=range(60)) == {("ab", 100), ("abc", 60)}
    assert grouped(0.03, a=range(60), b=range(30, 90)) == {("a", 60), ("ab", 30), ("b", 60)}
    assert grouped(0.6, a=range(60), b=range(30, 90)) == {("a", 60)}
