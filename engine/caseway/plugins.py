"""Finding what installed packages contribute."""

import importlib
import importlib.metadata
import pkgutil
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from caseway.errors import CasewayError


def entry_point_modules(group: str) -> Iterator[ModuleType]:
    """Each module that an entry point of the group names, and the modules directly inside it."""
    for entry_point in sorted(importlib.metadata.entry_points(group=group), key=str):
        module = entry_point.load()
        yield module
        yield from _children(module, only_packages=False)


def provided(group: str, name: str) -> Any:
    """What one entry point names. It is imported only now."""
    for entry_point in importlib.metadata.entry_points(group=group, name=name):
        return entry_point.load()
    raise CasewayError(f"The plug-in “{name}” is not installed. Install Caseway again.")


def subpackages(package: ModuleType) -> Iterator[ModuleType]:
    return _children(package, only_packages=True)


def _children(package: ModuleType, only_packages: bool) -> Iterator[ModuleType]:
    for child in pkgutil.iter_modules(getattr(package, "__path__", ())):
        if child.ispkg or not only_packages:
            yield importlib.import_module(f"{package.__name__}.{child.name}")
