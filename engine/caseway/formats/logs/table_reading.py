"""A log from a table with a row per event, or with a column per milestone."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway import progress
from caseway.formats.logs import own_columns
from caseway.formats.logs.assembly import Rows
from caseway.formats.logs.rejects import Rejects
from caseway.formats.logs.roles import Roles, assign_roles, is_own
from caseway.formats.logs.table_cells import Cells, joined, time_column
from caseway.formats.options import ImportOptions
from caseway.formats.refusals import NeedsChoice, check_row_count, quoted
from caseway.formats.tables import buffers, raw, values
from caseway.formats.tables.raw import RawTable
from caseway.formats.tables.times import Times
from caseway.model import columns
from caseway.model.event_log import COMPLETE
from caseway.model.times import NO_TIME
from caseway.wording import counted

CASE_LEVEL = re.compile(r"(?i:case:|\(case\) )(?=.)", re.S)
"""How pm4py and Disco mark the attributes of a case."""
ROUNDED_ID = r"^\d([.,]\d+)?E\+\d\d$"


def table_rows(table: RawTable, options: ImportOptions) -> tuple[Rows, Rejects]:
    check_row_count(table.file, len(table))
    reader = TableReader(table, options)
    if reader.roles.doubts:
        raise NeedsChoice(reader.roles.doubts[0])
    for note in reader.roles.notes:
        progress.warn(f"{table.label}: {note}")
    if table.title_rows:
        title = counted(table.title_rows, "row")
        progress.warn(f"{table.label}: {title} above the header, taken for a title.")
    return reader.rows()


class TableReader:
    def __init__(self, table: RawTable, options: ImportOptions) -> None:
        self.table, self.options = table, options
        self.roles: Roles = assign_roles(table, options)
        extra = table.names if is_own(table) else ()
        self._own = [n for n in (own_columns.LIFECYCLE, *own_columns.OFFSETS) if n in extra]
        self._verbatim = own_columns.LIFECYCLE in self._own
        unassigned = (None, "attribute", "case_attribute")
        self.attributes = [
            n for n in table.names if self.roles.role_of(n) in unassigned and n not in self._own
        ]
        self._rejects = Rejects(len(table), table.locate, table.malformed)
        self._notes: list[str] = []

    def cells(self) -> Cells:
        spelled = [self.roles["start"], self.roles["end"], *zip(self.roles["milestone"])]
        times = {"+".join(names): time_column(self.table, names) for names in spelled if names}
        return Cells(self.table, self.options, times, self.attributes, self._verbatim)

    def rows(self) -> tuple[Rows, Rejects]:
        cells = self.cells()
        cells.settle()
        named = ("case", "activity", "resource", "lifecycle", "instance")
        case, activity, resource, transition, instance = buffers.side_by_side(self._names, named)
        for note in sorted(self._notes):
            progress.warn(note)
        self._require(case, "case", "the case id is empty")
        self._reject_rounded(case)
        if not self.roles["milestone"]:
            self._require(activity, "activity", "the activity is empty")
        start, end = self._times(cells)
        attributes = {name: cells.attribute(name, self._rejects) for name in self.attributes}
        codes, case_ids = columns.encode(case)
        is_paired = start is None and bool(self.roles["lifecycle"])
        rows = Rows(
            file=self.table.file,
            case=codes,
            case_ids=case_ids,
            activity=activity,
            resource=resource,
            start=start,
            end=end,
            transition=transition if is_paired else None,
            instance=instance if self.roles["instance"] else None,
            lifecycle=self._lifecycle(),
        )
        milestones = [cells.times(name, self._rejects) for name in self.roles["milestone"]]
        self._place_attributes(rows, attributes)
        return self._unfolded(rows, milestones) if milestones else (rows, self._rejects)

    def _names(self, role: str) -> pa.Array:
        if not self.roles[role]:
            return columns.text_column(np.full(len(self.table), columns.MISSING), [])
        column = joined(self.table, self.roles[role], " + ")
        codes, names = values.as_codes(column, trim=not self._verbatim)
        if not self._verbatim:
            codes, names, note = values.without_lookalikes(codes, names)
            if note:
                place = f"{self.table.label}, column {'+'.join(self.roles[role])}"
                self._notes.append(f"{place}: {note}")
        return columns.text_column(codes, names)

    def _require(self, names: pa.Array, role: str, cause: str) -> None:
        self._rejects.add(buffers.flags(names.is_null()), "+".join(self.roles[role]), cause)

    def _reject_rounded(self, case: pa.Array) -> None:
        """A spreadsheet saves long ids as 1.23457E+11, which would merge their cases."""
        if self._verbatim or not buffers.holding(case.dictionary, b"+").any():
            return
        rounded = pc.match_substring_regex(case.dictionary, ROUNDED_ID).take(case.indices)
        self._rejects.add(
            buffers.flags(rounded),
            "+".join(self.roles["case"]),
            lambda row: f"the case id {quoted(case[row].as_py())} was rounded by a spreadsheet",
        )

    def _lifecycle(self) -> pa.Array | None:
        if not self._verbatim:
            return None
        text = self.table[own_columns.LIFECYCLE].cast(pa.string()).fill_null(COMPLETE)
        return columns.text_column(*values.as_codes(text, trim=False))

    def _times(self, cells: Cells) -> tuple[Times | None, Times]:
        names = ["+".join(self.roles[role]) for role in ("start", "end")]
        start, end = (cells.times(name, self._rejects) if name else None for name in names)
        if start is None or end is None:
            start, end = None, end or start or Times.absent(len(self.table))
        elif set(own_columns.OFFSETS) <= set(self._own):
            start, end = map(self._at_offsets, (start, end), own_columns.OFFSETS)
        untimed = (end.utc == NO_TIME) & ((start or end).utc == NO_TIME)
        if not untimed.all() and not self._verbatim:
            self._rejects.add(untimed, names[1] or names[0], "the time is empty")
        if open_ended := ((end.utc == NO_TIME) & ~untimed & ~self._rejects.mask).sum():
            progress.warn(
                f"{self.table.label}: {counted(open_ended, 'row')} with a start and no end, "
                "each kept as an instant."
            )
        return start, end

    def _at_offsets(self, times: Times, name: str) -> Times:
        minutes, bad = values.converted(
            buffers.whole(self.table[name].cast(pa.string())), "integer", None
        )
        offset = minutes.fill_null(0).to_numpy()
        self._rejects.add(bad | (np.abs(offset) >= 1440), name, "it is not an offset in minutes")
        return replace(times, offset=offset.astype(np.int16))

    def _place_attributes(self, rows: Rows, attributes: dict[str, pa.Array]) -> None:
        """Give each column to the events, or to the cases if it is meant to and can be."""
        for header, column in attributes.items():
            name, role = own_columns.split_type(header)[0], self.roles.role_of(header)
            marked = CASE_LEVEL.match(name)
            is_meant = role == "case_attribute" or (
                not role and (marked or self.roles["milestone"])
            )
            if is_meant and (per_case := self._per_case(rows, column, header)) is not None:
                target, column = rows.case_attributes, per_case
                name = name[marked.end() :] if marked else name
            else:
                target = rows.attributes
            target[raw.distinct([*target, own_columns.unescaped(name)])[-1]] = column

    def _per_case(self, rows: Rows, column: pa.Array, header: str) -> pa.Array | None:
        is_filled = columns.known(column) & ~self._rejects.mask
        filled = np.arange(len(column), dtype=np.int32)[is_filled]
        case = rows.case if is_filled.all() else rows.case[filled]
        source = np.full(len(rows.case_ids), -1)
        source[case] = filled
        values = columns.comparable(column)
        differs = (values if is_filled.all() else values[filled]) != values.take(source)[case]
        if not differs.any():
            return columns.take(column, source)
        if not self.roles["milestone"]:
            name = quoted(rows.case_ids[int(case[differs.argmax()])].as_py())
            progress.warn(
                f"{self.table.label}: the column {header} has several values in case {name}, "
                "so it is kept as an attribute of the events."
            )
        return None

    def _unfolded(self, rows: Rows, milestones: list[Times]) -> tuple[Rows, Rejects]:
        """A row for each filled milestone cell. A bad row stays one row."""
        utc = np.column_stack([times.utc for times in milestones])
        reached = utc != NO_TIME
        self._rejects.add(
            ~reached.any(axis=1), self.roles["milestone"][0], "no milestone has a time"
        )
        reached[self._rejects.mask] = False
        row, milestone = np.nonzero(reached)
        offset = np.column_stack([times.offset for times in milestones])
        unfolded = replace(
            rows,
            case=rows.case[row],
            activity=columns.text_column(milestone, self.roles["milestone"]),
            resource=rows.resource.take(row),
            start=None,
            end=Times(utc[reached], offset[reached], np.zeros(len(row), bool)),
            transition=None,
            instance=None,
            lifecycle=None,
            attributes={name: column.take(row) for name, column in rows.attributes.items()},
        )
        return unfolded, self._rejects.set_aside(len(row))
