"""Gaps that arithmetic fills, and rows in which it does not come out: `total = price * qty`."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scrubgym.detect.across.equations import Equation, equations, notation
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.miscounts import Suspect, blame
from scrubgym.detect.across.omissions import accidental, gaps
from scrubgym.detect.across.proposals import CEILING, FAINTEST, Proposals, changes, findings
from scrubgym.detect.finding import Finding, Kind
from scrubgym.ops.arithmetic import Compute, evaluate
from scrubgym.table import Column, Rules, Table, per_column
from scrubgym.table.column import Floats, Indices, Mask
from scrubgym.table.notation import Notation

_MOST_BREAKS = 20_000


class _Check(NamedTuple):
    """By row. Neither holds where a cell is no number, or the result is off by a rounding."""

    holds: Mask
    breaks: Mask


def arithmetic(table: Table, rules: Rules) -> Iterator[Finding]:
    known = equations(table)
    for equation in known:
        for name in equation.names:
            if len(gaps(table[name])):
                accident = accidental(table, name)
                if name == equation.column and _is_second(equation, known, table):
                    accident = min(accident, 0.5)
                yield from _fills(table, equation.names, equation, name, accident)
        yield from _breaks(table, equation.names, equation)


def _is_second(equation: Equation, known: list[Equation], table: Table) -> bool:
    """Whether another column is that result already, as `gross` is what `paid` only may be."""
    holds = adding_up(table, equation).sum()
    return any(
        other != equation
        and set(other.formula) == set(equation.formula)
        and adding_up(table, other).sum() >= holds
        for other in known
    )


def adding_up(table: Table, equation: Equation) -> Mask:
    """The rows in which the equation holds."""
    return _check(table, equation.names, equation).holds


def mended(table: Table, equation: Equation, name: str, rows: Indices, new: list[str]) -> Mask:
    """Which of these rows break the equation, and would not with these texts in that column."""
    plain = _notation(table[name]).plain
    amounts = np.array([float(plain(text) or "nan") for text in new])
    breaks = _check(table, equation.names, equation).breaks[rows]
    return breaks & _would_hold(table, equation, name, rows, amounts)


def _would_hold(part: Table, equation: Equation, name: str, rows: Indices, new: Floats) -> Mask:
    amounts = {other: _amounts(part[other])[rows] for other in equation.names} | {name: new}
    with np.errstate(all="ignore"):
        result = evaluate(equation.formula[1::2], map(amounts.get, equation.formula[::2]))
        miss = np.abs(result * 10.0**equation.scale - amounts[equation.column])
    return np.asarray(miss <= 0.501 * 10.0 ** -_notation(part[equation.column]).places)


def _notation(column: Column) -> Notation:
    return notation(column) or Notation()


@per_column
def _amounts(column: Column) -> Floats:
    return _notation(column).amounts(column)


def _implied(part: Table, equation: Equation) -> Floats:
    operands = (_amounts(part[name]) for name in equation.formula[::2])
    with np.errstate(all="ignore"):
        return np.asarray(evaluate(equation.formula[1::2], operands) * 10.0**equation.scale)


def _misses(part: Table, equation: Equation) -> Floats:
    """By row, in units of the column's last place."""
    column = part[equation.column]
    with np.errstate(all="ignore"):
        misses = np.abs(_implied(part, equation) - _amounts(column))
        return np.asarray(misses * 10.0 ** _notation(column).places)


@per_part
def _check(part: Table, equation: Equation) -> _Check:
    misses = _misses(part, equation)
    return _Check(misses <= 0.501, np.isfinite(misses) & (misses > 0.501 * len(equation.names)))


def _op(part: Table, equation: Equation, within: tuple[float, float] | None = None) -> Compute:
    written = {name: _notation(part[name]) for name in equation.names}
    needed = {name: n for name, n in written.items() if name == equation.column or not n.bare}
    column, formula, scale = equation
    return Compute(column=column, formula=formula, scale=scale, notations=needed, within=within)


@per_part
def _fills(part: Table, equation: Equation, name: str, accident: float) -> list[Finding]:
    solved, held = equation.solved_for(name), _amounts(part[name])[adding_up(part, equation)]
    misses = _misses(part, solved)
    # How often the formula gives the very cell: a rounded result may not give its operand back.
    exact = (np.count_nonzero(misses <= 0.501) + 0.5) / (np.isfinite(misses).sum() + 0.75)
    if not len(held) or exact * accident < FAINTEST:
        return []
    # An operand such as -999 must not pass its fault on.
    low, high = float(held.min()), float(held.max())
    reach = max(high - low, abs(high)) * (1 + 30 / len(held))
    op = _op(part, solved, (round(low - reach) - 1 if low < 0 else 0, round(high + reach) + 1))
    rows = gaps(part[name])
    pairs = list(zip(part[name].cells_at(rows), op.results(part, rows), strict=True))
    if not len(rows := rows[np.array([new is not None for _, new in pairs])]):
        return []
    listed = changes(Counter(pair for pair in pairs if pair[1] is not None), {})
    chance = min(float(exact * accident), CEILING)
    return [Finding(Kind.DERIVABLE, (name,), part.ids[rows], op, chance, listed, str(solved))]


@per_part
def _breaks(part: Table, equation: Equation) -> list[Finding]:
    holds, breaks = _check(part, equation.names, equation)
    rows = np.flatnonzero(breaks)
    if not 0 < len(rows) <= min(_MOST_BREAKS, 0.4 * holds.sum()):
        return []
    suspects = [_suspect(part, equation, name, rows, holds) for name in equation.names]
    found: list[Finding] = []
    for name, suspect, chance in zip(equation.names, suspects, blame(suspects), strict=True):
        solved = equation.solved_for(name)
        offer = Proposals(name, solved.formula[::2], rows, suspect.new, chance, np.zeros_like(rows))
        found += findings(part, Kind.DEPENDENCY, offer.only(chance >= FAINTEST), str(solved))
    return found


def _suspect(part: Table, equation: Equation, name: str, rows: Indices, holds: Mask) -> Suspect:
    """The case that this column's cell is the wrong one, in each of the rows."""
    column, solved = part[name], equation.solved_for(name)
    places = _notation(column).places
    new, implied = _op(part, solved).results(part, rows), _implied(part, solved)[rows]
    possible = np.array([text is not None for text in new])
    # Rounded as its column is, an operand must still give the result.
    with np.errstate(all="ignore"):
        possible &= _would_hold(part, equation, name, rows, implied.round(places))
    amount = _amounts(column)
    return Suspect(column.cells_at(rows), new, amount[rows], implied, possible, amount[holds])
