"""Values that are gone for good. Null or a flag is the right answer, and a guess is not."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

import numpy as np

from scrubgym.detect import Kind
from scrubgym.table.numbers import numbers, write_number
from scrubgym.truth.corruptions.scene import Damage, Scene, Site

_PLAIN_TOKENS = ("N/A", "n/a", "NULL", "#N/A")
# These pass for nulls only among numbers or dates.
_DOUBTFUL_TOKENS = ("NA", "None", "?", "-", "missing")


def disguised_null(scene: Scene, count: int) -> Damage:
    return scene.spoil(Kind.DISGUISED_NULL, _null_sites(scene), count)


def _null_sites(scene: Scene) -> Iterator[Site]:
    structure = scene.structure
    for name in structure.independent:
        if name in structure.decimals:
            positive = np.nanmin(numbers(structure.table[name])) >= 0
            tokens = [*_PLAIN_TOKENS, *_DOUBTFUL_TOKENS, *["-999"] * 3 * bool(positive)]
        elif name in structure.dates or name in structure.categories:
            tokens = [*_PLAIN_TOKENS, *_DOUBTFUL_TOKENS * (name in structure.dates)]
        else:
            continue
        if unused := [token for token in tokens if token not in scene.table[name].index]:
            chosen = scene.rng.choices(unused, k=2)
            yield Site(name, partial(_one_of, scene.rng, chosen), recoverable=False)


def _one_of(rng: Random, tokens: Sequence[str], _: str) -> str:
    return rng.choice(tokens)


def impossible(scene: Scene, count: int) -> Damage:
    """Numbers well above the declared maximum, yet too near it to be in a smaller unit."""
    sites = [
        Site(name, partial(_beyond, scene.rng, limit, decimals), recoverable=False)
        for name, decimals in scene.structure.decimals.items()
        if name in scene.structure.independent
        and (limit := scene.original.rules.of(name).max or 0) > 0
    ]
    return scene.spoil(Kind.IMPOSSIBLE, sites, count)


def _beyond(rng: Random, limit: float, decimals: int, _: str) -> str:
    return write_number(limit * rng.uniform(1.6, 4.5), decimals)
