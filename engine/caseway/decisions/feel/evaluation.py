"""Running parsed FEEL. Numbers are decimals, and what has no answer is null."""

import operator
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from caseway.decisions.feel.functions import FUNCTIONS, conjunction, disjunction
from caseway.decisions.feel.syntax import Tree

Scope = Mapping[str, Any]
Compiled = Callable[[Scope], Any]

_NO_ANSWER = (TypeError, ValueError, AttributeError, ArithmeticError)


def to_feel(value: Any) -> Any:
    """A Python value as FEEL holds it."""
    if isinstance(value, bool) or value is None:
        return value
    if isinstance(value, int | float):
        number = Decimal(value) if isinstance(value, int) else Decimal(f"{value:.15g}")
        return number if number.is_finite() else None
    if isinstance(value, list | tuple):
        return [to_feel(item) for item in value]
    if isinstance(value, Mapping):
        return {key: to_feel(item) for key, item in value.items()}
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) and not value.tzinfo else value


def from_feel(value: Any) -> Any:
    """A FEEL value as plain JSON."""
    if isinstance(value, Decimal):
        return int(value) if abs(value) < 10**18 and value == int(value) else float(value)
    if isinstance(value, list):
        return [from_feel(item) for item in value]
    if isinstance(value, dict):
        return {key: from_feel(item) for key, item in value.items()}
    return value if value is None or isinstance(value, bool | str) else str(value)


def equal(first: Any, second: Any) -> bool | None:
    if first is None or second is None:
        return first is second
    return first == second if type(first) is type(second) else None


def _among(subject: Any, value: Any) -> bool | None:
    if isinstance(value, list) and not isinstance(subject, list):
        return any(equal(subject, item) for item in value)
    return equal(subject, value)


def _strict(work: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Python would add and order booleans as numbers."""
    return lambda a, b: None if isinstance(a, bool) or isinstance(b, bool) else work(a, b)


def _field(value: Any, name: str) -> Any:
    if isinstance(value, list):
        return [_field(item, name) for item in value]
    if isinstance(value, dict):
        return value.get(name)
    if name in ("year", "month", "day", "hour", "minute", "second", "days"):
        return Decimal(getattr(value, name))
    return None


_OPERATORS: dict[str, Callable[..., Any]] = {
    **{
        sign: _strict(getattr(operator, name))
        for sign, name in zip(
            ("+", "-", "*", "/", "**", "<", "<=", ">", ">="),
            ("add", "sub", "mul", "truediv", "pow", "lt", "le", "gt", "ge"),
            strict=True,
        )
    },
    "=": equal,
    "!=": lambda a, b: FUNCTIONS["not"](equal(a, b)),
    "among": _among,
    "negative": lambda value: None if isinstance(value, bool) else -value,
    "none of": lambda matched: matched is not True,
    "and": lambda *values: conjunction(values),
    "or": lambda *values: disjunction(values),
    "if": lambda condition, then, otherwise: then if condition is True else otherwise,
    "list": lambda *values: list(values),
    "field": _field,
}


def compiled(tree: Tree) -> Compiled:
    first = tree.operands[0] if tree.operands else None
    if tree.operator == "literal":
        return lambda _: first
    if tree.operator == "name":
        return lambda scope: scope.get(tree.operands[0])
    if tree.operator == "call":
        work, operands = FUNCTIONS[tree.operands[0]], tree.operands[1:]
    else:
        work, operands = _OPERATORS[tree.operator], tree.operands
    parts = [compiled(o if isinstance(o, Tree) else Tree("literal", (o,))) for o in operands]

    def run(scope: Scope) -> Any:
        try:
            return work(*[part(scope) for part in parts])
        except _NO_ANSWER:
            return None

    return run
