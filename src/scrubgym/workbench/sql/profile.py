"""Pattern profiling: a column's values grouped by form, so that a minority form stands out.

It only describes, and uses no detector: what is a fault is for the agent to judge.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from pydantic import BaseModel, ConfigDict
from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from scrubgym.sql import identifier, literal, sql_names
from scrubgym.table import Column, Table
from scrubgym.wording import cut

_VALUES_LISTED = 6
_FORMS_LISTED = 4
_VARIANTS_LISTED = 2
_LABELS_COMPARED = 200
_VALUES_GROUPED = 20_000
_COLUMNS_PROFILED = 200
_EXAMPLE_CHARS = 30
_NOTABLE_SHARE = 0.05

_WORDS = re.compile(r"[^\W\d_]+(?:[ '-][^\W\d_]+)*")
_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"-?\d{1,20}(?:\.\d+)?")
_YEAR_FIRST = re.compile(r"\d{4}([-/.])\d\d?\1\d")
_LEADING_MARKS = re.compile(r"\W{0,3}")

Counts = Counter[str]
FormOf = Callable[[str], Hashable]


class CellGroup(BaseModel):
    """The cells that hold one value, or values of one form."""

    model_config = ConfigDict(frozen=True)

    example: str
    count: int
    exact: bool
    """Whether they all hold `example` itself."""

    def render(self) -> str:
        return f"{self.count} {'' if self.exact else 'like '}{literal(self.example)}"


class ColumnProfile(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    groups: tuple[CellGroup, ...]
    """The commonest first. They share no cell."""
    others: int
    """How many cells are in none of the groups, and not null."""
    nulls: int
    variants: tuple[tuple[CellGroup, CellGroup], ...] = ()
    """Pairs of a common value and a rare one that is spelt almost like it."""
    distinct: int | None = None
    extremes: tuple[str, str] | None = None
    """The least and the greatest, if most cells are numbers."""

    def render(self) -> str:
        """Such as `price: 88 like '12.5', 9 like '7,25', 3 NULL`."""
        counts = [group.render() for group in self.groups]
        counts += [f"{self.others} other"] if self.others else []
        counts += [f"{self.nulls} NULL"] if self.nulls else []
        parts = [", ".join(counts)]
        parts += [f"{common.render()} but {rare.render()}" for common, rare in self.variants]
        facts = [f"{self.distinct} distinct"] if self.distinct else []
        facts += [" to ".join(self.extremes)] if self.extremes else []
        aside = f" ({', '.join(facts)})" if facts else ""
        return f"{identifier(cut(self.name, 200))}{aside}: {'; '.join(parts)}"


def profile(table: Table, terse: bool = False) -> tuple[ColumnProfile, ...]:
    """A profile of each of the first 200 columns. `terse` leaves out `distinct` and `extremes`."""
    names = list(sql_names(table.names).items())[:_COLUMNS_PROFILED]
    return tuple(_profile(alias, table[name], terse) for name, alias in names)


def _profile(name: str, column: Column, terse: bool) -> ColumnProfile:
    counts = Counter(dict(zip(column.values, column.counts.tolist(), strict=True)))
    listed = len(counts) <= _VALUES_LISTED and all(len(v) <= _EXAMPLE_CHARS for v in counts)
    if listed:
        groups = [_group(Counter({value: count})) for value, count in counts.most_common()]
    else:
        groups = [_group(members) for members in _by_form(counts)[:_FORMS_LISTED]]
    detailed = not (terse or listed)
    return ColumnProfile(
        name=name,
        groups=tuple(groups),
        others=counts.total() - sum(group.count for group in groups),
        nulls=len(column) - counts.total(),
        variants=() if listed else tuple(_variants(counts))[:_VARIANTS_LISTED],
        distinct=len(counts) if detailed else None,
        extremes=_extremes(counts) if detailed else None,
    )


def _group(members: Counts) -> CellGroup:
    """Its example is the commonest member; a long one keeps both ends, where affixes stand."""
    example = max(members, key=lambda value: (members[value], len(value) <= _EXAMPLE_CHARS))
    if len(example) > _EXAMPLE_CHARS:
        half = _EXAMPLE_CHARS // 2
        example = f"{example[:half]}…{example[1 - half :]}"
    return CellGroup(example=example, count=members.total(), exact=len(members) == 1)


def _by_form(counts: Counts) -> list[Counts]:
    """The values, grouped by the finest of three forms that leaves few groups, largest first."""
    values = counts.most_common(_VALUES_GROUPED)
    notable = _NOTABLE_SHARE * counts.total()
    # A value far commoner than any other, such as a word for null, is a group of its own.
    runner_up = values[1][1] if len(values) > 1 else 0
    dominant = values[0][0] if values[0][1] >= max(notable, 3 * runner_up) else None
    has_affix = _affix_test(values, notable)
    forms: list[FormOf] = [_pattern, _outline]
    if any(value[:1] == "0" and value[1:2].isdigit() for value, _ in values):
        forms.insert(0, _pattern_with_widths)
    for form in forms:
        groups: dict[Hashable, Counts] = {}
        for value, count in values:
            key = None if value == dominant else (form(value), has_affix(value))
            if key not in groups:
                groups[key] = Counter()
            groups[key][value] = count
        ranked = sorted(groups.values(), key=Counter.total, reverse=True)
        if sum(group.total() for group in ranked[_FORMS_LISTED:]) < notable:
            break
    return ranked


def _case(text: str) -> str:
    if text.isupper():
        return "A"
    return "a" if text.islower() else "Aa"


def _pattern(value: str) -> Hashable:
    """Each run of digits as `9` and of words as its case; and whether a date's year is first."""
    pattern = _DIGITS.sub("9", _WORDS.sub(lambda words: _case(words[0]), value))
    return pattern, _YEAR_FIRST.match(value) is not None


