"""Faults that no detector offers to repair. They take reading the brief or the table."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial

from scrubgym.truth.corruptions.relations import blank
from scrubgym.truth.corruptions.state import Damage, InjectionState, Site
from scrubgym.wording import quote

_UP_TO_TWELVE = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {str(number): word for number, word in enumerate(_UP_TO_TWELVE.split())}
_MOST_SPELLED = 3
"""Each takes a `replace` of its own."""
_LONGEST_NOTED = 24


def stated_default(state: InjectionState, count: int) -> Damage:
    """Blanks that stand for a value, as the brief says."""
    if any(kind == "stated_default" for kind, _ in state.injected):
        return Damage()
    damage = state.inject("stated_default", _default_sites(state), count)
    # Any other gap in the column would be read as the default too.
    state.closed.update(edit.column for edit in damage.patch.edits)
    return damage


def _default_sites(state: InjectionState) -> Iterator[Site]:
    touched = {name for _, name in state.injected}
    for name in _unrelated_categories(state):
        column = state.table[name]
        value = state.rng.choice(state.structure.table[name].values)
        short = max(len(name), len(value)) <= _LONGEST_NOTED
        if short and name not in touched and not column.holds([None, ""]).any():
            note = f"A blank {name} means {quote(value)}."
            yield Site(name, blank, among=column.holds([value]), note=note)


def alias(state: InjectionState, count: int) -> Damage:
    """A value under another name: one that the domain knows, or else its initials."""
    sites = []
    for name in _unrelated_categories(state):
        values = state.table[name].values
        names = state.original.aliases or _initials(values)
        usable = {v: names[v] for v in values if v in names and names[v] not in values}
        if usable:
            sites.append(Site(name, partial(_renamed, usable), alike=(name,)))
    return state.inject("alias", sites, count)


def _initials(values: tuple[str, ...]) -> dict[str, str]:
    initials = {value: "".join(word[0] for word in value.split()).upper() for value in values}
    uses = Counter(initials.values())
    return {v: s for v, s in initials.items() if len(s) > 1 and s.isalpha() and uses[s] == 1}


def spelled_number(state: InjectionState, count: int) -> Damage:
    """A few small counts in words."""
    sites = []
    for name in state.structure.independent:
        if state.structure.decimals.get(name) == 0:
            small = [text for text in state.table[name].values if text in _NUMBER_WORDS]
            words = {text: _NUMBER_WORDS[text] for text in small[:_MOST_SPELLED]}
            sites.append(Site(name, partial(_renamed, words)))
    return state.inject("spelled_number", sites, count)


def _renamed(names: Mapping[str, str], text: str) -> str:
    return names.get(text, text)


def _unrelated_categories(state: InjectionState) -> list[str]:
    """Where a dependency would give the value away, a detector would offer it."""
    return [name for name in state.structure.categories if name in state.structure.independent]
