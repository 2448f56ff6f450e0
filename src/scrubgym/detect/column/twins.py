"""Rare values that differ from a frequent one only in spaces, punctuation or accents."""

import re
import unicodedata
from collections.abc import Iterator

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import is_address, profile
from scrubgym.detect.finding import Kind
from scrubgym.table import Column, ColumnRule

# Between digits a mark counts, as does one at an end: 1.5 is not 15, and A- is not A.
_IGNORED = re.compile(
    r"(?<=[a-z])[ .,_'’-]+(?=[a-z])|(?<=\.[a-z])\.$|[\u0300-\u036f]", re.MULTILINE
)
_TWO_NAMES = re.compile("[A-Z][a-z]+ [A-Z][a-z]+")
_OUTNUMBERS = 4
_MOST_VALUES = 50_000


@each_column(Kind.TEXT_FORM)
def twins(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if rule.allowed or len(seen.values) > _MOST_VALUES or max(seen.counts) < _OUTNUMBERS:
        return
    if seen.content != "text":
        return
    keys = _IGNORED.sub("", unicodedata.normalize("NFD", seen.text).lower()).split("\n")
    if len(set(keys)) == len(keys):
        return
    ranked = sorted(zip(seen.counts, keys, seen.values, strict=True), key=lambda entry: entry[0])
    usual = {key: value for _, key, value in ranked}
    for count, key, value in ranked:
        best = usual[key]
        if value.lower() != best.lower() and seen.count[best] >= _OUTNUMBERS * count:
            # Accents get lost and are seldom added; a short code or an address means its marks.
            richer = best.isascii() and not value.replace("’", "").isascii()
            exact = is_address(value) or (len(key) <= 3 and "." not in value and " " not in value)
            # New Castle is another town than Newcastle.
            parted = " " not in best and bool(_TWO_NAMES.fullmatch(value))
            yield Fix(value, best, 0.5 if richer or exact or parted else 0.9)
