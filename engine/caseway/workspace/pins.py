"""The parts of a report: pinned views, and text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True, eq=False)
class Pin:
    title: str
    text: str = ""
    item: int | None = None
    """The id of the item that it shows, or None if it is only text."""
    view: str = ""
    """The title of the view."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    selected: "pa.Array | None" = None
    """The ids of the cases that were highlighted."""
    selection: str = ""
    flag: str = ""
    """Why it may no longer show what it did when it was pinned."""


def plain_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A view's choices, without the results that it keeps beside them."""
    return {name: value for name, value in settings.items() if _is_plain(value)}


def texts_in(value: Any) -> list[str]:
    """Every text in a setting."""
    if isinstance(value, tuple | list | set | frozenset):
        return [text for part in value for text in texts_in(part)]
    return [value] if isinstance(value, str) else []


def _is_plain(value: Any) -> bool:
    if type(value) in (tuple, list, set, frozenset):
        return all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str)
