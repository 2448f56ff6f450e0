"""A real table's own cells that look as if an incident had hit them.

An agent could not tell them from ours, and would be charged for mending them, so instances of `sql`
leave them out. Like mining, this shares nothing with the detectors.
"""

import re
from collections.abc import Callable

import numpy as np

from scrubgym.table import Column
from scrubgym.table.column import Indices, Mask, per_column
from scrubgym.table.dates import readings
from scrubgym.truth.mining import NUMBER, TIME_OF_DAY, is_word

_MOJIBAKE = re.compile("[ÃÂ][^ -~]|â€|\ufffd")
_PLACEHOLDER = re.compile(
    r"(?i)na|none|nil|undefined|missing|[-–—?.*]+|-(?:9{3,}|8{4,})(?:\.0+)?"
    r"|(?:(?:9999|0001)[-/]..[-/]..|1899[-/]12[-/]3[01]|1900[-/]01[-/]01)(?:[ T].*)?"
    r"|(?:..?/..?/(?:9999|0001)|12/3[01]/1899|0?1/0?1/1900)(?: .*)?"
)
"""A word, number or day that stands for null."""
_EXPORT_MARK = re.compile(r"""&#?\w+;|%20|_x000D_|</\w+>|<br|\\['/,rn]|[,;|]$|^['=]|^".*"$""")
_DIGIT, _LETTER = re.compile("[0-9]"), re.compile("[A-Za-z]")
_LONG_WORD = re.compile(r"[A-Za-z]{5,}")
_NINES = re.compile(r"9{3,}(?:\.[09]+)?")
_DAY_PARTS = re.compile(r"[0-9]+|[A-Za-z]+")
_MARKS = re.compile(r"[\W_]+")
_STRAY_SHARE = 0.1


@per_column
def odd_forms(column: Column) -> Indices:
    """The positions of mojibake, and of the cells in another case, width or date format."""
    if not column.values:
        return np.array([], dtype=np.int64)
    is_garbled = _where(column, _MOJIBAKE.search)
    return np.flatnonzero(column.spread(is_garbled | _in_another_form(column), False))


@per_column
def oddities(column: Column) -> Indices:
    """The positions of odd forms, and of odd values: a placeholder for null, a mark of an export, a
    text or a sentinel among numbers, a rare sign, and a label in a rarer punctuation or case."""
    odd = _where(column, _PLACEHOLDER.fullmatch) | _where(column, _EXPORT_MARK.search)
    is_number = _where(column, NUMBER.fullmatch)
    if column.counts[is_number].sum() > column.counts.sum() / 2:
        odd |= ~is_number | _odd_numbers(column, is_number)
    else:
        odd |= _variants(column) | _words_among_figures(column)
        if column.counts[_where(column, _is_mixed)].sum() > column.counts.sum() / 2:
            odd |= _where(column, _is_flattened)
    return np.union1d(odd_forms(column), np.flatnonzero(column.spread(odd, False)))


def _where(column: Column, test: Callable[[str], object]) -> Mask:
    """By value: whether it passes a test."""
    return np.array([bool(test(value)) for value in column.values], dtype=bool)


def _is_mixed(text: str) -> bool:
    return _case(text) == "mixed"


def _is_flattened(text: str) -> bool:
    """Whether it is in one case throughout, and by a long word shows that it is no acronym."""
    return not _is_mixed(text) and any(map(is_word, _LONG_WORD.findall(text)))


def _odd_numbers(column: Column, is_number: Mask) -> Mask:
    """By value: a sentinel such as -1 or 999.9, and a rare sign."""
    values = np.array(np.where(is_number, column.values, "nan"), dtype=float)
    odd = np.zeros(len(values), dtype=bool)
    for side, other in ((values < 0, values > 0), (values > 0, values < 0)):
        is_rare = column.counts[side].sum() < _STRAY_SHARE * column.counts[other].sum()
        is_sentinel = side.sum() <= 2 < other.sum()
        if is_rare or is_sentinel:
            odd |= side
    greatest = int(np.nanargmax(values))
    if column.counts[greatest] > 1 and _NINES.fullmatch(column.values[greatest]):
        odd[greatest] = True
    return odd


def _words_among_figures(column: Column) -> Mask:
    """By value: whether it has letters beside its digits, where most with digits have none."""
    has_digits, has_letters = _where(column, _DIGIT.search), _where(column, _LETTER.search)
    is_rare = column.counts[has_digits & has_letters].sum() < column.counts[has_digits].sum() / 2
    return np.asarray(has_digits & has_letters & is_rare)


def _variants(column: Column) -> Mask:
    """By value: whether a commoner one differs from it only in spaces and punctuation."""
    seen: set[str] = set()
    odd = np.zeros(len(column.values), dtype=bool)
    for code in np.argsort(-column.counts, kind="stable").tolist():
        fingerprint = _MARKS.sub("", column.values[code])
        odd[code] = fingerprint in seen and not fingerprint.isdigit()
        seen.add(fingerprint)
    return odd


def _in_another_form(column: Column) -> Mask:
    """By value: a code of another width, a day in another format, or a text in another case."""
    values = column.values
    forms: list[str | None]
    if "".join(values).isdigit() and any(re.match("0[0-9]", value) for value in values):
        forms = [str(len(value)) for value in values]
    elif all(readings(TIME_OF_DAY.sub("", value)) for value in values[:3]):
        days = (TIME_OF_DAY.sub("", re.sub("[0-9]{4}", "#", value)) for value in values)
        forms = [_DAY_PARTS.sub("_", day) for day in days]
    else:
        forms = [_case(value) for value in values]
    by_value = Column.of(forms)
    cells = np.bincount(by_value.codes + 1, column.counts)[1:]
    # Among words in mixed case, one in capitals may be an acronym, and is no rule's to change.
    if not len(cells) or by_value.values[usual := int(cells.argmax())] == "mixed":
        return np.zeros(len(values), dtype=bool)
    return np.asarray((by_value.codes != usual) & ~by_value.nulls)


def _case(text: str) -> str | None:
    if text.upper() == text.lower():
        return None
    if text.isupper():
        return "upper"
    return "lower" if text.islower() else "mixed"
