import numpy as np
import pytest
from tests.small_logs import log_of_traces

import caseway
from caseway.actions import all_actions
from caseway.workspace.recipe import Recipe
from caseway.workspace.workspace import Selection, Workspace


@pytest.fixture
def workspace(tmp_path):
    caseway.write(log_of_traces("ab", "ac", "abc"), tmp_path / "log.csv")
    workspace = Workspace()
    real = workspace.add("log", Recipe.reading(tmp_path / "log.csv", {}).follow([]))
    workspace.add("log", Recipe.of(caseway.generate, [real.id], {}).follow([real.artifact]))
    return workspace


def test_a_recipe_holds_every_parameter_and_makes_the_same_again(workspace):
    real, synthetic = workspace.items.values()
    recipe = synthetic.recipe
    assert recipe.parameters.keys() == {each.name for each in caseway.generate.parameters}
    assert (recipe.resolved["cases"], recipe.resolved["device"]) == (3, "cpu")
    assert ("Cases", "3") in recipe.described()
    again = recipe.follow([real.artifact]).artifact
    assert again.to_pandas().equals(synthetic.artifact.to_pandas())


@pytest.mark.parametrize("current", [1, 2])
def test_the_real_log_goes_first_whichever_is_current(workspace, current):
    workspace.set_current(current)
    assert [item.name for item in workspace.likely_inputs(caseway.compare)] == ["log", "log 2"]


def test_removal_takes_what_was_made_from_it_and_can_be_undone(workspace):
    workspace.select(Selection(2, np.ones(3, bool), "all"))
    workspace.remove(1)
    assert (workspace.items, workspace.current, workspace.selection) == ({}, None, None)
    workspace.undo_removal()
    assert [item.parent for item in workspace.items.values()] == [None, 1]


def test_revising_never_changes_what_something_else_was_made_from(workspace):
    real, synthetic = workspace.items.values()
    assert (
        workspace.revise(synthetic.id, synthetic.recipe.follow([real.artifact])).id == synthetic.id
    )
    assert workspace.revise(real.id, real.recipe.follow([])).id != real.id
    assert workspace.items[real.id] is real


def test_a_recipe_says_what_an_empty_choice_stands_for():
    recipe = Recipe.of(all_actions()["inject_anomalies"], [1], {})
    assert ("Kinds", "All six") in recipe.described()
