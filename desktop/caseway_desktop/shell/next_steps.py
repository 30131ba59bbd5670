"""The usual questions about a log, each a click away, however many actions it takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from caseway.actions import all_actions
from caseway.workspace.workspace import Item
from caseway_desktop.session import Message, Session
from caseway_desktop.shell import project_tools

if TYPE_CHECKING:
    from caseway_desktop.shell.window import MainWindow

_OWN_NET = (
    "No model was open, so the cases were checked against one that was discovered from the log "
    "and leaves out what is rare. To check against yours, open its BPMN or PNML file."
)


@dataclass(frozen=True)
class NextStep:
    title: str
    caption: str
    take: Callable[[], object]


def next_steps(window: "MainWindow") -> list[NextStep]:
    """For the current log, or the one that the current result came from."""
    session, workspace = window.session, window.session.workspace
    current = workspace.current
    log = current and workspace.nearest(current, ["EventLog"])
    if not log:
        has_log = any(item.is_a(["EventLog"]) for item in workspace.items.values())
        check = NextStep("Check conformance", "Of a log with this net", _form(session, "align"))
        return [check] if has_log and current and current.is_a(["PetriNet"]) else []
    steps = [
        NextStep(
            "Clean the data",
            "Duplicates, spellings, odd dates",
            partial(_show, session, log, "Data quality"),
        ),
        NextStep(
            "Find the bottlenecks",
            "Where cases lose most time",
            partial(_show, session, log, "Bottlenecks"),
        ),
        NextStep(
            "Check conformance",
            "Where cases leave the model",
            partial(_check_conformance, window, log),
        ),
        NextStep(
            "Find unusual cases",
            "Anomalies, each with its reason",
            partial(_made, session, "find_anomalies", [log]),
        ),
        NextStep("Generate more cases", "A synthetic log like this", _form(session, "generate")),
        NextStep("Write the report", "As a web page or a PDF", window.show_report),
    ]
    source = project_tools.source_of(workspace)
    if source and "path" in source.recipe.parameters:
        replace = partial(project_tools.replace_source, window)
        steps.append(NextStep("Take in a corrected export…", "Makes every result again", replace))
    return steps


def _form(session: Session, action: str) -> Callable[[], object]:
    return partial(session.action_requested.emit, all_actions()[action])


def _show(session: Session, log: Item, view: str) -> None:
    session.announced.emit(None)
    session.workspace.set_current(log.id)
    session.view_requested.emit(view)


def _made(
    session: Session,
    action: str,
    inputs: Sequence[Item],
    then: Callable[[Item], object] | None = None,
) -> None:
    """Go to what an action made of these inputs, running it first if it has not been."""
    ids = tuple(item.id for item in inputs)
    for item in reversed(session.workspace.items.values()):
        if (item.recipe.action, item.recipe.inputs) == (action, ids):
            session.workspace.set_current(item.id)
            if then:
                then(item)
            return
    session.run(all_actions()[action], inputs, then=then)


def _check_conformance(window: "MainWindow", log: Item) -> None:
    session, workspace = window.session, window.session.workspace

    def explain(result: Item) -> None:
        if not result.warnings:
            session.announced.emit(
                Message(_OWN_NET, "info", [("Open a model…", window.choose_files)])
            )

    def align(net: Item) -> None:
        _made(session, "align", [log, net], explain)

    if any(item.is_a(["PetriNet"]) and item.recipe.is_source for item in workspace.items.values()):
        _form(session, "align")()
    else:
        _made(session, "discover", [log], align)
