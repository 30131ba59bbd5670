"""Everything that Caseway can do to an artifact. Listing the actions imports no heavy library."""

from functools import cache

from caseway import plugins
from caseway.actions.declaration import Action, DeviceChoice, Seed, action
from caseway.actions.limits import Limit
from caseway.parameters import Param

__all__ = ["Action", "DeviceChoice", "Limit", "Param", "Seed", "action", "all_actions"]


@cache
def all_actions() -> dict[str, Action]:
    """The actions of every module under the entry point group `caseway.actions`, by name."""
    return {
        value.name: value
        for module in plugins.entry_point_modules("caseway.actions")
        for value in vars(module).values()
        if isinstance(value, Action)
    }