def _pattern_with_widths(value: str) -> Hashable:
    """For codes with leading zeros, where a shorter code is of another form."""
    return _pattern(value), len(value) if value.isdigit() else 0


def _outline(value: str) -> Hashable:
    """What is left of a form in free text: its case, its ends, and any unusual character."""
    ends = [_LEADING_MARKS.findall(text)[0] for text in (value, value[:-4:-1])]
    if not _WORDS.search(value):
        return (*ends, frozenset(_DIGITS.sub("", value)) - {"."})
    return (*ends, _case(value), value.isascii(), "  " in value)


def _affix_test(values: list[tuple[str, int]], notable: float) -> Callable[[str], Hashable]:
    """Tells apart the values that begin, or end, with the word that most distinct values share."""
    best, affix = 2, None
    split = [(words, count) for value, count in values if len(words := value.split()) > 1]
    for end in (0, -1):
        sharing = Counter(words[end] for words, _ in split)
        for word, holders in sharing.most_common(1):
            cells = sum(count for words, count in split if words[end] == word)
            if holders > best and 2 * notable <= cells <= 12 * notable:
                best, affix = holders, (end, word)
    if affix is None:
        return lambda value: False
    end, word = affix
    return lambda value: len(words := value.split()) > 1 and words[end] == word


def _variants(counts: Counts) -> Iterator[tuple[CellGroup, CellGroup]]:
    """Rare labels that are one edit away from a label at least twice as common."""
    labels = [
        (value, count)
        for value, count in counts.most_common(_LABELS_COMPARED)
        if 5 <= len(value) <= _EXAMPLE_CHARS and not _DIGITS.search(value)
    ]
    for value, count in reversed(labels):
        commoner = [label for label, often in labels if often >= 2 * count]
        if near := extractOne(value, commoner, scorer=OSA.distance, score_cutoff=1):
            common = CellGroup(example=near[0], count=counts[near[0]], exact=True)
            yield common, CellGroup(example=value, count=count, exact=True)


def _extremes(counts: Counts) -> tuple[str, str] | None:
    numbers = [value for value in counts if _NUMBER.fullmatch(value)]
    if 2 * sum(counts[value] for value in numbers) <= counts.total():
        return None
    return cut(min(numbers, key=float), 12), cut(max(numbers, key=float), 12)
