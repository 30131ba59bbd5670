from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.decisions import planted
from tests.decisions.planted import Shop, decision, inputs_of
from tests.small_logs import log_of_rows, log_of_traces

import caseway
from caseway.model.object_log import Links

pytestmark = pytest.mark.filterwarnings("ignore:No decision was found")
MISLEADING_SEEDS = {14: [4, 44, 172, 246, 278], 20: [94, 289]}
"""With these, random outcomes happen to go with one of the inputs."""


def outputs(log, **settings):
    return [node.label for node in caseway.mine_decisions(log, **settings).decisions]


@settings(max_examples=9)
@given(seed=st.integers(0, 10_000), untidy=st.sampled_from([0, 0.05]))
def test_planted_rules_are_recovered(seed, untidy):
    case = planted.planted_table(seed, orders=500, noise=untidy, missing=untidy)
    node = decision(caseway.mine_decisions(case.log), "outcome")
    assert inputs_of(node) == case.inputs
    assert planted.agreement(case, node) >= 0.97
    assert (node.evidence.rule >= 0).all()


@pytest.mark.parametrize("seed", range(15))
def test_planted_formulas_are_recovered(seed):
    case = planted.planted_formula(seed, orders=200, noise=0.05, missing=0.05)
    node = decision(caseway.mine_decisions(case.log), "outcome")
    assert (node.decision_kind, inputs_of(node)) == ("formula", case.inputs)
    assert planted.agreement(case, node) == 1


def test_any_item_can_decide():
    shop = Shop(0, declared=True)
    kind = shop.random.choice(["book", "toy", "glass"], len(shop.item_order), p=[0.4, 0.4, 0.2])
    shop.static("Item", "kind", kind)
    shop.write(
        2, "packing", np.where(np.bincount(shop.item_order, kind == "glass"), "padded", "plain")
    )
    node = decision(caseway.mine_decisions(shop.log()), "packing")
    assert [clause.label for clause in node.logic.inputs] == ["Any kind glass"]
    assert node.findings.accuracy == 1


def test_an_input_is_read_as_of_the_decision_and_never_from_its_future():
    shop = Shop(1)
    risk = shop.random.integers(0, 100, shop.orders)
    shop.write(1, "risk", risk)
    shop.write(2, "outcome", np.where(risk >= 70, "refer", "accept"))
    shop.write(3, "archived as", np.where(risk >= 70, "R", "A"))
    model = caseway.mine_decisions(shop.log())
    assert inputs_of(decision(model, "outcome")) == {("Order", "risk")}
    assert inputs_of(decision(model, "archived as")) == {("Order", "outcome")}
    assert "risk" not in [node.label for node in model.decisions]


def test_of_values_written_together_only_one_is_the_output():
    shop = Shop(2)
    net = shop.random.integers(1, 500, shop.orders)
    shop.write(0, "gross", 3 * net)
    shop.write(0, "net", net)
    assert [n.logic.words for n in caseway.mine_decisions(shop.log()).decisions] == ["3 × net"]


def test_identifiers_and_their_stand_ins_decide_nothing():
    shop = Shop(3)
    customers = shop.sizes["Customer"]
    shop.customer %= 25
    shop.static("Customer", "number", shop.random.permutation(10**4)[:customers])
    shop.static("Customer", "age", shop.random.permutation(customers) + 0.5)
    shop.write(0, "customer id", shop.customer.astype(str))
    shop.write(2, "outcome", shop.random.choice(["yes", "no"], 25)[shop.customer])
    assert outputs(shop.log()) == []


def test_routing_says_which_activity_comes_next():
    shop = Shop(4)
    shop.attributes()
    amount = shop.random.integers(1, 2000, shop.orders)
    shop.write(0, "amount", amount)
    shop.last_steps = shop.spoiled(np.where(amount >= 1000, "Escalate", "Close"), 0.05)
    (found,) = caseway.mine_decisions(shop.log())["decisions"]
    assert (found["kind"], found["activity"]) == ("routing", "Decide")
    assert found["output"] == {"attribute": "next activity", "object_type": "Order"}
    assert found["inputs"] == [{"attribute": "amount", "object_type": "Order"}]
    assert 0.92 < found["accuracy"] < 0.98


def test_an_ordinary_log_is_mined_with_its_cases_as_objects():
    amounts = np.random.default_rng(5).integers(1, 100, 80).tolist()
    log = log_of_traces(
        *("abc" if amount >= 50 else "abd" for amount in amounts),
        attributes={"fee": [value for amount in amounts for value in (None, 2 * amount + 1, None)]},
        case_attributes={"amount": amounts, "variant": [f"Variant {a // 50}" for a in amounts]},
    )
    model = caseway.mine_decisions(log)
    assert decision(model, "fee").logic.words == "2 × amount + 1"
    assert inputs_of(decision(model, "next activity")) == {("case", "fee")}
    assert len(model.decisions) == 2


