"""A stack of filters as the user edits it, with its history and what each step leaves."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from caseway import progress
from caseway.actions import all_actions
from caseway.actions.steps import STACK_ACTION, Step
from caseway.errors import CasewayError
from caseway.workspace.observable import Notice
from caseway.workspace.recipe import Outcome, Recipe
from caseway.workspace.workspace import Item

if TYPE_CHECKING:
    from caseway.model.event_log import EventLog

Steps = tuple[Step, ...]


class FilterStack:
    def __init__(self, source: int, steps: Steps = ()) -> None:
        self.source = source
        """The id of the log that it filters."""
        self.steps = steps
        self.changed: Notice[[]] = Notice()
        self._past: list[Steps] = []
        self._future: list[Steps] = []
        self._gesture: Hashable = None

    @classmethod
    def of(cls, item: Item) -> "FilterStack":
        """The stack that made a log, or else an empty one on top of it."""
        if not is_filtered(item):
            return cls(item.id)
        return cls(item.recipe.inputs[0], tuple(map(Step.parse, item.recipe.parameters["step"])))

    def set_steps(self, steps: Sequence[Step], gesture: Hashable = None) -> None:
        """Successive changes of one gesture, such as typing in a field, are undone together."""
        if tuple(steps) == self.steps:
            return
        if gesture is None or gesture != self._gesture:
            self._past.append(self.steps)
        self._future.clear()
        self._show(tuple(steps), gesture)

    def add(self, step: Step) -> None:
        self.set_steps([*self.steps, step])

    def put(self, index: int, step: Step, gesture: Hashable = None) -> None:
        self.set_steps([*self.steps[:index], step, *self.steps[index + 1 :]], gesture)

    def remove(self, index: int) -> None:
        self.set_steps(self.steps[:index] + self.steps[index + 1 :])

    def move(self, index: int, to: int) -> None:
        steps = list(self.steps)
        steps.insert(to, steps.pop(index))
        self.set_steps(steps)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def undo(self) -> None:
        if self._past:
            self._future.append(self.steps)
            self._show(self._past.pop())

    def redo(self) -> None:
        if self._future:
            self._past.append(self.steps)
            self._show(self._future.pop())

    def _show(self, steps: Steps, gesture: Hashable = None) -> None:
        self.steps, self._gesture = steps, gesture
        self.changed.send()


def is_filtered(item: Item) -> bool:
    return item.recipe.action == STACK_ACTION and item.recipe.parameters["stack"] is None


@dataclass(frozen=True, eq=False)
class Stage:
    """A step, and the logs before and after it."""

    step: Step
    given: "EventLog"
    left: "EventLog"
    warnings: tuple[str, ...] = ()
    problem: str = ""
    """Why the step could not be applied. It then leaves what it was given."""


def run_stack(log: "EventLog", steps: Steps, earlier: Sequence[Stage] = ()) -> list[Stage]:
    """Apply the steps, taking from an earlier run whatever has not changed."""
    stages = []
    for step in steps:
        progress.checkpoint()
        alike = (s for s in earlier if s.given is log and _effect(s.step) == _effect(step))
        done = next(alike, None) or _applied(step, log)
        stages.append(Stage(step, log, done.left, done.warnings, done.problem))
        log = done.left
    return stages


def outcome_of(source: Item, stages: Sequence[Stage]) -> Outcome:
    """Its recipe switches off the steps that failed, so following it gives this very log."""
    steps = [
        Step(s.step.action, s.step.values, s.step.name, False) if s.problem else s.step
        for s in stages
    ]
    recipe = Recipe.of(all_actions()[STACK_ACTION], [source.id], {"step": [s.text for s in steps]})
    warnings = tuple(dict.fromkeys(warning for stage in stages for warning in stage.warnings))
    return Outcome(stages[-1].left if stages else source.artifact, recipe, warnings)


def _effect(step: Step) -> tuple[object, ...]:
    return step.action, step.enabled, step.values


def _applied(step: Step, log: "EventLog") -> Stage:
    try:
        with progress.collecting_warnings() as warnings:
            left = step.apply(log)
    except CasewayError as error:
        return Stage(step, log, log, problem=str(error))
    return Stage(step, log, left, tuple(warnings))
