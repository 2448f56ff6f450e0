"""Faults in how a word is written."""

import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from random import Random

from rapidfuzz.distance import OSA

from scrubgym.detect import Kind
from scrubgym.truth.corruptions.scene import Damage, Scene, Site
from scrubgym.truth.decoys import few

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SHORTEST_MISSPELT = 5


def text_form(scene: Scene, count: int) -> Damage:
    """Padding, another letter case, or stray marks after a number."""
    return scene.spoil(Kind.TEXT_FORM, _form_sites(scene), count)


def _form_sites(scene: Scene) -> Iterator[Site]:
    structure, rng = scene.structure, scene.rng
    for name in structure.texts or scene.table.names:
        yield Site(name, partial(pad, rng))
    for name in structure.categories:
        known = scene.table[name].index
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


def encoding(scene: Scene, count: int) -> Damage:
    """UTF-8 that was read as Windows-1252."""
    columns = (n for n in scene.structure.texts if not "".join(scene.table[n].values).isascii())
    return scene.spoil(Kind.ENCODING, (Site(name, _garble) for name in columns), count)


def _garble(text: str) -> str:
    try:
        return text.encode().decode("cp1252") if unicodedata.is_normalized("NFC", text) else text
    except UnicodeError:
        return text


def typo(scene: Scene, count: int) -> Damage:
    """Slips of one key in frequent values; or one slip again and again, as a look-alike is."""
    return scene.spoil(Kind.TYPO, _typo_sites(scene), count)


def _typo_sites(scene: Scene) -> Iterator[Site]:
    for name in scene.structure.categories:
        column = scene.table[name]
        misspell = partial(_misspell, scene.rng, column.values)
        yield Site(name, misspell, alike=(name,))
        commonest = column.codes == column.counts.argmax()
        if most := min(few(len(column), scene.rng), int(commonest.sum()) // 6):
            yield Site(name, cache(misspell), alike=(name,), among=commonest, most=most)


def _misspell(rng: Random, known: tuple[str, ...], text: str) -> str:
    inner = [i for i in range(1, len(text) - 1) if text[i : i + 2].isalpha()]
    if len(text) < _SHORTEST_MISSPELT or not inner:
        return text
    at = rng.choice(inner)
    here, after = text[at], text[at + 1]
    slips = [after + here, after, here * 2 + after]
    slips += [keys[keys.index(here) - 1] + after for keys in _KEYBOARD if here in keys[1:]]
    slipped = text[:at] + rng.choice(slips) + text[at + 2 :]
    # A slip that lies as near to another value could not be put right.
    rivals = (value for value in known if value != text)
    return text if any(OSA.distance(slipped, value) <= 1 for value in rivals) else slipped
