"""Faults in how a word is written."""

import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from random import Random

from rapidfuzz.distance import OSA

from scrubgym.detect import Kind
from scrubgym.truth.corruptions.state import Damage, InjectionState, Site
from scrubgym.truth.decoys import few

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SHORTEST_MISSPELT = 5


def text_form(state: InjectionState, count: int) -> Damage:
    """Padding, another letter case, or stray marks after a number."""
    return state.inject(Kind.TEXT_FORM, _form_sites(state), count)


def _form_sites(state: InjectionState) -> Iterator[Site]:
    structure, rng = state.structure, state.rng
    for name in structure.texts or state.table.names:
        yield Site(name, partial(pad, rng))
    for name in structure.categories:
        known = state.table[name].index
        yield Site(name, partial(_recase, rng, frozenset(known)), alike=(name,))
    for name in structure.decimals:
        yield Site(name, partial(_mark, rng.choice(("*", "***", "##"))))


def pad(rng: Random, text: str) -> str:
    return rng.choice((" {}", "{} ", "{}  ")).format(text) if text == text.strip() else text


def _recase(rng: Random, known: frozenset[str], text: str) -> str:
    recased = rng.choice((text.upper(), text.lower()))
    return text if recased in known else recased


def _mark(marks: str, text: str) -> str:
    return text + marks if text[-1].isdigit() else text


def encoding(state: InjectionState, count: int) -> Damage:
    """UTF-8 that was read as Windows-1252."""
    columns = (n for n in state.structure.texts if not "".join(state.table[n].values).isascii())
    return state.inject(Kind.ENCODING, (Site(name, _garble) for name in columns), count)


def _garble(text: str) -> str:
    try:
        return text.encode().decode("cp1252") if unicodedata.is_normalized("NFC", text) else text
    except UnicodeError:
        return text


def typo(state: InjectionState, count: int) -> Damage:
    """Typos of one key in frequent values; or one typo again and again, as a look-alike is."""
    return state.inject(Kind.TYPO, _typo_sites(state), count)


def _typo_sites(state: InjectionState) -> Iterator[Site]:
    for name in state.structure.categories:
        column = state.table[name]
        misspell = partial(with_typo, state.rng, column.values)
        yield Site(name, misspell, alike=(name,))
        commonest = column.codes == column.counts.argmax()
        if most := min(few(len(column), state.rng), int(commonest.sum()) // 6):
            yield Site(name, cache(misspell), alike=(name,), among=commonest, most=most)


def with_typo(rng: Random, known: tuple[str, ...], text: str) -> str:
    """The text after one edit operation, or as it was if it is short or near a `known` one."""
    inner = [i for i in range(1, len(text) - 1) if text[i : i + 2].isalpha()]
    if len(text) < _SHORTEST_MISSPELT or not inner:
        return text
    at = rng.choice(inner)
    here, after = text[at], text[at + 1]
    edits = [after + here, after, here * 2 + after]
    edits += [keys[keys.index(here) - 1] + after for keys in _KEYBOARD if here in keys[1:]]
    misspelt = text[:at] + rng.choice(edits) + text[at + 2 :]
    # A typo that lies as near to another value could not be put right.
    rivals = (value for value in known if value != text)
    return text if any(OSA.distance(misspelt, value) <= 1 for value in rivals) else misspelt
