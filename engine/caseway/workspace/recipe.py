"""How an artifact was made, in enough detail to make it again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from caseway import formats, progress
from caseway.actions import Action, all_actions
from caseway.errors import CasewayError
from caseway.model.artifact import Artifact
from caseway.parameters import checked_values

READ = "read"
GIVEN = "given"
"""The action of an item that came without its source, as in a shared project."""


def name_for(path: Path) -> str:
    """What the workspace calls the content of a file."""
    return Path(path.name.removesuffix(".gz")).stem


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

    @property
    def is_source(self) -> bool:
        return self.action in (READ, GIVEN)

    def up_to_date(self) -> "Recipe":
        """A saved recipe with the parameters that its action has now, new ones at their default."""
        if self.action == READ:
            declared, kept = formats.IMPORT_PARAMETERS, {"path": Path(self.parameters["path"])}
        elif self.action in all_actions():
            declared, kept = all_actions()[self.action].parameters, {}
        else:
            return self
        values = {
            p.name: self.parameters.get(p.name, None if p.required else p.default) for p in declared
        }
        return replace(self, parameters=kept | values)

    def follow(self, inputs: Sequence[Artifact]) -> "Outcome":
        """Make the artifact."""
        with progress.monitored(progress.current()) as monitor:
            with progress.collecting_warnings() as warnings:
                if self.action == READ:
                    artifact = formats.read(**self.parameters)
                elif self.action not in all_actions():
                    raise CasewayError(f"The action {self.action} is not installed.")
                else:
                    artifact = all_actions()[self.action].run(inputs, self.parameters)
            return Outcome(artifact, replace(self, resolved=dict(monitor.resolved)), (*warnings,))

    def described(self, *, folders: bool = True) -> Iterator[tuple[str, str]]:
        """Its steps as labels and values, for captions."""
        if self.action == READ:
            yield "Read from", self.parameters["path"].name
            if folders:
                yield "In", str(self.parameters["path"].parent)
            shown = [p for p in formats.IMPORT_PARAMETERS if self.parameters[p.name] != p.default]
        elif self.action not in all_actions():
            yield ("Source", "not included") if self.action == GIVEN else ("Made by", self.action)
            return
        else:
            action = all_actions()[self.action]
            yield "Made by", action.title
            shown = [p for p in action.parameters if p.applies(self.parameters)]
        for parameter in shown:
            value = self.resolved.get(parameter.name, self.parameters[parameter.name])
            if parameter.type is Path and value and not folders:
                value = [path.name for path in value] if parameter.repeated else value.name
            yield parameter.label, parameter.in_words(value)


@dataclass(frozen=True)
class Outcome:
    artifact: Artifact
    recipe: Recipe
    warnings: tuple[str, ...] = ()
