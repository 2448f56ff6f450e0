"""Discovery of arithmetic constraints: one column is the sum, product or quotient of others."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from scrubgym.detect.cache import per_projection
from scrubgym.detect.profile import chance_of_agreeing, shuffled
from scrubgym.ops.arithmetic import evaluate
from scrubgym.table import Column, Table, per_column
from scrubgym.table.column import Floats, Indices, Mask
from scrubgym.table.notation import Notation, notation_of

ROUNDING = 0.501
"""The error, in units of a column's last place, that rounding explains."""

_ROWS = 64
_WINDOW = 16
"""The columns of an equation lie within half so many numeric columns of each other, at least."""
_HOLDS = 0.7
_EVIDENCE = 12.0
"""In nats. A window has some 50,000 candidates."""
_FORMS = (("*", 0), ("*", -2), ("/", 0), ("/", 2), ("/", 3), ("/", 5))
"""With powers of ten for a percentage, and for a rate per thousand or per 100,000."""


class Equation(NamedTuple):
    """`column` is `formula` times ten to the `scale`."""

    column: str
    formula: tuple[str, ...]
    scale: int = 0

    def __str__(self) -> str:
        factor = f" {'*' if self.scale > 0 else '/'} {10 ** abs(self.scale)}" * bool(self.scale)
        return f"= {' '.join(self.formula)}{factor}"

    @property
    def names(self) -> tuple[str, ...]:
        return self.column, *self.formula[::2]

    def solved_for(self, name: str) -> "Equation":
        if name == self.column:
            return self
        keep, undo = ("+", "-") if self.formula[1] in "+-" else ("*", "/")
        # With the column moved to the formula's side, the terms cancel.
        signs = (undo, keep, *self.formula[1::2])
        side = dict(zip(self.names, signs, strict=True))
        own = side.pop(name)
        terms = [(keep, other) for other, sign in side.items() if sign != own]
        terms += [(undo, other) for other, sign in side.items() if sign == own]
        formula = tuple(part for term in terms for part in term)[1:]
        return Equation(name, formula, -self.scale if own == keep else self.scale)


class _Sample(NamedTuple):
    notation: Notation
    amounts: Floats


@per_column
def _sample(column: Column) -> _Sample | None:
    if len(column.values) < 2:
        return None
    cells = column.cells_at(shuffled(len(column))[:_ROWS])
    if not (written := notation_of([cell for cell in cells if cell])):
        return None
    read = {cell: float(written.plain(cell) or "nan") for cell in set(cells) if cell}
    return _Sample(written, np.array([read.get(cell or "", np.nan) for cell in cells]))


def holds_amounts(column: Column) -> bool:
    """Whether it holds numbers that can be computed with, as against codes."""
    return _sample(column) is not None


def notation(column: Column) -> Notation:
    """How a column writes its amounts."""
    sample = _sample(column)
    return sample.notation if sample else Notation()


@per_column
def amounts_of(column: Column) -> Floats:
    """Each cell's amount, or NaN."""
    return notation(column).amounts(column)


def implied(table: Table, equation: Equation) -> Floats:
    """By row, the result of the equation's formula."""
    operands = (amounts_of(table[name]) for name in equation.formula[::2])
    with np.errstate(all="ignore"):
        return np.asarray(evaluate(equation.formula[1::2], operands) * 10.0**equation.scale)


def residuals(table: Table, equation: Equation) -> Floats:
    """By row, how far the equation is off, in units of its column's last place; or NaN."""
    column = table[equation.column]
    with np.errstate(all="ignore"):
        error = np.abs(implied(table, equation) - amounts_of(column))
        return np.asarray(error * 10.0 ** notation(column).places)


def would_hold(table: Table, equation: Equation, name: str, rows: Indices, new: Floats) -> Mask:
    """In which of these rows the equation holds, if the column `name` has these amounts."""
    amounts = {other: amounts_of(table[other])[rows] for other in equation.names} | {name: new}
    with np.errstate(all="ignore"):
        result = evaluate(equation.formula[1::2], map(amounts.get, equation.formula[::2]))
        error = np.abs(result * 10.0**equation.scale - amounts[equation.column])
    return np.asarray(error <= ROUNDING * 10.0 ** -notation(table[equation.column]).places)


@per_column
def is_measure(column: Column) -> bool:
    """Whether it holds prices, weights or the like. Coordinates and codes name a thing."""
    if not (sample := _sample(column)):
        return False
    written, amounts = sample
    has_fractions = written.places < 4 and (amounts % 1 > 0).any()
    nonzero = amounts[np.abs(amounts) > 0]
    is_rounded = np.count_nonzero(nonzero % 100 == 0) > 0.7 * len(nonzero)
    return bool(written.prefix or has_fractions or is_rounded)


