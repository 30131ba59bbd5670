"""Random object-centric logs with one planted decision, and what the miner should say."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from tests.small_logs import MONDAY

from caseway.model.object_log import History, Links, ObjectLog
from caseway.model.times import HOUR, NO_TIME

KINDS = ("Order", "Customer", "Item")


class Shop:
    """Orders that are placed, reviewed, decided and closed, with a customer and some items.

    The customer and the items take part in the first event only, or, with `declared`, are tied
    to the order by relations.
    """

    def __init__(self, seed, orders=600, declared=False):
        self.random = random = np.random.default_rng(seed)
        self.orders, self.declared = orders, declared
        self.customer = random.integers(orders // 3, size=orders)
        self.item_order = np.repeat(np.arange(orders), random.integers(1, 5, orders))
        self.sizes = {"Order": orders, "Customer": orders // 3, "Item": len(self.item_order)}
        self.first = dict(zip(KINDS, np.cumsum([0, *self.sizes.values()]), strict=False))
        self.histories, self.last_steps = [], np.full(orders, "Close", object)
        self.static("Customer", "Name", [f"Customer {n}" for n in range(orders // 3)])

    def static(self, kind, name, values):
        rows = np.arange(self.sizes[kind])
        unwritten = np.full(len(rows), NO_TIME), np.full(len(rows), -1)
        self.histories.append(
            History(kind, name, rows + self.first[kind], *unwritten, pa.array(values))
        )

    def write(self, step, name, values, missing=0.0):
        rows = np.flatnonzero(self.random.random(self.orders) >= missing)
        written = np.zeros(len(rows), np.int64), 4 * rows + step
        self.histories.append(History("Order", name, rows, *written, pa.array(values).take(rows)))

    def spoiled(self, values, share):
        values = np.array(values)
        for row in np.flatnonzero(self.random.random(len(values)) < share):
            values[row] = self.random.choice(values[values != values[row]])
        return values

    def log(self):
        orders = np.arange(self.orders)
        customers = self.customer + self.first["Customer"]
        items = np.arange(len(self.item_order)) + self.first["Item"]
        events, objects = (
            [np.arange(4 * self.orders), 4 * orders],
            [np.repeat(orders, 4), customers],
        )
        relations = Links.plain(np.r_[customers, self.item_order], np.r_[orders, items])
        if not self.declared:
            events, objects = [*events, 4 * self.item_order], [*objects, items]
        names = np.stack(
            [*(np.full(self.orders, a) for a in ("Place", "Review", "Decide")), self.last_steps], 1
        )
        activities, activity = np.unique(names.ravel().astype(str), return_inverse=True)
        return ObjectLog.build(
            event_ids=pa.array([f"e{n}" for n in range(4 * self.orders)]),
            activity=activity,
            activities=activities.tolist(),
            time=MONDAY + (orders[:, None] * HOUR + np.arange(4) * (5 * HOUR + 1)).ravel(),
            object_ids=pa.array(
                [f"{kind[0]}{n}" for kind in KINDS for n in range(self.sizes[kind])]
            ),
            object_type=np.repeat(np.arange(3), list(self.sizes.values())),
            object_types=KINDS,
            links=Links.plain(np.concatenate(events), np.concatenate(objects)),
            relations=relations if self.declared else None,
            histories=self.histories,
        )

    def attributes(self, missing=0.0):
        """Ten independent attributes, by object type and name, with each order's value."""
        random, found = self.random, {}
        for number in range(10):
            kind = "Customer" if number % 3 == 2 else "Order"
            size = self.sizes[kind]
            values = (
                random.integers(0, random.choice([10, 100]), size),
                random.uniform(0, 1000, size).round(2),
                random.choice(list("abcde")[: random.integers(2, 6)], size),
                random.random(size) < 0.5,
            )[number % 4]
            name = f"field{number}"
            if kind == "Customer":
                self.static(kind, name, values)
            else:
                self.write(number % 2, name, values, missing)
            found[kind, name] = values[self.customer] if kind == "Customer" else values
        return found


