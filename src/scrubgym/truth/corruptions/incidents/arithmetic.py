"""Incidents that leave plausible numbers, which an equation, a power law or an inequality exposes.

Each wrong number is written as the column's own are, so that its digits do not give it away.
"""

import math
import re
from collections.abc import Callable, Iterator
from decimal import Decimal

import numpy as np

from scrubgym.sql import quoted
from scrubgym.table import Column
from scrubgym.table.column import Floats, Mask
from scrubgym.table.numbers import numbers, with_decimals, write_number
from scrubgym.truth.corruptions.incidents.scope import (
    FEWEST_ACROSS,
    is_evident,
    is_open,
    number,
    scopes,
    some,
    strike,
)
from scrubgym.truth.corruptions.state import Damage, InjectionState
from scrubgym.truth.instance import Incident
from scrubgym.truth.mining import Inequality, MinedEquation, PowerLaw, decimals, magnitudes

_CONVERSIONS = (2.2046, 0.4536, 1.6093, 0.6214, 3.2808, 0.3048, 1.0936, 0.9144)
_MARGIN = 0.5
"""In powers of ten: the gap between the rows hit and the scatter of the others."""

_Distort = Callable[[Column, Mask], tuple[Floats, str]]
"""From a column and the rows in scope to the column's new numbers, and the cause in words."""


def other_unit(state: InjectionState, _: int) -> Damage:
    """Another unit: one term of a sum is off by a constant factor, or a measurement by tens."""

    def distort(column: Column, _: Mask) -> tuple[Floats, str]:
        factor = state.rng.choice(_CONVERSIONS)
        return numbers(column) * factor, f"was in another unit, and so multiplied by {factor}"

    # In a product, a factor could lie in any column; in a sum, only one shows it as constant.
    sums = [(each, name) for each, name in _solvable(state) if each.operator == "+"]
    damage = _break(state, "other_unit", sums, distort)
    return damage if damage.faults else _rescale(state)


def offset(state: InjectionState, _: int) -> Damage:
    """A constant was added: to a product or quotient, or to the one column that two sums share."""

    def distort(column: Column, _: Mask) -> tuple[Floats, str]:
        values = numbers(column)
        size = float(np.nanmedian(np.abs(values))) * state.rng.uniform(0.1, 0.5)
        constant = round(float(f"{size:.2g}"), decimals(column))
        return values + constant, f"was too high by {constant:g}"

    def is_singled_out(equation: MinedEquation, name: str) -> bool:
        shared = (set(other.columns) & set(equation.columns) for other, _ in solvable)
        return equation.operator != "+" or {name} in shared

    solvable = list(_solvable(state))
    return _break(state, "offset", [each for each in solvable if is_singled_out(*each)], distort)


def transposed_digits(state: InjectionState, _: int) -> Damage:
    """Numbers were keyed in by hand. The right value is the one with the same digits."""

    def transpose(text: str) -> float:
        # The first and last digits stay, so that no zero is lost or gained.
        places = [found.start() for found in re.finditer(r"(?<=[1-9.])(?=[0-9]{2})", text)]
        if not places or ("." in text and text[places[-1]] == "0"):
            return math.nan
        at = state.rng.choice(places)
        return float(text[:at] + text[at + 1] + text[at] + text[at + 2 :])

    def distort(column: Column, rows: Mask) -> tuple[Floats, str]:
        values = numbers(column).copy()
        values[rows] = [transpose(text or "") for text in column.cells_at(rows)]
        return values, "had two neighbouring digits transposed"

    return _break(state, "transposed_digits", list(_solvable(state)), distort)


def rotated_values(state: InjectionState, _: int) -> Damage:
    """The right numbers stand in the wrong rows, as when one column is pasted out of line."""

    def distort(column: Column, rows: Mask) -> tuple[Floats, str]:
        values, steps = numbers(column).copy(), state.rng.randint(1, 3)
        for delivery in state.deliveries:
            values[rows & delivery] = np.roll(values[rows & delivery], steps)
        return values, f"was rotated by {steps} among the rows"

    return _break(state, "rotated_values", list(_solvable(state)), distort)


