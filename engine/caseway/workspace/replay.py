"""Replacing a source: everything that came from it is made again, beside the old version."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from caseway import progress
from caseway.actions.steps import Step
from caseway.errors import CasewayError
from caseway.exploration.filters.attributes import column_names
from caseway.model.event_log import EventLog
from caseway.wording import counted
from caseway.workspace.filter_stack import Stage, is_filtered, latest_log, outcome_of, run_stack
from caseway.workspace.pins import Pin, texts_in
from caseway.workspace.project import Project, as_project
from caseway.workspace.recipe import READ, Outcome, Recipe
from caseway.workspace.workspace import OLD_VERSION, Item, Workspace

_OLD_CASES = "It goes on naming the cases that were picked in the old data."
_OLD_FIGURES = "Its text has figures that were written for the old data."


@dataclass
class Replay:
    """The new results, by the ids of the items whose place they take."""

    outcomes: dict[int, Outcome] = field(default_factory=dict)
    doubts: dict[int, list[str]] = field(default_factory=dict)
    """What no longer matches in an item's filters."""
    failures: dict[int, str] = field(default_factory=dict)

    def apply(self, workspace: Workspace) -> list[str]:
        """Add the new versions, move the pins to them, and return all that needs a look."""
        old, current = dict(workspace.items), workspace.current
        moved: dict[int, int] = {}
        for number, outcome in self.outcomes.items():
            inputs = tuple(moved.get(source, source) for source in outcome.recipe.inputs)
            taken = {item.name for item in workspace.items.values()}
            workspace.rename(number, _former_name(old[number].name, taken))
            renewed = replace(outcome, recipe=replace(outcome.recipe, inputs=inputs))
            moved[number] = workspace.add(old[number].name, renewed).id
        flags = [f"“{old[n].name}”: {doubt}" for n, found in self.doubts.items() for doubt in found]
        flags += [f"“{old[n].name}” was not made again. {why}" for n, why in self.failures.items()]
        pins = [self._moved(pin, moved, workspace) for pin in workspace.pins]
        flags += [f"Pin “{pin.title}”: {pin.flag}" for pin in pins if pin.flag]
        workspace.set_pins(pins)
        if current:
            workspace.set_current(moved.get(current.id, current.id))
        return flags

    def _moved(self, pin: Pin, moved: Mapping[int, int], workspace: Workspace) -> Pin:
        if pin.item in self.failures:
            return replace(pin, flag="It still shows the old version, as there is no new one.")
        if pin.item is None and _has_figures(pin):
            return replace(pin, flag=_OLD_FIGURES)
        if pin.item is None or pin.item not in moved:
            return pin
        old, new = workspace.items[pin.item], workspace.items[moved[pin.item]]
        reasons = []
        if any(self.doubts.get(ancestor.id) for ancestor in workspace.lineage(old)):
            reasons.append("A filter or a choice of cases behind it no longer matches.")
        before, after = (workspace.nearest(item, ["EventLog"]) for item in (old, new))
        if before and after:
            reasons += _gone_from(pin, before.artifact, after.artifact)
        reasons += [_OLD_FIGURES] * _has_figures(pin)
        return replace(pin, item=new.id, flag=" ".join(reasons) or pin.flag)


@dataclass(frozen=True, eq=False, repr=False)
class Replayable(Project):
    options: Mapping[str, Any] = field(default_factory=dict)
    """Import options for the new source, which win over the old ones."""


def replayable(source: Any, options: Mapping[str, Any]) -> Replayable:
    return Replayable(**vars(as_project(source, {})), options=options)


def replayed(
    items: Sequence[Item], sources: Mapping[int, Path], options: Mapping[str, Any]
) -> Replay:
    """Read each source's new file with its old settings and `options`, and follow the recipes."""
    replay, present = Replay(), {item.id: item for item in items}
    for place, item in enumerate(items):
        with progress.stage(place / len(items), (place + 1) / len(items), item.name):
            if item.id in sources:
                replay.outcomes[item.id] = _read_again(item, sources[item.id], options)
            elif item.is_old_version and not any(present[n].is_old_version for n in sources):
                continue
            elif lost := [n for n in item.recipe.inputs if n in replay.failures]:
                replay.failures[item.id] = f"It needs “{present[lost[0]].name}”."
            elif replay.outcomes.keys() & item.recipe.inputs:
                _make_again(item, present, replay)
    return replay


def replay_project(project: Replayable, source: Path | None, name: str | None) -> Project:
    workspace = project.restore()
    flags = replayed(project.items, _sources(project, source, name), project.options).apply(
        workspace
    )
    for flag in flags:
        progress.warn(flag)
    return Project.of(workspace, project.layout)