@dataclass
class Planted:
    log: ObjectLog
    inputs: set
    truth: np.ndarray
    complete: bool


def random_test(random, values):
    if values.dtype.kind in "if":
        return values > np.quantile(values, random.uniform(0.35, 0.65))
    levels = np.unique(values)
    return np.isin(values, random.permutation(levels)[: len(levels) // 2])


def planted_table(seed, orders=600, noise=0.0, missing=0.0):
    """A random function of one to three tests, each of which matters, and a noisy echo of it."""
    shop = Shop(seed, orders, declared=seed % 2 == 1)
    random, attributes = shop.random, shop.attributes(missing)
    keys = list(attributes)
    chosen = [keys[i] for i in random.permutation(len(keys))[: 1 + seed % 3]]
    tests = [random_test(random, attributes[key]).astype(int) for key in chosen]
    while True:
        grid = random.integers(random.integers(2, 4), size=[2] * len(chosen))
        if all(np.diff(grid, axis=axis).any() for axis in range(len(chosen))):
            break
    truth = np.array(["accept", "refer", "reject"])[grid[tuple(tests)]]
    shop.write(1, "hunch", shop.spoiled(np.char.upper(truth), 0.35))
    shop.write(2, "outcome", shop.spoiled(truth, noise))
    return Planted(shop.log(), set(chosen), truth, not missing)


def planted_formula(seed, orders=300, noise=0.0, missing=0.0):
    shop = Shop(seed, orders, declared=seed % 2 == 1)
    random = shop.random
    shop.attributes(missing)
    a, b = random.integers(1, 400, orders), random.uniform(1, 90, orders).round(2)
    price = random.uniform(1, 200, len(shop.item_order)).round(2)
    shop.write(0, "a", a, missing)
    shop.write(1, "b", b, missing)
    shop.static("Item", "price", price)
    discount = random.integers(1, 20, orders) * (random.random(orders) < 0.2)
    shop.write(1, "d", discount, missing)
    k, c = int(random.integers(2, 30)), int(random.integers(1, 50))
    items = np.split(price, np.flatnonzero(np.diff(shop.item_order)) + 1)
    forms = [
        ("b", b),
        ("a", k * a + c),
        ("ab", a * b),
        ("ab", a / b),
        ("a", np.ceil(a / k)),
        ("ab", np.floor((a / b).round(9))),
        ("ab", k * a - b + c),
        ("b", (b * (1 + k / 100)).round(2)),
        ("ab", np.ceil((a * b / k).round(9))),
        ("a", 5 * np.ceil(a / (k + 10))),
        ("p", np.array([part.sum() + c for part in items])),
        ("p", np.array([part.max() for part in items])),
        ("p", np.array([2 * part.min() for part in items])),
        ("bd", b - discount),
        ("n", np.array([k * len(part) for part in items])),
    ]
    used, truth = forms[seed % len(forms)]
    keys = {
        "a": ("Order", "a"),
        "b": ("Order", "b"),
        "d": ("Order", "d"),
        "p": ("Item", "price"),
        "n": ("Item", "count"),
    }
    shop.write(2, "outcome", shop.spoiled(truth, noise))
    return Planted(shop.log(), {keys[letter] for letter in used}, truth, not missing)


def inputs_of(node):
    return {(source.object_type, source.attribute) for source in node.sources.values()}


def decision(model, attribute):
    (node,) = (node for node in model.decisions if node.site.attribute == attribute)
    return node


def agreement(planted, node):
    """The share of orders with all inputs on which the mined logic gives the planted value."""
    rows = node.evidence.rows
    complete = np.all([column.is_valid() for column in rows.columns[4:-2]], axis=0)
    expected = np.array(rows.columns[-1].to_pylist())[complete]
    truth = planted.truth[complete]
    if truth.dtype.kind == "U":
        return np.mean(expected == truth)
    return np.mean(np.abs(expected.astype(float) - truth) <= 0.0100001)
