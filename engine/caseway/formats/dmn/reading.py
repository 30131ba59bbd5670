"""Reading DMN 1.1 to 1.5. What cannot be run is still shown, with the reason."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lxml import etree

from caseway import progress
from caseway.decisions import layout
from caseway.decisions.execution import Program
from caseway.errors import CasewayError
from caseway.formats import streams, xml
from caseway.formats.dmn.origin import read_origin
from caseway.formats.options import ImportOptions
from caseway.model.decision_model import (
    Clause,
    Context,
    DecisionModel,
    Expression,
    Logic,
    Node,
    Requirement,
    Rule,
    Table,
)

NODE_KINDS = (
    "decision",
    "inputData",
    "businessKnowledgeModel",
    "knowledgeSource",
    "decisionService",
    "textAnnotation",
)
REQUIREMENTS = {
    "informationRequirement": "information",
    "knowledgeRequirement": "knowledge",
    "authorityRequirement": "authority",
}
MOST_NODES = 1_000
_OTHER_LOGIC = (
    "invocation",
    "relation",
    "list",
    "functionDefinition",
    "conditional",
    "filter",
    "for",
    "every",
    "some",
)
_LOGIC = tuple(
    f"{{*}}{tag}" for tag in ("decisionTable", "literalExpression", "context", *_OTHER_LOGIC)
)


def claims(path: Path) -> bool:
    return b"omg.org/spec/DMN/" in streams.head(path).replace(b"\0", b"")


def read(path: Path, options: ImportOptions) -> DecisionModel:
    root = xml.parse(path)
    if xml.local_name(root) != "definitions" or "omg.org/spec/DMN/" not in root.tag:
        raise CasewayError(
            f"{path.name} is not a DMN file: it starts with <{xml.local_name(root)}>."
        )
    elements = [child for child in root if xml.local_name(child) in NODE_KINDS]
    if len(elements) > MOST_NODES:
        raise CasewayError(
            f"{path.name} has {len(elements):,} elements, and the limit is {MOST_NODES:,}."
        )
    ids = set()
    for number, element in enumerate(elements):
        element.set("id", element.get("id") or f"element_{number + 1}")
        if element.get("id") in ids:
            raise xml.refusal(path, element, f"the id {element.get('id')} is used twice.")
        ids.add(element.get("id"))
    nodes = [_node(path, root, element, ids) for element in elements]
    model = DecisionModel(
        root.get("name") or path.stem,
        layout.arranged(nodes),
        dict(_types(root)),
        etree.tostring(root),
    )
    program = Program(model)
    obstacles = {node.id: program.obstacle(node) for node in model.decisions}
    for node in model.decisions:
        if obstacles[node.id]:
            progress.warn(
                f"{path.name}: the decision {node.label} is shown but not runnable, "
                f"as {obstacles[node.id]}."
            )
    return replace(
        model, nodes=tuple(replace(n, obstacle=obstacles.get(n.id, "")) for n in model.nodes)
    )


def target_of(reference: Any) -> str:
    return "" if reference is None else reference.get("href", "").rpartition("#")[2]


def _text(element: Any, *path: str) -> str:
    return (element.findtext("/".join(f"{{*}}{tag}" for tag in path)) or "").strip()


def _type(name: str | None) -> str:
    return (name or "").strip().rpartition(":")[2]


def _types(parent: Any, owner: str = "") -> Iterator[tuple[str, str]]:
    for item in parent.iterchildren("{*}itemComponent" if owner else "{*}itemDefinition"):
        name = f"{owner}.{item.get('name')}" if owner else item.get("name", "")
        yield name, _type(_text(item, "typeRef")) or name
        yield from _types(item, name)


def _node(path: Path, root: Any, element: Any, ids: set[str]) -> Node:
    variable = element.find("{*}variable")
    facts = {} if variable is None else variable.attrib
    name = facts.get("name") or element.get("name") or element.get("id")
    label = element.get("label") or element.get("name") or _text(element, "text") or name
    requires = [
        Requirement(target_of(reference), kind)
        for tag, kind in REQUIREMENTS.items()
        for reference in element.iterfind(f"{{*}}{tag}/*[@href]")
    ]
    requires += [
        Requirement(target_of(association.find("{*}sourceRef")), "association")
        for association in root.iterfind("{*}association")
        if target_of(association.find("{*}targetRef")) == element.get("id")
    ]
    holder = element.find("{*}encapsulatedLogic")
    obstacles = [
        f"it requires '{r.node}', which is not in this file"
        for r in requires
        if r.node not in ids and r.kind == "information"
    ]
    logic = _logic(path, element if holder is None else holder, obstacles)
    languages = [part.get("expressionLanguage", "feel") for part in (root, *element.iter())]
    obstacles += [
        f"it is partly written in {name}" for name in languages if "feel" not in name.lower()
    ]
    return Node(
        element.get("id"),
        xml.local_name(element),
        name,
        label,
        _type(facts.get("typeRef")),
        bounds=_bounds(root, element),
        requires=tuple(dict.fromkeys(r for r in requires if r.node in ids)),
        logic=logic,
        obstacle=next(iter(obstacles), ""),
        **read_origin(element),
    )


def _bounds(root: Any, element: Any) -> tuple[float, float, float, float] | None:
    """From the first diagram, or from Camunda's extension to DMN 1.1."""
    shapes = root.iterfind("{*}DMNDI/{*}DMNDiagram[1]/{*}DMNShape")
    own = (s for s in shapes if s.get("dmnElementRef", "").rpartition(":")[2] == element.get("id"))
    box = next(
        (shape.find("{*}Bounds") for shape in own), element.find("{*}extensionElements/{*}bounds")
    )
    try:
        x, y, width, height = (float(box.get(side)) for side in ("x", "y", "width", "height"))
    except (AttributeError, TypeError, ValueError):
        return None
    return (
        (x, y, width, height)
        if math.isfinite(x + y + width + height) and min(width, height) > 0
        else None
    )


