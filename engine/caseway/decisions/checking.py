"""Holding a log against a prescribed decision model."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway import progress
from caseway.decisions.binding import Binder, Unbound, plain
from caseway.decisions.evidence import evidence_rows
from caseway.decisions.execution import Program, Result, Variable
from caseway.decisions.feel.literals import words
from caseway.decisions.formulas.formula import tolerance
from caseway.decisions.inputs import sites
from caseway.decisions.inputs.cases import as_object_log
from caseway.decisions.inputs.reading import Reader
from caseway.errors import CasewayError
from caseway.model.decision_model import (
    NO_RULE,
    DecisionCheck,
    DecisionModel,
    Evidence,
    Expression,
    Node,
    Site,
    Table,
)
from caseway.model.event_log import EventLog
from caseway.model.object_log import ObjectLog

_NEAREST = re.compile(r"\s*decimal\((.*),\s*(\d+)\s*\)\s*", re.S)
_BAND = re.compile(r"\[(-?[\d.]+?)\.\.(-?[\d.]+)\]")


def check_decisions(
    log: EventLog | ObjectLog, model: DecisionModel, matches: Sequence[str] = ()
) -> DecisionCheck:
    if not model.decisions:
        raise CasewayError("The model has no decisions to check.")
    binder = Binder(Reader(as_object_log(log)), Program(model), dict(map(_match, matches)))
    evidence, unchecked = {}, {}
    for number, node in enumerate(model.decisions):
        progress.report(number / len(model.decisions), node.label)
        try:
            if obstacle := binder.program.obstacle(node):
                raise Unbound(f"it is not runnable, as {obstacle}")
            evidence[node.id] = _evidence(binder, node)
        except Unbound as error:
            unchecked[node.id] = str(error)
    reasons = [f"{model.by_id[node].label}: {reason}." for node, reason in unchecked.items()]
    advice = "Say which attribute a name means with --match NAME=ATTRIBUTE."
    if not evidence:
        raise CasewayError(
            " ".join(["No decision can be checked against this log.", *reasons, advice])
        )
    for reason in reasons:
        progress.warn(f"Not checked: {reason}")
    nodes = tuple(
        replace(node, evidence=evidence.get(node.id), findings=None) for node in model.nodes
    )
    checked = replace(model, nodes=nodes)
    violations = [_violations(node, node.evidence) for node in checked.decisions if node.evidence]
    return DecisionCheck(checked, pa.concat_tables(violations), unchecked)


def _match(setting: str) -> tuple[str, str]:
    name, _, attribute = setting.partition("=")
    if not name.strip() or not attribute.strip():
        raise CasewayError(
            f"--match must be NAME=ATTRIBUTE or NAME=TYPE.ATTRIBUTE, not {setting!r}."
        )
    return plain(name), attribute


def _evidence(binder: Binder, node: Node) -> Evidence:
    """Over each activity that writes the output while the inputs are known."""
    parts, refusals = [], []
    for site in binder.sites(node):
        try:
            parts.append(_evidence_at(binder, node, site))
        except Unbound as error:
            refusals.append(error)
    if not parts:
        raise refusals[-1]
    parts = [part for part in parts if not _is_placeholder(part, parts)] or parts
    if len({part.rows.schema for part in parts}) > 1:
        ends = [
            [0, 1, 2, 3, part.rows.num_columns - 2, part.rows.num_columns - 1] for part in parts
        ]
        parts = [
            replace(part, rows=part.rows.select(kept))
            for part, kept in zip(parts, ends, strict=True)
        ]
    return Evidence(
        pa.concat_tables(part.rows for part in parts),
        *(
            np.concatenate([getattr(p, name) for p in parts])
            for name in ("rule", "follows", "judged")
        ),
    )


def _is_placeholder(part: Evidence, parts: list[Evidence]) -> bool:
    """Whether an activity only sets a value such as 'pending' until another one decides."""
    logged = part.rows.columns[-2].unique().to_pylist()
    others = [other.rows for other in parts if other is not part]
    if len(logged) > 1 or not others:
        return False
    given = {value for each in parts for value in each.rows.columns[-1].unique().to_pylist()}
    decided = pa.concat_arrays([rows.column(0).combine_chunks() for rows in others])
    return logged[0] not in given and pc.mean(pc.is_in(part.rows.column(0), decided)).as_py() > 0.5


def _evidence_at(binder: Binder, node: Node, site: Site) -> Evidence:
    outcomes = sites.outcomes(binder.reader, site)
    if not len(outcomes.moments):
        raise Unbound(f"{site.activity} never takes this decision")
    inputs = binder.inputs(node, site, outcomes.moments)
    logged: list[Any] = outcomes.values.to_pylist()
    if isinstance(node.logic, Table) and len(node.logic.outputs) > 1:
        (first, _), *others = binder.outputs(node) or [(node.logic.outputs[0].text, [])]
        more = {name: binder.values(found, site, outcomes.moments) for name, found in others}
        known = {first: logged} | {name: values for name, values in more.items() if values}
        logged = [dict(zip(known, row, strict=True)) for row in zip(*known.values(), strict=True)]
    judge = _Judge(binder.program, node, list(inputs))
    rows = list(zip(*inputs.values(), strict=True)) or [()] * len(logged)
    results = [judge.result(row) for row in rows]
    follows = [
        judge.agrees(row, r.value, value)
        for row, r, value in zip(rows, results, logged, strict=True)
    ]
    judged = [r.value is not None or None not in row for row, r in zip(rows, results, strict=True)]
    expected = pa.array(
        [words(r.value) if r.value is not None else r.problem or None for r in results], pa.string()
    )
    shown = [(variable.label, _column(values)) for variable, values in inputs.items()]
    outcomes = replace(outcomes, values=pa.array(map(words, logged), pa.string()))
    return Evidence(
        evidence_rows(binder.reader.log, outcomes, shown, expected),
        np.array([r.fired[0] if r.fired else NO_RULE for r in results]),
        np.array(follows),
        np.array(judged),
    )


def _column(values: list[Any]) -> pa.Array:
    return pa.array([words(list(v)) if isinstance(v, tuple) else v for v in values])


class _Judge:
    def __init__(self, program: Program, node: Node, variables: list[Variable]) -> None:
        self.program, self.node, self.variables = program, node, variables
        self.result = cache(lambda row: self._run(node, row))

    def _run(self, node: Node, row: tuple[Any, ...]) -> Result:
        progress.checkpoint()
        values = {v.path: v.converted(value) for v, value in zip(self.variables, row, strict=True)}
        return self.program.run(node, values)

    def agrees(self, row: tuple[Any, ...], expected: Any, logged: Any) -> bool:
        if _agrees(expected, logged):
            return True
        logic = self.node.logic
        nearest = isinstance(logic, Expression) and _NEAREST.fullmatch(logic.text)
        if not nearest or expected is None or not isinstance(logged, int | float):
            return False
        # Binary arithmetic rounds an exact half either way.
        unrounded = replace(self.node, id=f"{self.node.id} unrounded", logic=Expression(nearest[1]))
        exact = None if self.program.obstacle(unrounded) else self._run(unrounded, row).value
        half = Decimal("0.5").scaleb(-int(nearest[2]))
        return isinstance(exact, Decimal) and abs(exact - Decimal(words(logged))) == half


def _agrees(expected: Any, logged: Any) -> bool:
    """Of several collected outputs, the log may have any."""
    if isinstance(expected, list):
        return any(_agrees(option, logged) for option in expected)
    if isinstance(logged, dict):
        return isinstance(expected, dict) and all(
            _agrees(expected[k], v) for k, v in logged.items()
        )
    if expected is None or logged is None:
        return expected is logged
    is_number = isinstance(logged, int | float) and not isinstance(logged, bool)
    if isinstance(expected, Decimal) and is_number:
        return math.isfinite(logged) and bool(abs(float(expected) - logged) <= tolerance(logged))
    if isinstance(expected, str) and is_number and (band := _BAND.fullmatch(expected)):
        return float(band[1]) <= logged <= float(band[2])
    kind = {bool: "boolean", str: "string", Decimal: "number"}.get(
        type(expected), type(expected).__name__
    )
    return bool(Variable("", "", kind).converted(logged) == expected)


def _violations(node: Node, evidence: Evidence) -> pa.Table:
    rows, rule = evidence.rows.filter(evidence.breaks), evidence.rule[evidence.breaks]
    cells = [
        [f"{name} = {words(value)}" for value in column.to_pylist()]
        for name, column in zip(rows.column_names[4:-2], rows.columns[4:-2], strict=True)
    ]
    inputs = ["; ".join(row) for row in zip(*cells, strict=True)] or [""] * len(rows)
    return pa.table(
        {
            "decision": pa.array([node.label] * len(rows), pa.string()),
            "object": rows.column(0),
            "event": rows.column(1),
            "activity": rows.column(2).cast(pa.string()),
            "time": rows.column(3),
            "logged": rows.columns[-2],
            "expected": rows.columns[-1],
            "rule": pa.array(
                rule + 1, mask=(rule == NO_RULE) | (not isinstance(node.logic, Table))
            ),
            "inputs": pa.array(inputs, pa.string()),
        }
    )
