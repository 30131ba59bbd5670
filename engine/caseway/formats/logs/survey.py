"""What the import wizard shows: a file's columns, and what the settings would make of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import numpy as np
import pyarrow as pa

from caseway import formats, progress
from caseway.errors import CasewayError
from caseway.formats.logs import reading
from caseway.formats.logs.case_table import read_case_table
from caseway.formats.logs.rejects import Rejects
from caseway.formats.logs.roles import PER_EVENT_ROLES, assign_roles, holds_times, sample_of
from caseway.formats.logs.table_cells import Cells, time_column
from caseway.formats.logs.table_reading import CASE_LEVEL, TableReader
from caseway.formats.options import REPEATED_ROLES, SINGLE_ROLES, ImportOptions
from caseway.formats.refusals import NeedsChoice, quoted
from caseway.formats.tables import DELIMITED, WORKBOOKS, buffers, values
from caseway.formats.tables.raw import RawTable
from caseway.model.times import NO_TIME, to_datetime

CLOCK = "_clock"
"""Added to 'start' or 'end', the role of a column with the time of day alone."""
_PREVIEW_ROWS = 100
_DOER = re.compile(r"(?i)(^|[ _])(by|assignee|assigned[ _]to|responsible|owner|clerk)$")


@dataclass(frozen=True)
class Preview:
    """A file as read under the settings that decide its rows and columns."""

    table: RawTable | None
    problem: str = ""
    sheets: tuple[str, ...] = ()
    zones: tuple[str, ...] = ()
    is_text: bool = False
    is_xes: bool = False
    """Then the table holds only the first events, with a column for each key."""
    case_table_columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Survey:
    rows: pa.Table
    roles: dict[str, str]
    types: dict[str, str]
    options: dict[str, Any]
    """The settings with every role spelled out, so that the recipe leaves nothing to a guess."""
    doubt: str
    """What is only guessed."""
    obstacle: str
    """What must be chosen before the file can be read."""
    time_example: str


def preview(path: Path, settings: Mapping[str, Any]) -> Preview | None:
    """None if the file is no event log. This reads the file, so it belongs in a child process."""
    if formats.reader_for(path).kind != "EventLog":
        return None
    options = ImportOptions(**settings)
    found = Preview(None, zones=("UTC", *sorted(z for z in available_timezones() if "/" in z)))
    try:
        sources = reading.log_sources(path, options)
        found = replace(found, is_text=sources[0].suffix in DELIMITED)
        if options.case_table:
            found = replace(found, case_table_columns=read_case_table(options.case_table).names)
        if sources[0].suffix == reading.XES:
            from caseway.formats.logs.xes_reading import first_events

            return replace(found, table=first_events(sources[0], _unlocated), is_xes=True)
        if sources[0].suffix in WORKBOOKS:
            from caseway.formats.tables.workbooks import Workbook

            found = replace(found, sheets=tuple(Workbook(sources[0]).sheets))
        table = reading.read_tables(sources, options)
        return replace(found, table=replace(table, locate=_unlocated))
    except CasewayError as error:
        return replace(found, problem=str(error))


def survey(found: Preview, settings: Mapping[str, Any], roles: Mapping[str, str] | None) -> Survey:
    """With the user's roles, or else with a guess at each."""
    table = found.table
    assert table is not None
    doubt = ""
    general = {k: v for k, v in settings.items() if k not in (*SINGLE_ROLES, *REPEATED_ROLES)}
    typed = (
        each for each in settings.get("column_type", ()) if each.rpartition("=")[0] in table.names
    )
    general["column_type"] = tuple(typed)
    if roles is None or list(roles) != list(table.names):
        roles, doubt = _guessed_roles(table, {**settings, **general}, general)
    options = {**general, **_spelled_out(found, roles)}
    progress.checkpoint()
    types, obstacle, example = _tried(table, ImportOptions(**options), roles)
    rows = pa.table(
        [column[:_PREVIEW_ROWS].cast(pa.string()) for column in table.columns], table.names
    )
    return Survey(rows, dict(roles), types, options, doubt, obstacle, example)


def with_role(roles: Mapping[str, str], name: str, role: str) -> dict[str, str]:
    """Give a column a role. Columns whose roles cannot stand beside it become attributes."""
    rivals = set() if role in REPEATED_ROLES else {role}
    if role == "milestone":
        rivals |= {*PER_EVENT_ROLES, "start" + CLOCK, "end" + CLOCK}
    elif role.removesuffix(CLOCK) in PER_EVENT_ROLES:
        rivals.add("milestone")
    return {**{n: "attribute" if had in rivals else had for n, had in roles.items()}, name: role}


def _unlocated(rows: np.ndarray) -> list[tuple[str, str]]:
    return [("", f"row {row + 1}") for row in rows]


