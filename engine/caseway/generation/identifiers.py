"""Telling values that name someone or something from those that measure or describe."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway.exploration.repeats import positions_in
from caseway.formats.tables.values import words_of
from caseway.model import columns

_THING = (
    r"case|order|user|customer|cust|client|patient|member|vendor|supplier|employee|emp|staff|person"
    r"|invoice|ticket|policy|contract|document|doc|card|account|acct|badge|passport|serial"
)
_LAST_WORD = re.compile(
    rf"({_THING}|u|gu)?(id|no|num|key|ref)|.*(nr|number|nummer|phone|code)|numero|reference"
    r"|account|iban|ssn|bsn|tel|telefon|mobile|fax|zip|plz|pin"
)
_FIRST_WORD = re.compile(r"id|cod|codice|codigo")
_QUANTITY = re.compile(
    r"(amount|amt|price|cost|value|total|sum|salary|income|revenue|budget|balance|fee|limit|qty"
    r"|quantity|count|duration|second|minute|weight|size|distance|importo?|importe|montant|prix)s?"
    r"|.*(betrag|bedrag|preis|wert|kosten|menge)"
)
_LONG_NUMBER = 1000
_VERY_LONG_NUMBER = 100_000_000
_ROUND_SHARE = 0.5
_SKEWED = 0.25
_SEPARATORS = r"[\s,;:#()\[\]\"']+|\.(\s|$)"
# 'A', '12', or the 2024 of 'Plan 2024', equals a case id by chance too easily.
_TELLING_WORD = r"\d{6}|\d.*\pL|\pL.*\d"


def mentions_a_case(texts: pa.Array, case_ids: pa.Array) -> np.ndarray:
    """Which texts are a case id, or have one as a word, as 'duplicate of CL-7003' does."""
    found = (pc.utf8_length(texts).to_numpy() > 3) & (positions_in(texts, case_ids) >= 0)
    split = pc.split_pattern_regex(texts, _SEPARATORS)
    words = split.flatten()
    telling = pc.and_(pc.match_substring_regex(words, _TELLING_WORD), pc.is_in(words, case_ids))
    telling = pc.and_(telling, pc.greater(pc.utf8_length(words), 3))
    found[pc.list_parent_indices(split).filter(telling).to_numpy()] = True
    return found


def are_case_ids(name: str, values: pa.Array, case_ids: pa.Array) -> np.ndarray:
    """Which numbers refer to cases, as those of a column 'parent' may, however often they occur."""
    if not columns.is_number(values) or any(map(_QUANTITY.fullmatch, words := words_of(name))):
        return np.zeros(len(values), bool)
    numbers = values.to_numpy()
    found = numbers > 0
    is_telling = {"case", "parent"} & {*words} or (numbers[found] >= 100 * _LONG_NUMBER).all()
    return found & bool(is_telling and (positions_in(values.filter(found), case_ids) >= 0).all())


def numbers_identify(name: str, values: pa.Array, cases: np.ndarray, rare: np.ndarray) -> bool:
    """Whether a column of numbers names things. `cases` and `rare` are per distinct value."""
    if not columns.is_number(values) or not rare.any():
        return False
    # The common values say nothing: among them are the 0 and -1 that stand for 'unknown'.
    numbers = values.to_numpy()[rare].astype(float)
    numbers = numbers[numbers > 0]
    if not len(numbers) or not np.isfinite(numbers).all() or (numbers % 1).any():
        return False
    words = words_of(name) or [""]
    if words[-1] == "#" or _LAST_WORD.fullmatch(words[-1]) or _FIRST_WORD.fullmatch(words[0]):
        return True
    if any(map(_QUANTITY.fullmatch, words)):
        return False
    if re.fullmatch(_THING, words[-1]) and "per" not in words:
        return True
    is_mostly_rare = cases[rare].sum() > cases[values.to_numpy() > 0].sum() / 2
    is_counter = (
        len(numbers) >= 20 and cases[rare].max() == 1 and np.ptp(numbers) < 2 * len(numbers)
    )
    return bool(is_mostly_rare and (is_counter or _look_issued(numbers)))


def _look_issued(numbers: np.ndarray) -> bool:
    """Amounts are round or long-tailed. Issued numbers are long, and alike or spread evenly."""
    low, middle, high = np.quantile(numbers, [0.1, 0.5, 0.9])
    if middle < _LONG_NUMBER or (numbers % 10 == 0).mean() > _ROUND_SHARE + 1 / len(numbers):
        return False
    is_alike = low >= 10 * _LONG_NUMBER and (high < 5 * low or low >= _VERY_LONG_NUMBER)
    return bool(is_alike or high + low - 2 * middle <= _SKEWED * (high - low))