def _solvable(state: InjectionState) -> Iterator[tuple[MinedEquation, str]]:
    """Each intact equation, with each column that it gives exactly."""
    for equation in state.mined.of_type(MinedEquation):
        if is_open(state, *equation.columns):
            for name in equation.columns if equation.operator == "+" else (equation.result,):
                yield equation, name


def _break(
    state: InjectionState, kind: str, sites: list[tuple[MinedEquation, str]], distort: _Distort
) -> Damage:
    for equation, name in some(state, sites):
        column = state.table[name]
        values, solved = numbers(column), equation.solve(state.table, name)
        unit = 10.0 ** -decimals(column)
        if (np.abs(solved - values) > unit / 100).any():
            continue
        for scope in scopes(state, name):
            rows = scope.rows & np.isfinite(values) & np.isfinite(solved)
            distorted, cause = distort(column, rows)
            hits = rows & (np.abs(distorted - values) > 0.75 * unit)
            if is_evident(state, hits, FEWEST_ACROSS) and _blends(column, distorted[hits]):
                description = f"{scope.wording}, {name} {cause}."
                incident = _recomputing(kind, description, equation, name, decimals(column))
                cells = {name: _written_like(column, distorted[hits])}
                return strike(state, incident, hits, cells, equation.columns)
    return Damage()


def _blends(column: Column, wrong: Floats) -> bool:
    """Whether most of the wrong numbers lie within the usual range of the column."""
    low, high = np.nanquantile(numbers(column), [0.02, 0.98])
    return bool(((wrong >= low) & (wrong <= high)).mean() >= 0.75)


def _written_like(column: Column, values: Floats) -> list[str]:
    """With the column's decimal places, and without trailing zeros where it drops them."""
    most, fewest = decimals(column), _fewest_decimals(column)
    return [with_decimals(write_number(value, most), fewest) for value in values.tolist()]


def _fewest_decimals(column: Column) -> int:
    return min(len(text.partition(".")[2]) for text in column.values if text[-1:].isdigit())


def _recomputing(
    kind: str, description: str, equation: MinedEquation, name: str, places: int
) -> Incident:
    others = [number(other) for other in equation.columns if other != name]
    if name != equation.result:
        formula = " - ".join(others)
    elif equation.operator == "/":
        formula = f"{equation.scale} * {others[0]} / nullif({others[1]}, 0)"
    else:
        formula = f" {equation.operator} ".join(others)
    right = f"round({formula}, {places})" if places else f"round({formula})::BIGINT"
    wrong = f"abs({number(name)} - {right}) > {write_number(10.0**-places / 2)}"
    column = quoted(name)
    evidence = (
        f"SELECT _row, {column}, {right} AS expected FROM t WHERE {wrong} ORDER BY 1 LIMIT 12"
    )
    repair = f"UPDATE t SET {column} = {right} WHERE {wrong}"
    return Incident(kind, (name,), description, evidence, repair)


def _rescale(state: InjectionState) -> Damage:
    """Shifts the decimal point by the fewest places that part the rows hit from all others."""
    laws = (law for law in state.mined.of_type(PowerLaw) if is_open(state, *law.columns))
    for law in some(state, laws):
        name, column, residuals = law.column, state.table[law.column], law.residuals(state.table)
        if not is_evident(state, np.isfinite(residuals), 4 * FEWEST_ACROSS):
            continue
        low, high = float(np.nanmin(residuals)), float(np.nanmax(residuals))
        for scope in scopes(state, name):
            places = math.ceil(high - low + _MARGIN) * state.rng.choice((1, -1))
            hits = scope.rows & np.isfinite(residuals)
            if not is_evident(state, hits, FEWEST_ACROSS) or not _is_ordinary(state, law, hits):
                continue
            if not _blends(column, numbers(column)[hits] * 10.0**places):
                continue
            limit = high + _MARGIN / 2 if places > 0 else low - _MARGIN / 2
            cause = f"was in another unit, and so multiplied by {10.0**places:g}"
            incident = _rescaling(f"{scope.wording}, {name} {cause}.", law, places, limit)
            cells = {name: _with_point_shifted(state, column, hits, places)}
            return strike(state, incident, hits, cells, law.columns)
    return Damage()


