"""Values in another letter case than their twins, or than the rest of their column."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import Profile, is_address, profile
from scrubgym.detect.finding import Kind
from scrubgym.ops.text import CASES, Case, ChangeCase
from scrubgym.table import Column, ColumnRule
from scrubgym.table.nulls import may_be_null

_ACRONYM = 4
_SAMPLE = 2000


@each_column(Kind.TEXT_FORM)
def letter_case(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    lowered = seen.text.lower()
    if lowered == seen.text or seen.text.isupper() or seen.content == "date" or rule.allowed:
        return
    keys = lowered.split("\n")
    twins: dict[str, list[str]] = {}
    if len(set(keys)) < len(keys):
        repeated = {key for key, spellings in Counter(keys).items() if spellings > 1}
        for key, value in compress(
            zip(keys, seen.values, strict=True), map(repeated.__contains__, keys)
        ):
            twins.setdefault(key, []).append(value)
    upper, lower = (list(filter(test, seen.values)) for test in (str.isupper, str.islower))
    if not (twins or upper or lower):
        return
    cells = {"upper": 0, "lower": 0, "mixed": 0}
    step = len(seen.values) // _SAMPLE + 1
    for value, count in zip(seen.values[::step], seen.counts[::step], strict=True):
        if value.lower() != value.upper():
            cells[_style(value)] += count
    main = max(cells, key=cells.__getitem__)
    paired = {value for spellings in twins.values() for value in spellings}
    odd = {"mixed": upper + lower, "upper": lower, "lower": upper}[main]
    if main == "lower":
        odd = odd + [value for value in filter(str.istitle, seen.values) if not value.isupper()]
    lone = [value for value in odd if value not in paired and not may_be_null(value)]
    for spellings in twins.values():
        yield from _twins(spellings, seen, main, len(lone) > 10 + 0.1 * len(seen.values))
    if lone and seen.content == "text" and cells[main] >= 0.7 * sum(cells.values()):
        yield from _lone(lone, seen, main)


def _style(value: str) -> str:
    return "upper" if value.isupper() else "lower" if value.islower() else "mixed"


def _twins(spellings: list[str], seen: Profile, main: str, styles_vary: bool) -> Iterator[Fix]:
    def weight(value: str) -> float:
        return seen.count[value] * (3.5 if _style(value) == main else 1)

    best = max(spellings, key=weight)
    letters, telling = sum(map(str.isalpha, best)), _case_tells_apart(spellings, best, seen)
    for value in spellings:
        whole = value in (
            best.lower(),
            best.upper(),
            best.title(),
            best.capitalize(),
            best.swapcase(),
        )
        clear = weight(best) >= 3 * weight(value)
        backed = seen.count[best] > seen.count[value]
        unsettled = styles_vary and seen.count[best] < 5 * seen.count[value]
        if unsettled or value in telling or not (whole or clear):
            yield Fix(value, best, 0.5)
        elif letters <= 3:
            yield Fix(value, best, 0.92 if clear and backed and _style(best) == main else 0.5)
        elif clear or whole:
            plain = _style(value) != "mixed" or not (" " in value or best.isupper())
            safe = whole and clear and backed and plain and value.replace(" ", "").isalpha()
            yield Fix(
                value,
                best,
                0.975 if safe else 0.9 if whole or seen.count[best] > 2 else 0.6,
                lossless=safe,
            )


def _case_tells_apart(spellings: list[str], best: str, seen: Profile) -> list[str]:
    """The spellings whose case may be their meaning, and no slip of the shift key."""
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


def _lone(values: list[str], seen: Profile, main: str) -> Iterator[Fix]:
    """Values without a twin take the case that nearly all the others follow, if there is one."""
    usual = [value for value in seen.values[:200] if _style(value) == main]
    cases: tuple[Case, ...] = ("lower", "upper", "title", "sentence")
    fit = {case: sum(CASES[case](value) == value for value in usual[:40]) for case in cases}
    case = max(fit, key=fit.__getitem__)
    if len(usual) < 5 or fit[case] < 0.85 * len(usual[:40]):
        return
    rule = ChangeCase(column="", case=case)
    both_ways = len({_style(value) for value in values}) > 1
    for value in values:
        letters, words = sum(map(str.isalpha, value)), len(value.split())
        if letters < 3 or not value[0].isalpha():
            confidence = 0.5
        elif case == "upper" or (case == "lower" and "@" in value):
            confidence = 0.88
        elif value.isupper() and (letters <= _ACRONYM or not all(map(_wordlike, value.split()))):
            confidence = 0.2
        elif (value.isupper() and words == 1) or value.istitle():
            confidence = 0.82 if both_ways else 0.55
        else:
            confidence = 0.86
        # A fault is an accident: a value that is always written the odd way is meant so.
        meant = seen.count[value] > 2
        yield Fix(
            value, rule.rewrite(value), min(confidence, 0.3) if meant else confidence, rule=rule
        )


def _wordlike(word: str) -> bool:
    letters, digits = any(map(str.isalpha, word)), any(map(str.isdigit, word))
    return not (letters and digits)
