"""Running a decision model on given inputs."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from typing import Any

from caseway.decisions.feel import syntax
from caseway.decisions.feel.evaluation import Compiled, Scope, compiled, equal, to_feel
from caseway.decisions.feel.functions import FUNCTIONS
from caseway.decisions.feel.literals import words
from caseway.decisions.feel.syntax import SUBJECT, NotRunnable, Tree
from caseway.errors import CasewayError
from caseway.model.decision_model import Context, DecisionModel, Expression, Logic, Node, Table

HIT_POLICIES = ("UNIQUE", "ANY", "FIRST", "PRIORITY", "RULE ORDER", "OUTPUT ORDER", "COLLECT")
_YES_OR_NO = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)
_NUMBER_TYPES = ("number", "integer", "int", "long", "double", "float", "decimal")
_TEMPORAL_TYPES = {
    "date": "date",
    "time": "time",
    "datetime": "date and time",
    "date and time": "date and time",
}


@dataclass(frozen=True)
class Result:
    value: Any
    fired: tuple[int, ...] = ()
    """The rules that the value comes from."""
    problem: str = ""


@dataclass(frozen=True)
class Variable:
    """Something that a decision reads, such as 'loan.amount'."""

    path: str
    label: str
    type: str = ""
    choices: tuple[str, ...] = ()
    supplier: Node | None = None
    """The decision that it comes from."""

    def converted(self, value: Any) -> Any:
        """A typed or logged value in the variable's type, if it can be read as that."""
        value = to_feel(value)
        if value is None or isinstance(value, list | dict):
            return value
        text = words(value).strip()
        if self.type == "boolean":
            return _YES_OR_NO.get(text.lower(), value)
        if self.type == "string":
            return words(value)
        if self.type in _TEMPORAL_TYPES or self.type.endswith("duration"):
            call = Tree(
                "call", (_TEMPORAL_TYPES.get(self.type, "duration"), Tree("literal", (value,)))
            )
            return compiled(call)({}) or value
        if not isinstance(value, str):
            return value
        try:
            return Decimal(text) if Decimal(text).is_finite() else value
        except InvalidOperation:
            return value if self.type else {"true": True, "false": False}.get(text, value)

    def typed(self, text: str) -> Any:
        """What the user typed, or a refusal. Nothing is a missing value."""
        if text.startswith("["):
            try:
                return compiled(syntax.parse_expression(text))({})
            except NotRunnable:
                pass
        value = self.converted(text) if text.strip() else None
        if isinstance(value, str) and self.type in ("number", "boolean", *_TEMPORAL_TYPES):
            wanted = {"number": "a number such as 12.5", "boolean": "true or false"}
            raise CasewayError(
                f"{self.label} must be {wanted.get(self.type, f'an ISO {self.type}')}, "
                f"not {text!r}."
            )
        return value


