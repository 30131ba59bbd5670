"""A project to hand to others: pseudonymised logs, and results made again from them.

Nothing is copied from the real project unless it is known to be safe.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from caseway import formats, progress
from caseway.actions import Action, all_actions
from caseway.actions.steps import STACK_ACTION, Step
from caseway.errors import CasewayError
from caseway.exploration.filters.attributes import common_values
from caseway.exploration.filters.typed import absence
from caseway.exploration.pseudonyms import Pseudonyms
from caseway.model.event_log import EventLog
from caseway.workspace.filter_stack import is_filtered
from caseway.workspace.pins import Pin, texts_in
from caseway.workspace.project import Project
from caseway.workspace.recipe import GIVEN, Outcome, Recipe
from caseway.workspace.workspace import Item, Workspace

_OF_A_COLUMN = ("value", "other")
_PART_OF_A_VALUE = ("containing", "at_least", "at_most")


class _Unsafe(CasewayError):
    """Says why something must be left out."""


def shared(project: Project, also: Sequence[str] = ()) -> Project:
    """It warns of all that was left out. The warnings name real items, and are not stored."""
    logs = [item for item in project.items if not item.recipe.inputs and item.is_a(["EventLog"])]
    if not logs:
        raise CasewayError("The project has no event log, and nothing else can be pseudonymised.")
    headings = [h for i in logs for h in (*i.artifact.attributes, *i.artifact.case_attributes)]
    if absent := [name for name in also if name not in headings]:
        raise CasewayError(absence(absent[0], headings, "attribute"))
    asked = (i.recipe.parameters for i in project.items if i.recipe.action == "pseudonymise")
    names = Pseudonyms(
        [item.artifact for item in logs], [*also, *(h for p in asked for h in p["also"])]
    )
    progress.warn(
        "People and case ids were replaced, and results were made again from the new logs. "
        "Times, amounts and other attributes stay, and may still point to someone."
    )
    workspace, copies = Workspace(), {}
    for number, (item, log) in enumerate(zip(logs, names.logs, strict=True), 1):
        copies[item.id] = workspace.add(f"Log {number}", Outcome(log, Recipe(GIVEN, (), {})))
    others = [item for item in project.items if item.id not in copies]
    for place, item in enumerate(others):
        progress.report(place / len(others), item.name)
        try:
            with progress.stage(place / len(others), (place + 1) / len(others)):
                copies[item.id] = _made_again(item, copies, names, workspace)
        except CasewayError as reason:
            progress.warn(f"Left out “{item.name}”: {reason}")
    kept = [pin for pin in project.pins if pin.item in copies]
    workspace.set_pins([_safe_pin(pin, copies[pin.item or 0], names) for pin in kept])
    if project.notes or project.title or project.pins:
        progress.warn(
            "Left out the notes and the report's own titles and text: they are free text."
        )
    workspace.set_current(copies[logs[0].id].id)
    return Project.of(workspace)


def write_shared(project: Project, path: Path) -> None:
    """Write straight to a path that `replacing` gave."""
    formats.write_draft(shared(project), path)


def _made_again(
    item: Item, copies: Mapping[int, Item], names: Pseudonyms, workspace: Workspace
) -> Item:
    if not item.recipe.inputs:
        raise _Unsafe(f"the names in this {item.artifact.kind} cannot be replaced.")
    if not copies.keys() >= set(item.recipe.inputs):
        raise _Unsafe("it was made from something that was left out.")
    if item.recipe.action not in all_actions():
        raise _Unsafe("the action that made it is not installed.")
    action, inputs = all_actions()[item.recipe.action], [copies[n] for n in item.recipe.inputs]
    is_filter = action.group == all_actions()[STACK_ACTION].group
    for recipe in (_filters_for if is_filter else _recipes_for)(item, action, inputs, names):
        outcome = recipe.follow([source.artifact for source in inputs])
        if not is_filter or _size(outcome.artifact) == _size(item.artifact):
            title = all_actions()[recipe.action].result_name
            return workspace.add(title.format(*(source.name for source in inputs)), outcome)
    raise _Unsafe("its filters give another result without the real names.")


def _size(log: Any) -> tuple[int, int]:
    return log.n_cases, log.n_events


def _recipes_for(
    item: Item, action: Action, inputs: Sequence[Item], names: Pseudonyms
) -> Iterator[Recipe]:
    values = _safe_values(action, item.recipe.parameters, inputs[0].artifact, names)
    yield Recipe.of(action, [source.id for source in inputs], values)


def _filters_for(
    item: Item, action: Action, inputs: Sequence[Item], names: Pseudonyms
) -> Iterator[Recipe]:
    """The same steps if they can be said without names, and otherwise a list of the cases."""
    log, own = inputs[0].artifact, item.recipe.parameters
    stacks = []
    with contextlib.suppress(CasewayError):
        steps = map(Step.parse, own["step"]) if is_filtered(item) else [Step(action.name, own)]
        stacks.append(
            [
                Step(step.action, _safe_values(step.declared, step.values, log, names))
                for step in steps
                if step.enabled
            ]
        )
    with contextlib.suppress(CasewayError):
        ids = _exactly(item.artifact.case_ids.to_pylist(), "Case", names)
        if set(item.artifact.activities) <= set(log.activities):
            stacks.append([Step("pick_cases", {"case_id": ids})])
    for stack in stacks:
        values = {"step": [step.text for step in stack]}
        yield Recipe.of(all_actions()[STACK_ACTION], [inputs[0].id], values)


def _safe_values(
    action: Action, values: Mapping[str, Any], log: Any, names: Pseudonyms
) -> dict[str, Any]:
    noun = _noun_of(log, values.get("attribute"), names)
    safe = {}
    for parameter in action.parameters:
        name = parameter.name
        value = values.get(name, parameter.default)
        if value == parameter.default or name == "name":
            continue
        value = parameter.checked(value)
        if parameter.type is Path or name == "step":
            raise _Unsafe("it was made with the help of another file.")
        if name == "containing" or (noun and name in _PART_OF_A_VALUE):
            raise _Unsafe("it looks for a part of a name.")
        if parameter.type is str and not parameter.choices and value is not None:
            texts = value if parameter.repeated else (value,)
            if name == "case_id" or (noun and name in _OF_A_COLUMN):
                texts = _exactly(texts, "Case" if name == "case_id" else noun, names)
            else:
                texts = tuple(_safe_text(text, names) for text in texts)
            value = texts if parameter.repeated else texts[0]
        safe[name] = value
    return safe


def _noun_of(log: Any, attribute: str | None, names: Pseudonyms) -> str:
    """'Person' or 'Case' if a column of a shared log holds only such pseudonyms."""
    is_column = attribute and isinstance(log, EventLog)
    return names.noun_of(common_values(log, names.hidden(attribute or ""))) if is_column else ""


def _exactly(texts: Sequence[str], noun: str, names: Pseudonyms) -> tuple[str, ...]:
    found = names.of(texts, noun)
    if None in found:
        raise _Unsafe("it names a case or a person that is in none of the shared logs.")
    return tuple(found)


def _safe_text(text: str, names: Pseudonyms) -> str:
    hidden = names.hidden(text)
    if names.hints_at_someone(hidden):
        raise _Unsafe("one of its parameters holds a part of a name.")
    return hidden


def _safe_pin(pin: Pin, item: Item, names: Pseudonyms) -> Pin:
    settings = {
        key: value
        for key, value in pin.settings.items()
        # A short case id is not recognised inside other text.
        if key != "case"
        and all(names.hidden(t) == t and not names.hints_at_someone(t) for t in texts_in(value))
    }
    safe = Pin(pin.view, "", item.id, pin.view, settings)
    ids = [None] if pin.selected is None else names.of(pin.selected.to_pylist(), "Case")
    if None in ids:
        return safe
    return replace(safe, selected=pa.array(ids, pa.string()), selection="Selected cases")
