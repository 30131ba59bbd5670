"""FEEL's built-in functions that Caseway runs. One given wrong arguments may simply raise."""

import decimal
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

_DURATION = re.compile(
    r"(-?)P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?"
)


@dataclass(frozen=True, order=True)
class Months:
    """A duration of years and months, which has no length in days."""

    count: int

    def __add__(self, other: Any) -> Any:
        if isinstance(other, Months):
            return Months(self.count + other.count)
        year, month = divmod(other.year * 12 + other.month - 1 + self.count, 12)
        last = (date(year + (month == 11), (month + 1) % 12 + 1, 1) - timedelta(1)).day
        return other.replace(year=year, month=month + 1, day=min(other.day, last))

    __radd__ = __add__

    def __neg__(self) -> "Months":
        return Months(-self.count)

    def __sub__(self, other: "Months") -> "Months":
        return Months(self.count - other.count)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __str__(self) -> str:
        return f"{'-' * (self.count < 0)}P{abs(self.count) // 12}Y{abs(self.count) % 12}M"


def conjunction(values: Iterable[Any]) -> bool | None:
    """False if any is false, true if all are true, and otherwise unknown."""
    found = list(values)
    return False if any(v is False for v in found) else all(v is True for v in found) or None


def disjunction(values: Iterable[Any]) -> bool | None:
    found = list(values)
    if any(value is True for value in found):
        return True
    return False if all(value is False for value in found) else None


def _items(arguments: tuple[Any, ...]) -> list[Any]:
    return arguments[0] if len(arguments) == 1 and isinstance(arguments[0], list) else [*arguments]


def _total(*arguments: Any) -> Decimal | None:
    items = _items(arguments)
    return sum(items, Decimal()) if items and all(type(i) is Decimal for i in items) else None


def _rounding(mode: str) -> Callable[..., Decimal]:
    return lambda n, scale=0: n.quantize(Decimal(1).scaleb(-int(scale)), mode)


def _moment(text: Any) -> datetime:
    moment = datetime.fromisoformat(text) if isinstance(text, str) else text
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _date(*parts: Any) -> date:
    if len(parts) == 3:
        return date(*map(int, parts))
    (given,) = parts
    if isinstance(given, str):
        return date.fromisoformat(given)
    return date(given.year, given.month, given.day)


def _duration(text: str) -> timedelta | Months:
    found = _DURATION.fullmatch(text)
    if not found or not any(found.groups()[1:]):
        raise ValueError(text)
    sign = -1 if found[1] else 1
    years, months, days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    if found[2] or found[3]:
        return Months(sign * int(12 * years + months))
    return sign * timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)


def _temporal(text: str) -> Any:
    if "P" in text[:2]:
        return _duration(text)
    return (
        _moment(text) if "T" in text else time.fromisoformat(text) if ":" in text else _date(text)
    )


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "not": lambda value: (not value) if isinstance(value, bool) else None,
    "floor": _rounding(decimal.ROUND_FLOOR),
    "ceiling": _rounding(decimal.ROUND_CEILING),
    "decimal": _rounding(decimal.ROUND_HALF_EVEN),
    "round up": _rounding(decimal.ROUND_UP),
    "round down": _rounding(decimal.ROUND_DOWN),
    "round half up": _rounding(decimal.ROUND_HALF_UP),
    "round half down": _rounding(decimal.ROUND_HALF_DOWN),
    "abs": lambda value: None if isinstance(value, bool) else abs(value),
    "sqrt": lambda value: value.sqrt(),
    "modulo": lambda a, b: a - b * (a / b).to_integral_value(decimal.ROUND_FLOOR),
    "count": lambda *arguments: Decimal(len(_items(arguments))),
    "sum": _total,
    "mean": lambda *arguments: _total(*arguments) / len(_items(arguments)),  # type: ignore[operator]
    "min": lambda *arguments: min(_items(arguments)),
    "max": lambda *arguments: max(_items(arguments)),
    "any": lambda *arguments: disjunction(_items(arguments)),
    "all": lambda *arguments: conjunction(_items(arguments)),
    "list contains": lambda items, item: item in list.copy(items),
    "contains": lambda text, part: str.find(text, part) >= 0,
    "starts with": str.startswith,
    "ends with": str.endswith,
    "upper case": str.upper,
    "lower case": str.lower,
    "string length": lambda text: Decimal(str.__len__(text)),
    "date": _date,
    "time": lambda given: time.fromisoformat(given) if isinstance(given, str) else given.time(),
    "date and time": _moment,
    "duration": _duration,
    "@": _temporal,
}
