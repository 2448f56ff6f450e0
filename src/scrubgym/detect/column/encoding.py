"""Text that was saved as UTF-8 and read in another encoding."""

import re
from collections.abc import Iterator

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import profile
from scrubgym.detect.finding import Kind
from scrubgym.ops.text import Decode, decoded
from scrubgym.table import Column, ColumnRule

_TRAILING = bytes(range(0x80, 0xC0))
# A lead byte and a continuation byte, as Latin-1, Windows-1252 or 1251 and Mac Roman show them.
_GARBLED = re.compile(
    f"[Â-ô][\x80-\xbf{_TRAILING.decode('cp1252', 'ignore')}]|Ã |‚Ä"
    f"|[√¬][{_TRAILING.decode('mac_roman')}]|Р[{_TRAILING.decode('cp1251', 'ignore')}][РС]"
)


@each_column(Kind.ENCODING)
def encoding(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if not seen.text.isascii() and _GARBLED.search(seen.text):
        decode = Decode(column="")
        # First of all repairs: the second half of "à" looks like white space to trim.
        for value in filter(_GARBLED.search, seen.values):
            yield Fix(value, decoded(value), 0.998, lossless=True, rule=decode)