def _sources(project: Project, path: Path | None, name: str | None) -> dict[int, Path]:
    sources = [item for item in project.items if item.recipe.is_source]
    newest = [item for item in sources if not item.is_old_version]
    named = [
        item
        for item in (sources if name else newest)
        if name in (None, item.name, getattr(item.recipe.parameters.get("path"), "name", None))
    ][-1 if name else 0 :]
    files = {i.id: i.recipe.parameters["path"] for i in named if i.recipe.action == READ}
    if path and len(named) == 1:
        return {named[0].id: path}
    if files and not path:
        return files
    if not newest or (named and not path):
        raise CasewayError("The project has no source file to read again.")
    listed = ", ".join(f"“{item.name}”" for item in newest)
    raise CasewayError(f"Say which source to replace with --replace. The project has {listed}.")


def _read_again(item: Item, path: Path, changed: Mapping[str, Any]) -> Outcome:
    options = {name: value for name, value in item.recipe.parameters.items() if name != "path"}
    outcome = Recipe.reading(path, {**options, **changed}).follow(())
    if outcome.artifact.kind != item.artifact.kind:
        raise CasewayError(
            f"{path.name} cannot replace “{item.name}”: it is of the kind "
            f"{outcome.artifact.kind}, not {item.artifact.kind}."
        )
    return outcome


def _make_again(item: Item, present: Mapping[int, Item], replay: Replay) -> None:
    given = [replay.outcomes.get(n, present[n]).artifact for n in item.recipe.inputs]
    try:
        if is_filtered(item):
            outcome, doubts = _filtered_again(item, present[item.recipe.inputs[0]], given[0])
            replay.doubts[item.id] = doubts
        else:
            outcome = item.recipe.follow(given)
            if item.recipe.parameters.get("case_id") and item.recipe.parameters.get("name"):
                replay.doubts[item.id] = [_OLD_CASES]
        replay.outcomes[item.id] = outcome
    except CasewayError as error:
        replay.failures[item.id] = str(error)


def _filtered_again(item: Item, source: Item, log: Any) -> tuple[Outcome, list[str]]:
    steps = tuple(map(Step.parse, item.recipe.parameters["step"]))
    earlier: list[Stage] = []
    stages: list[Stage] = []
    doubts = []
    for done, step in enumerate(steps, 1):
        given = latest_log(source.artifact, earlier), latest_log(log, stages)
        with progress.monitored(progress.QuietMonitor()):
            earlier = run_stack(source.artifact, steps[:done], earlier)
            stages = run_stack(log, steps[:done], stages)
        if step.enabled and (reason := " ".join(_mismatches(earlier[-1], stages[-1], given))):
            doubts.append(f"The filter {step.title} no longer matches. {reason}")
    outcome = outcome_of(source, stages)
    return replace(outcome, warnings=(*doubts, *outcome.warnings)), doubts


def _mismatches(before: Stage, after: Stage, given: tuple[EventLog, EventLog]) -> Iterator[str]:
    if after.problem:
        yield f"{after.problem} It was switched off."
        return
    yield from (warning for warning in after.warnings if warning not in before.warnings)
    if ids := after.step.values.get("case_id"):
        had, has = (int(log.cases_named(ids).sum()) for log in given)
        if has < had:
            yield f"The log lacks {counted(had - has, 'case')} that it names."
        elif after.step.name:
            yield _OLD_CASES
    if after.step.values.get("number"):
        numbers = after.step.values["number"]
        if _variants(given[0], numbers) != _variants(given[1], numbers):
            yield "Its numbers now stand for other variants."


def _variants(log: EventLog, numbers: Sequence[int]) -> set[tuple[str, ...]]:
    found, bounds = log.variants, log.variants.offsets
    spans = (found.activity[bounds[n - 1] : bounds[n]] for n in numbers if n <= len(found))
    return {tuple(log.activities[code] for code in span) for span in spans}


def _has_figures(pin: Pin) -> bool:
    return bool(re.search(r"\b\d", pin.text))


def _gone_from(pin: Pin, before: EventLog, after: EventLog) -> Iterator[str]:
    lost = _names_in(before) - _names_in(after)
    # The order of a view's colours names every activity, and is no choice of the user's.
    chosen = [value for name, value in pin.settings.items() if name != "ranked"]
    for name in sorted(lost.intersection(texts_in(chosen))):
        yield f"The log no longer has “{name}”."
    if pin.selected is not None:
        absent = pc.sum(pc.invert(pc.is_in(pin.selected, after.case_ids))).as_py()
        if absent:
            yield f"The log lacks {counted(absent, 'case')} of those it highlights."


def _names_in(log: EventLog) -> set[str]:
    return {*log.activities, *log.resources, *column_names(log)}


def _former_name(name: str, taken: set[str]) -> str:
    names = (f"{name}{OLD_VERSION}{n})" for n in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)
