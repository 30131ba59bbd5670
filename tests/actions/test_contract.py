import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from tests.small_logs import log_of_rows, log_of_traces
from tests.workspace.projects import assert_survives_saving

import caseway
from caseway.actions import all_actions
from caseway.actions.reference import reference_page
from caseway.cli import main

ACTIONS = all_actions()
ON_LOGS = [
    name
    for name, action in ACTIONS.items()
    if action.inputs
    and all("EventLog" in wanted.kinds for wanted in action.inputs)
    and not any(parameter.required for parameter in action.parameters)
]
DEGENERATE = {
    "empty": log_of_rows([]),
    "one event": log_of_traces("a"),
    "one activity": log_of_traces("aa", "a", "aaa"),
    "no times": log_of_rows([(case, a, None, None) for case in "123" for a in "ab"]),
}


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


@pytest.mark.filterwarnings("ignore::caseway.CasewayWarning")
@pytest.mark.parametrize("shape", DEGENERATE)
@pytest.mark.parametrize("name", ON_LOGS)
def test_a_degenerate_log_gives_a_result_or_a_reason(name, shape, tmp_path):
    # Every generator meets such logs in its own contract, so here two stand for all.
    values = {"method": ["adaptive", "agents"], "runs": 1} if name == "leaderboard" else {}
    try:
        result = ACTIONS[name](*[DEGENERATE[shape]] * len(ACTIONS[name].inputs), **values)
    except caseway.CasewayError as refusal:
        assert str(refusal).endswith(".")
    else:
        assert result if isinstance(result, dict) else result.caption() and result.summary()
        if not isinstance(result, dict):
            assert_survives_saving(result, tmp_path)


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
