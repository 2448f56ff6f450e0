"""What the columns of a real table hold, and the relations between them that incidents rest on.

Mining shares nothing with the detectors, so that a better cleaner never changes an instance. Its
thresholds are part of the definition of the `sql` tasks.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, lru_cache
from importlib.resources import files
from itertools import combinations, islice, permutations, product
from typing import Literal, TypeVar

import numpy as np

from scrubgym.table import Column, Table
from scrubgym.table.column import Floats, Indices, Mask, per_column
from scrubgym.table.dates import readings, write_date
from scrubgym.table.numbers import numbers

_MOST_EXCEPTIONS = 0.02
"""The share of rows that may break a relation, as a real table's own faults do."""
_MOST_APPROXIMATE = 0.1
"""The share of rows that may break a relation which an analyst would still take for a rule."""
_MOST_COMBINED = 32
"""Only so many quantities are tried in pairs, which bounds the work on a wide table."""
_MOST_EQUATIONS = 60
_SAMPLE = 16
_EXACT_DECIMALS = 6
_MANY_DIGITS = 11
_WIDEST_BAND = 2.0
"""In powers of ten: how far rows may scatter about a power law."""

_CODE_NAME = re.compile(r"(?i)(?:id|\bno|code?|\bcd|zip|fips|year|\byr|\bnum|\bnbr|key|\bfy)\b")
_LOWER = re.compile(r"(?i)begin|start|lower|(?<![a-z])(?:min|low|from)(?:imum)?(?![a-z])")
_UPPER = re.compile(r"(?i)total|upper|(?<![a-z])(?:max|high|end|tot)(?:imum)?(?![a-z])")
NUMBER = re.compile(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
TIME_OF_DAY = re.compile(r"[ T][0-9]{1,2}:.*")
_DAY_FORM = re.compile(r"(?:%[YbB]|%-?[dm]|[-/., ])+")


@dataclass(frozen=True)
class MinedDependency:
    """A functional dependency: rows with one `key` have one value in `column`."""

    key: str
    column: str

    @property
    def columns(self) -> tuple[str, ...]:
        return self.key, self.column


@dataclass(frozen=True)
class MinedEquation:
    """`result` is `scale` times the sum, product or quotient of the operands, rounded."""

    result: str
    operator: Literal["+", "*", "/"]
    operands: tuple[str, ...]
    scale: int = 1

    @property
    def columns(self) -> tuple[str, ...]:
        return self.result, *self.operands

    def solve(self, table: Table, name: str) -> Floats:
        """What the other columns say that `name` holds: the result, or any term of a sum."""
        others = [numbers(table[other]) for other in self.columns if other != name]
        with np.errstate(all="ignore"):
            if name != self.result:
                exact = others[0] - np.sum(others[1:], axis=0)
            elif self.operator == "+":
                exact = np.sum(others, axis=0)
            elif self.operator == "*":
                exact = others[0] * others[1]
            else:
                exact = self.scale * others[0] / others[1]
            # Halves go away from zero, as in SQL.
            unit = 10.0 ** decimals(table[name])
            rounded = np.sign(exact) * np.floor(np.abs(exact) * unit + 0.5) / unit
        return np.where(np.isfinite(rounded), rounded, np.nan)


@dataclass(frozen=True)
class PowerLaw:
    """A near-perfect correlation: `column` is proportional to a power of `witness`."""

    column: str
    witness: str
    power: float

    @property
    def columns(self) -> tuple[str, ...]:
        return self.column, self.witness

    def residuals(self, table: Table) -> Floats:
        return magnitudes(table[self.column]) - self.power * magnitudes(table[self.witness])


@dataclass(frozen=True)
class Inequality:
    """`low` never exceeds `high`, although their ranges overlap."""

    low: str
    high: str

    @property
    def columns(self) -> tuple[str, ...]:
        return self.low, self.high


Relation = MinedDependency | MinedEquation | PowerLaw | Inequality
RelationT = TypeVar("RelationT", MinedDependency, MinedEquation, PowerLaw, Inequality)
_Found = Iterator[tuple[Relation, Mask]]


@dataclass(frozen=True)
class MinedTable:
    table: Table
    quantities: tuple[str, ...]
    """The columns of numbers that measure or count. Other columns of numbers are codes."""
    dates: Mapping[str, str]
    """The columns of days, with their form. A time of day may follow."""
    relations: Mapping[Relation, Indices]
    """Each with the positions of the rows that break it."""
    approximate: Mapping[Relation, Indices] = field(default_factory=dict)
    """Likewise, those that too many rows break for an incident to rest on them."""

    def of_type(self, kind: type[RelationT]) -> list[RelationT]:
        return [relation for relation in self.relations if isinstance(relation, kind)]

    def exact(self) -> "MinedTable":
        """Without the relations that any row breaks."""
        return replace(self, relations={r: at for r, at in self.relations.items() if not len(at)})

    def excerpt(self, rows: Indices, names: Sequence[str]) -> "MinedTable":
        """These rows and columns, with the relations that hold in all of them."""
        taken, kept = np.zeros(len(self.table), dtype=bool), set(names)
        taken[rows] = True
        return MinedTable(
            Table.of({name: self.table[name].take(rows) for name in names}),
            tuple(name for name in self.quantities if name in kept),
            {name: form for name, form in self.dates.items() if name in kept},
            {
                relation: exceptions[:0]
                for relation, exceptions in self.relations.items()
                if kept.issuperset(relation.columns) and not taken[exceptions].any()
            },
        )


def mine(table: Table) -> MinedTable:
    """Types the columns of a tidy table, and finds the relations that nearly all rows obey."""
    varied = [name for name in table.names if len(table[name].values) > 1]
    quantities = [name for name in varied if _is_quantity(name, table[name])]
    dates = {name: form for name in varied if (form := _day_form(table[name]))}
    combined = [name for name in quantities if len(table[name].values) >= 10][:_MOST_COMBINED]
    found = (
        *_dependencies(table, varied),
        *islice(_equations(table, combined), _MOST_EQUATIONS),
        *_power_laws(table, combined),
        *_inequalities(table, combined),
    )
    relations: dict[Relation, Indices] = {}
    approximate: dict[Relation, Indices] = {}
    for relation, broken in found:
        if broken.sum() <= _MOST_EXCEPTIONS * len(table):
            relations[relation] = np.flatnonzero(broken)
        elif broken.sum() <= _MOST_APPROXIMATE * len(table):
            approximate[relation] = np.flatnonzero(broken)
    return MinedTable(table, tuple(quantities), dates, relations, approximate)


@per_column
def decimals(column: Column) -> int:
    """The most decimal places that any cell has."""
    return max((len(value.partition(".")[2]) for value in column.values), default=0)


@per_column
def magnitudes(column: Column) -> Floats:
    """Each cell's logarithm to base ten, or NaN where it is not a positive number."""
    values = numbers(column)
    return np.log10(np.where(values > 0, values, np.nan))


def is_word(text: str) -> bool:
    """Whether symspellpy's list of English words and names has it, in any letter case."""
    return text.lower() in _words()


@cache
def _words() -> frozenset[str]:
    listed = files("symspellpy").joinpath("frequency_dictionary_en_82_765.txt")
    return frozenset(listed.read_text("utf-8-sig").split()[::2])


@lru_cache(maxsize=1 << 14)
def split_day(text: str, form: str) -> tuple[date, str] | None:
    """The day that a text begins with in exactly this form, and the time of day that follows."""
    written = TIME_OF_DAY.sub("", text)
    for moment, _, _ in readings(written):
        if moment.day and write_date(moment, form) == written:
            return moment.day, text[len(written) :]
    return None


def _day_form(column: Column) -> str | None:
    """The one form that fits a sample of the column; none where day and month are in doubt."""
    if not readings(TIME_OF_DAY.sub("", column.values[0])):
        return None
    sample = column.values[:: 1 + len(column.values) // 60]
    forms = {reading.form for text in sample for reading in readings(TIME_OF_DAY.sub("", text))}
    fitting = {
        tuple(split_day(text, form) for text in sample): form
        for form in sorted(forms)
        if _DAY_FORM.fullmatch(form) and all(split_day(text, form) for text in sample)
    }
    return next(iter(fitting.values())) if len(fitting) == 1 else None


def _is_quantity(name: str, column: Column) -> bool:
    values = numbers(column)
    is_number = np.isfinite(values)
    if is_number.sum() < 0.8 * (~column.nulls).sum():
        return False
    words = column.take(~is_number).values
    if re.search("[0-9]", "".join(words)) or re.search(r"(?m)^0[0-9]", "\n".join(column.values)):
        return False
    if (values[is_number] % 1).any():
        return True
    widths = {len(value) for value in column.values}
    is_serial = len(column.values) == len(column) and bool((np.diff(values) > 0).all())
    is_named_as_code = _CODE_NAME.search(name.replace("_", " "))
    return not (is_serial or is_named_as_code or (len(widths) == 1 and min(widths) >= 4))


def _dependencies(table: Table, names: Sequence[str]) -> _Found:
    rows = len(table)
    codes = {name: table[name].codes.astype(np.int64) + 1 for name in names}
    repeating = [n for n in names if len(table[n].values) <= (~table[n].nulls).sum() / 3]
    for key in repeating:
        keyed = np.flatnonzero(codes[key])
        groups = codes[key][keyed]
        first = keyed[np.unique(groups, return_index=True)[1]][groups - 1]
        for name in repeating:
            cells = codes[name][keyed]
            if name == key or (cells != codes[name][first]).mean() > 0.25:
                continue
            width = len(table[name].values) + 1
            pairs, counts = np.unique(groups * width + cells, return_counts=True)
            pairs = pairs[np.argsort(counts, kind="stable")]
            usual = dict(zip((pairs // width).tolist(), (pairs % width).tolist(), strict=True))
            broken = np.zeros(rows, dtype=bool)
            broken[keyed] = np.array([usual[group] for group in sorted(usual)])[groups - 1] != cells
            # Any key nearly determines a column that nearly always holds one value.
            unusual = len(keyed) - np.bincount(cells).max()
            if unusual >= max(0.1 * rows, 10 * broken.sum()):
                yield MinedDependency(key, name), broken


def _equations(table: Table, quantities: Sequence[str]) -> _Found:
    """Tries every candidate on a few rows at once, and then the survivors on all rows."""
    names = [name for name in quantities if decimals(table[name]) <= _EXACT_DECIMALS]
    if len(names) < 3:
        return
    rows = np.linspace(0, len(table) - 1, _SAMPLE).astype(int)
    sample = {name: numbers(table[name])[rows] for name in names}
    candidates: dict[MinedEquation, Floats] = {}
    with np.errstate(all="ignore"):
        for a, b in combinations(names, 2):
            candidates[MinedEquation("", "+", (a, b))] = sample[a] + sample[b]
            candidates[MinedEquation("", "*", (a, b))] = sample[a] * sample[b]
        for a, b in permutations(names, 2):
            for scale in (1, 100, 1000, 100_000):
                candidates[MinedEquation("", "/", (a, b), scale)] = scale * sample[a] / sample[b]
        for start, stop in combinations(range(len(quantities) + 1), 2):
            if len(run := tuple(quantities[start:stop])) > 2 and set(run) <= set(names):
                candidates[MinedEquation("", "+", run)] = np.sum([sample[n] for n in run], axis=0)
    shapes, computed = list(candidates), np.array(list(candidates.values()))
    for name in names:
        unit = 10.0 ** -decimals(table[name])
        gaps = np.abs(computed - sample[name])
        fits = ((gaps <= unit).sum(axis=1) >= _SAMPLE // 3) & ((gaps > unit).sum(axis=1) <= 1)
        for at in np.flatnonzero(fits).tolist():
            equation = replace(shapes[at], result=name)
            if name not in equation.operands and _is_informative(table, equation):
                gap = np.abs(equation.solve(table, name) - numbers(table[name]))
                yield equation, gap > unit / 100


def _is_informative(table: Table, equation: MinedEquation) -> bool:
    """Whether the result is more than a copy of one operand, or rounded to nearly nothing."""
    result = numbers(table[equation.result])
    known = np.isfinite(result)
    is_copy = any((numbers(table[n]) == result)[known].mean() > 0.5 for n in equation.operands)
    units = np.median(np.abs(result[known])) * 10 ** decimals(table[equation.result])
    return not is_copy and bool(units >= 20)


def _power_laws(table: Table, names: Sequence[str]) -> _Found:
    """Only for measurements with many digits, which look the same in a unit ten times smaller."""
    positive = [name for name in names if np.isfinite(magnitudes(table[name])).mean() > 0.9]
    precise = [name for name in positive if _usual_digits(table[name]) >= _MANY_DIGITS]
    for name, witness in product(precise, positive):
        if name == witness:
            continue
        laws = [PowerLaw(name, witness, power) for power in (1, 2, 0.5)]
        law = min(laws, key=lambda each: float(np.nanstd(each.residuals(table))))
        residuals = law.residuals(table)
        if np.nanstd(residuals) < 0.4 * np.nanstd(magnitudes(table[name])):
            low, high = np.nanquantile(residuals, [0.008, 0.992])
            if high - low <= _WIDEST_BAND:
                yield law, (residuals < low - 0.02) | (residuals > high + 0.02)


def _usual_digits(column: Column) -> float:
    sample = column.values[:: 1 + len(column.values) // 60]
    return float(np.median([len(text.replace(".", "").lstrip("0")) for text in sample]))


def _inequalities(table: Table, names: Sequence[str]) -> _Found:
    """Between neighbours that are written alike. Either their names say which is the greater, or
    their ratio keeps so far from one that exchanged rows are a mirror image of the others."""
    shuffled = np.argsort(np.arange(len(table)) * 0.6180339887 % 1)
    for low, high in permutations(names, 2):
        apart = abs(table.names.index(low) - table.names.index(high))
        if apart > 2 or decimals(table[low]) != decimals(table[high]):
            continue
        lows, highs = numbers(table[low]), numbers(table[high])
        by_chance = (lows > highs[shuffled]).mean()
        if (lows < highs).mean() < 0.6 or by_chance < 0.15 or (lows > highs).mean() > 0.002:
            continue
        ratios = magnitudes(table[high]) - magnitudes(table[low])
        near, far = np.quantile(np.nan_to_num(ratios), [0.05, 0.95])
        if near > (far - near) / 3 or _LOWER.search(low) or _UPPER.search(high):
            yield Inequality(low, high), lows > highs
