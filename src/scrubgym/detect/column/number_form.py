"""Numbers written in another way than the rest of their column."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.number_style import amount, column_mark, own_form, whole_digits
from scrubgym.detect.column.profile import Profile, profile
from scrubgym.detect.column.units import known_unit, unit_name
from scrubgym.detect.finding import Kind
from scrubgym.ops.numbers import FormatNumbers
from scrubgym.table import Column, ColumnRule
from scrubgym.table.numbers import Amount, DecimalMark, read_number, scaled

_PHONE = re.compile(r"\+9{1,3}(?: 9+){2}")
_ZERO_LED = re.compile("-?0[0-9]")
_MOST_SKELETONS = 5000
_STRAY_SIGNS = 10
"""So many percentages, all of the size of the fractions around them, are those fractions."""


@each_column(Kind.NUMBER_FORM)
def number_form(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen, declared = profile(column), rule.type in ("integer", "number")
    if not declared and (rule.type or seen.content != "number"):
        return
    if not seen.unplain or len(seen.skeletons) > _MOST_SKELETONS:
        return
    if not declared and any(map(_PHONE.match, seen.unplain)):
        return
    mark = column_mark(seen)
    amounts = {shape: found for shape in seen.skeletons if (found := amount(shape, mark))}
    units: Counter[str] = Counter()
    for shape, found in amounts.items():
        units[found.unit] += seen.skeletons[shape]
    if not amounts or (op := own_form(seen, amounts, mark, units, declared)) is None:
        return
    odd = [shape for shape in amounts if _rewritten(op, shape) != shape]
    if op.thousands and not any(a.thousands and whole_digits(a) == 4 for a in amounts.values()):
        # Many styles group five digits and not four.
        odd = [s for s in odd if _rewritten(op, s) != s.replace("9999", f"9{op.thousands}999")]
    values = seen.having(odd)
    judge = _Judge(seen, amounts, units, op, values, declared)
    for value in values:
        if (found := amount(value, mark)) and not _ZERO_LED.match(found.plain):
            yield judge.fix(value, found)


class _Judge:
    """How sure it is that a number says the same in its column's form."""

    def __init__(
        self,
        seen: Profile,
        amounts: dict[str, Amount],
        units: Counter[str],
        op: FormatNumbers,
        odd: list[str],
        declared: bool,
    ) -> None:
        self.op, self.units, self.declared = op, units, declared
        self.affixes = op.prefix, op.suffix
        self.reason = f"unit: {unit_name(op.units[0])}" if op.units else ""
        sample = [found for value in seen.sample if (found := amount(value, op.decimal))]
        bare = [abs(float(found.plain)) for found in sample if not found.unit]
        self.sizes = [abs(float(found.plain)) for found in sample if found.unit]
        self.fits, self.fractions = _fits(odd, op.decimal, bare), bool(bare) and max(bare) <= 1
        self.minus = any(
            found.plain[0] == "-" and "(" not in shape and shape[-1] != "-"
            for shape, found in amounts.items()
        )
        self.bracketed = sum(count for shape, count in seen.skeletons.items() if "(" in shape)
        self.thousandths = any(found.decimals == 3 for found in amounts.values())

    def fix(self, value: str, found: Amount) -> Fix:
        doubt = self._by_marks(value, found)
        if not (doubt or self.fits) and self.fractions and _is_percentage(found):
            return Fix(value, scaled(found.plain, 0.01), 0.95, "per cent among fractions")
        doubt = doubt or self._by_unit(found)
        new = _rewritten(self.op, value)
        return Fix(value, new, doubt or 0.98, self.reason, lossless=not doubt, rule=self.op)

    def _by_marks(self, value: str, found: Amount) -> float | None:
        """The confidence, if a sign or a separator may mean something else."""
        thousands = self.op.thousands
        if "(" in value and not (self.minus or self.declared):
            # With no minus sign in sight, brackets may be the column's way, or mark a footnote.
            plain = found.decimals and not (any(self.affixes) or thousands)
            return 0.85 if plain and self.bracketed < 3 else 0.4
        if value[-1] == "-" and not (found.decimals or self.declared):
            return 0.5  # A grade, or a range with an open end.
        if thousands and thousands in value and not found.thousands:
            return 0.5  # The column groups digits with this mark, so one may be lost: 4,50.
        either = read_number(value, ".") and read_number(value, ",")
        return 0.5 if either and self.thousandths and found.thousands != thousands else None

    def _by_unit(self, found: Amount) -> float | None:
        """The confidence, if a unit is added or dropped rather than respelt."""
        unit, bare = found.unit, self.units[""]
        if not unit:
            if not any(self.affixes):
                return None
            least, most = min(self.sizes, default=0), max(self.sizes, default=0)
            alike = least / 2 < abs(float(found.plain)) <= 2 * most
            return 0.82 if alike and bare < 0.1 * self.units.total() else 0.5
        if not self.fits:
            return 0.4
        if self.fractions and _is_percentage(found) and self.units[unit] < _STRAY_SIGNS:
            return 0.5  # 0.5% may be 0.005.
        if (found.prefix, found.suffix) != self.affixes and not _is_understood(found):
            # A remark after the unit, or a word that may be no unit at all.
            label = not (any(self.affixes) or found.prefix) and _ends_in_a_label(unit)
            return 0.88 if label else 0.6
        if any(self.affixes) or not bare:
            return None
        # Nothing proves that the bare numbers are in this unit, or that one letter is a unit:
        # 40m may be millions, and 1990s a decade.
        if len(found.suffix) == 1 and unit.isalpha() and (self.units[unit] < 3 or unit in "ms"):
            return 0.5
        return 0.98 if found.prefix else 0.95


def _is_percentage(found: Amount) -> bool:
    return bool(found.unit) and unit_name(found.unit) == "%"


def _is_understood(found: Amount) -> bool:
    """Whether the affixes name one unit or currency, and say nothing more."""
    return " " not in unit_name(found.unit) if found.prefix else bool(known_unit(found.unit))


def _ends_in_a_label(unit: str) -> bool:
    """`kg Gift Box`. Words in lower case may change the amount: `kg each`, `miles per hour`."""
    first, *rest = unit.split()
    return bool(known_unit(first) and rest) and " ".join(rest).istitle()


def _rewritten(op: FormatNumbers, value: str) -> str | None:
    try:
        return op.rewrite(value) if value == value.strip() else value
    except ValueError:
        return value


def _fits(values: list[str], mark: DecimalMark, usual: list[float]) -> bool:
    """Whether the numbers that carry a unit are of the size of those that do not."""
    sizes = [abs(float(a.plain)) for v in values[:200] if (a := amount(v, mark)) and a.unit]
    if not sizes or len(usual) < 3:
        return True
    above = sum(size > other for size in sizes for other in usual) / len(sizes) / len(usual)
    apart = abs(above - 0.5) > max(0.3, (1 / len(sizes) + 1 / len(usual)) ** 0.5)
    return not apart and min(usual) / 3 <= median(sizes) <= max(usual) * 4
