"""A log without the names of its people and the ids of its cases."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway import progress
from caseway.errors import CasewayError
from caseway.exploration.filters.typed import absence
from caseway.exploration.mentions import Mentions
from caseway.exploration.repeats import positions_in, repeated_by
from caseway.model import columns, segments
from caseway.model.event_log import START_PREFIX, EventLog

_HEADING_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PERSON_HEADING = re.compile(
    r"(^| )(resource|user|username|person|employee|worker|agent|operator|performer|originator"
    r"|approver|reviewer|manager|owner|assignee|requester|clerk|author|responsible|\w+ed by"
    r"|assigned to)( id| name| no| number| email| login)?$"
)
_CASE_HEADING = re.compile(r"(^| )(case|trace)( id| no| number| name)?$")
# Values that equal a name too easily to be taken for one: '12', or the 'AB' of a case and a ward.
_BY_CHANCE = {"resource": r"^(..?|\d{1,4}(\.0+)?)$", "case": r"^(.{1,3}|\d{4}(\.0+)?)$"}
_ENOUGH_TO_TELL = 5


class _Register:
    """Hands out numbered pseudonyms in the order in which names are first asked for."""

    def __init__(self, noun: str) -> None:
        self.noun, self.names = noun, pa.array([], pa.string())
        self.strangers: dict[str, int] = {}

    def pseudonyms(self, values: pa.Array, *, exact: bool = False) -> pa.Array:
        """For distinct values. Those that are new join the register."""
        position = positions_in(values, self.names).copy()
        if self.noun == "Case" and not exact and (position < 0).all():
            position = positions_in(values, _bare_numbers(self.names)).copy()
        new = np.flatnonzero(position < 0)
        position[new] = len(self.names) + np.arange(len(new))
        self.names = pa.concat_arrays([self.names, values.take(new).cast(pa.string())])
        return self.numbered(position)

    def stranger(self, name: str) -> str:
        """For a name that turns up in text, once no more columns will join."""
        number = self.strangers.setdefault(name, len(self.names) + len(self.strangers) + 1)
        return f"{self.noun} {number}"

    def numbered(self, positions: np.ndarray) -> pa.Array:
        return pc.binary_join_element_wise(self.noun, pa.array(positions + 1).cast("string"), " ")


class Pseudonyms:
    """Several logs under one numbering, and the means to put the same pseudonyms elsewhere."""

    def __init__(self, logs: Sequence[EventLog], also: Sequence[str]) -> None:
        self._registers = {noun: _Register(noun) for noun in ("Person", "Case")}
        people, cases = self._registers.values()
        # The first log may mention someone who only turns up in the last, so all go round twice.
        for _ in range(min(len(logs), 2)):
            people.strangers.clear()
            self.logs = [self._pseudonymised(log, also) for log in logs]
        activities = sorted({name for log in logs for name in log.activities})
        names = people.names.to_pylist()
        self.hidden = Mentions(names, cases.names.to_pylist(), activities, people.stranger).hidden
        shown = (n for x in self.logs for n in (*x.activities, *x.attributes, *x.case_attributes))
        self._telling = _words(names) - _words([*shown, *self._registers])

    def of(self, names: Sequence[str], noun: str) -> list[Any]:
        """The pseudonyms of people ('Person') or of cases ('Case'). None for an unknown one."""
        register = self._registers[noun]
        places = positions_in(pa.array(names, pa.string()), register.names)
        return pc.if_else(places >= 0, register.numbered(places), None).to_pylist()

    def noun_of(self, values: Sequence[str]) -> str:
        """'Person' or 'Case' if the values are all pseudonyms of that kind."""
        kinds = {re.sub(r" \d+$", "", value) for value in values}
        return kinds.pop() if len(kinds) == 1 and kinds <= self._registers.keys() else ""

    def hints_at_someone(self, text: str) -> bool:
        """Whether a text holds one word of a person's name, however short."""
        return self.hidden(text, True) != text or not self._telling.isdisjoint(_words([text]))

    def _pseudonymised(self, log: EventLog, also: Sequence[str]) -> EventLog:
        own = [name for name in also if name in log.attributes or name in log.case_attributes]
        return pseudonymised(log, people=True, cases=True, also=own, known=self._registers)


def _words(texts: Iterable[str]) -> set[str]:
    return {word.casefold() for text in texts for word in re.findall(r"[^\W\d_]+", text)}