def test_a_large_log_is_judged_on_objects_that_the_search_never_saw():
    case = planted.planted_table(1, orders=3000, noise=0.05)
    node = decision(caseway.mine_decisions(case.log), "outcome")
    assert node.findings.held_out == 750
    assert node.findings.accuracy == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize("method", ["joint", "iodda"])
@pytest.mark.parametrize(
    "log",
    [
        log_of_rows([]),
        log_of_traces("ab"),
        log_of_traces(*["ab", "ac"] * 20),
        log_of_rows(
            [(f"c{n}", "a", None, None) for n in range(30)], attributes={"x": list(range(30))}
        ),
    ],
    ids=["empty", "one case", "no attributes", "no times"],
)
def test_degenerate_logs_have_no_decisions(log, method, tmp_path):
    assert caseway.mine_decisions(log, tmp_path / "none.dmn", method=method)["decisions"] == []
    assert caseway.read(tmp_path / "none.dmn").nodes == ()


def test_event_attributes_decide_and_are_decided_also_from_an_earlier_event():
    shop = Shop(6, orders=200)
    score, urgent = shop.random.integers(0, 10, 200), shop.random.random(200) < 0.5
    step = np.arange(800) % 4
    log = shop.log()
    event = np.array([int(name[1:]) for name in log.event_ids.to_pylist()])
    attributes = {
        name: pa.array(np.repeat(values, 4), mask=step != at).take(event)
        for name, values, at in (
            ("score", score, 1),
            ("urgent", urgent, 2),
            ("fast", urgent & (score > 3), 2),
        )
    }
    model = caseway.mine_decisions(replace(log, attributes=attributes))
    assert [node.label for node in model.decisions] == ["fast"]
    assert inputs_of(decision(model, "fast")) == {(None, "score"), (None, "urgent")}
    assert decision(model, "fast").findings.accuracy == 1


def test_two_objects_of_one_type_are_told_apart_by_their_roles(tmp_path):
    shop = Shop(7, orders=300, declared=True)
    rating = shop.random.integers(0, 10, shop.sizes["Customer"])
    payer = shop.random.integers(len(rating), size=300)
    shop.static("Customer", "rating", rating)
    shop.write(2, "terms", np.where(rating[payer] >= 5, "invoice", "prepay"))
    log = shop.log()
    customers, orders = (
        np.r_[shop.customer, payer],
        np.tile(np.arange(300), 2) + log.type_offsets[2],
    )
    roles = Links(orders, customers, np.repeat([0, 1], 300), ("buyer", "payer"))
    log = replace(log, relations=roles)
    (source,) = decision(caseway.mine_decisions(log, tmp_path / "m.dmn"), "terms").sources.values()
    assert (source.attribute, source.owner) == ("rating", "Customer (payer)")
    assert caseway.check_decisions(log, tmp_path / "m.dmn")["violations"] == 0


@pytest.mark.parametrize(
    ("amount", "words"),
    [
        (lambda price, _, discount: price * (1 - discount / 100), ["price", "discount"]),
        (lambda price, units, discount: price * units * discount, ["price", "units", "discount"]),
        (lambda price, units, cut: price * units * (1 - cut / 100), ["price", "units", "discount"]),
        (lambda price, units, discount: price * units / discount, ["price", "units", "discount"]),
    ],
    ids=["discount", "product", "discounted line", "ratio"],
)
def test_formulas_with_a_rate_are_found_and_run_from_their_export(amount, words, tmp_path):
    shop = Shop(8, orders=150)
    inputs = {
        "price": shop.random.uniform(10, 900, 150).round(2),
        "units": shop.random.integers(1, 120, 150),
        "discount": shop.random.choice([5, 10, 15, 20], 150),
    }
    for name, values in inputs.items():
        shop.write(0, name, values)
    for name in "abcdef":
        shop.write(0, name, shop.random.integers(100, 150, 150))
    right = amount(*inputs.values()).round(2)
    logged = shop.spoiled(right, 0.05)
    shop.write(2, "amount", logged)
    log = shop.log()
    node = decision(caseway.mine_decisions(log, tmp_path / "m.dmn"), "amount")
    assert inputs_of(node) == {("Order", name) for name in words}
    assert caseway.check_decisions(log, tmp_path / "m.dmn")["violations"] == (logged != right).sum()


