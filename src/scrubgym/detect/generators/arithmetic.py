"""Gaps that arithmetic fills, and rows in which it does not come out: `total = price * qty`.

A discount or a refund breaks an equation too, so each cell of such a row is only a candidate.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from scrubgym.detect.cache import per_projection
from scrubgym.detect.candidates import Candidates, Repair, by_row
from scrubgym.detect.equations import (
    ROUNDING,
    Equation,
    amounts_of,
    equations,
    implied,
    notation,
    residuals,
    would_hold,
)
from scrubgym.detect.finding import Kind
from scrubgym.detect.generators.functional import gaps_are_explained
from scrubgym.detect.profile import gaps
from scrubgym.ops import Op
from scrubgym.ops.arithmetic import Compute
from scrubgym.ops.lookup import Lookup
from scrubgym.table import Cell, Rules, Table
from scrubgym.table.column import Floats, Indices, Mask

_MOST_BREAKS = 5000


def arithmetic(table: Table, rules: Rules) -> Iterator[Candidates]:
    """For each gap in an equation, and each cell of a row that breaks one, the implied amount."""
    known = equations(table)
    for equation in known:
        # Another column may be that result already, as `gross` is what `paid` only may be.
        rivals = [other for other in known if set(other.formula) == set(equation.formula)]
        is_second = min(rivals, key=lambda other: len(gaps(table[other.column]))) != equation
        for name in equation.names:
            if len(gaps(table[name])):
                explained = gaps_are_explained(table, name)
                ambiguous = is_second and name == equation.column
                yield from _fills(table, equation.names, equation, name, explained, ambiguous)
        yield from _breaks(table, equation.names, equation)


def _op(table: Table, equation: Equation, within: tuple[float, float] | None = None) -> Compute:
    written = {name: notation(table[name]) for name in equation.names}
    needed = {name: n for name, n in written.items() if name == equation.column or not n.bare}
    column, formula, scale = equation
    return Compute(column=column, formula=formula, scale=scale, notations=needed, within=within)


@per_projection
def _fills(
    table: Table, equation: Equation, name: str, explained: bool, ambiguous: bool
) -> list[Candidates]:
    solved, errors = equation.solved_for(name), residuals(table, equation)
    usual = amounts_of(table[name])[errors <= ROUNDING]
    if not len(usual):
        return []
    # An operand such as -999 must not pass its fault on.
    low, high = float(usual.min()), float(usual.max())
    reach = max(high - low, abs(high)) * (1 + 30 / len(usual))
    op = _op(table, solved, (round(low - reach) - 1 if low < 0 else 0, round(high + reach) + 1))
    empty = gaps(table[name])
    results = op.results(table, empty)
    if not len(rows := empty[np.array([new is not None for new in results])]):
        return []
    own, amounts = residuals(table, solved), implied(table, solved)[rows]
    features = {
        "is_gap": 1,
        # How often the formula gives the very cell: a rounded result may not give its operand back.
        "strength": np.count_nonzero(own <= ROUNDING) / (np.isfinite(own).sum() + 1),
        "is_result": name == equation.column,
        "is_sum": equation.formula[1] in "+-",
        "gaps_explained": explained,
        "gaps_derivable": len(rows) / len(empty),
        # Losses fall anywhere. A run of gaps is a time when the figure was not yet kept.
        "adjacency": np.count_nonzero(np.diff(rows) == 1) / len(rows),
        # Small counts are left out on purpose, to protect those counted.
        "gaps_are_small": np.mean(amounts <= np.quantile(usual, 0.1)),
        "gaps_are_smallest": np.mean(amounts < usual[usual != 0].min(initial=np.inf)),
        "ambiguous": ambiguous,
    }
    build = partial(_fill_op, op, len(rows))
    repair = Repair(Kind.DERIVABLE, str(solved), solved.formula[::2], build=build)
    return [by_row("arithmetic", table, name, rows, list(filter(None, results)), repair, features)]


def _fill_op(op: Compute, fillable: int, table: Table, rows: Indices, new: Sequence[Cell]) -> Op:
    """The formula itself, which also fits a later file, unless only some gaps are to be filled."""
    if len(rows) == fillable:
        return op
    by = op.formula[::2]
    entries = zip(*(table[name].cells_at(rows) for name in (*by, op.column)), new, strict=True)
    return Lookup(column=op.column, by=by, entries=tuple(dict.fromkeys(entries)))


@per_projection
def _breaks(table: Table, equation: Equation) -> list[Candidates]:
    errors = residuals(table, equation)
    holds = errors <= ROUNDING
    rows = np.flatnonzero(np.isfinite(errors) & (errors > ROUNDING * len(equation.names)))
    if not 0 < len(rows) <= min(_MOST_BREAKS, 0.4 * holds.sum()):
        return []
    held = {name: amounts_of(table[name]) for name in equation.names}
    due = {name: implied(table, equation.solved_for(name))[rows] for name in equation.names}
    result = held[equation.column][rows]
    with np.errstate(all="ignore"):
        ratio = np.nan_to_num(result / due[equation.column]).round(3)
        # Errors do not agree with each other; waived fees and flat discounts do.
        is_habit = _recurs((result - due[equation.column]).round(6)) | (result == 0)
        is_habit |= _recurs(ratio) & ~_is_power_of_ten(ratio)
    oddness = {name: _beyond(held[name][rows], held[name][holds]) for name in equation.names}
    found = []
    for name in equation.names:
        solved, usual = equation.solved_for(name), held[name][holds]
        new = _op(table, solved).results(table, rows)
        with np.errstate(all="ignore"):
            # Rounded as its column is, an operand must still give the result.
            rounded = due[name].round(notation(table[name]).places)
            possible = would_hold(table, equation, name, rows, rounded)
            features = {
                "violations": len(rows),
                "violation_rate": len(rows) / holds.sum(),
                "is_result": name == equation.column,
                "is_sum": equation.formula[1] in "+-",
                "is_habit": is_habit,
                "point_moved": _is_power_of_ten(held[name][rows] / due[name]),
                "old_beyond": oddness[name],
                "new_beyond": _beyond(np.nan_to_num(rounded), usual),
                "others_beyond": np.max([o for n, o in oddness.items() if n != name], axis=0),
            }
        old = table[name].cells_at(rows)
        possible &= np.array([text not in (None, was) for text, was in zip(new, old, strict=True)])
        kept = {
            key: value[possible] if np.ndim(value) else value for key, value in features.items()
        }
        texts = [text for text, is_kept in zip(new, possible, strict=True) if is_kept]
        repair = Repair(Kind.DEPENDENCY, str(solved), solved.formula[::2])
        found.append(by_row("arithmetic", table, name, rows[possible], texts, repair, kept))
    return found


def _beyond(amounts: Floats, usual: Floats) -> Floats:
    """How far each amount lies outside the usual ones, in widths of their range."""
    low, high = usual.min(), usual.max()
    outside = np.maximum(low - amounts, amounts - high)
    return np.asarray(np.clip(outside / max(high - low, 1e-9), 0, 1e6))


def _is_power_of_ten(ratio: Floats) -> Mask:
    power = np.log10(ratio)
    return np.asarray((np.abs(power - power.round()) < 1e-6) & (np.abs(power) > 0.5))


def _recurs(amounts: Floats) -> Mask:
    _, kind, counts = np.unique(amounts, return_inverse=True, return_counts=True)
    return np.asarray(counts[kind] > max(1, len(amounts) / 12))