class _TableRun:
    def __init__(
        self, table: Table, expression: Callable[[str], Compiled], tests: Callable[[str], Compiled]
    ) -> None:
        if table.hit_policy not in HIT_POLICIES or table.aggregation not in (
            "",
            "SUM",
            "MIN",
            "MAX",
            "COUNT",
        ):
            raise NotRunnable(f"its hit policy {table.hit_policy} {table.aggregation} is unknown")
        self.table = table
        self.inputs = [expression(clause.text) for clause in table.inputs]
        self.allowed = [tests(clause.values) for clause in table.inputs]
        self.tests = [[tests(cell) for cell in rule.tests] for rule in table.rules]
        self.outputs = [[expression(cell) for cell in rule.outputs] for rule in table.rules]
        self.defaults = [expression(clause.default) for clause in table.outputs]
        ranked = table.hit_policy in ("PRIORITY", "OUTPUT ORDER")
        self.priorities = [expression(f"[{c.values if ranked else ''}]")({}) for c in table.outputs]

    def __call__(self, scope: Scope) -> Result:
        table = self.table
        subjects = [{**scope, SUBJECT: read(scope)} for read in self.inputs]
        for clause, allowed, subject in zip(table.inputs, self.allowed, subjects, strict=True):
            if subject[SUBJECT] is not None and allowed(subject) is not True:
                return Result(None, (), f"{clause.label} must be one of {clause.values}.")
        fired = [
            number
            for number, cells in enumerate(self.tests)
            if all(test(subject) is True for test, subject in zip(cells, subjects, strict=True))
        ]
        rows = {number: [cell(scope) for cell in self.outputs[number]] for number in fired}
        if not fired and any(clause.default for clause in table.outputs):
            return Result(self._shaped([default(scope) for default in self.defaults]))
        fired.sort(key=lambda number: self._rank(rows[number]))
        values = [self._shaped(rows[number]) for number in fired]
        problem = "" if fired else "No rule applies."
        if table.hit_policy in ("RULE ORDER", "OUTPUT ORDER", "COLLECT"):
            return Result(self._collected(values), tuple(fired), problem)
        if table.hit_policy in ("FIRST", "PRIORITY") or len(fired) < 2:
            return Result(values[0] if fired else None, tuple(fired[:1]), problem)
        if table.hit_policy == "ANY" and all(equal(value, values[0]) for value in values):
            return Result(values[0], tuple(fired))
        numbers = ", ".join(str(number + 1) for number in fired)
        return Result(
            None, tuple(fired), f"Rules {numbers} all apply, which the hit policy forbids."
        )

    def _shaped(self, outputs: list[Any]) -> Any:
        names = [clause.text for clause in self.table.outputs]
        return outputs[0] if len(names) == 1 else dict(zip(names, outputs, strict=True))

    def _rank(self, outputs: list[Any]) -> list[int]:
        pairs = zip(outputs, self.priorities, strict=True)
        return [order.index(value) if value in order else len(order) for value, order in pairs]

    def _collected(self, values: list[Any]) -> Any:
        if not self.table.aggregation:
            return values
        return compiled(Tree("call", (self.table.aggregation.lower(), Tree("literal", (values,)))))(
            {}
        )


