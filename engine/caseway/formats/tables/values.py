"""Which type a column of text has, decided from all of its values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway.formats.refusals import NeedsChoice, quoted
from caseway.formats.tables import buffers
from caseway.formats.tables.buffers import Column
from caseway.formats.tables.times import NO_VALUE, TimeReading
from caseway.model import columns

TYPES = ("text", "integer", "number", "boolean", "time")

# A leading zero or plus, or more digits than a double holds, marks an identifier.
_INTEGER = r"^-?(?:0|[1-9]\d{0,14})$"
_BOOLEAN = r"^(?i:true|false)$"
_GROUPING = r"'’ \x{a0}\x{202f}"
_NUMBER = (
    r"^[-−]?(?:(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:[OTHER]\d{3})+)(?:MARK\d+(?:[eE]\d+)?)?|MARK\d+)"
    r"(?:[eE][-+]\d+)?$|^-?(?i:inf|infinity)$"
)
_NUMBERS = {
    "point": _NUMBER.replace("MARK", r"\.").replace("OTHER", "," + _GROUPING),
    "comma": _NUMBER.replace("MARK", ",").replace("OTHER", "." + _GROUPING),
}
_WITH_UNIT = r"^[-\p{Sc} ]*\p{Nd}[\p{Nd}.,．]* ?(?:[\p{Sc}%]|\pL{1,3})?$"
_ANY_INTEGER = r"^-?\d{1,19}$"
_ANY_NUMBER = r"^[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))$"
_IDENTIFIER_WORDS = {"id", "no", "nr", "code", "key", "ref", "zip", "postcode", "phone", "sku"}
_DATE_NAME = re.compile(r"^(date|fecha)\b|(?<!\bto )(\bdate|datum|timestamp)$")
_LIKELY_DATES = np.array(["1950", "2100"], "M8[us]").astype(np.int64)
_INVISIBLE = r"[\x{ad}\x{200b}\x{200e}\x{200f}\x{2060}\x{feff}]"
_GLANCE = 64
_MOST_UNITS = 3


@dataclass(frozen=True)
class Guess:
    type: str
    decimal_marks: tuple[str, ...] = ()
    """The marks under which every value is a number, if the mark matters."""
    example: str = ""
    reading: TimeReading | None = None


def as_codes(column: Column, trim: bool = True) -> tuple[np.ndarray, pa.Array]:
    """Any column as codes into its distinct values as text. With `trim`, blanks are missing."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        if pc.all(
            pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2**53))
        ).as_py():
            column = column.cast(pa.int64())
    codes, values = columns.encode(
        column if columns.is_text(column) else pc.dictionary_encode(column)
    )
    values = values.cast(pa.string())
    if not trim:
        return codes, values
    trimmed = pc.utf8_trim_whitespace(values)
    empty = pc.equal(trimmed, "")
    if trimmed.equals(values) and not pc.any(empty).as_py():
        return codes, values
    merged, values = columns.encode(pc.if_else(empty, None, trimmed))
    return np.append(merged, columns.MISSING).astype(np.int32)[codes], values


def lookalikes(names: pa.Array) -> np.ndarray | None:
    """For each distinct name, the place of the plainest that looks the same. None if all differ.

    Text pasted from mail or the web brings other spaces, invisible marks and loose accents.
    """
    if _is_ascii(names):
        return None
    seen = pc.replace_substring_regex(pc.utf8_normalize(names, "NFD"), _INVISIBLE, "")
    look, looks = columns.encode(
        pc.utf8_trim_whitespace(pc.replace_substring_regex(seen, r"[\x{a0}\x{2007}\x{202f}]", " "))
    )
    if len(looks) == len(names):
        return None
    by_length = np.argsort(pc.binary_length(names).to_numpy(), kind="stable")
    return by_length[np.unique(look[by_length], return_index=True)[1]][look]


def without_lookalikes(codes: np.ndarray, names: pa.Array) -> tuple[np.ndarray, pa.Array, str]:
    """Coded names with those that look the same made one, and a note if there were any."""
    if (plainest := lookalikes(names)) is None:
        return codes, names, ""
    kept, merged = np.unique(plainest, return_inverse=True)
    example = names[int(plainest[plainest != np.arange(len(names))][0])].as_py()
    note = f"spellings that look the same, as those of {quoted(example)} do, were taken for one."
    return np.append(merged, columns.MISSING)[codes], names.take(kept), note


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#", name)]


def names_a_date(name: str) -> bool:
    """'Due date' and 'Lieferdatum' do; 'Paid to date' does not."""
    return bool(_DATE_NAME.search(" ".join(words_of(name))))


def numbered_dates(values: pa.Array) -> TimeReading | None:
    """Excel serials, epoch numbers or dates such as 20240301, if all the values are such."""
    reading = TimeReading(values)
    times = reading.day_first[~reading.empty]
    are_likely = len(times) and ((times >= _LIKELY_DATES[0]) & (times < _LIKELY_DATES[1])).all()
    return reading if are_likely and reading.numbers.any() else None


def names_an_identifier(name: str) -> bool:
    """'Customer ID', 'orderNo' and 'invoice_number' do; 'Number of items' does not."""
    words = words_of(name)
    return bool(words) and words[-1] in {*_IDENTIFIER_WORDS, "number", "#"}


