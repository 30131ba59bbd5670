"""Everything that Caseway can do to an artifact. Listing the actions imports no heavy library."""

from functools import cache

from caseway import plugins
from caseway.actions.declaration import Action, DeviceChoice, Seed, action
from caseway.actions.limits import Limit
from caseway.errors import CasewayError
from caseway.parameters import Param

__all__ = ["Action", "DeviceChoice", "Limit", "Param", "Seed", "action", "all_actions"]

_FLAGS_OF_EVERY_COMMAND = frozenset(["--help", "--json", "--output"])


@cache
def all_actions() -> dict[str, Action]:
    """The actions of every module under the entry point group `caseway.actions`, by name."""
    actions: dict[str, Action] = {}

    def take(values: list[object]) -> None:
        declared = [value for value in values if isinstance(value, Action)]
        for each in declared:
            _refuse_clashes(each, actions)
        actions.update((each.name, each) for each in declared)

    plugins.load("caseway.actions", take)
    return actions


def _refuse_clashes(new: Action, known: dict[str, Action]) -> None:
    """One would replace another action, or stop every command from being parsed."""
    if known.get(new.name, new) is not new:
        raise CasewayError(f"there is already an action {new.name}")
    if taken := _FLAGS_OF_EVERY_COMMAND.intersection(p.flag for p in new.parameters):
        raise CasewayError(f"{new.name} declares {min(taken)}, which every command has")
