from datetime import date

import pytest

import caseway
from caseway.decisions.execution import Program
from caseway.decisions.feel import syntax
from caseway.decisions.feel.evaluation import compiled, from_feel, to_feel
from caseway.decisions.feel.literals import literal
from caseway.model.decision_model import (
    Clause,
    DecisionModel,
    Expression,
    Node,
    Requirement,
    Rule,
    Table,
)

SCOPE = to_feel(
    {"x": 7, "a b": 2, "odd?": True, "loan": {"rate": 0.1}, "day": date(2024, 1, 31), "n": [1, 2]}
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 ** 2 - -1", 20),
        ("0.1 + 0.2 = 0.3", True),
        ("ceiling(loan.rate * 30)", 3),
        ("floor(-x / a b)", -4),
        ("decimal(2.345, 2)", 2.34),
        ("sum(n) + count(n) + max(n) + min(4, 5)", 11),
        ("any([false, odd?]) and not(x > 7)", True),
        ('if x in [1..7) then "in" else if x between 1 and 7 then "edge" else null', "edge"),
        ("x in (1, >= 7)", True),
        ('day + duration("P1M")', "2024-02-29"),
        ('date("2024-03-01") - day > duration("P29D")', True),
        ("1 / 0", None),
        ('x + "a"', None),
        ("unknown * 2", None),
        ("true + 1", None),
        ("x.__class__", None),
    ],
)
def test_expressions(text, expected):
    assert from_feel(compiled(syntax.parse_expression(text, SCOPE))(SCOPE)) == expected


@pytest.mark.parametrize(
    ("text", "matching", "other"),
    [
        ("-", None, ...),
        ("< 5, >= 10", 10, 5),
        ("]1..3[", 2, 3),
        ("(1..3]", 3, 1),
        ("[-2..x)", -2, 7),
        ('"a", "b"', "b", "c"),
        ('not("Yes")', None, "Yes"),
        ('not("Yes", null)', "No", None),
        ("< 5, null", None, 5),
        ("< 5", 4, None),
        ("true", True, 1),
        ("? * 2 > x", 4, 3),
        ("<0.5*x", 3, 4),
    ],
)
def test_unary_tests(text, matching, other):
    test = compiled(syntax.parse_tests(text, SCOPE))
    assert test({**SCOPE, "?": to_feel(matching)}) is True
    assert other is ... or test({**SCOPE, "?": to_feel(other)}) is not True


@pytest.mark.parametrize("value", ['say "no"\\\n\x01', "é<&>", 1e-9, 1.5e22, -3, True, None])
def test_literals_read_back(value):
    assert from_feel(compiled(syntax.parse_expression(literal(value)))({})) == value
    assert isinstance(value, str | bool) or "e" not in literal(value).lower()


@pytest.mark.parametrize(
    "text",
    [
        "open(x)",
        "for i in n return i",
        "n[1]",
        "1 +",
        '"open',
        "(" * 500 + "1" + ")" * 500,
        "+".join("1" * 900),
    ],
    ids=lambda text: text[:12],
)
def test_what_is_beyond_is_named_and_not_run(text):
    with pytest.raises(syntax.NotRunnable):
        syntax.parse_expression(text)


def run_table(policy, x, aggregation="", outputs=("2", "3", "2"), default=""):
    rules = tuple(
        Rule((test,), (out,)) for test, out in zip(("> 0", "> 1", "> 2"), outputs, strict=True)
    )
    table = Table(
        (Clause("x", "x"),),
        (Clause("y", "y", values="3, 2", default=default),),
        rules,
        policy,
        aggregation,
    )
    node = Node("y", "decision", "y", "y", logic=table)
    return Program(DecisionModel("", (node,))).run(node, {"x": x})


@pytest.mark.parametrize(
    ("policy", "aggregation", "expected"),
    [
        ("UNIQUE", "", None),
        ("ANY", "", None),
        ("FIRST", "", 2),
        ("PRIORITY", "", 3),
        ("RULE ORDER", "", [2, 3, 2]),
        ("OUTPUT ORDER", "", [3, 2, 2]),
        ("COLLECT", "", [2, 3, 2]),
        ("COLLECT", "SUM", 7),
        ("COLLECT", "MIN", 2),
        ("COLLECT", "MAX", 3),
        ("COLLECT", "COUNT", 3),
    ],
)
def test_hit_policies_when_all_rules_match(policy, aggregation, expected):
    result = run_table(policy, 5, aggregation)
    assert from_feel(result.value) == expected
    assert ("Rules 1, 2, 3" in result.problem) == (expected is None)


def test_agreeing_rules_defaults_and_gaps():
    assert run_table("ANY", 5, outputs="222").value == 2
    assert run_table("UNIQUE", 0, default="9").value == 9
    assert run_table("UNIQUE", 0).problem == "No rule applies."


def test_a_decision_that_requires_itself_is_refused():
    nodes = tuple(
        Node(name, "decision", name, name, requires=(Requirement(other),), logic=Expression(other))
        for name, other in ("ab", "ba")
    )
    with pytest.raises(caseway.CasewayError, match="requires itself"):
        Program(DecisionModel("", nodes)).run(nodes[0], {})


def test_decide_takes_typed_text_and_runs_required_decisions():
    model = caseway.mine_decisions(caseway.generate_book_log())
    given = ["Review Score=7", "Number_of_published_books=8", "Compliant=Yes"]
    found = {d["decision"]: d["value"] for d in caseway.decide(model, value=given)["decisions"]}
    assert found == {"Genre": None, "Quality": "Excellent", "Publication_Status": "Yes"}
    with pytest.raises(caseway.CasewayError, match="must be a number"):
        caseway.decide(model, value=["Review Score=high"])
