import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from tests.actions.degenerate import NOT_A_NUMBER, SHAPES, USUAL_LOG, trials_of
from tests.small_logs import log_of_traces
from tests.workspace.projects import assert_survives_saving

import caseway
from caseway.actions import all_actions
from caseway.actions.reference import reference_page
from caseway.cli import main
from caseway.model.artifact import TabularArtifact

ACTIONS = all_actions()


@pytest.mark.parametrize("name", ACTIONS)
def test_one_declaration_gives_the_command_and_the_function(name, capsys):
    action = ACTIONS[name]
    assert getattr(caseway, name) is action
    assert pickle.loads(pickle.dumps(action)) is action
    assert action.help
    with pytest.raises(SystemExit):
        main([action.command, "--help"])
    shown = capsys.readouterr().out
    for parameter in action.parameters:
        assert parameter.flag in shown
        assert parameter.required or parameter.checked(parameter.default) == parameter.default


@pytest.mark.filterwarnings("ignore::caseway.CasewayWarning", "error::RuntimeWarning")
@pytest.mark.usefixtures("brief_training")
@pytest.mark.parametrize("name", [name for name, action in ACTIONS.items() if action.inputs])
def test_a_degenerate_input_gives_a_result_or_a_reason(name, tmp_path):
    trials = list(trials_of(ACTIONS[name]))
    assert trials
    for trial in trials:
        try:
            _assert_sensible(trial, tmp_path)
        except Exception as fault:
            fault.add_note(str(trial))
            raise


def _assert_sensible(trial, folder):
    try:
        result = trial.action(*trial.inputs, **trial.values)
    except caseway.CasewayError as refusal:
        assert str(refusal).endswith((".", "?"))
        assert not NOT_A_NUMBER.search(str(refusal))
        return
    assert json.dumps(result if isinstance(result, dict) else result.summary(), allow_nan=False)
    if trial.action.in_window:
        assert result.caption()
        assert not NOT_A_NUMBER.search(result.caption())
        assert_survives_saving(result, folder)
    for column in result.to_table().columns if isinstance(result, TabularArtifact) else ():
        assert not pa.types.is_floating(column.type) or np.isfinite(column.drop_null()).all()


def test_listing_the_actions_imports_no_heavy_library():
    code = "import sys, caseway.cli; caseway.cli.all_actions(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pyarrow", "pandas", "torch", "pm4py", "PySide6"} & set(loaded)


def test_the_wrong_kind_of_input_is_named():
    scores = caseway.compare(log_of_traces("a"), log_of_traces("a"))
    with pytest.raises(caseway.CasewayError, match="event log as LOG, but was given a comparison"):
        caseway.generate(scores)


def test_the_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "actions.md"
    assert page.read_text("utf-8") == reference_page(), "run python -m caseway.actions.reference"


@pytest.mark.filterwarnings("ignore::caseway.CasewayWarning")
def test_a_refusal_names_what_is_missing_and_not_a_symptom_of_it():
    empty = SHAPES["empty after a filter"]
    with pytest.raises(caseway.CasewayError, match="cases that start at different times"):
        caseway.compare_periods(empty)
    with pytest.raises(caseway.CasewayError, match="model has no decisions"):
        caseway.check_decisions(USUAL_LOG, caseway.mine_decisions(empty))
