"""Texts in another form than the rest of their column: spaces, punctuation, marks and layout."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse

from scrubgym.detect.candidates import Rewrite, each_column
from scrubgym.detect.finding import Kind
from scrubgym.detect.profile import Profile, is_address, profile
from scrubgym.ops.text import Trim, trimmed
from scrubgym.table import Column, ColumnRule
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import is_amount

_ODD_SPACES = ("\n ", " \n", "  ", "\t", "\r", "\u00a0", "\u200b", "\u2060", "\ufeff", "\u3000")
_INNER_GAP = re.compile(r"  |[\t\u00a0]")

# Between digits a mark counts, as does one at an end: 1.5 is not 15, and A- is not A.
_IGNORED = re.compile(
    r"(?<=[a-z])[ .,_'’-]+(?=[a-z])|(?<=\.[a-z])\.$|[\u0300-\u036f]", re.MULTILINE
)
_TWO_NAMES = re.compile("[A-Z][a-z]+ [A-Z][a-z]+")
_OUTNUMBERS = 4
_MOST_VALUES = 50_000

_LEADING = "*#!?~^|;_@`'\"=,\\"
_TRAILING = _LEADING + ".:"
_SPREADSHEET_ERROR = re.compile(r"#[A-Z][A-Z/0]+[!?]?")
_NEVER_PUNCTUATION = frozenset("*#~^|_`\\@")
_MARK_AT_AN_END = re.compile(f"\n[{re.escape(_LEADING)}]|\n(?<=[{re.escape(_TRAILING)}]\n)")

_PUNCTUATED = re.compile(r"[9 ()./-]+")
_DIGIT_RUN = re.compile("9+")

_BOOLEANS = (("no", "yes"), ("false", "true"), ("n", "y"), ("f", "t"), ("0", "1"))
_MEANINGS = {word: (pair, answer) for pair in _BOOLEANS for answer, word in enumerate(pair)}


@each_column(Kind.TEXT_FORM)
def spacing(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """White space around a value, or doubled within it."""
    seen = profile(column)
    if not any(map(f"\n{seen.text}\n".__contains__, _ODD_SPACES)):
        return
    outer, inner = Trim(column=""), Trim(column="", inner=True)
    padded = {value: new or None for value in seen.values if (new := trimmed(value)) != value}
    outline = _outline(list(padded), seen)
    for value, bare in padded.items():
        if value in outline:
            yield Rewrite(value, bare, {"ambiguous": 1}, "indentation", outer)
        else:
            yield Rewrite(value, bare, op=outer, lossless=True)
    gapped = [value for value in filter(_INNER_GAP.search, seen.values) if value not in padded]
    spaced = sum(count for shape, count in seen.skeletons.items() if " " in shape)
    is_habit = sum(map(seen.count.__getitem__, gapped)) > 0.3 * spaced
    for value in gapped:
        new = trimmed(value, inner=True)
        if seen.count.get(new, 0) >= seen.count[value]:
            yield Rewrite(value, new, op=inner, lossless=True)
        elif not is_habit:
            # With no variant to match, two spaces may be a style or stand for a lost comma.
            yield Rewrite(value, new, {"ambiguous": 1}, op=inner)


def _outline(padded: list[str], seen: Profile) -> set[str]:
    """The values whose indentation shows their rank, as in a chart of accounts.

    Careless padding also falls behind values, and on values that elsewhere have none.
    """
    if not padded or seen.content != "text":
        return set()
    led = {value for value in padded if value[0].isspace() and not value.isspace()}
    meant = [v for v in led if trimmed(v) not in seen.count and not v[-1].isspace()]
    deep = sum(seen.count[v] for v in meant if v[0] == "\t" or v[1].isspace() or seen.count[v] > 2)
    if deep < max(2, 0.7 * sum(map(seen.count.__getitem__, padded))):
        return set()
    depths = {len(value) - len(value.lstrip()) for value in seen.values}
    is_right_aligned = len(set(map(len, seen.values))) == 1
    return led if len(depths) > 1 and not is_right_aligned else set()


@each_column(Kind.TEXT_FORM)
def punctuation_variant(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Rare values with the fingerprint of a frequent one, as in key-collision clustering."""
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
            yield Rewrite(value, best, {"ambiguous": richer or exact or parted})