def _is_ordinary(state: InjectionState, law: PowerLaw, hits: Mask) -> bool:
    """Whether the rows hit were like the rest, in their witness and in their ratio to it. Only
    then is it plain which column moved, and by what factor."""
    shown = state.deliveries[0]

    def shift(values: Floats) -> float:
        return abs(float(np.nanmedian(values[hits & shown]) - np.nanmedian(values[shown])))

    witness = law.power * magnitudes(state.table[law.witness])
    return shift(witness) < 0.25 and shift(law.residuals(state.table)) < 0.12


def _with_point_shifted(state: InjectionState, column: Column, hits: Mask, by: int) -> list[str]:
    """Each with as many decimals as a number of its new size has, if the first ten digits stay."""
    sizes = magnitudes(column)
    ranked = np.argsort(sizes)[: int(np.isfinite(sizes).sum())]
    alike = ranked[np.searchsorted(sizes[ranked], sizes[hits] + by).clip(0, len(ranked) - 1)]
    texts, fewest = [], _fewest_decimals(column)
    for text, model in zip(column.cells_at(hits), column.cells_at(alike), strict=True):
        exact = Decimal(text or "").scaleb(by)
        blurred = float(exact) * (1 + state.rng.uniform(-1e-11, 1e-11))
        written = write_number(blurred, len((model or "").partition(".")[2]))
        is_close = math.isclose(float(written), exact, rel_tol=1e-10)
        texts.append(with_decimals(written if is_close else f"{exact:f}", fewest))
    return texts


def _rescaling(description: str, law: PowerLaw, places: int, limit: float) -> Incident:
    base = number(law.witness) if law.power == 1 else f"pow({number(law.witness)}, {law.power})"
    ratio = f"{number(law.column)} / {base}"
    positive = f"{number(law.column)} > 0 AND {number(law.witness)} > 0"
    evidence = (
        f"SELECT round(log10({ratio}) * 4) / 4 AS log_ratio, count(*), "
        f"median({number(law.column)}), median({number(law.witness)}) "
        f"FROM t WHERE {positive} GROUP BY 1 ORDER BY 1"
    )
    undo, beyond = ("/", ">") if places > 0 else ("*", "<")
    repair = (
        f"UPDATE t SET {quoted(law.column)} = {number(law.column)} {undo} {10 ** abs(places)} "
        f"WHERE {positive} AND {ratio} {beyond} {10**limit:.2g}"
    )
    return Incident("other_unit", (law.column,), description, evidence, repair)


def exchanged_columns(state: InjectionState, _: int) -> Damage:
    """Two columns changed places, so that the one that is never the greater now is."""
    known = (each for each in state.mined.of_type(Inequality) if is_open(state, *each.columns))
    for inequality in some(state, known):
        low, high = inequality.columns
        lows, highs = state.table[low], state.table[high]
        for scope in scopes(state, low, high):
            hits = scope.rows & (numbers(lows) < numbers(highs))
            if not is_evident(state, hits, FEWEST_ACROSS) or not _blends(
                lows, numbers(highs)[hits]
            ):
                continue
            a, b, wrong = quoted(low), quoted(high), f"{number(low)} > {number(high)}"
            incident = Incident(
                "exchanged_columns",
                (low, high),
                f"{scope.wording}, {low} and {high} were exchanged.",
                f"SELECT {wrong}, count(*), min(_row), max(_row) FROM t GROUP BY 1 ORDER BY 1",
                f"UPDATE t SET {a} = {b}, {b} = {a} WHERE {wrong}",
            )
            return strike(state, incident, hits, {low: highs.take(hits), high: lows.take(hits)})
    return Damage()