@pytest.mark.parametrize(
    ("name", "values", "decides"),
    [
        ("ticket", 5000 + np.cumsum(np.resize([1, 4, 2], 90)), False),
        ("ticket", 5000 + np.arange(90) * 37 % 90, False),
        ("customer no", 4000 + np.arange(90) % 30 * 500, False),
        ("amount", 1000 + np.arange(90) * 10, True),
        ("score", np.arange(90) * 37 % 90, True),
    ],
    ids=["with gaps", "in any order", "repeated", "even amounts", "ranks"],
)
def test_serial_numbers_are_identifiers(name, values, decides):
    shop = Shop(9, orders=90)
    shop.write(0, name, values)
    shop.write(2, "outcome", np.where(values > np.median(values), "late", "early"))
    assert outputs(shop.log()) == ["outcome"] * decides


@pytest.mark.parametrize("orders", [14, 20])
def test_few_objects_show_a_plain_rule_and_no_chance_one(orders):
    def found(seed, outcome):
        shop = Shop(seed, orders)
        flag = shop.attributes()["Order", "field3"]
        shop.write(2, "outcome", outcome(shop.random, flag))
        return "outcome" in outputs(shop.log())

    def at_random(seed):
        return lambda random, _: random.choice(["a", "b", "c"][: 2 + seed % 2], orders)

    assert not any(found(seed, at_random(seed)) for seed in MISLEADING_SEEDS[orders])
    assert found(0, lambda _, flag: np.where(flag, "a", "b"))


def credit_shop(seed, orders=400, missing=0.0):
    shop = Shop(seed, orders)
    others = shop.attributes()
    limit = shop.random.integers(1, 21, shop.sizes["Customer"]) * 100
    amount = shop.random.integers(1, 41, orders) * 50
    shop.static("Customer", "credit limit", limit)
    shop.write(0, "amount", amount, missing)
    return shop, amount, limit[shop.customer], others["Order", "field3"]


@pytest.mark.parametrize(
    ("refers", "columns"),
    [
        (lambda amount, limit, _: amount > limit, {"amount > credit limit"}),
        (lambda amount, limit, _: amount < limit, {"amount ≥ credit limit"}),
        (lambda a, limit, flag: (a > limit) & flag, {"amount > credit limit", "field3"}),
        (lambda a, limit, _: (a > limit) | (a >= 1500), {"amount > credit limit", "amount"}),
        (lambda amount, limit, _: (amount >= 800) & (limit < 1200), {"amount", "credit limit"}),
    ],
    ids=["above", "below", "and a flag", "or a threshold", "two thresholds"],
)
def test_two_inputs_are_compared_where_the_rule_does(refers, columns, tmp_path):
    shop, *inputs = credit_shop(11, orders=800)
    right = np.where(refers(*inputs), "refer", "accept")
    logged = shop.spoiled(right, 0.04)
    shop.write(2, "outcome", logged)
    log = shop.log()
    node = decision(caseway.mine_decisions(log, tmp_path / "m.dmn"), "outcome")
    assert {clause.label for clause in node.logic.inputs} == columns
    assert inputs_of(node) >= {("Order", "amount"), ("Customer", "credit limit")}
    assert caseway.check_decisions(log, tmp_path / "m.dmn")["violations"] == (logged != right).sum()


def test_a_comparison_routes_a_large_log_with_gaps_and_runs_from_its_file(tmp_path):
    shop, amount, limit, _ = credit_shop(12, orders=2400, missing=0.05)
    shop.last_steps = np.where(amount > limit, "Escalate", "Close")
    log = shop.log()
    node = decision(caseway.mine_decisions(log, tmp_path / "m.dmn"), "next activity")
    assert [clause.text for clause in node.logic.inputs] == ["amount > credit_limit"]
    assert (
        caseway.check_decisions(log, tmp_path / "m.dmn")["violations"] == node.evidence.breaks.sum()
    )
    ran = caseway.decide(tmp_path / "m.dmn", value=["amount=501", "credit limit=500"])
    assert ran["decisions"][0]["value"] == "Escalate"


def test_a_chance_likeness_among_few_objects_is_no_copy():
    shop = Shop(10, orders=20)
    flag = np.arange(20) % 2 == 0
    for name in "abcdefgh":
        shop.write(0, name, shop.random.random(20) < 0.5)
    shop.write(0, "urgent", flag)
    shop.write(2, "outcome", flag ^ (np.arange(20) < 3))
    model = caseway.mine_decisions(shop.log())
    assert "formula" not in [node.decision_kind for node in model.decisions]
