"""What a generator does with each attribute, so that no identifier or free text crosses over."""

import enum
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from caseway import progress
from caseway.exploration.pseudonyms import pseudonymised
from caseway.exploration.repeats import positions_in, repeated_by
from caseway.formats.logs.assembly import CLOSING, PASSING, START
from caseway.generation.identifiers import are_case_ids, mentions_a_case, numbers_identify
from caseway.generation.new_names import NewNames
from caseway.model import columns, sequences
from caseway.model.event_log import EventLog

FEWEST_CASES = 5
"""A text value or an identifying number seen in fewer cases than this is replaced."""

_ALIAS_SHARE = 0.75
_CASES_PER_RESOURCE = 3


class Treatment(enum.Enum):
    FOLLOWS_ACTIVITY = "Follows the new activity"
    FOLLOWS_RESOURCE = "Follows the new resource"
    FOLLOWS_CASE = "Gets the new case id"
    DRAWN = "Drawn from the real values"
    RARE_REPLACED = (
        f"Values seen in fewer than {FEWEST_CASES} cases are replaced; the rest are drawn"
    )
    ALL_REPLACED = "Every value is replaced"
    SHIFTED = "Dates move with the new case"


@dataclass(frozen=True, eq=False)
class ColumnPlan:
    name: str
    of_cases: bool
    """Whether it is a case attribute in the log."""
    treatment: Treatment
    codes: np.ndarray
    values: pa.Array
    replaced: np.ndarray
    """Per distinct value."""
    constant: bool
    """Whether it keeps one value through each case."""


def plan_columns(log: EventLog) -> list[ColumnPlan]:
    return [
        _plan(log, name, column, of_cases)
        for of_cases, table in ((False, log.attributes), (True, log.case_attributes))
        for name, column in table.items()
    ]


def holds_numbered_names(log: EventLog, name: str, column: pa.Array, of_cases: bool) -> bool:
    return columns.is_number(column) and bool(_plan(log, name, column, of_cases).replaced.any())


def shown_lifecycles(log: EventLog) -> tuple[str, ...]:
    """A transition that is not standard is text like any other, and replaced if it is rare."""
    cases = _cases_per_value(log.case, log.lifecycle, len(log.lifecycles))
    names = NewNames.unlike(pa.array(log.lifecycles, pa.string())).take(len(cases)).to_pylist()
    return tuple(
        real if count >= FEWEST_CASES or {*real.split("+")} <= {START, *CLOSING, *PASSING} else new
        for real, count, new in zip(log.lifecycles, cases, names, strict=True)
    )


def describe_plan(log: EventLog, rename_resources: bool = False) -> pa.Table:
    """Each column with what happens to it, for the form."""
    rows = [("Case", "New ids"), ("Activity", "Real names are kept")]
    rows += [("Resource", "Numbered" if rename_resources else "Real names are kept")] * bool(
        log.resources
    )
    rows += [(plan.name, plan.treatment.value) for plan in plan_columns(log)]
    names, treatments = zip(*rows, strict=True)
    return pa.table({"Column": names, "What happens to each column": treatments})


def without_resource_names(log: EventLog) -> EventLog:
    """People numbered, also where a column names them by e-mail or staff number."""
    aliases = [
        plan.name
        for plan in plan_columns(log)
        if plan.treatment is Treatment.FOLLOWS_RESOURCE
        and len(plan.values) >= _ALIAS_SHARE * len(np.unique(log.resource[plan.codes >= 0]))
        and _may_name_people(plan)
    ]
    return pseudonymised(log, people=True, cases=False, also=aliases)


def _may_name_people(plan: ColumnPlan) -> bool:
    each = np.ones(len(plan.values), np.int64)
    return pa.types.is_string(plan.values.type) or numbers_identify(
        plan.name, plan.values, each, each > 0
    )


def _cases_per_value(case: np.ndarray, codes: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(sequences.distinct_pairs(case, codes)[1], minlength=size)


def _plan(log: EventLog, name: str, column: pa.Array, of_cases: bool) -> ColumnPlan:
    progress.checkpoint()
    codes, values = columns.encode(column)
    present = np.flatnonzero(codes >= 0)
    case = present if of_cases else log.case[present]
    cases_per_value = _cases_per_value(case, codes[present], len(values))
    n_cases = int((np.diff(case, prepend=-1) > 0).sum())
    constant = of_cases or (cases_per_value.sum() == n_cases and len(present) >= 1.5 * n_cases)

    progress.checkpoint()
    replaced = np.zeros(len(values), bool)
    if columns.is_text(column):
        replaced = cases_per_value < FEWEST_CASES
        replaced[~replaced] = mentions_a_case(values.filter(~replaced), log.case_ids)
        for names in (log.activities, log.resources):
            replaced &= positions_in(values, pa.array(names, pa.string())) < 0
    elif numbers_identify(name, values, cases_per_value, cases_per_value < FEWEST_CASES):
        replaced = cases_per_value < FEWEST_CASES
    replaced |= are_case_ids(name, values, log.case_ids)

    progress.checkpoint()
    repeated = repeated_by(log, column, of_cases=of_cases)
    if repeated == "case":
        treatment = Treatment.FOLLOWS_CASE
    elif pa.types.is_timestamp(column.type):
        treatment = Treatment.SHIFTED
    elif repeated == "activity":
        treatment = Treatment.FOLLOWS_ACTIVITY
    elif repeated == "resource":
        treatment = Treatment.FOLLOWS_RESOURCE
    elif not constant and len(values) > 1 and decides(log.activity, codes):
        treatment = Treatment.FOLLOWS_ACTIVITY
    elif not of_cases and len(values) > 1 and _goes_with_resource(log, codes, constant):
        treatment = Treatment.FOLLOWS_RESOURCE
    elif replaced.any():
        treatment = Treatment.ALL_REPLACED if replaced.all() else Treatment.RARE_REPLACED
    else:
        treatment = Treatment.DRAWN
    return ColumnPlan(name, of_cases, treatment, codes, values, replaced, constant)


def decides(leader: np.ndarray, codes: np.ndarray) -> bool:
    """Whether each leader always comes with the same value, as a user does with a department."""
    value_of = np.zeros(int(leader.max()) + 2, codes.dtype)
    value_of[leader] = codes
    return bool((value_of[leader] == codes).all())


def _goes_with_resource(log: EventLog, codes: np.ndarray, constant: bool) -> bool:
    """Also where it has gaps, or one person handles a whole case, if chance cannot explain it."""
    if not constant and decides(log.resource, codes):
        return True
    filled = (codes >= 0) & (log.resource >= 0)
    who = log.resource[filled]
    if 2 * len(who) <= (codes >= 0).sum() or not decides(who, codes[filled]):
        return False
    sightings = len(sequences.distinct_pairs(log.case[filled], who)[0])
    return bool(sightings >= _CASES_PER_RESOURCE * len(np.unique(who)))