def _logic(path: Path, holder: Any, obstacles: list[str]) -> Logic | None:
    element = next(holder.iterchildren(*_LOGIC), None)
    if element is None:
        return None
    kind = xml.local_name(element)
    if kind == "decisionTable":
        return _table(path, element)
    if kind == "literalExpression":
        return Expression(_text(element, "text"))
    if kind == "context":
        return Context(
            tuple(
                (
                    next((v.get("name", "") for v in entry.iterfind("{*}variable")), ""),
                    _logic(path, entry, obstacles) or Expression("null"),
                )
                for entry in element.iterfind("{*}contextEntry")
            )
        )
    obstacles.append(f"it is a boxed '{kind}' expression")
    return Expression("\n".join(part.text.strip() for part in element.iter("{*}text") if part.text))


def _table(path: Path, table: Any) -> Table:
    inputs = []
    for clause in table.iterfind("{*}input"):
        text, expression = (
            _text(clause, "inputExpression", "text"),
            clause.find("{*}inputExpression"),
        )
        kind = "" if expression is None else _type(expression.get("typeRef"))
        inputs.append(
            Clause(clause.get("label") or text, text, kind, _text(clause, "inputValues", "text"))
        )
    outputs = [
        Clause(
            clause.get("label") or clause.get("name") or table.get("outputLabel") or "Result",
            clause.get("name", ""),
            _type(clause.get("typeRef")),
            _text(clause, "outputValues", "text"),
            _text(clause, "defaultOutputEntry", "text"),
        )
        for clause in table.iterfind("{*}output")
    ]
    if not outputs:
        raise xml.refusal(path, table, "a decision table has no output column.")
    rules: list[Rule] = []
    for rule in table.iterfind("{*}rule"):
        tests, results = (
            tuple(_text(e, "text") for e in rule.iterfind(f"{{*}}{side}Entry"))
            for side in ("input", "output")
        )
        if (len(tests), len(results)) != (len(inputs), len(outputs)):
            raise xml.refusal(
                path,
                rule,
                f"rule {len(rules) + 1} has {len(tests)} input and {len(results)} output entries, "
                f"but its table has {len(inputs)} and {len(outputs)} columns.",
            )
        rules.append(
            Rule(
                tests, results, _text(rule, "description") or _text(rule, "annotationEntry", "text")
            )
        )
    policy = table.get("hitPolicy", "UNIQUE").replace("_", " ")
    return Table(
        tuple(inputs),
        tuple(outputs),
        tuple(rules),
        policy,
        table.get("aggregation", "") if policy == "COLLECT" else "",
    )
