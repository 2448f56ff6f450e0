"""The ways in which people write that a value is missing."""

import re
from string import ascii_letters, digits

from scrubgym.table.column import Cell, Column, Mask, per_column

_NULL_TOKENS = frozenset({"n/a", "n.a.", "#n/a", "#na", "<na>", "null", "(null)", "\\n", "nan"})
_NULL_WORDS = frozenset(
    {"na", "n.a", "none", "nil", "nat", "missing", "unknown", "undefined", "empty", "blank"}
    | {"(blank)", "(none)", "not available", "no data", "tbd", "n/d", "#value!", "#ref!", "#div/0!"}
)
_NO_NULL_START = frozenset(ascii_letters + digits) - set("nN")
_MARKS = "-–—?.*_"
_SENTINEL = re.compile(r"(?:-9+|-1|9{3,})(?:\.0+)?|0000-00-00|9999-12-31|1900-01-01")


def is_null(cell: Cell) -> bool:
    """Blank, or a token such as `N/A` that means nothing else in any column."""
    # Nan is a name and a province; NaN, nan and NAN are what programs write.
    word = (cell or "").strip()
    return not word or (word.lower() in _NULL_TOKENS and word != "Nan")


def may_be_null(cell: Cell) -> bool:
    """Also `NA`, `None`, `-` and the like, which can be a country, a level or a grade."""
    word = (cell or "").strip().lower()
    return word in _NULL_WORDS or not word.strip(_MARKS) or (word in _NULL_TOKENS and is_null(cell))


def is_sentinel(text: str) -> bool:
    """A number or date such as `-999`, which means missing where it lies far from the rest."""
    return bool(_SENTINEL.fullmatch(text.strip()))


@per_column
def missing(column: Column) -> Mask:
    """Which cells pass `is_null`."""
    # The first character settles it for most cells of most tables, and spares them the call.
    return column.spread([v[:1] not in _NO_NULL_START and is_null(v) for v in column.values], True)
