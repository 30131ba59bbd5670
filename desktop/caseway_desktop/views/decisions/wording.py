"""A decision's logic and record, as tables and sentences."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from caseway.decisions.feel.literals import literal
from caseway.model import columns
from caseway.model.decision_model import Context, Expression, Logic, Node, Table
from caseway.wording import counted, percent

ROWS, ACCURACY = "Applied", "Right"
TIPS = {
    ROWS: "How many times the log took this decision with inputs that meet the rule.",
    ACCURACY: "The share of those in which it had the rule's outcome. Higher is better.",
}
_POLICIES = {
    "UNIQUE": "one rule applies at most",
    "ANY": "rules that apply together must agree",
    "FIRST": "the first rule that applies counts",
    "PRIORITY": "the highest-ranking outcome counts",
    "RULE ORDER": "all rules that apply count, in order",
    "OUTPUT ORDER": "all rules that apply count, by rank",
    "COLLECT": "all rules that apply count",
}


def title(node: Node) -> str:
    return node.label.capitalize() if node.site and node.site.routing else node.label


def headline(node: Node) -> str:
    facts = []
    if node.site:
        verb = "Taken after" if node.site.routing else "Taken in"
        facts.append(f"{verb} “{node.site.activity}”")
    if node.findings:
        tests = counted(node.findings.held_out, "test")
        facts.append(f"right in {percent(node.findings.accuracy)} of {tests} on data held back")
    elif node.evidence:
        judged = counted(int(node.evidence.judged.sum()), "decision")
        facts.append(f"{counted(int(node.evidence.breaks.sum()), 'violation')} in {judged}")
    elif isinstance(node.logic, Table):
        policy = f"{node.logic.hit_policy} {node.logic.aggregation}".strip().capitalize()
        facts.append(f"{policy}: {_POLICIES.get(node.logic.hit_policy, 'unknown')}")
    return " · ".join(facts)


def notes(node: Node) -> list[str]:
    lines = [f"Not runnable, as {node.obstacle}."] if node.obstacle else []
    if node.findings and node.findings.intervals:
        cuts: dict[str, list[str]] = {}
        for cut in node.findings.intervals:
            span = f"{literal(cut.value)} (between {literal(cut.low)} and {literal(cut.high)})"
            cuts.setdefault(cut.input, []).append(span)
        lines.append(
            "Thresholds, as far as the log shows: "
            + "; ".join(f"{name} {', '.join(spans)}" for name, spans in cuts.items())
            + "."
        )
    if node.findings and node.findings.equivalents:
        others: dict[str, dict[str, None]] = {}
        for used, other in node.findings.equivalents:
            owned = other.label == used or other.aggregate not in ("", "count")
            others.setdefault(used, {})[other.label + f" of {other.owner}" * owned] = None
        pairs = (f"{' or '.join(list(found)[:4])} for {used}" for used, found in others.items())
        lines.append(f"Fits as well: {'; '.join(pairs)}.")
    if node.site and node.site.parallel:
        lines.append(f"Leaves out what runs alongside: {', '.join(node.site.parallel)}.")
    if node.evidence and (unjudged := int((~node.evidence.judged).sum())):
        lines.append(f"Not judged, as an input is missing: {counted(unjudged, 'time')}.")
    return lines


def rule_table(node: Node) -> pa.Table:
    """A row for each rule, or for each part of a formula, with how the log bears it out."""
    logic = node.logic
    if isinstance(logic, Table):
        cells = [
            rule.words or (*(test or "-" for test in rule.tests), *rule.outputs)
            for rule in logic.rules
        ]
        tests = len(logic.inputs)
        cells = [(*("any" if t == "-" else t for t in row[:tests]), *row[tests:]) for row in cells]
        headings = [c.label for c in logic.inputs] + [f"→ {c.label}" for c in logic.outputs]
        named = [("Rule", pa.array([str(n + 1) for n in range(len(cells))], pa.string()))]
        named += [
            (name, pa.array([row[n] for row in cells], pa.string()))
            for n, name in enumerate(headings)
        ]
        remarks = [rule.note for rule in logic.rules]
    else:
        named = [
            (f"{node.label} =", pa.array([_labelled(x, node) for x in _lines(logic)], pa.string()))
        ]
        remarks = []
    size = len(named[0][1])
    if (evidence := node.evidence) and not isinstance(logic, Context):
        rule = np.where(evidence.judged, evidence.rule, -1) + 1
        support = np.bincount(rule, minlength=size + 1)[1:]
        correct = np.bincount(rule[evidence.follows], minlength=size + 1)[1:]
        named.append((ROWS, pa.array(support)))
        named.append((ACCURACY, pa.array(correct / np.maximum(support, 1), mask=support == 0)))
    elif any(remarks):
        named.append(("Note", pa.array(remarks)))
    return columns.table_of(named)


def _labelled(line: str, node: Node) -> str:
    """A mined formula that was read back from its file has only FEEL's spelling of its inputs."""
    if getattr(node.logic, "words", ""):
        return line
    labels = {variable: source.label for variable, source in node.sources.items()}
    return re.sub(r"\w+", lambda word: labels.get(word[0], word[0]), line)


def _lines(logic: Logic | None) -> Iterator[str]:
    if isinstance(logic, Expression):
        yield logic.words or " ".join(logic.text.split())
    elif isinstance(logic, Context):
        for name, part in logic.entries:
            yield from (f"{name} = {line}" if name else line for line in _lines(part))
    elif isinstance(logic, Table):
        for rule in logic.rules:
            tests = (
                f"{c.label} {test or '-'}" for c, test in zip(logic.inputs, rule.tests, strict=True)
            )
            yield f"{', '.join(rule.outputs)} if {' and '.join(tests)}"
