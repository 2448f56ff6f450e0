"""Numbers written in another way than the rest of their column."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

from scrubgym.detect.candidates import Rewrite, each_column
from scrubgym.detect.finding import Kind
from scrubgym.detect.profile import Profile, profile
from scrubgym.detect.units import currency_inside, known_unit, read_amount, unit_name
from scrubgym.ops.numbers import FormatNumbers
from scrubgym.table import Column, ColumnRule
from scrubgym.table.numbers import Amount, denoised, read_number, scaled

_PHONE = re.compile(r"\+9{1,3}(?: 9+){2}")
_ZERO_LED = re.compile("-?0[0-9]")
_MOST_SKELETONS = 5000
_OWN_FORM = 0.75
_MANY = 10


@each_column(Kind.NUMBER_FORM)
def number_form(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Each number with the marks, the sign and the unit that its column mostly writes."""
    seen, declared = profile(column), rule.type in ("integer", "number")
    if not declared and (rule.type or seen.content != "number"):
        return
    if not seen.unplain or len(seen.skeletons) > _MOST_SKELETONS:
        return
    if not declared and any(map(_PHONE.match, seen.unplain)):
        return
    mark = seen.decimal_mark
    amounts = {shape: found for shape in seen.skeletons if (found := read_amount(shape, mark))}
    units: Counter[str] = Counter()
    for shape, found in amounts.items():
        units[found.unit] += seen.skeletons[shape]
    if not amounts or (op := _main_form(seen, amounts, units, declared)) is None:
        return
    odd = [shape for shape in amounts if _rewritten(op, shape) != shape]
    if op.thousands and not _groups_four_digits(amounts):
        # Many styles group five digits and not four.
        odd = [s for s in odd if _rewritten(op, s) != s.replace("9999", f"9{op.thousands}999")]
    if values := seen.having(odd):
        notation = _ColumnNotation(seen, amounts, units, op, values, declared)
        for value in values:
            if (amount := read_amount(value, mark)) and not _ZERO_LED.match(amount.plain):
                yield notation.rewrite(value, amount)


def _whole_digits(amount: Amount) -> int:
    return len(amount.plain.lstrip("-").partition(".")[0])


def _groups_four_digits(amounts: dict[str, Amount]) -> bool:
    return any(amount.thousands and _whole_digits(amount) == 4 for amount in amounts.values())


def _main_form(
    seen: Profile, amounts: dict[str, Amount], units: Counter[str], bare: bool
) -> FormatNumbers | None:
    """The op that writes numbers as the column mostly does, or with no affix if `bare`."""
    names: Counter[str] = Counter()
    for unit, count in units.items():
        if unit:
            names[unit_name(unit)] += count
    name = max(names, key=lambda name: (bool(known_unit(name)), names[name]), default="")
    rivals = [other for other in names if other != name and known_unit(other)]
    has_several = rivals or names[name] < 0.8 * names.total()
    is_mostly_bare = units[""] >= 0.5 * units.total()
    if has_several and not is_mostly_bare:
        return None
    # Beside another unit, or as a single letter (12A, 5k), an affix says something about its row.
    droppable = not has_several and (known_unit(name) or len(name) > 2)
    affixes: Counter[tuple[str, str]] = Counter()
    groupings: Counter[str] = Counter({"": 0})
    has_long = sum(seen.skeletons[s] for s, a in amounts.items() if _whole_digits(a) > 4) >= 5
    ungrouped = 3 + (has_long and not _groups_four_digits(amounts))
    for shape, found in amounts.items():
        affixes[found.prefix, found.suffix] += seen.skeletons[shape]
        if _whole_digits(found) > ungrouped:
            groupings[found.thousands] += seen.skeletons[shape]
    (prefix, suffix), count = affixes.most_common(1)[0]
    if bare or count < _OWN_FORM * affixes.total():
        prefix = suffix = ""
    if not bare and not (prefix or suffix) and not is_mostly_bare:
        if not known_unit(name) and not any(found.prefix for found in amounts.values()):
            return None
    elif (prefix or suffix) and not droppable:
        return None
    thousands = "" if bare else groupings.most_common(1)[0][0]
    return FormatNumbers(
        column="",
        decimal=seen.decimal_mark,
        thousands=thousands if thousands != seen.decimal_mark else "",
        prefix=prefix,
        suffix=suffix,
        units=tuple(unit for unit in units if unit and droppable and unit_name(unit) == name),
        decimals=seen.decimals if is_mostly_bare and seen.decimal_mark == "." else None,
    )


