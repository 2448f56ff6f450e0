"""Codes of a fixed length that are punctuated otherwise than the rest, or have lost their zeros."""

import re
from collections.abc import Iterator
from itertools import filterfalse

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import Profile, profile
from scrubgym.detect.finding import Kind
from scrubgym.table import Column, ColumnRule
from scrubgym.table.dates import readings
from scrubgym.table.numbers import is_amount

_PUNCTUATED = re.compile(r"[9 ()./-]+")
_RUN = re.compile("9+")
_FEWEST = 6
_SHORTEST_CODE = 4
_SHORTEST_PUNCTUATED = 7
_OWN = 0.7


@each_column(Kind.TEXT_FORM)
def layout(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if len(seen.skeletons) < 2 or seen.content == "date" or rule.type not in (None, "text"):
        return
    main = max(seen.skeletons, key=seen.skeletons.__getitem__)
    if seen.skeletons[main] < max(_FEWEST, _OWN * seen.filled) or not _PUNCTUATED.fullmatch(main):
        return
    if main.count("9") >= _SHORTEST_PUNCTUATED and (main.isdigit() or not is_amount(main)):
        yield from _repunctuated(seen, main)
    if main.isdigit() and len(main) >= _SHORTEST_CODE:
        yield from _zero_padded(seen, main)


def _repunctuated(seen: Profile, main: str) -> Iterator[Fix]:
    """`555.010.2233` among `(555) 010-4455`. Digits in other groups say another thing."""
    groups = _RUN.findall(main)

    def fits(shape: str) -> bool:
        if not _PUNCTUATED.fullmatch(shape) or shape.count("9") != main.count("9"):
            return False
        if main.isdigit():
            return not is_amount(shape) and len(_RUN.findall(shape)) > 2
        return shape.isdigit() or _RUN.findall(shape) == groups

    if main.isdigit() or (len(groups) > 2 and "." not in main[-3:]):
        for value in filterfalse(readings, seen.having(filter(fits, seen.skeletons))):
            yield Fix(value, main.replace("9", "{}").format(*filter(str.isdigit, value)), 0.9)


def _zero_padded(seen: Profile, main: str) -> Iterator[Fix]:
    """`2134` among `02139` and `10001`: a spreadsheet took the code for a number."""
    if not (short := seen.having((main[1:], main[2:]))) or "\n0" not in f"\n{seen.text}":
        return
    full = seen.having([main])
    led = {value[:2] for value in full if value[0] == "0"}
    if not led or any(value[0] == "0" for value in short) or f"{main}9" in seen.skeletons:
        return
    # A digit lost anywhere else would not bring the value in among the zero-led codes.
    among = sum(value.zfill(len(main))[:2] in led for value in short) / len(short)
    mostly_led = sum(value[0] == "0" for value in full) > 0.5 * len(full)
    twins = sum(value.zfill(len(main)) in seen.count for value in short) / len(short)
    for value in short:
        new = value.zfill(len(main))
        sure = (new in seen.count and twins > 0.5) or (among > 0.7 and len(short) > 2) or mostly_led
        yield Fix(value, new, 0.88 if sure else 0.6, "leading zero")
