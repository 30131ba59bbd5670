"""Telling attributes that name things from attributes that describe them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway.model import columns
from caseway.model.object_log import ObjectLog

_KEYS = frozenset({"id", "ids", "uuid", "guid", "key", "identifier", "iban"})
_LABELS = frozenset(
    {"name", "account", "email", "mail", "phone", "address", "number", "no", "nr", "num", "ref"}
    | {"reference", "serial"}
)
_FEW = 8
"""Up to this many distinct values can be categories, even if each occurs once."""


def unusable(log: ObjectLog) -> set[tuple[str | None, str]]:
    """The identifiers and the times, by object type and name."""
    found: set[tuple[str | None, str]] = {
        (None, name)
        for name, values in log.attributes.items()
        if _identifies(log, name, values, len(values) - values.null_count)
    }
    for history in log.histories:
        holders = np.count_nonzero(np.diff(history.object[columns.known(history.values)])) + 1
        if _identifies(log, history.name, history.values, int(holders)):
            found.add((history.object_type, history.name))
    return found


def _identifies(log: ObjectLog, name: str, values: pa.Array, holders: int) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    last_word = (re.findall(r"[^\W_]+", spaced) or [""])[-1]
    if pa.types.is_timestamp(values.type):
        return True
    if pa.types.is_boolean(values.type):
        return False
    if pa.types.is_floating(values.type) and pc.any(pc.not_equal(pc.floor(values), values)).as_py():
        return False
    distinct = columns.encode(values)[1]
    if last_word in _KEYS and len(distinct) > 2:
        return True
    many, is_label = len(distinct) > _FEW, last_word in _LABELS
    unique = len(distinct) >= 0.9 * holders and len(distinct) > (2 if is_label else _FEW)
    if columns.is_number(values):
        numbers = distinct.to_numpy().astype(float)
        # Serial numbers lie close together and far from zero, as amounts seldom do.
        is_serial = many and numbers.min() > np.ptp(numbers)
        if is_label:
            return bool(unique or is_serial or (many and numbers.min() >= 1000))
        return unique and len(distinct) == holders and _runs_on(numbers, is_serial)
    if unique or (many and is_label):
        return True
    return bool(many and pc.mean(pc.is_in(distinct, log.object_ids)).as_py() > 0.9)


def _runs_on(numbers: np.ndarray, is_serial: bool) -> bool:
    """Whether distinct numbers count up. Serial ones may have gaps, or else be in any order."""
    steps = np.diff(numbers)
    if np.sum(steps == 1) > 0.9 * len(numbers):
        return True
    has_gaps = np.mean(steps > 0) > 0.95 and np.ptp(steps) > 0
    return bool(is_serial and (has_gaps or np.ptp(numbers) < 1.1 * len(numbers)))