def guess_type(values: pa.Array, name: str = "", short_years: bool = False) -> Guess:
    """The type of trimmed values. Unless `short_years`, 1.2.10 is no date."""
    if len(values) > _GLANCE and guess_type(values[:_GLANCE], name, True).type == "text":
        return Guess("text")
    present = values.filter(~_is_absent(values))
    if not len(present):
        return Guess("text")
    if _all_match(present, _BOOLEAN):
        return Guess("boolean")
    if names_a_date(name) and (dates := numbered_dates(values)):
        return Guess("time", reading=dates)
    if not names_an_identifier(name):
        present = _minus_first(present)
        if _all_match(present, _INTEGER):
            return Guess("integer")
        if marks := tuple(mark for mark in _NUMBERS if _all_match(present, _NUMBERS[mark])):
            marked = np.flatnonzero(buffers.holding(present, b".,"))
            if not len(marked):
                return Guess("number")
            return Guess("number", marks, present[int(marked[0])].as_py())
    reading = TimeReading(values)
    is_time = (reading.readable | reading.empty).all() and not reading.numbers.any()
    if is_time and (short_years or reading.has_clock or not reading.has_short_years):
        return Guess("time", reading=reading)
    return Guess("text")


def odd_one_out(values: pa.Array, name: str) -> str | None:
    """In text that is nearly a column of amounts, a value that keeps it from being one."""
    if names_an_identifier(name):
        return None
    sample = values[: 20 * _GLANCE]
    sample = sample.filter(~_is_absent(sample))
    plain = buffers.flags(pc.match_substring_regex(sample, "|".join(_NUMBERS.values())))
    digits = buffers.flags(pc.match_substring_regex(sample, r"^\+?[0-9]+$"))
    amounts = buffers.flags(pc.match_substring_regex(sample, _WITH_UNIT))
    odd = ~plain & ~digits
    # Whole numbers and a word, such as staff numbers and 'System', are names.
    if not (plain & buffers.holding(sample, b".,")).any():
        odd &= buffers.flags(pc.match_substring_regex(sample, r"\p{Nd}"))
    # Letters that differ from row to row are no units but codes, as on licence plates.
    endings = pc.replace_substring_regex(sample, r"^[\p{Nd}.,]+ ?", "")
    if not plain.any() and len(pc.unique(endings)) > max(_MOST_UNITS, len(sample) / 2):
        return None
    if odd.any() and (plain | amounts).mean() > 0.6:
        return sample[int(odd.argmax())].as_py()
    return None


def decimal_mark(guess: Guess, others: Iterable[Guess], separator: str, where: str) -> str:
    """A column's mark: its own values say, or else the file's other columns, or else the user."""
    if len(guess.decimal_marks) < 2:
        return (*guess.decimal_marks, "point")[0]
    certain = {other.decimal_marks[0] for other in others if len(other.decimal_marks) == 1}
    if len(certain) == 1:
        return certain.pop()
    if not certain and separator != ";" and "," not in guess.example:
        return "point"
    raise NeedsChoice(
        f"{where}: numbers such as {quoted(guess.example)} are ambiguous; the mark may stand "
        "before decimals or between thousands. Choose with --decimal point or --decimal comma."
    )


def converted(values: pa.Array, type: str, decimal: str | None) -> tuple[pa.Array, np.ndarray]:
    """Text as integers, numbers or booleans, and a mask of the values that are no such thing.

    Without a decimal mark, numbers are in the plain form that programs exchange.
    """
    absent = _is_absent(values)
    text = pc.utf8_trim_whitespace(values)
    if type == "boolean":
        true = buffers.flags(pc.is_in(pc.utf8_lower(text), pa.array(["true", "yes", "y", "1"])))
        false = buffers.flags(pc.is_in(pc.utf8_lower(text), pa.array(["false", "no", "n", "0"])))
        return pa.array(true, mask=~(true | false)), ~(true | false | absent)
    other = "," if decimal == "point" else "."
    text = _minus_first(text) if decimal else text
    if decimal and (buffers.holding(text, f"{other}' ".encode()).any() or not _is_ascii(text)):
        text = pc.replace_substring_regex(text, rf"[{other}{_GROUPING}](\d{{3}})", r"\1")
        text = pc.replace_substring(text, "−", "-")
    if decimal == "comma":
        text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
    target = pa.int64() if type == "integer" else pa.float64()
    text = pc.if_else(absent, None, text)
    try:
        return text.cast(target), np.zeros(len(text), bool)
    except pa.ArrowInvalid:
        pass
    if type == "integer":
        text = pc.replace_substring_regex(text, r"^\+|\.0*$", "")
    fits = buffers.flags(
        pc.match_substring_regex(text, _ANY_INTEGER if type == "integer" else _ANY_NUMBER)
    )
    if type == "integer":
        fits = fits & (np.abs(pc.if_else(fits, text, "0").cast(pa.float64()).to_numpy()) < 2.0**63)
    return pc.if_else(fits, text, None).cast(target), ~(fits | absent)


def type_of(column: Column) -> str:
    """The name of a typed column's type."""
    for test, name in (
        (pa.types.is_integer, "integer"),
        (pa.types.is_floating, "number"),
        (pa.types.is_decimal, "number"),
        (pa.types.is_boolean, "boolean"),
        (pa.types.is_timestamp, "time"),
        (pa.types.is_date, "time"),
    ):
        if test(column.type):
            return name
    return "text"


def _is_absent(values: pa.Array) -> np.ndarray:
    words = pa.array(sorted(NO_VALUE))
    return buffers.flags(pc.is_in(pc.ascii_lower(values.fill_null("")), words))


def _minus_first(text: pa.Array) -> pa.Array:
    """SAP writes -3 as '3-', and accountants as '(3)'."""
    if not buffers.flags(pc.or_(pc.ends_with(text, "-"), pc.ends_with(text, ")"))).any():
        return text
    return pc.replace_substring_regex(text, r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2")


def _is_ascii(text: pa.Array) -> bool:
    return bool(buffers.bytes_of(text)[0].max(initial=0) < 128)


def _all_match(values: pa.Array, pattern: str) -> bool:
    parts = (values[:_GLANCE], values[_GLANCE:])
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py() for part in parts
    )
