"""How an artifact was made, in enough detail to make it again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from caseway import formats, progress
from caseway.actions import Action, all_actions
from caseway.model.artifact import Artifact
from caseway.parameters import checked_values

READ = "read"


@dataclass(frozen=True)
class Recipe:
    action: str
    inputs: tuple[int, ...]
    """The ids of the workspace items that went in."""
    parameters: Mapping[str, Any]
    """Every parameter, defaults included."""
    resolved: Mapping[str, Any] = field(default_factory=dict)
    """What the parameters left on automatic came to, such as the device."""

    @classmethod
    def of(cls, action: Action, inputs: Sequence[int], values: Mapping[str, Any]) -> "Recipe":
        return cls(action.name, tuple(inputs), checked_values(action.parameters, values))

    @classmethod
    def reading(cls, path: Path, options: Mapping[str, Any]) -> "Recipe":
        settings = checked_values(formats.IMPORT_PARAMETERS, options)
        return cls(READ, (), {"path": path.absolute(), **settings})

    def follow(self, inputs: Sequence[Artifact]) -> "Outcome":
        """Make the artifact."""
        with progress.monitored(progress.current()) as monitor:
            with progress.collecting_warnings() as warnings:
                if self.action == READ:
                    artifact = formats.read(**self.parameters)
                else:
                    artifact = all_actions()[self.action].run(inputs, self.parameters)
            return Outcome(artifact, replace(self, resolved=dict(monitor.resolved)), (*warnings,))

    def described(self) -> Iterator[tuple[str, str]]:
        """Its steps as labels and values, for captions."""
        if self.action == READ:
            yield "Read from", self.parameters["path"].name
            yield "In", str(self.parameters["path"].parent)
            shown = [p for p in formats.IMPORT_PARAMETERS if self.parameters[p.name] != p.default]
        else:
            action = all_actions()[self.action]
            yield "Made by", action.title
            shown = [p for p in action.parameters if p.applies(self.parameters)]
        for parameter in shown:
            value = self.resolved.get(parameter.name, self.parameters[parameter.name])
            yield parameter.label, parameter.in_words(value)


@dataclass(frozen=True)
class Outcome:
    artifact: Artifact
    recipe: Recipe
    warnings: tuple[str, ...] = ()
