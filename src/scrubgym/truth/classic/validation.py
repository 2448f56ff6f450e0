"""The tables of `validation`. Every right value follows from the visible table and its rules."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from scrubgym.seeds import Draw
from scrubgym.table.formulas import ByPrefix, EmailOfName, NameOfEmail, Product
from scrubgym.table.numbers import write_number
from scrubgym.table.schema import FieldRule, Schema
from scrubgym.truth.classic.sheet import (
    DATE_FORMS,
    DEPARTMENTS,
    Sheet,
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
    fill: Callable[[random.Random], Sheet]
    budget: int
    goal: str

    def __call__(self, draw: Draw) -> tuple[Task, Truth]:
        sheet = self.fill(draw.random("ledger"))
        keyed = any(rule.unique for rule in sheet.schema.columns.values())
        lines = (self.goal, sheet.schema.describe(), *([_CONVENTIONS] if keyed else []))
        return sheet.instance(draw, "\n".join(lines), self.budget)


def employees(rng: random.Random) -> Sheet:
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
    sheet = Sheet(rng, Schema(columns=rules), rows)
    for row in sheet.untouched(3):
        sheet.spoil("missing", row, rng.choice(("name", "email", "department")), "")
    return sheet


def products(rng: random.Random) -> Sheet:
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
    sheet = Sheet(rng, Schema(columns=rules), rows)
    _repeat_id(sheet, "id")
    typed, formatted, missing, ranged, extra = sheet.untouched(5)
    _add_unit(sheet, typed, "price")
    _misdate(sheet, formatted, "listed")
    sheet.spoil("missing", missing, "category", "")
    _overshoot(sheet, ranged, "stock")
    spoil, column = rng.choice(((_add_unit, "stock"), (_miscase, "sku")))
    spoil(sheet, extra, column)
    return sheet


def orders(rng: random.Random) -> Sheet:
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
    sheet = Sheet(rng, Schema(columns=rules), rows)
    _repeat_id(sheet, "order_id")
    priced, counted, coded, mailed, dated, stated = sheet.untouched(6)
    _add_unit(sheet, priced, "price")
    sheet.spoil("range", priced, "total", "-" + sheet.text(priced, "total"))
    _overshoot(sheet, counted, "quantity")
    total = Decimal(sheet.text(counted, "price")) * int(sheet.text(counted, "quantity"))
    sheet.spoil("missing", counted, "total", "", clean=str(total))
    _miscase(sheet, coded, "sku")
    sheet.spoil("missing", coded, "category", "")
    sheet.spoil("missing", mailed, "email", "")
    _misdate(sheet, dated, "ordered")
    _miscase(sheet, stated, "status")
    return sheet


def _catalogue(rng: random.Random) -> tuple[list[str], dict[str, FieldRule]]:
    kinds = rng.sample(sorted(_GOODS), 4)
    by_sku = ByPrefix(sources=("sku",), mapping={kind[:3].upper(): kind for kind in kinds})
    return kinds, {"sku": FieldRule(format="upper"), "category": FieldRule(formula=by_sku)}


def _sku(rng: random.Random, kind: str) -> str:
    return f"{kind[:3].upper()}-{rng.randrange(1_000, 10_000)}"


def _price(rng: random.Random) -> Decimal:
    return Decimal(rng.randrange(150, 9_000)).scaleb(-2)


def _repeat_id(sheet: Sheet, column: str) -> None:
    (row,) = sheet.untouched(1, lambda cells: cells is not sheet.clean[0])
    earlier = sheet.text(sheet.rng.randrange(row), column)
    sheet.spoil("duplicate", row, column, earlier, recoverable=False)


def _add_unit(sheet: Sheet, row: int, column: str) -> None:
    forms = ("${}", "{} USD") if column == "price" else ("{} units", "{} pcs")
    sheet.spoil("type", row, column, sheet.rng.choice(forms).format(sheet.text(row, column)))


def _miscase(sheet: Sheet, row: int, column: str) -> None:
    change = sheet.rng.choice((str.swapcase, str.title))
    sheet.spoil("format", row, column, change(sheet.text(row, column)))


def _misdate(sheet: Sheet, row: int, column: str) -> None:
    form = sheet.rng.choice(DATE_FORMS)
    sheet.spoil("format", row, column, rewritten(sheet.text(row, column), form))


def _overshoot(sheet: Sheet, row: int, column: str) -> None:
    rule = sheet.schema.columns[column]
    limit, way = sheet.rng.choice(((rule.min or 0, -1), (rule.max or 0, 1)))
    beyond = limit + way * sheet.rng.randint(2, 60)
    sheet.spoil("range", row, column, write_number(beyond), clean=write_number(limit))