class Program:
    """A model with its expressions parsed, each decision when it is first needed."""

    def __init__(self, model: DecisionModel) -> None:
        self.model = model
        self._names = {name for node in model.nodes for name in _aliases(node)}
        self._names |= {path.rpartition(".")[2] for path in model.types}
        self._runs: dict[str, Callable[[Scope], Result]] = {}
        self._paths: dict[str, list[str]] = {}

    def obstacle(self, node: Node) -> str:
        """Why a decision's own logic cannot be run, or nothing."""
        try:
            self._run_of(node)
        except NotRunnable as error:
            return str(error)
        return ""

    def _run_of(self, node: Node) -> Callable[[Scope], Result]:
        if node.id not in self._runs:
            if node.obstacle or node.logic is None:
                raise NotRunnable(node.obstacle or "it has no logic")
            paths: list[str] = []
            self._runs[node.id] = self._compile(node.logic, self._names, paths)
            self._paths[node.id] = list(dict.fromkeys(paths))
        return self._runs[node.id]

    def _compile(
        self, logic: Logic, names: Collection[str], paths: list[str]
    ) -> Callable[[Scope], Result]:
        def noted(tree: Tree) -> Compiled:
            paths.extend(syntax.paths_in(tree))
            return compiled(tree)

        def expression(text: str) -> Compiled:
            return noted(
                syntax.parse_expression(text.strip() or "null", [n for n in names if n in text])
            )

        if isinstance(logic, Expression):
            run = expression(logic.text)
            return lambda scope: Result(run(scope), (0,))
        if isinstance(logic, Table):
            return _TableRun(
                logic,
                expression,
                lambda text: noted(syntax.parse_tests(text, [n for n in names if n in text])),
            )
        return self._compile_context(logic, names, paths)

    def _compile_context(
        self, context: Context, names: Collection[str], paths: list[str]
    ) -> Callable[[Scope], Result]:
        own = [name for name, _ in context.entries]
        runs = []
        for place, (_, logic) in enumerate(context.entries):
            inner: list[str] = []
            runs.append(self._compile(logic, {*names, *own}, inner))
            paths += [path for path in inner if path.partition(".")[0] not in own[:place]]

        def run(scope: Scope) -> Result:
            results: dict[str, Any] = {}
            for name, entry in zip(own, runs, strict=True):
                results[name] = entry({**scope, **results}).value
            return Result(results.get("", results), (0,))

        return run

    def variables(self, node: Node) -> list[Variable]:
        """What a runnable decision reads directly."""
        self._run_of(node)
        return [self._variable(node, path) for path in self._paths[node.id]]

    def _required(self, node: Node) -> list[Node]:
        return [self.model.by_id[r.node] for r in node.requires if r.kind == "information"]

    def _variable(self, node: Node, path: str) -> Variable:
        head, *fields = path.split(".")
        giver = next((n for n in self._required(node) if head in _aliases(n)), None)
        kind = giver.type_ref if giver else ""
        for name in fields:
            kind = self.model.types.get(f"{kind}.{name}", "")
        supplier = giver if giver and giver.kind == "decision" else None
        variable = Variable(path, giver.label if giver and not fields else path, kind, (), supplier)
        if isinstance(node.logic, Table):
            for place, clause in enumerate(node.logic.inputs):
                if clause.text.strip() == path:
                    cells = [clause.values, *(rule.tests[place] for rule in node.logic.rules)]
                    choices = tuple(
                        dict.fromkeys(text for cell in cells for text in strings_in(cell))
                    )
                    variable = replace(
                        variable, label=clause.label, type=clause.type_ref or kind, choices=choices
                    )
        kind = self.model.types.get(variable.type, variable.type).lower()
        kind = "number" if kind in _NUMBER_TYPES else "" if kind == "any" else kind
        return replace(variable, type=kind or "string" * bool(variable.choices))

    def run(self, node: Node, values: Mapping[str, Any], _waiting: tuple[Node, ...] = ()) -> Result:
        """Keys are names or paths. A required decision is run unless its value is given."""
        try:
            run = self._run_of(node)
        except NotRunnable as error:
            raise CasewayError(f"The decision {node.label} is not runnable: {error}.") from None
        if node in _waiting or len(_waiting) > 100:
            raise CasewayError(f"The decision {node.label} requires itself, or too long a chain.")
        scope = _nested(values)
        heads = {path.partition(".")[0] for path in self._paths[node.id]} - set(scope)
        for required in self._required(node) if heads else ():
            if required.kind == "decision" and not heads.isdisjoint(_aliases(required)):
                value = self.run(required, values, (*_waiting, node)).value
                scope = (
                    dict.fromkeys(_aliases(required), value)
                    | (value if isinstance(value, dict) else {})
                    | scope
                )
        return run(scope)


def strings_in(cell: str) -> Iterator[str]:
    """The text literals of a table's cell."""
    for found in re.findall(r'"(?:[^"\\]|\\.)*"', cell):
        yield syntax.parse_expression(found).operands[0]


def _aliases(node: Node) -> list[str]:
    """Camunda's tables read a decision by its id or by its outputs' names."""
    outputs = (
        [clause.text for clause in node.logic.outputs] if isinstance(node.logic, Table) else []
    )
    return [name for name in (node.name, node.id, *outputs) if name and name not in FUNCTIONS] or [
        node.name
    ]


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    for path, value in values.items():
        *parents, last = path.split(".")
        place = scope
        for parent in parents:
            if not isinstance(place.get(parent), dict):
                place[parent] = {}
            place = place[parent]
        place[last] = to_feel(value)
    return scope