def pseudonymised(
    log: EventLog,
    *,
    people: bool,
    cases: bool,
    also: Sequence[str],
    known: Mapping[str, _Register] | None = None,
) -> EventLog:
    """People and cases are numbered as they first appear in time, which the result shows anyway."""
    headings = [*log.attributes, *log.case_attributes]
    if absent := [name for name in also if name not in headings]:
        raise CasewayError(absence(absent[0], headings, "attribute"))
    order = _case_order(log) if cases else np.arange(log.n_cases)
    rows = segments.rows_of(log.case_offsets, order)
    resource = columns.take(columns.text_column(log.resource, log.resources), rows)
    registers = {"resource": known["Person"] if known else _Register("Person")}
    if people:
        registers["resource"].pseudonyms(_in_order(resource)[1])
    case_ids = log.case_ids
    if cases:
        registers["case"] = known["Case"] if known else _Register("Case")
        case_ids = registers["case"].pseudonyms(case_ids.take(order), exact=True)

    def named(table: Mapping[str, pa.Array], kept: np.ndarray) -> dict[str, pa.Array]:
        done = {}
        for heading, column in table.items():
            progress.checkpoint()
            asked = heading.removeprefix(START_PREFIX) in also or heading in also
            role = "resource" if asked else _role(log, heading, column, kept is order)
            if role in registers and (asked or people or role == "case"):
                done[heading] = _replaced(columns.take(column, kept), registers[role])
        return done

    # Whole columns come first: the people that they add may be mentioned in the others.
    of_events, of_cases = named(log.attributes, rows), named(log.case_attributes, order)
    mentions = Mentions(
        registers["resource"].names.to_pylist(),
        registers["case"].names.to_pylist() if cases else [],
        log.activities,
        registers["resource"].stranger if people else None,
    )
    if people:
        resource = _replaced(resource, registers["resource"])
    resource_codes, resources = columns.encode(resource)
    activities = [mentions.hidden(name) for name in log.activities]
    if changed := sum(new != old for new, old in zip(activities, log.activities, strict=True)):
        progress.warn(f"Names were also replaced inside the names of activities ({changed}).")
    return EventLog(
        case_ids,
        segments.offsets_of(np.diff(log.case_offsets)[order]),
        *columns.tidy_codes(log.activity[rows], activities),
        *columns.tidy_codes(resource_codes, resources.to_pylist()),
        *columns.tidy_codes(log.lifecycle[rows], [*map(mentions.hidden, log.lifecycles)]),
        log.start[rows],
        log.end[rows],
        log.start_offset[rows],
        log.end_offset[rows],
        _without_mentions(log.attributes, rows, of_events, mentions),
        _without_mentions(log.case_attributes, order, of_cases, mentions),
    )


def _case_order(log: EventLog) -> np.ndarray:
    """By time. Ties are shuffled, by a seed that only the holder of the real log can work out."""
    secret = hashlib.sha256(repr((log.case_ids.to_pylist(), log.resources)).encode()).digest()
    shuffle = np.random.default_rng(int.from_bytes(secret)).permutation(log.n_cases)
    return np.lexsort((shuffle, log.case_start))


def _bare_numbers(case_ids: pa.Array) -> pa.Array:
    """Another column often has the 10001 of PO-10001."""
    return pc.replace_substring_regex(case_ids, r"^\D+(\d{3,})$", r"\1")


def _role(log: EventLog, heading: str, column: pa.Array, of_cases: bool) -> str | None:
    """Whether a whole column holds people ('resource') or case ids ('case')."""
    if not (columns.is_text(column) or columns.is_number(column)):
        return None
    if repeated := repeated_by(log, column, of_cases=of_cases):
        return repeated
    if repeated_by(replace(log, case_ids=_bare_numbers(log.case_ids)), column, of_cases=of_cases):
        return "case"
    words = " ".join(_HEADING_WORD.findall(heading)).lower()
    if _PERSON_HEADING.search(words):
        return "resource"
    values = columns.encode(column)[1]
    people = pa.array([name for name in log.resources if name not in log.activities], pa.string())
    for role, names in (("resource", people), ("case", log.case_ids)):
        known = values.filter(positions_in(values, names) >= 0).cast(pa.string())
        telling = pc.invert(pc.match_substring_regex(known, _BY_CHANCE[role]))
        is_headed = role == "case" and _CASE_HEADING.search(words)
        count = len(known) if is_headed else pc.sum(telling).as_py() or 0
        needed = _ENOUGH_TO_TELL if columns.is_number(column) and not is_headed else 1
        if count >= max(len(values) / 2, needed):
            return role
    return None


def _in_order(column: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Codes and distinct values by first appearance, since the old order may tell something."""
    codes, values = columns.encode(column)
    recoded, old = columns.encode(pa.array(codes, mask=codes < 0))
    return recoded, values.take(old)


def _with_values(codes: np.ndarray, values: pa.Array) -> pa.Array:
    merged, distinct = columns.encode(values)
    return columns.text_column(np.append(merged, columns.MISSING)[codes], distinct)


def _replaced(column: pa.Array, register: _Register) -> pa.Array:
    codes, values = _in_order(column)
    return _with_values(codes, register.pseudonyms(values))


def _without_mentions(
    table: Mapping[str, pa.Array],
    rows: np.ndarray,
    done: Mapping[str, pa.Array],
    mentions: Mentions,
) -> dict[str, pa.Array]:
    result: dict[str, pa.Array] = {}
    for heading, column in table.items():
        progress.checkpoint()
        column = done[heading] if heading in done else columns.take(column, rows)
        if heading not in done and columns.is_text(column):
            codes, values = _in_order(column)
            column = _with_values(codes, mentions.hidden_in(values))
        name = mentions.hidden(heading)
        while name in result:
            name += "_"
        result[name] = column
    return result