def _guessed_roles(
    table: RawTable, settings: Mapping[str, Any], general: Mapping[str, Any]
) -> tuple[dict[str, str], str]:
    try:
        assigned = assign_roles(table, ImportOptions(**settings))
    except NeedsChoice:
        # They were chosen for another sheet, or for another header.
        assigned = assign_roles(table, ImportOptions(**general))
    roles = {name: assigned.role_of(name) or "attribute" for name in table.names}
    for role in ("start", "end"):
        roles |= dict.fromkeys(assigned[role][1:], role + CLOCK)
    free = [name for name in table.names if not assigned.role_of(name)]
    if assigned.doubts:
        roles |= _by_content(table, free, set(roles.values()))
    for name in free:
        if roles[name] == "attribute" and (CASE_LEVEL.match(name) or "milestone" in roles.values()):
            roles[name] = "case_attribute"
    return roles, assigned.doubts[0] if assigned.doubts else ""


def _by_content(table: RawTable, free: list[str], taken: set[str]) -> dict[str, str]:
    """Roles for columns with unusual names. These are only ever proposed, never assumed."""
    dated = [name for name in free if holds_times(table, name, numbers=False)]
    distinct = (
        {
            name: len(values.as_codes(table[name])[1])
            for name in free
            if name not in dated and buffers.blank(table[name]).mean() < 0.05
        }
        if len(table)
        else {}
    )
    guesses: dict[str, str] = {}
    unique = [name for name, count in distinct.items() if count == len(table)]
    timed = taken & {"start", "end", "milestone"}
    if (
        len(dated) > 1
        and not timed
        and taken.isdisjoint(PER_EVENT_ROLES)
        and unique[:1] == list(distinct)[:1]
    ):
        guesses = dict.fromkeys(dated, "milestone")
        return guesses if "case" in taken else guesses | dict.fromkeys(unique[:1], "case")
    if not timed:
        guesses |= dict(zip(dated, ("start", "end") if len(dated) > 1 else ("end",), strict=False))
    repeating = [name for name, count in distinct.items() if count < len(table)] or list(distinct)
    if "case" not in taken and repeating:
        guesses[next(filter(values.names_an_identifier, repeating), repeating[0])] = "case"
    words = [
        name
        for name, count in distinct.items()
        if name not in guesses
        and count > 1
        and values.guess_type(values.as_codes(sample_of(table, name))[1], name).type == "text"
    ]
    if "activity" not in taken and "milestone" not in taken and words:
        guesses[words[0]] = "activity"
    if "resource" not in taken:
        people = (name for name in free if name not in guesses and _DOER.search(name))
        guesses |= dict.fromkeys(islice(people, 1), "resource")
    return guesses


def _spelled_out(found: Preview, roles: Mapping[str, str]) -> dict[str, Any]:
    def named(*wanted: str) -> tuple[str, ...]:
        return tuple(name for role in wanted for name in roles if roles[name] == role)

    assert found.table is not None
    options: dict[str, Any] = {
        role: "+".join(named(role, role + CLOCK)) or None for role in SINGLE_ROLES
    }
    options |= {role: named(role) for role in REPEATED_ROLES}
    if found.is_xes:
        options |= {"case_attribute": (), "milestone": ()}
    # Only the attributes that would otherwise be taken for something else need naming.
    attributes, has_time = named("attribute"), bool(named("start", "end", "milestone"))
    needs_naming = not has_time or bool(named("milestone"))
    options["attribute"] = tuple(n for n in attributes if needs_naming or CASE_LEVEL.match(n))
    while True:
        assigned = assign_roles(found.table, ImportOptions(**options))
        taken = [name for name in attributes if assigned.role_of(name) not in (None, "attribute")]
        if not taken:
            return options
        options["attribute"] += tuple(taken)


def _tried(
    table: RawTable, options: ImportOptions, roles: Mapping[str, str]
) -> tuple[dict[str, str], str, str]:
    """Each column's type, what stands in the way, and how the first time is read."""
    timed = ("start", "end", "milestone")
    types = {
        name: "time" if role.removesuffix(CLOCK) in timed else "text"
        for name, role in roles.items()
    }
    reader = TableReader(table, options)
    cells = reader.cells()
    types |= cells.types
    needed = ("case",) if options.milestone else ("case", "activity")
    if missing := [role for role in needed if role not in roles.values()]:
        return types, f"Choose the column that holds the {missing[0]}.", ""
    try:
        cells.settle()
        names = reader.roles["end"] or reader.roles["start"] or reader.roles["milestone"][:1]
        return types, "", _time_example(table, cells, names) if names else ""
    except CasewayError as error:
        return types, str(error), ""


def _time_example(table: RawTable, cells: Cells, names: tuple[str, ...]) -> str:
    times = cells.times("+".join(names), Rejects(len(table), _unlocated))
    readable = np.flatnonzero(times.utc != NO_TIME)
    if not len(readable):
        return f"Nothing in {names[0]} can be read as a time." if len(table) else ""
    # The first of January would not show which way round the day and the month are read.
    days = times.utc[readable[:10_000]].astype("M8[us]").astype("M8[D]")
    months = days.astype("M8[M]")
    row = readable[[np.argmax((days - months).astype(int) != months.astype(int) % 12)]]
    written = time_column(table.taking(row), names).cast(pa.string())[0].as_py()
    moment = to_datetime(times.utc[row[0]], times.offset[row[0]])
    return f"{quoted(written)} is read as {moment.day} {moment:%B %Y, %H:%M:%S %Z}."
