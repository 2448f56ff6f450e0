"""Values in another letter case than their variants, or than the rest of their column."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from scrubgym.detect.candidates import Rewrite, each_column
from scrubgym.detect.finding import Kind
from scrubgym.detect.lexicon import WORD, is_word
from scrubgym.detect.profile import Profile, is_address, profile
from scrubgym.ops.text import CASES, Case, ChangeCase
from scrubgym.table import Column, ColumnRule, per_column
from scrubgym.table.nulls import may_be_null

_ACRONYM = 4
_SAMPLE = 2000
_HABIT = 10
"""A value that comes so often, and always in another case, is set apart on purpose."""
_USUAL_STYLE = 3.5
"""A spelling in the column's style outweighs so many in another."""


class _Styles(NamedTuple):
    main: str
    share: float
    """Of the cells with letters, those in the main style."""
    variants: list[list[str]]
    """The sets of values that differ only in case."""
    lone: list[str]
    """The values in another style that have no variant."""


def _style(value: str) -> str:
    return "upper" if value.isupper() else "lower" if value.islower() else "mixed"


@per_column
def _styles(column: Column) -> _Styles | None:
    seen = profile(column)
    lowered = seen.text.lower()
    if lowered == seen.text or seen.text.isupper() or seen.content == "date":
        return None
    keys, variants = lowered.split("\n"), dict[str, list[str]]()
    if len(set(keys)) < len(keys):
        spellings = Counter(keys)
        for key, value in zip(keys, seen.values, strict=True):
            if spellings[key] > 1:
                variants.setdefault(key, []).append(value)
    upper, lower = (list(filter(test, seen.values)) for test in (str.isupper, str.islower))
    if not (variants or upper or lower):
        return None
    cells = Counter({"mixed": 0})
    step = len(seen.values) // _SAMPLE + 1
    for value, count in zip(seen.values[::step], seen.counts[::step], strict=True):
        if value.lower() != value.upper():
            cells[_style(value)] += count
    ((main, most),) = cells.most_common(1)
    odd = {"mixed": upper + lower, "upper": lower, "lower": upper}[main]
    if main == "lower":
        odd = odd + [value for value in filter(str.istitle, seen.values) if not value.isupper()]
    lone = [value for value in odd if value.lower() not in variants and not may_be_null(value)]
    return _Styles(main, most / max(cells.total(), 1), list(variants.values()), lone)


@each_column(Kind.TEXT_FORM)
def case_variant(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """`LISBON` beside `Lisbon`."""
    if rule.allowed or not (styles := _styles(column)):
        return
    seen = profile(column)
    styles_vary = len(styles.lone) > 10 + 0.1 * len(seen.values)

    def weight(value: str) -> float:
        return seen.count[value] * (_USUAL_STYLE if _style(value) == styles.main else 1)

    for spellings in styles.variants:
        best = max(spellings, key=weight)
        meaningful = _case_tells_apart(spellings, best, seen)
        recased = (best.lower(), best.upper(), best.title(), best.capitalize(), best.swapcase())
        for value in spellings:
            is_clear = weight(best) >= 3 * weight(value) and seen.count[best] > seen.count[value]
            unsettled = styles_vary and seen.count[best] < 5 * seen.count[value]
            ambiguous = unsettled or value in meaningful or not (value in recased or is_clear)
            is_plain = _style(value) != "mixed" or not (" " in value or best.isupper())
            are_words = value.replace(" ", "").isalpha() and len(value) > 3
            lossless = value in recased and is_clear and is_plain and are_words and not ambiguous
            features = {
                "ambiguous": ambiguous,
                "usual_style": _style(best) == styles.main,
                "style_share": styles.share,
            }
            yield Rewrite(value, best, features, lossless=lossless)


def _case_tells_apart(spellings: list[str], best: str, seen: Profile) -> list[str]:
    """The spellings whose case may be their meaning."""
    letters = sum(map(str.isalpha, best))
    if is_address(best) and "@" not in best:
        return spellings
    if letters > 3:
        # Macdonald and MacDonald are two families.
        inner_capital = _style(best) == "mixed" and best.isalpha()
        return [value for value in spellings if inner_capital and value.istitle()]
    if best.lower() == "yes" or (best.lower() == "no" and "yes" in seen.text.lower().split("\n")):
        return []
    # The genotypes AA, Aa and aa; the units mW and MW; cobalt and carbon monoxide.
    common = sum(seen.count[value] >= max(5, 0.1 * seen.count[best]) for value in spellings)
    if (letters <= 2 and common > 1) or (_style(best) == "mixed" and not best.istitle()):
        return spellings
    return [value for value in spellings if _style(value) == "mixed"]


@each_column(Kind.TEXT_FORM)
def lone_case(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Values without a variant, in the case that nearly all the others follow if there is one."""
    seen, styles = profile(column), _styles(column)
    if rule.allowed or not styles or not styles.lone or styles.share < 0.7:
        return
    usual = [value for value in seen.values[:200] if _style(value) == styles.main][:40]
    cases: tuple[Case, ...] = ("lower", "upper", "title", "sentence")
    fit = {case: sum(CASES[case](value) == value for value in usual) for case in cases}
    case = max(fit, key=fit.__getitem__)
    if seen.content != "text" or len(usual) < 5 or fit[case] < 0.85 * len(usual):
        return
    op = ChangeCase(column="", case=case)
    for value in styles.lone:
        ambiguous = seen.count[value] >= _HABIT or _case_may_be_meant(value, case)
        features = {"ambiguous": ambiguous, "style_share": styles.share}
        yield Rewrite(value, op.rewrite(value), features, op=op)


def _case_may_be_meant(value: str, case: Case) -> bool:
    """Whether the new case could spoil a symbol, an acronym or a proper name."""
    words = WORD.findall(value)
    letters = sum(map(len, words))
    if letters < 3 or not value[0].isalpha():
        return True
    if value.islower() or (case == "lower" and "@" in value):
        return False
    if case != "title" or letters <= _ACRONYM or any(map(str.isdigit, value)):
        return True
    return any(len(word) <= 2 or not is_word(word) for word in words)
