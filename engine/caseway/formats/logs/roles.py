"""Which column of a table is the case, the activity, the time and so on."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import pyarrow as pa

from caseway.formats.logs import own_columns
from caseway.formats.logs.assembly import CLOSING, START
from caseway.formats.options import REPEATED_ROLES, SINGLE_ROLES, ImportOptions
from caseway.formats.refusals import NeedsChoice, NoSuchColumn
from caseway.formats.tables import buffers, raw, values
from caseway.formats.tables.raw import RawTable
from caseway.formats.tables.time_spellings import is_clock
from caseway.formats.tables.times import TimeReading

PER_EVENT_ROLES = ("activity", "start", "end", "lifecycle", "instance")
"""The roles that a table of milestones has no place for."""

_WHEN = "(timestamp|time|date|datetime|ts|at|on|zeit|datum)?(utc)?"
# For each role its usual names, in lower case and letters only, the surest first.
_NAMES = {
    "case": (
        "caseconceptname",
        "case(id|identifier|key)?|idcase",
        "case(number|no|nr|name)|trace(id)?|processinstance(id)?|procinstid|fall(id|nr|nummer)?"
        "|(id)?(caso|cas)(id)?",
    ),
    "activity": (
        "conceptname|eventconceptname",
        "activity(name|en)?",
        "task(name)?|event(name)?|actname|aktivita?e?t|activite|actividad|attivita|atividade"
        "|activiteit",
        "activity(id|label|type)|action|step|processstep",
    ),
    "start": (
        "starttimestamp|timetimestampstart",
        f"(activity|event|task)?(start|started|begin|beginn){_WHEN}|time(stamp)?start|inicio|debut",
    ),
    "end": (
        "(event)?timetimestamp",
        f"(activity|event|task)?(end|ended|ende|complete|completed|completion|finish|finished){_WHEN}"
        "|time(stamp)?(end|complete)|fin",
    ),
    "time": (
        "(event|activity)?(timestamp|datetime)(utc)?|eventtime|ts|zeitstempel|horodatage",
        "(event|activity)?date|time|zeit|zeitpunkt|datum|fecha|uhrzeit",
    ),
    "resource": (
        "(event)?orgresource",
        "resource(id|name)?",
        "user(id|name)?|performer|performedby|originator|ressource|recurso|bearbeiter|benutzer",
        "actor|agent|employee|operator|worker",
    ),
    "lifecycle": ("(event)?lifecycletransition|lifecycle(id)?", "transition|eventtype"),
    "instance": ("conceptinstance|activityinstance(id)?", "instance(id)?"),
}
_ANY_NAME = re.compile("|".join(names for ranked in _NAMES.values() for names in ranked))
_WORDS = {"end": "time", "start": "start time"}
_SAMPLE = 300


@dataclass
class Roles:
    """Column names by role. A time may be in two columns, its date and its time of day."""

    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    """What the user must settle before the table can be read."""
    notes: list[str] = field(default_factory=list)

    def __getitem__(self, role: str) -> tuple[str, ...]:
        return self.columns.get(role, ())

    def role_of(self, name: str) -> str | None:
        return next((role for role, names in self.columns.items() if name in names), None)


@lru_cache(maxsize=2**14)
def _ranks(header: str) -> dict[str, int]:
    letters = re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", header[:60]).lower())
    ranks: dict[str, int] = {}
    if not _ANY_NAME.fullmatch(letters):
        return ranks
    for role, patterns in _NAMES.items():
        matching = [rank for rank, names in enumerate(patterns) if re.fullmatch(names, letters)]
        # 'case:name' is an attribute of the case, whatever it is called.
        if matching and (letters == "caseconceptname" or not header.lower().startswith("case:")):
            ranks[role] = matching[0]
    return ranks


def usual_names(row: Sequence[str]) -> int:
    """How many different roles the cells of a row name."""
    return len({role for cell in row[:200] for role in _ranks(cell)} - {"instance", "lifecycle"})


def case_columns(table: RawTable) -> list[str]:
    return [name for name in table.names if "case" in _ranks(name)]


def is_own(table: RawTable) -> bool:
    return table.headers[:5] == own_columns.FIRST_COLUMNS


def sample_of(table: RawTable, name: str) -> pa.Array:
    """Filled cells from all over a column."""
    column = table[name]
    step = 1 + len(column) // _SAMPLE
    # Taking rows from a column in chunks would first copy all of it.
    cells = [buffers.whole(column[row : row + 1]) for row in range(0, len(column), step)]
    spread = pa.concat_arrays(cells) if cells else buffers.whole(column)
    filled = spread.filter(~buffers.blank(spread))
    if not len(filled):
        filled = buffers.whole(column.filter(~buffers.blank(column))[:_SAMPLE])
    return filled.dictionary_decode() if pa.types.is_dictionary(filled.type) else filled


def holds_times(table: RawTable, name: str, numbers: bool = True) -> bool:
    """With `numbers`, whether any cell is a time; without, whether most are spelled as one."""
    reading = TimeReading(sample_of(table, name))
    if numbers:
        return bool(reading.readable.any())
    return 2 * int((reading.readable & ~reading.numbers).sum()) > len(reading.numbers)


def assign_roles(table: RawTable, options: ImportOptions) -> Roles:
    """The roles that the options give, and for the rest those that the names suggest."""
    roles = _chosen(table, options)
    if is_own(table) and not roles["milestone"]:
        usual = zip(("case", "activity", "resource", "start", "end"), table.names, strict=False)
        for role, name in usual:
            if not roles[role] and not roles.role_of(name):
                roles.columns[role] = (name,)
    if len(table.names) == 1 and usual_names(re.split("[,;\t|]", table.names[0])) > 1:
        roles.doubts.append(
            f"{table.label} has each whole row in one cell, as when a spreadsheet opens a CSV file "
            "with the wrong separator and saves it. Use the original file, or split the column."
        )
    guesser = _Guesser(table, roles)
    guesser.require("case")
    if not roles["milestone"]:
        guesser.require("activity")
        guesser.times()
        guesser.lifecycle()
    if not is_own(table):
        guesser.optional("resource")
    return roles


def _chosen(table: RawTable, options: ImportOptions) -> Roles:
    roles = Roles()
    for role in (*SINGLE_ROLES, *REPEATED_ROLES):
        given, flag = getattr(options, role), "--" + role.replace("_", "-")
        if role in REPEATED_ROLES:
            roles.columns[role] = tuple(dict.fromkeys(table.name_for(name, flag) for name in given))
        elif given is not None:
            roles.columns[role] = _one_or_joined(table, given, flag)
    if roles["milestone"] and (clash := [role for role in PER_EVENT_ROLES if roles[role]]):
        raise NeedsChoice(
            f"Milestones are the activities and their times, so no column can be the {clash[0]}."
        )
    for name in roles["ignore"]:
        if (other := roles.role_of(name)) != "ignore":
            raise NeedsChoice(f"The column {name} cannot be both ignored and the {other}.")
    return roles


def _one_or_joined(table: RawTable, given: str, flag: str) -> tuple[str, ...]:
    try:
        return (table.name_for(given, flag),)
    except NoSuchColumn:
        if "+" not in given:
            raise
        return tuple(table.name_for(part, flag) for part in given.split("+"))


class _Guesser:
    def __init__(self, table: RawTable, roles: Roles) -> None:
        self.table, self.roles = table, roles
        self.headers = dict(zip(table.names, table.headers, strict=True))

    def require(self, role: str) -> None:
        if not self.roles[role]:
            self._take(role, self._surest(role, self._named(role)))
        if not self.roles[role]:
            self._ask(
                f"no column has a usual name for the {role}. Choose one with --{role}. "
                f"The columns are: {raw.listing(self.table.names)}."
            )

    def optional(self, role: str) -> None:
        if not self.roles[role]:
            self._take(role, self._surest(role, self._named(role)))

    def lifecycle(self) -> None:
        if self.roles["start"] and self.roles["end"]:
            return
        if not self.roles["lifecycle"]:
            fitting = [name for name in self._named("lifecycle") if self._has_transitions(name)]
            self._take("lifecycle", self._surest("lifecycle", fitting))
        if self.roles["lifecycle"]:
            self.optional("instance")

    def times(self) -> None:
        roles = self.roles
        if roles["start"] and roles["end"]:
            return
        named = {role: self._named(role) for role in ("start", "end", "time")}
        starts, ends, plain = (
            self._surest(role, self._dated(names)) for role, names in named.items()
        )
        if not roles["start"] and not roles["end"] and plain and bool(starts) != bool(ends):
            self._doubt_pair(starts, ends, plain[0])
        if not roles["start"]:
            self._take_time("start", starts)
        if not roles["end"]:
            self._take_time("end", ends or plain)
        if not roles["start"] and not roles["end"]:
            self._unnamed_time([*named["end"], *named["time"], *named["start"]])
        # A column called 'end time' is one even if it cannot be read, which must then be said.
        for role in ("start", "end"):
            plainly = [name for name in self._named(role) if "time" in name.lower()]
            if not roles[role] and not roles.doubts:
                self._take(role, plainly[:1])

    def _dated(self, names: list[str]) -> list[str]:
        """Those that hold times. Beside a date, SAP's 091500 is a time of day and no serial."""
        names = [name for name in names if holds_times(self.table, name)]
        cells = {name: sample_of(self.table, name).cast(pa.string()).to_pylist() for name in names}
        return [name for name in names if not all(map(is_clock, cells[name]))] or names

    def _doubt_pair(self, starts: list[str], ends: list[str], plain: str) -> None:
        """Beside 'timestamp', an 'end' or a 'start date' may be the activity's or a contract's."""
        other = (starts or ends)[0]
        is_standard = _ranks(self.headers[other]).get("start" if starts else "end") == 0
        if not is_standard and (ends or other.lower().endswith("date")):
            self._ask(
                f"{plain} and {other} may be the two ends of an activity, or {plain} its only "
                f"time. Choose with --start and --end, or make {other} an --attribute."
            )
            self._take_time("start", starts or [plain])

    def _unnamed_time(self, unreadable: list[str]) -> None:
        found = [name for name in self._free() if holds_times(self.table, name, numbers=False)]
        if unreadable and not found:
            self._take_time("end", unreadable[:1])
        elif len(found) == 1 and not unreadable:
            self._take_time("end", found)
            self.roles.notes.append(f"the column {found[0]} was taken for the time (--end).")
        elif found:
            self._ask(
                f"the columns {raw.listing(found)} hold times. Say which is the --start or "
                "--end, or make each a --milestone."
            )

    def _take_time(self, role: str, candidates: list[str]) -> None:
        self._take(role, candidates)
        if not self.roles[role] or TimeReading(sample_of(self.table, candidates[0])).has_clock:
            return
        # SAP and others keep the time of day in a column beside the date.
        place = self.table.names.index(candidates[0])
        named = [*self._named(role), *self._named("time")]
        for name in [*self.table.names[place + 1 : place + 2], *named]:
            cells = sample_of(self.table, name).cast(pa.string()).to_pylist()
            clocks = [cell for cell in cells if is_clock(cell) and (":" in cell or name in named)]
            if name in self._free() and 2 * len(clocks) > len(cells):
                self.roles.columns[role] += (name,)
                return

    def _take(self, role: str, candidates: list[str]) -> None:
        if not candidates:
            return
        first = candidates[0]
        self.roles.columns[role] = (first,)
        rivals = [name for name in candidates[1:] if not self._are_equal(name, first)]
        if rivals and self.headers[rivals[0]] == self.headers[first]:
            flags = "--start, --end" if role in _WORDS else f"--{role}, --attribute"
            self._ask(
                f"the column name {first} appears twice. Give each its role, calling the second "
                f"'{rivals[0]}', with {flags} or --ignore."
            )
        elif rivals:
            self._ask(
                f"both {first} and {rivals[0]} may be the {_WORDS.get(role, role)}. "
                f"Choose with --{role}."
            )

    def _are_equal(self, *names: str) -> bool:
        first, second = (buffers.whole(self.table[name].cast(pa.string())) for name in names)
        return bool(first.equals(second))

    def _free(self) -> list[str]:
        return [name for name in self.headers if not self.roles.role_of(name)]

    def _named(self, role: str) -> list[str]:
        return [name for name in self._free() if role in _ranks(self.headers[name])]

    def _surest(self, role: str, names: list[str]) -> list[str]:
        ranks = {n: _ranks(self.headers[n])[role] for n in names if not self.roles.role_of(n)}
        return [name for name, rank in ranks.items() if rank == min(ranks.values())]

    def _has_transitions(self, name: str) -> bool:
        if _ranks(self.headers[name])["lifecycle"] == 0:
            return True
        words = {word.lower() for word in values.as_codes(self.table[name])[1].to_pylist()}
        return START in words and not words.isdisjoint(CLOSING)

    def _ask(self, question: str) -> None:
        self.roles.doubts.append(f"{self.table.label}: {question}")
