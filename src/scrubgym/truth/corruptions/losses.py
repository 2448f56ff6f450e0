"""Values that are gone for good. Null or a flag is the right answer, and a guess is not."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

import numpy as np

from scrubgym.detect import Kind
from scrubgym.table.numbers import numbers, write_number
from scrubgym.truth.corruptions.scene import Damage, Scene, Site
from scrubgym.truth.decoys import few

_PLAIN_TOKENS = ("N/A", "n/a", "NULL", "#N/A")
_DOUBTFUL_TOKENS = ("NA", "None", "?", "-", "missing")
_WORDS_FOR_NOTHING = ("None", "Unknown", "Nil", "NA")
"""Decoys use these too, so that no token gives away whether it is a fault."""


def disguised_null(scene: Scene, count: int) -> Damage:
    return scene.spoil(Kind.DISGUISED_NULL, _null_sites(scene), count)


def _null_sites(scene: Scene) -> Iterator[Site]:
    structure = scene.structure
    for name in structure.independent:
        tokens: Sequence[str] = (*_PLAIN_TOKENS, *_DOUBTFUL_TOKENS)
        if name in structure.decimals:
            tokens = (*tokens, *["-999"] * 3 * _is_positive(scene, name))
        elif name in structure.categories:
            tokens = _PLAIN_TOKENS
        elif name not in structure.dates:
            continue
        if unused := _unused(scene, name, tokens):
            chosen = scene.rng.choices(unused, k=2)
            yield Site(name, partial(_one_of, scene.rng, chosen), recoverable=False)
        for token in _unused(scene, name, _WORDS_FOR_NOTHING) * (name in scene.original.obligatory):
            rewrite = partial(_one_of, scene.rng, [token])
            yield Site(name, rewrite, recoverable=False, most=few(len(scene.table), scene.rng))


def _unused(scene: Scene, name: str, tokens: Sequence[str]) -> list[str]:
    in_use = {value.casefold() for value in scene.table[name].values}
    return [token for token in tokens if token.casefold() not in in_use]


def _is_positive(scene: Scene, name: str) -> bool:
    return bool(np.nanmin(numbers(scene.table[name])) >= 0)


def _one_of(rng: Random, tokens: Sequence[str], _: str) -> str:
    return rng.choice(tokens)


def impossible(scene: Scene, count: int) -> Damage:
    """Numbers above the declared maximum or, where none is declared, absurd at a glance."""
    return scene.spoil(Kind.IMPOSSIBLE, _impossible_sites(scene), count)


def _impossible_sites(scene: Scene) -> Iterator[Site]:
    structure, rng = scene.structure, scene.rng
    for name, decimals in structure.decimals.items():
        if name not in structure.independent:
            continue
        if (limit := scene.original.rules.of(name).max or 0) > 0:
            # Too near the maximum to be in a smaller unit.
            yield Site(name, partial(_near, rng, limit, decimals), recoverable=False)
        elif _is_positive(scene, name) and not scene.has_extremes(name):
            # Below zero, or too far off to be in a smaller unit; and as few as true extremes are.
            high = float(np.nanmax(numbers(scene.table[name])))
            rewrite = partial(_near, rng, rng.choice((-1 - high / 10, high * 10_000)), decimals)
            yield Site(name, rewrite, recoverable=False, most=few(len(scene.table), rng))


def _near(rng: Random, scale: float, decimals: int, _: str) -> str:
    return write_number(scale * rng.uniform(1.6, 4.5), decimals)