@each_column(Kind.TEXT_FORM)
def stray_marks(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Marks stuck to either end of a value, such as `355***` or `AK-*`."""
    seen = profile(column)
    if not _MARK_AT_AN_END.search("\n".join(("", *seen.skeletons, ""))):
        return
    marked = seen.having(shape for shape in seen.skeletons if _core(shape) not in (shape, ""))
    if sum(seen.count[value] for value in marked) > 0.4 * seen.filled:
        return
    styles = Counter(value.replace(_core(value), " ") for value in marked)
    # One, two and three stars in a column are a scale, as of significance.
    graded = len(styles) > 1 and " *" in styles and all(set(s) == {" ", "*"} for s in styles)
    inside = "".join(map(_core, seen.skeletons))
    foreign = {mark for mark in _NEVER_PUNCTUATION if mark not in inside}
    for value in filterfalse(_SPREADSHEET_ERROR.fullmatch, marked):
        new = max(_peeled(value), key=lambda text: seen.count.get(text, 0))
        marks = value.replace(new, "").strip()
        features = {
            "marks": len(marks),
            "foreign_marks": sum(mark in foreign for mark in marks),
            "marks_lead": not value.startswith(new),
            "marked_alike": styles[value.replace(_core(value), " ")],
            "ambiguous": graded or _marks_may_speak(value, new, marks, seen),
        }
        if seen.content == "number" and is_amount(new):
            is_plausible = marks != "."
        elif seen.content == "date":
            is_plausible = bool(readings(new)) and not readings(value)
        else:
            is_plausible = new in seen.count or bool(features["foreign_marks"]) or ";" in marks
        if is_plausible:
            yield Rewrite(value, new, features)


def _core(value: str) -> str:
    core = value.lstrip(_LEADING).rstrip(_TRAILING)
    # A hyphen that joins the marks on goes with them. Alone, as in the grade A-, it stays.
    return core.strip() if value.endswith(core) else core.rstrip("-/ ").strip()


def _peeled(value: str) -> Iterator[str]:
    """The value without all its outer marks, then without only some: `Inc.*` may be `Inc.`."""
    core = _core(value)
    rest = value[value.index(core) + len(core) :]
    yield core + "." * (rest[:1] == "." and rest != "." and core[-1].isalpha())
    yield from (core + rest[:size] for size in range(min(len(rest), 3)))


def _marks_may_speak(value: str, new: str, marks: str, seen: Profile) -> bool:
    """A doubt, "not", a tag, a handle, "about", feet, inches, a footnote; or C# beside C."""
    if marks == "?" or value in (f"!{new}", f"#{new}", f"@{new}"):
        return True
    if seen.content == "number":
        return marks in ("~", "'", '"', "*")
    return len(marks) == 1 and (len(new) <= 2 or marks == "*")


@each_column(Kind.TEXT_FORM)
def code_layout(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Codes of a fixed length that are punctuated otherwise than the rest, or have lost zeros."""
    seen = profile(column)
    if len(seen.skeletons) < 2 or seen.content == "date" or rule.type not in (None, "text"):
        return
    main = max(seen.skeletons, key=seen.skeletons.__getitem__)
    if seen.skeletons[main] < max(6, 0.7 * seen.filled) or not _PUNCTUATED.fullmatch(main):
        return
    if main.count("9") >= 7 and (main.isdigit() or not is_amount(main)):
        yield from _repunctuated(seen, main)
    if main.isdigit() and len(main) >= 4:
        yield from _zero_padded(seen, main)


def _repunctuated(seen: Profile, main: str) -> Iterator[Rewrite]:
    """`555.010.2233` among `(555) 010-4455`. Digits in other groups say another thing."""
    runs = _DIGIT_RUN.findall(main)

    def fits(shape: str) -> bool:
        if not _PUNCTUATED.fullmatch(shape) or shape.count("9") != main.count("9"):
            return False
        if main.isdigit():
            return not is_amount(shape) and len(_DIGIT_RUN.findall(shape)) > 2
        return shape.isdigit() or _DIGIT_RUN.findall(shape) == runs

    if main.isdigit() or (len(runs) > 2 and "." not in main[-3:]):
        for value in filterfalse(readings, seen.having(filter(fits, seen.skeletons))):
            yield Rewrite(value, main.replace("9", "{}").format(*filter(str.isdigit, value)))


def _zero_padded(seen: Profile, main: str) -> Iterator[Rewrite]:
    """`2134` among `02139` and `10001`: a spreadsheet took the code for a number."""
    if not (short := seen.having((main[1:], main[2:]))) or "\n0" not in f"\n{seen.text}":
        return
    starts = {value[:2] for value in seen.having([main]) if value[0] == "0"}
    if not starts or any(value[0] == "0" for value in short) or f"{main}9" in seen.skeletons:
        return
    # A digit lost anywhere else would not bring the value in among the zero-led codes.
    among = sum(value.zfill(len(main))[:2] in starts for value in short) / len(short)
    for value in short:
        features = {"fits_range": among, "ambiguous": among <= 0.7}
        yield Rewrite(value, value.zfill(len(main)), features, "leading zero")


@each_column(Kind.TEXT_FORM)
def boolean(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """`Y` and `FALSE` in a column that mostly says `Yes` and `No`."""
    seen = profile(column)
    if not 2 < len(seen.values) <= 2 * len(_MEANINGS) or rule.allowed:
        return
    answers = [value for value in seen.values if not may_be_null(value)]
    if not answers or not all(value.lower() in _MEANINGS for value in answers):
        return
    answers.sort(key=seen.count.__getitem__, reverse=True)
    main = _MEANINGS[answers[0].lower()][0]
    usual = [next((v for v in answers if v.lower() == word), None) for word in main]
    if all(usual):
        for value in answers:
            pair, answer = _MEANINGS[value.lower()]
            if pair != main:
                yield Rewrite(value, usual[answer], reason="yes or no")