def equations(table: Table) -> list[Equation]:
    """The equations that hold in most sampled rows, one for each set of columns."""
    return _equations(table, [name for name, column in table.columns.items() if _sample(column)])


@per_projection
def _equations(table: Table) -> list[Equation]:
    names = table.names
    found: dict[frozenset[str], Equation] = {}
    for start in range(0, max(len(names) - _WINDOW // 2, len(names) > 2), _WINDOW // 2):
        for equation in _screen(table, names[start : start + _WINDOW]):
            found.setdefault(frozenset(equation.names), equation)
    return list(found.values())


@per_projection
def _screen(table: Table) -> list[Equation]:
    """The equations that hold in the most rows first, and at most three for any column."""
    samples = [sample for column in table.columns.values() if (sample := _sample(column))]
    amounts = np.array([sample.amounts for sample in samples])
    slack = np.array([ROUNDING * 10.0**-sample.notation.places for sample in samples])
    chances = np.array([chance_of_agreeing(column) for column in table.columns.values()])
    needed = np.maximum(_EVIDENCE / -np.log(np.clip(chances, 0.03, 0.99)), 4)
    with np.errstate(all="ignore"):
        found = [*_sums(table.names, amounts, slack, needed)]
        found += _products(table.names, amounts, slack, needed)
    kept: list[Equation] = []
    for _, equation in sorted(found, key=lambda entry: -entry[0]):
        crowded = any(sum(name in e.names for e in kept) >= 3 for name in equation.names)
        if not crowded and all(set(equation.names) != set(e.names) for e in kept):
            kept.append(equation)
    return kept


def _products(
    names: tuple[str, ...], amounts: Floats, slack: Floats, needed: Floats
) -> Iterator[tuple[float, Equation]]:
    # A row with a 0 or a 1 in it fits too many equations to speak for any.
    telling = np.where((amounts == 0) | (amounts == 1), np.nan, amounts)
    known = np.isfinite(telling).astype(float)
    tried = (known[:, None] * known) @ known.T
    results = {"*": telling[:, None] * telling, "/": telling[:, None] / telling}
    forms = np.array([results[sign] * 10.0**scale for sign, scale in _FORMS])
    hits = (np.abs(forms[:, :, :, None] - telling) <= slack[:, None]).sum(axis=4)
    for form, *columns in np.argwhere(hits >= np.maximum(_HOLDS * tried, needed)).tolist():
        if len(set(columns)) == 3:
            (sign, scale), (left, right, result) = _FORMS[form], map(names.__getitem__, columns)
            # A rounded quotient fits wherever its product does, and in some wrong rows too.
            merit = hits[form, *columns] * (1.4 if sign == "*" else 1)
            yield merit, Equation(result, (left, sign, right), scale)


def _sums(
    names: tuple[str, ...], amounts: Floats, slack: Floats, needed: Floats
) -> Iterator[tuple[float, Equation]]:
    signs = _signs(len(names))
    used = np.abs(signs)
    tried = (used @ ~np.isfinite(amounts) == 0) & (used @ (amounts != 0) > 2)
    misses = np.abs(signs @ np.nan_to_num(amounts, posinf=0, neginf=0))
    hits = np.count_nonzero(tried & (misses <= np.where(used, slack, np.inf).min(1)[:, None]), 1)
    enough = np.maximum(_HOLDS * tried.sum(axis=1), np.where(used, needed, np.inf).min(axis=1))
    for found in np.flatnonzero(hits >= enough).tolist():
        plus, minus = (np.flatnonzero(signs[found] == sign).tolist() for sign in (1, -1))
        terms = [("+", names[i]) for i in plus] + [("-", names[i]) for i in minus[:-1]]
        formula = tuple(part for term in terms for part in term)[1:]
        equation = Equation(names[minus[-1]], formula)
        # What is computed usually stands after what it is computed from.
        last = names[max(*plus, *minus)]
        yield float(hits[found]), equation.solved_for(last) if len(terms) < 5 else equation


@cache
def _signs(width: int) -> Floats:
    """The sums to try, each as the sign of every column, such that the terms cancel.

    Any three columns; four or five in a row with any signs; a longer run with a total at one end.
    """
    found: list[dict[int, int]] = [
        {left: 1, right: 1, total: -1}
        for left, right in combinations(range(width), 2)
        for total in range(width)
        if total not in (left, right)
    ]
    for start, end in combinations(range(width), 2):
        run = range(start, end + 1)
        if len(run) > 5:
            found += [dict.fromkeys(run, 1) | {total: -1} for total in (start, end)]
        elif len(run) > 3:
            mixed = (signs for signs in product((1, -1), repeat=len(run) - 1) if 1 in signs)
            found += [dict(zip(run, (*signs, -1), strict=True)) for signs in mixed]
    return np.array([[terms.get(i, 0) for i in range(width)] for terms in found], dtype=float)
