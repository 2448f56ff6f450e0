"""Mojibake, Unicode variants, and the escapes of another format."""

import html
import re
import unicodedata
from collections.abc import Iterator

from scrubgym.detect.candidates import Rewrite, each_column
from scrubgym.detect.finding import Kind
from scrubgym.detect.profile import Profile, profile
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
def encoding(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """`ZÃ¼rich`; or, where nothing is garbled so, split accents, wide letters and escapes."""
    seen = profile(column)
    if not seen.text.isascii():
        if _GARBLED.search(seen.text):
            decode = Decode(column="")
            for value in filter(_GARBLED.search, seen.values):
                clear = bool(_GARBLED.search(_MEASURE.sub("", value)))
                features = {"ambiguous": not clear}
                yield Rewrite(value, decoded(value), features, op=decode, lossless=clear)
            return
        yield from _unicode_variants(seen)
    yield from _escaped(seen)


def _unicode_variants(seen: Profile) -> Iterator[Rewrite]:
    """Decomposed accents and East Asian wide letters, in a column that has the usual ones."""
    if not unicodedata.is_normalized("NFC", seen.text):
        for value in seen.values:
            if (composed := unicodedata.normalize("NFC", value)) in seen.count:
                yield Rewrite(value, composed, reason="same letters", lossless=True)
    if _WIDE.search(seen.text):
        for value in filter(_WIDE.search, seen.values):
            new = _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), value)
            is_number = seen.content == "number" and read_number(new)
            if is_number or seen.count.get(new, 0) > seen.count[value]:
                yield Rewrite(value, new, reason="same letters", lossless=True)


def _escaped(seen: Profile) -> Iterator[Rewrite]:
    """`&amp;` from a web page; `O''Neil` and `O\\'Neil` from a database."""
    entities = "&" in seen.text and _ENTITY.search(seen.text) and "</" not in seen.text
    if not (entities or "''" in seen.text or "\\'" in seen.text):
        return
    for value in seen.values:
        new = _PLURAL_APOSTROPHE.sub(r"\1'", _APOSTROPHE.sub("'", value))
        if entities:
            new = _ENTITY.sub(lambda name: html.unescape(name[0]), new)
        yield Rewrite(value, new, reason="escaped")
