"""How Caseway names things in the files that it writes, so that they read back the same."""

import re

from caseway.formats.tables.values import TYPES

FIRST_COLUMNS = ("case_id", "activity", "resource", "start_time", "end_time")
LIFECYCLE = "activity_lifecycle"
"""Written only where a table needs it. It also says that cells are to be taken as they stand."""
OFFSETS = ("start_offset_minutes", "end_offset_minutes")
"""Parquet has one zone for a column, so local time needs columns of its own."""
CASE_PREFIX = "case:"
CREATOR = "Caseway"

_ESCAPE = "attribute:"
_TYPED = re.compile(rf"(.*) \[({'|'.join(TYPES)})\]", re.S)


def escaped(name: str, is_reserved: bool) -> str:
    """An attribute's name, with a prefix if the format gives that name another meaning."""
    return _ESCAPE + name if is_reserved or name.startswith(_ESCAPE) else name


def unescaped(name: str) -> str:
    return name.removeprefix(_ESCAPE)


def with_type(name: str, type: str) -> str:
    return f"{name} [{type}]"


def split_type(header: str) -> tuple[str, str | None]:
    """'zip [text]' is the column 'zip', of the type text."""
    match = _TYPED.fullmatch(header)
    return (match[1], match[2]) if match else (header, None)
