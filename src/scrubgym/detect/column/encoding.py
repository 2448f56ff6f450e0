"""Text that was read in the wrong encoding, or still wears the escapes of another format."""

import html
import re
import unicodedata
from collections.abc import Iterator

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import Profile, profile
from scrubgym.detect.finding import Kind
from scrubgym.ops.text import Decode, decoded
from scrubgym.table import Column, ColumnRule
from scrubgym.table.numbers import read_number

_TRAILING = bytes(range(0x80, 0xC0))
# A lead byte and a continuation byte, as Latin-1, Windows-1252 or 1251 and Mac Roman show them.
_GARBLED = re.compile(
    f"[Â-ô][\x80-\xbf{_TRAILING.decode('cp1252', 'ignore')}]|Ã |‚Ä"
    f"|[√¬][{_TRAILING.decode('mac_roman')}]|Р[{_TRAILING.decode('cp1251', 'ignore')}][РС]"
)
# Square ångströms and a diameter of a half happen to be such pairs.
_MEASURE = re.compile(r"(?<![^\s0-9(/])[ÅØ][²³¼½¾](?![^\s\"),/])")
_WIDE = re.compile("[\uff01-\uff5e]+")
_ENTITY = re.compile(r"&(?:#[0-9]{2,5}|#x[0-9a-fA-F]{2,4}|[A-Za-z]{2,8});")
_APOSTROPHE = re.compile(r"(?<=[^\W\d_])(?:\\'|''(?=[^\W\d_]))")
_PLURAL_APOSTROPHE = re.compile(r"^([^']*s)''(?= [^']*$)")


@each_column(Kind.ENCODING)
def encoding(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if not seen.text.isascii() and _GARBLED.search(seen.text):
        decode = Decode(column="")
        # First of all repairs: the second half of "à" looks like white space to trim.
        for value in filter(_GARBLED.search, seen.values):
            sure = bool(_GARBLED.search(_MEASURE.sub("", value)))
            yield Fix(value, decoded(value), 0.998 if sure else 0.3, lossless=sure, rule=decode)
    else:
        yield from _two_ways_to_accent(seen)
        yield from _full_width(seen)
        yield from _escaped(seen)


def _two_ways_to_accent(seen: Profile) -> Iterator[Fix]:
    """A letter and its accent as two characters, where the column also has them as one."""
    if not unicodedata.is_normalized("NFC", seen.text):
        for value in seen.values:
            if (composed := unicodedata.normalize("NFC", value)) in seen.count:
                yield Fix(value, composed, 0.99, "same letters", lossless=True)


def _full_width(seen: Profile) -> Iterator[Fix]:
    """The wide letters and digits of East Asian keyboards, in a column that has the plain ones."""
    if not seen.text.isascii() and _WIDE.search(seen.text):
        for value in filter(_WIDE.search, seen.values):
            new = _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), value)
            number = seen.content == "number" and read_number(new)
            if number or seen.count.get(new, 0) > seen.count[value]:
                yield Fix(value, new, 0.98, "same letters", lossless=True)


def _escaped(seen: Profile) -> Iterator[Fix]:
    """`&amp;` from a web page; `O''Neil` and `O\\'Neil` from a database."""
    entities = "&" in seen.text and _ENTITY.search(seen.text) and "</" not in seen.text
    if not (entities or "''" in seen.text or "\\'" in seen.text):
        return
    # Where every ampersand is escaped, the column is written for the web.
    mixed = entities and "&" in _ENTITY.sub("", seen.text)
    for value in seen.values:
        new = _PLURAL_APOSTROPHE.sub(r"\1'", _APOSTROPHE.sub("'", value))
        if new != value:
            yield Fix(value, new, 0.98, "escaped")
        elif entities and (new := _ENTITY.sub(lambda name: html.unescape(name[0]), value)) != value:
            yield Fix(value, new, 0.95 if mixed or new in seen.count else 0.6, "escaped")
