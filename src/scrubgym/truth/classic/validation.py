"""The tables of `validation`. Every right value follows from the visible table and its rules."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from scrubgym.seeds import Draw
from scrubgym.table.formulas import ByPrefix, EmailOfName, NameOfEmail, Product
from scrubgym.table.numbers import write_number
from scrubgym.table.rules import FieldRule, Schema
from scrubgym.truth.classic.builder import (
    DATE_FORMS,
    DEPARTMENTS,
    InstanceBuilder,
    day,
    email,
    names,
    rewritten,
)
from scrubgym.truth.instance import Task, Truth

_GOODS = {
    "books": ("Atlas", "Cookbook", "Novel"),
    "electronics": ("Headset", "Keyboard", "Webcam"),
    "garden": ("Hose", "Rake", "Trowel"),
    "kitchen": ("Kettle", "Skillet", "Whisk"),
    "sports": ("Helmet", "Racket", "Skates"),
    "toys": ("Kite", "Puzzle", "Yo-yo"),
}
_STATUSES = ("pending", "shipped", "delivered")
_DOMAINS = ("example.com", "example.org", "example.net")
_KEY = FieldRule(type="integer", unique=True, min=1)
_DAY = FieldRule(format="date", date_order="month_first")
_CONVENTIONS = (
    "Unless a rule says what it must equal, a number out of range takes the nearest limit. "
    "A repeated id takes any unused one. Fix a field before those that follow from it."
)


@dataclass(frozen=True)
class Ledger:
    fill: Callable[[random.Random], InstanceBuilder]
    budget: int
    goal: str

    def __call__(self, draw: Draw) -> tuple[Task, Truth]:
        builder = self.fill(draw.random("ledger"))
        keyed = any(rule.unique for rule in builder.schema.columns.values())
        lines = (self.goal, builder.schema.describe(), *([_CONVENTIONS] if keyed else []))
        return builder.instance(draw, "\n".join(lines), self.budget)


def employees(rng: random.Random) -> InstanceBuilder:
    domain, teams = rng.choice(_DOMAINS), dict(zip("1234", rng.sample(DEPARTMENTS, 4), strict=True))
    rules = {
        "id": FieldRule(type="integer"),
        "name": FieldRule(formula=NameOfEmail(sources=("email",))),
        "email": FieldRule(formula=EmailOfName(sources=("name",), domain=domain)),
        "age": FieldRule(type="integer"),
        "department": FieldRule(formula=ByPrefix(sources=("id",), mapping=teams)),
    }
    rows = [
        (number, name, email(name, domain), rng.randint(21, 64), teams[str(number // 100)])
        for number, name in zip(sorted(rng.sample(range(100, 500), 5)), names(rng, 5), strict=True)
    ]
    builder = InstanceBuilder(rng, Schema(columns=rules), rows)
    for row in builder.untouched(3):
        builder.inject("missing", row, rng.choice(("name", "email", "department")), "")
    return builder


def products(rng: random.Random) -> InstanceBuilder:
    kinds, catalogue = _catalogue(rng)
    rules = {
        "id": _KEY,
        "product": FieldRule(),
        **catalogue,
        "price": FieldRule(type="number"),
        "stock": FieldRule(type="integer", min=0, max=rng.choice((200, 500, 900))),
        "listed": _DAY,
    }
    first, rows = rng.randrange(1, 900), []
    for at, kind in enumerate(rng.choices(kinds, k=7)):
        item = (rng.choice(_GOODS[kind]), _sku(rng, kind), kind)
        rows.append((first + at, *item, _price(rng), rng.randint(1, 199), day(rng)))
    builder = InstanceBuilder(rng, Schema(columns=rules), rows)
    _repeat_id(builder, "id")
    typed, formatted, missing, ranged, extra = builder.untouched(5)
    _add_unit(builder, typed, "price")
    _misdate(builder, formatted, "listed")
    builder.inject("missing", missing, "category", "")
    _overshoot(builder, ranged, "stock")
    inject, column = rng.choice(((_add_unit, "stock"), (_miscase, "sku")))
    inject(builder, extra, column)
    return builder


def orders(rng: random.Random) -> InstanceBuilder:
    domain, (kinds, catalogue) = rng.choice(_DOMAINS), _catalogue(rng)
    rules = {
        "order_id": _KEY,
        "customer": FieldRule(),
        "email": FieldRule(formula=EmailOfName(sources=("customer",), domain=domain)),
        **catalogue,
        "quantity": FieldRule(type="integer", min=1, max=rng.choice((20, 25, 50))),
        "price": FieldRule(type="number"),
        "total": FieldRule(type="number", min=0, formula=Product(sources=("price", "quantity"))),
        "ordered": _DAY,
        "status": FieldRule(format="lower", allowed=_STATUSES),
    }
    first, rows = rng.randrange(1_000, 9_000), []
    for at, name in enumerate(names(rng, 10)):
        kind, count, price = rng.choice(kinds), rng.randint(2, 19), _price(rng)
        sold = (_sku(rng, kind), kind, count, price, price * count)
        rows.append((first + at, name, email(name, domain), *sold, day(rng), rng.choice(_STATUSES)))
    builder = InstanceBuilder(rng, Schema(columns=rules), rows)
    _repeat_id(builder, "order_id")
    priced, counted, coded, mailed, dated, stated = builder.untouched(6)
    _add_unit(builder, priced, "price")
    builder.inject("range", priced, "total", "-" + builder.text(priced, "total"))
    _overshoot(builder, counted, "quantity")
    total = Decimal(builder.text(counted, "price")) * int(builder.text(counted, "quantity"))
    builder.inject("missing", counted, "total", "", clean=str(total))
    _miscase(builder, coded, "sku")
    builder.inject("missing", coded, "category", "")
    builder.inject("missing", mailed, "email", "")
    _misdate(builder, dated, "ordered")
    _miscase(builder, stated, "status")
    return builder


def _catalogue(rng: random.Random) -> tuple[list[str], dict[str, FieldRule]]:
    kinds = rng.sample(sorted(_GOODS), 4)
    by_sku = ByPrefix(sources=("sku",), mapping={kind[:3].upper(): kind for kind in kinds})
    return kinds, {"sku": FieldRule(format="upper"), "category": FieldRule(formula=by_sku)}


def _sku(rng: random.Random, kind: str) -> str:
    return f"{kind[:3].upper()}-{rng.randrange(1_000, 10_000)}"


def _price(rng: random.Random) -> Decimal:
    return Decimal(rng.randrange(150, 9_000)).scaleb(-2)


def _repeat_id(builder: InstanceBuilder, column: str) -> None:
    (row,) = builder.untouched(1, lambda cells: cells is not builder.clean[0])
    earlier = builder.text(builder.rng.randrange(row), column)
    builder.inject("duplicate", row, column, earlier, recoverable=False)


def _add_unit(builder: InstanceBuilder, row: int, column: str) -> None:
    forms = ("${}", "{} USD") if column == "price" else ("{} units", "{} pcs")
    builder.inject("type", row, column, builder.rng.choice(forms).format(builder.text(row, column)))


def _miscase(builder: InstanceBuilder, row: int, column: str) -> None:
    change = builder.rng.choice((str.swapcase, str.title))
    builder.inject("format", row, column, change(builder.text(row, column)))


def _misdate(builder: InstanceBuilder, row: int, column: str) -> None:
    form = builder.rng.choice(DATE_FORMS)
    builder.inject("format", row, column, rewritten(builder.text(row, column), form))


def _overshoot(builder: InstanceBuilder, row: int, column: str) -> None:
    rule = builder.schema.columns[column]
    limit, way = builder.rng.choice(((rule.min or 0, -1), (rule.max or 0, 1)))
    beyond = limit + way * builder.rng.randint(2, 60)
    builder.inject("range", row, column, write_number(beyond), clean=write_number(limit))
