"""What a generator does with each attribute, so that no identifier or free text crosses over."""

import enum
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway.exploration.pseudonyms import pseudonymised
from caseway.exploration.repeats import positions_in, repeated_by
from caseway.model import columns, sequences
from caseway.model.event_log import EventLog

FEWEST_CASES = 5
"""A text value or an identifying number seen in fewer cases than this is replaced."""

_IDENTIFIER_WORD = re.compile(
    r"(case|order|user|customer|client|u|gu)?id|key|no|nr|num|.*number|.*nummer|numero|ref|reference"
    r"|account|iban|ssn|bsn|.*phone|tel|mobile|zip|.*code"
)
_ALIAS_SHARE = 0.75
_LONG_NUMBER = 10_000
_VERY_LONG_NUMBER = 100_000_000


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
    """People numbered, also in columns that name them in another way, such as by e-mail."""
    aliases = [
        plan.name
        for plan in plan_columns(log)
        if plan.treatment is Treatment.FOLLOWS_RESOURCE
        and columns.is_text(log.attributes[plan.name])
        and len(plan.values) >= _ALIAS_SHARE * len(log.resources)
    ]
    return pseudonymised(log, people=True, cases=False, also=aliases)


def _plan(log: EventLog, name: str, column: pa.Array, of_cases: bool) -> ColumnPlan:
    codes, values = columns.encode(column)
    present = np.flatnonzero(codes >= 0)
    case = present if of_cases else log.case[present]
    # One row for each value in each case.
    distinct = sequences.examples(sequences.numbered_pairs(case, codes[present]))
    cases_per_value = np.bincount(codes[present][distinct], minlength=len(values))
    n_cases = int((np.diff(case, prepend=-1) > 0).sum())
    constant = of_cases or (len(distinct) == n_cases and len(present) >= 1.5 * n_cases)

    replaced = np.zeros(len(values), bool)
    if columns.is_text(column):
        replaced = (cases_per_value < FEWEST_CASES) | _is_case_id(log, values)
        for names in (log.activities, log.resources):
            replaced &= positions_in(values, pa.array(names, pa.string())) < 0
    elif _identifies(name, values, cases_per_value):
        replaced = cases_per_value < FEWEST_CASES

    repeated = repeated_by(log, column, of_cases=of_cases)
    if repeated == "case":
        treatment = Treatment.FOLLOWS_CASE
    elif pa.types.is_timestamp(column.type):
        treatment = Treatment.SHIFTED
    elif repeated == "activity":
        treatment = Treatment.FOLLOWS_ACTIVITY
    elif repeated == "resource":
        treatment = Treatment.FOLLOWS_RESOURCE
    elif not constant and len(values) > 1 and _decides(log.activity, codes):
        treatment = Treatment.FOLLOWS_ACTIVITY
    elif not constant and len(values) > 1 and _decides(log.resource, codes):
        treatment = Treatment.FOLLOWS_RESOURCE
    elif replaced.any():
        treatment = Treatment.ALL_REPLACED if replaced.all() else Treatment.RARE_REPLACED
    else:
        treatment = Treatment.DRAWN
    return ColumnPlan(name, of_cases, treatment, codes, values, replaced, constant)


def _decides(leader: np.ndarray, codes: np.ndarray) -> bool:
    """Whether each leader always comes with the same value, as a user does with a department."""
    value_of = np.zeros(int(leader.max()) + 2, codes.dtype)
    value_of[leader] = codes
    return bool((value_of[leader] == codes).all())


def _is_case_id(log: EventLog, values: pa.Array) -> np.ndarray:
    """A reference to another case, however often it occurs. 'A' or '12' is likely chance."""
    is_long = pc.utf8_length(values).to_numpy() > 3
    return is_long & (positions_in(values, log.case_ids) >= 0)


def _identifies(name: str, values: pa.Array, cases_per_value: np.ndarray) -> bool:
    """Whether a column of numbers names things, by its own name or by its values."""
    if not columns.is_number(values) or not len(values):
        return False
    numbers = values.to_numpy()
    if not np.isfinite(numbers).all() or (numbers % 1).any() or numbers.min() < 0:
        return False
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    if words and _IDENTIFIER_WORD.fullmatch(words[-1]):
        return True
    low, high = float(numbers.min()), float(numbers.max())
    mostly_rare = cases_per_value[cases_per_value < FEWEST_CASES].sum() > cases_per_value.sum() / 2
    # Amounts spread over magnitudes; account numbers are long and alike, and counters are dense.
    alike = low >= _LONG_NUMBER and (high < 10 * low or low >= _VERY_LONG_NUMBER)
    is_counter = len(numbers) >= 20 and cases_per_value.max() == 1 and high - low < 2 * len(numbers)
    return bool(mostly_rare and (alike or is_counter))
