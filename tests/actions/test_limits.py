import pickle
from typing import Annotated

import pytest
from tests.small_logs import log_of_rows

import caseway
from caseway.actions import Limit, Param, action
from caseway.actions.limits import TooLarge

LOG = caseway.sample_log(cases=250)


def _limit(log, values):
    return Limit(1000, "latest") if values["slow"] else None


@action("Look at a log", group="Test", limit=_limit)
def look(log: "EventLog", *, slow: Annotated[bool, Param("Take long.")] = True) -> "EventLog":  # noqa: F821
    """Give back what it was given."""
    return log


def test_a_large_log_is_refused_with_a_sample_that_fits():
    with pytest.raises(TooLarge, match=r"beyond 1,000 events.*--sample \d+.*--any-size") as refusal:
        look(LOG)
    offered = pickle.loads(pickle.dumps(refusal.value)).cases
    assert 900 < offered * LOG.n_events / LOG.n_cases <= 1000


def test_a_sample_is_drawn_as_the_method_needs_and_is_announced():
    with pytest.warns(caseway.CasewayWarning, match="the latest 30 cases of 250"):
        used = look(LOG, sample=30)
    assert sorted(used.case_start) == sorted(LOG.case_start)[-30:]


def test_the_limit_can_be_lifted_and_depends_on_the_values():
    assert look(LOG, any_size=True) is look(LOG, slow=False) is look(LOG, sample=250) is LOG


def test_a_recipe_is_followed_whatever_the_size():
    assert look.run([LOG], {}) is LOG


def test_a_random_sample_depends_on_the_seed_alone():
    def ids(seed):
        return caseway.sample_cases(LOG, cases=20, seed=seed).case_ids.to_pylist()

    assert len(ids(1)) == 20
    assert ids(1) == ids(1) != ids(2)


@pytest.mark.parametrize(("pick", "kept"), [("earliest", "old"), ("latest", "new")])
def test_a_case_without_times_is_neither_early_nor_late(pick, kept):
    log = log_of_rows([("new", "a", 5, 5), ("untimed", "a", None, None), ("old", "a", 1, 1)])
    assert caseway.sample_cases(log, cases=1, pick=pick).case_ids.to_pylist() == [kept]
