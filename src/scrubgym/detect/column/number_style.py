"""The way in which a column mostly writes its numbers."""

from collections import Counter

from scrubgym.detect.column.profile import Profile
from scrubgym.detect.column.units import known_unit, unit_name
from scrubgym.ops.numbers import FormatNumbers
from scrubgym.table.numbers import Amount, DecimalMark, read_number

_OWN_FORM = 0.75


def column_mark(seen: Profile) -> DecimalMark:
    balance = sum(
        count * (bool(read_number(skeleton, ",")) - bool(read_number(skeleton, ".")))
        for skeleton, count in seen.skeletons.items()
    )
    return "," if balance > 0 else "."


def amount(text: str, mark: DecimalMark) -> Amount | None:
    return read_number(text, mark) or read_number(text, "," if mark == "." else ".")


def whole_digits(found: Amount) -> int:
    return len(found.plain.lstrip("-").partition(".")[0])


def own_form(
    seen: Profile, amounts: dict[str, Amount], mark: DecimalMark, units: Counter[str], bare: bool
) -> FormatNumbers | None:
    """The op that writes numbers as the column mostly does."""
    names: Counter[str] = Counter()
    for unit, count in units.items():
        if unit:
            names[unit_name(unit)] += count
    name = max(names, key=lambda name: (bool(known_unit(name)), names[name]), default="")
    rivals = [other for other in names if other != name and known_unit(other)]
    several = rivals or names[name] < 0.8 * names.total()
    if several and units[""] < 0.5 * units.total():
        return None
    # Beside another unit, or as a single letter (12A, 5k), an affix says something about its row.
    droppable = not several and (known_unit(name) or len(name) > 2)
    spellings = tuple(u for u in units if u and droppable and unit_name(u) == name)
    affixes: Counter[tuple[str, str]] = Counter()
    groupings: Counter[str] = Counter({"": 0})
    long = sum(seen.skeletons[s] for s, a in amounts.items() if whole_digits(a) > 4) >= 5
    short_grouped = any(a.thousands and whole_digits(a) == 4 for a in amounts.values())
    for shape, found in amounts.items():
        affixes[found.prefix, found.suffix] += seen.skeletons[shape]
        if whole_digits(found) > 3 + (long and not short_grouped):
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