def _rewritten(op: FormatNumbers, value: str) -> str | None:
    inside = currency_inside(value)
    try:
        new = op.rewrite(inside) if value == value.strip() else inside
    except ValueError:
        return value
    return value if new == inside else new


class _ColumnNotation:
    """What a column's numbers show of how its odd ones are to be read."""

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
        sample = [found for value in seen.sample if (found := read_amount(value, op.decimal))]
        bare = [abs(float(found.plain)) for found in sample if not found.unit]
        self.sizes = [abs(float(found.plain)) for found in sample if found.unit]
        affixed = [a for value in odd[:200] if (a := read_amount(value, op.decimal)) and a.unit]
        self.fits = _are_alike([abs(float(amount.plain)) for amount in affixed], bare)
        self.holds_fractions = bool(bare) and max(bare) <= 1
        also_bare = sum(denoised(amount.plain) in seen.count for amount in affixed)
        self.affix_is_idle = also_bare >= max(_MANY, _OWN_FORM * len(affixed))
        self.has_minus = any(
            found.plain[0] == "-" and "(" not in shape and shape[-1] != "-"
            for shape, found in amounts.items()
        )
        self.bracketed = sum(count for shape, count in seen.skeletons.items() if "(" in shape)
        self.has_thousandths = any(found.decimals == 3 for found in amounts.values())

    def rewrite(self, value: str, amount: Amount) -> Rewrite:
        """The candidate for one odd value."""
        ambiguous = self._marks_are_ambiguous(value, amount)
        is_percentage = bool(amount.unit) and unit_name(amount.unit) == "%"
        if is_percentage and self.holds_fractions and not self.affix_is_idle:
            # The sign is dropped from 0.5% only where many such numbers also stand without it.
            doubt = {"ambiguous": ambiguous or abs(float(amount.plain)) <= 1}
            return Rewrite(value, scaled(amount.plain, 0.01), doubt, "per cent among fractions")
        ambiguous |= self._unit_is_ambiguous(amount)
        features = {"ambiguous": ambiguous, "bare_share": self.units[""] / self.units.total()}
        brackets_are_proved = "(" not in value or self.has_minus or self.declared
        lossless = brackets_are_proved and not ambiguous
        declared = self.declared and not ambiguous
        new = _rewritten(self.op, value)
        return Rewrite(value, new, features, self.reason, self.op, lossless, declared)

    def _marks_are_ambiguous(self, value: str, amount: Amount) -> bool:
        thousands = self.op.thousands
        if "(" in value and not (self.has_minus or self.declared):
            # With no minus sign in sight, brackets may be the column's way, or mark a footnote.
            is_plain = amount.decimals and not (any(self.affixes) or thousands)
            return not is_plain or self.bracketed > 2
        if value[-1] == "-" and not (amount.decimals or self.declared):
            return True  # A grade, or a range with an open end.
        if thousands and thousands in value and not amount.thousands:
            return True  # The column groups digits with this mark, so one may be lost: 4,50.
        reads_both_ways = read_number(value, ".") and read_number(value, ",")
        return bool(reads_both_ways and self.has_thousandths and amount.thousands != thousands)

    def _unit_is_ambiguous(self, amount: Amount) -> bool:
        unit, bare = amount.unit, self.units[""]
        if not unit:
            least, most = min(self.sizes, default=0), max(self.sizes, default=0)
            is_alike = least / 2 < abs(float(amount.plain)) <= 2 * most
            return any(self.affixes) and not (is_alike and bare < 0.1 * self.units.total())
        is_understood = " " not in unit_name(unit) if amount.prefix else known_unit(unit)
        if not self.fits or not (is_understood or (amount.prefix, amount.suffix) == self.affixes):
            return True  # Another size; a remark after the unit; a word that may be no unit.
        # 40m may be millions, and 1990s a decade.
        is_a_letter = len(amount.suffix) == 1 and unit.isalpha() and not any(self.affixes)
        return is_a_letter and bool(bare) and (self.units[unit] < 3 or unit in "ms")


def _are_alike(sizes: list[float], usual: list[float]) -> bool:
    """Whether the numbers that carry a unit are of the size of those that do not."""
    if not sizes or len(usual) < 3:
        return True
    # The Mann-Whitney statistic.
    above = sum(size > other for size in sizes for other in usual) / len(sizes) / len(usual)
    are_apart = abs(above - 0.5) > max(0.3, (1 / len(sizes) + 1 / len(usual)) ** 0.5)
    return not are_apart and min(usual) / 3 <= median(sizes) <= max(usual) * 4
