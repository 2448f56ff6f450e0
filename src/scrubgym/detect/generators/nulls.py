"""Disguised missing values, as FAHES calls them. Whether a text is one depends on its column."""

from collections.abc import Iterator
from statistics import median

from scrubgym.detect.candidates import Features, Rewrite, each_column
from scrubgym.detect.finding import Kind
from scrubgym.detect.profile import Profile, profile
from scrubgym.table import Column, ColumnRule
from scrubgym.table.nulls import is_null, is_sentinel, may_be_null

_LONGEST = 16
_LEVELS = 12
_NO_QUANTITY = frozenset({"na", "n.a", "nat", "?", ".", "missing"})
_SAYS_MORE = frozenset({"nil", "empty", "*"})
"""Among numbers, these may be zero, or a value that is withheld."""
_NAMES = frozenset({"Null", "NAN", "Nat", "Blank", "Missing", "Empty"})
"""People, places and states that are spelt as a null is."""
_NO_LEVEL = frozenset({"?", "??", "???", "missing", "undefined", "(blank)", "no data", "nat"})
_DATE_SENTINELS = ("0000-00-00", "1900-01-01", "9999-12-31")


@each_column(Kind.DISGUISED_NULL)
def null_token(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Words and marks such as `N/A`, `None` and `-`."""
    seen = profile(column)
    short = (shape for shape in seen.skeletons if len(shape) <= _LONGEST and "9" not in shape)
    tokens = [value for value in seen.having(filter(may_be_null, short)) if value.strip()]
    if len(tokens) == len(seen.values):
        return
    for token in tokens:
        word = token.strip().lower()
        features = {"null_tokens": len(tokens), "marks_only": not any(map(str.isalpha, word))}
        if rule.allowed or rule.type not in (None, "text"):
            yield Rewrite(token, None, lossless=is_null(token), declared=True)
        elif seen.content == "text":
            yield _among_words(token, seen, tokens, features, has_gaps=seen.filled < len(column))
        elif is_null(token) or word in _NO_QUANTITY:
            yield Rewrite(token, None, lossless=True)
        else:
            yield Rewrite(token, None, {**features, "ambiguous": word in _SAYS_MORE})


def _among_words(
    token: str, seen: Profile, tokens: list[str], features: Features, has_gaps: bool
) -> Rewrite:
    word, others = token.strip(), seen.sample
    are_levels = len(seen.values) - len(tokens) <= _LEVELS
    usual = median(n for value, n in seen.count.items() if value not in tokens) if are_levels else 0
    like_a_level = are_levels and 3 * seen.count[token] > usual
    alike = [value for value in others if _style(value) == _style(word)]
    like_a_code = len(word) <= 3 and 5 * sum(len(value) <= 3 for value in alike) >= len(others)
    like_a_name = 2 * len(alike) > len(others) and word.istitle()
    if is_null(token):
        # Beside real gaps, a frequent N/A is an answer: the question did not apply.
        is_answer = like_a_level and has_gaps and word.lower() in ("n/a", "n.a.")
        ambiguous = (is_answer and len(tokens) == 1) or (word in _NAMES and like_a_name)
        ambiguous |= like_a_code and word.isalpha() and not are_levels
    elif word.lower() in _NO_LEVEL:
        ambiguous = word.isalpha() and (like_a_level or like_a_name)
    elif any(map(str.isalpha, word)):
        ambiguous = like_a_code or like_a_name or like_a_level
    else:
        ambiguous = word == "*" or any(not any(map(str.isalnum, value)) for value in others)
    features = {**features, "ambiguous": ambiguous, "style_share": len(alike) / max(len(others), 1)}
    return Rewrite(token, None, features, lossless=is_null(token) and not ambiguous)


def _style(text: str) -> tuple[bool, bool, bool]:
    return text.isupper(), text[:1].isupper(), any(map(str.isdigit, text))


@each_column(Kind.DISGUISED_NULL)
def sentinel(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Numbers and dates such as `-999`, at one end of their column and apart from the rest."""
    seen = profile(column)
    if rule.type == "text":
        return
    if seen.content == "date":
        for value in filter(seen.count.__contains__, _DATE_SENTINELS):
            if not any(other[:3] == value[:3] for other in seen.sample if other != value):
                # The last of them usually means "still open", which is not the same as missing.
                yield Rewrite(value, None, {"ambiguous": value.startswith("9")})
    cells, suspects = seen.ranked, []
    for side, ends in ((1, cells), (-1, cells[::-1])):
        # Several may stand at one end, such as -9999 and -999.
        while len(ends) and is_sentinel(f"{ends[0]:.15g}") and side * ends[0] < 0:
            suspects.append(ends[0])
            ends = ends[ends != ends[0]]
    for number in suspects:
        cells = cells[cells != number]
    for number in suspects if len(cells) >= 4 else ():
        low, high = cells[0], cells[-1]
        bound = rule.min if number < 0 else rule.max
        if bound is not None and (number >= bound if number < 0 else number <= bound):
            continue
        gap = max(low - number, number - high) / max(high - low, 1e-9)
        if -99 < number < 0 and (low < 0 or high <= 1):
            continue
        features = {
            "gap": gap,
            "other_sign": number < 0 <= low,
            "ambiguous": -99 < number < 0 or (number > 0 and gap < 7),
        }
        reason = f"the rest lie in {low:g} to {high:g}"
        for at in (seen.numbers == number).nonzero()[0].tolist():
            yield Rewrite(seen.values[at], None, features, reason, declared=bound is not None)
