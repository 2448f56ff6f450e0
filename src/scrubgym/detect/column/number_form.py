"""Numbers written in another way than the rest of their column."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import Profile, profile
from scrubgym.detect.column.units import known_unit
from scrubgym.detect.finding import Kind
from scrubgym.ops.numbers import FormatNumbers
from scrubgym.table import Column, ColumnRule
from scrubgym.table.numbers import Amount, DecimalMark, read_number, scaled

_PHONE = re.compile(r"\+9{1,3}(?: 9+){2}")
_OWN_FORM = 0.75
_MOST_SKELETONS = 5000


def column_mark(seen: Profile) -> DecimalMark:
    balance = sum(
        count * (bool(read_number(skeleton, ",")) - bool(read_number(skeleton, ".")))
        for skeleton, count in seen.skeletons.items()
    )
    return "," if balance > 0 else "."


def amount(text: str, mark: DecimalMark) -> Amount | None:
    return read_number(text, mark) or read_number(text, "," if mark == "." else ".")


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
    if not amounts or (op := _own_form(seen, amounts, mark, units, declared)) is None:
        return
    odd = [shape for shape in amounts if _rewritten(op, shape) != shape]
    if op.thousands and not any(a.thousands and _digits(a) == 4 for a in amounts.values()):
        # Many styles group five digits and not four.
        odd = [s for s in odd if _rewritten(op, s) != s.replace("9999", f"9{op.thousands}999")]
    usual = [abs(float(a.plain)) for v in seen.sample if (a := amount(v, mark)) and not a.unit]
    sizes = [abs(float(a.plain)) for v in seen.sample if (a := amount(v, mark)) and a.unit]
    values = seen.having(odd)
    fits = _fits(values, mark, usual)
    minus = any(found.plain[0] == "-" and "(" not in shape for shape, found in amounts.items())
    few = sum(count for shape, count in seen.skeletons.items() if "(" in shape) < 3
    reason = f"unit: {_name(op.units[0])}" if op.units else ""
    for value in values:
        if not (found := amount(value, mark)):
            continue
        new, unit = _rewritten(op, value), found.unit
        if "(" in value and not (minus or declared):
            # With no minus sign in sight, brackets may be the column's way, or mark a footnote.
            plain = found.decimals and not (op.prefix or op.suffix or op.thousands) and few
            yield Fix(value, new, 0.85 if plain else 0.4, reason, rule=op)
        elif op.thousands and op.thousands in value and not found.thousands:
            # The column groups digits with this mark, so a digit may be lost: 4,500 as 4,50.
            yield Fix(value, new, 0.5, reason, rule=op)
        elif not unit and (op.prefix or op.suffix):
            rare = units[""] < 0.1 * units.total()
            alike = min(sizes, default=0) / 2 < abs(float(found.plain)) <= 2 * max(sizes, default=0)
            yield Fix(value, new, 0.82 if rare and alike else 0.5, reason, rule=op)
        elif unit and not fits:
            if _name(unit) == "%" and usual and max(usual) <= 1:
                yield Fix(value, scaled(found.plain, 0.01), 0.95, "per cent among fractions")
            else:
                yield Fix(value, new, 0.4, reason, rule=op)
        elif unit and not (known_unit(unit) or found.prefix):
            # A remark after the unit, or a word that may be no unit at all.
            yield Fix(value, new, 0.88 if known_unit(unit.split()[0]) else 0.6, reason, rule=op)
        elif unit and units[""] > 0.5 * units.total() and not found.prefix:
            # Nothing proves that the bare numbers are in this unit, or that one letter is a unit.
            slip = len(found.suffix) == 1 and unit.isalpha() and units[unit] < 3
            yield Fix(value, new, 0.5 if slip else 0.95, reason, rule=op)
        else:
            yield Fix(value, new, 0.98, reason, lossless=True, rule=op)


def _digits(found: Amount) -> int:
    return len(found.plain.lstrip("-").partition(".")[0])


def _name(unit: str) -> str:
    word = unit.split()[0]
    known = known_unit(word)
    return known.name if known else word.lower().rstrip(".")


def _own_form(
    seen: Profile, amounts: dict[str, Amount], mark: DecimalMark, units: Counter[str], bare: bool
) -> FormatNumbers | None:
    """The op that writes numbers as the column mostly does."""
    names: Counter[str] = Counter()
    for unit, count in units.items():
        if unit:
            names[_name(unit)] += count
    name = max(names, key=lambda name: (bool(known_unit(name)), names[name]), default="")
    rivals = [other for other in names if other != name and known_unit(other)]
    several = rivals or names[name] < 0.8 * names.total()
    if several and units[""] < 0.5 * units.total():
        return None
    # Beside another unit, or as a single letter (12A, 5k), an affix says something about its row.
    droppable = not several and (known_unit(name) or len(name) > 2)
    spellings = tuple(u for u in units if u and droppable and _name(u) == name)
    affixes: Counter[tuple[str, str]] = Counter()
    groupings: Counter[str] = Counter({"": 0})
    long = sum(seen.skeletons[s] for s, a in amounts.items() if _digits(a) > 4) >= 5
    short_grouped = any(a.thousands and _digits(a) == 4 for a in amounts.values())
    for shape, found in amounts.items():
        affixes[found.prefix, found.suffix] += seen.skeletons[shape]
        if _digits(found) > 3 + (long and not short_grouped):
            groupings[found.thousands] += seen.skeletons[shape]
    (prefix, suffix), count = affixes.most_common(1)[0]
    if bare or count < _OWN_FORM * affixes.total():
        prefix = suffix = ""
    if not bare and not (prefix or suffix) and units[""] < 0.5 * units.total():
        if not known_unit(name) and not any(found.prefix for found in amounts.values()):
            return None
    elif (prefix or suffix) and not droppable:
        return None
    thousands = "" if bare else groupings.most_common(1)[0][0]
    return FormatNumbers(
        column="",
        decimal=mark,
        thousands=thousands if thousands != mark else "",
        prefix=prefix,
        suffix=suffix,
        units=spellings,
        decimals=seen.decimals if units[""] >= 0.5 * units.total() and mark == "." else None,
    )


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
