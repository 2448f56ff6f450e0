"""Values that are gone for good. Null or a flag is the right answer, and a guess is not."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

import numpy as np

from scrubgym.detect import Kind
from scrubgym.table.numbers import numbers, write_number
from scrubgym.truth.corruptions.state import Damage, InjectionState, Site
from scrubgym.truth.decoys import few

_PLAIN_TOKENS = ("N/A", "n/a", "NULL", "#N/A")
_DOUBTFUL_TOKENS = ("NA", "None", "?", "-", "missing")
_WORDS_FOR_NOTHING = ("None", "Unknown", "Nil", "NA")
"""Decoys use these too, so that no token gives away whether it is a fault."""


def disguised_null(state: InjectionState, count: int) -> Damage:
    return state.inject(Kind.DISGUISED_NULL, _null_sites(state), count)


def _null_sites(state: InjectionState) -> Iterator[Site]:
    structure = state.structure
    for name in structure.independent:
        tokens: Sequence[str] = (*_PLAIN_TOKENS, *_DOUBTFUL_TOKENS)
        if name in structure.decimals:
            tokens = (*tokens, *["-999"] * 3 * _is_positive(state, name))
        elif name in structure.categories:
            tokens = _PLAIN_TOKENS
        elif name not in structure.dates:
            continue
        if unused := _unused(state, name, tokens):
            chosen = state.rng.choices(unused, k=2)
            yield Site(name, partial(_one_of, state.rng, chosen), recoverable=False)
        for token in _unused(state, name, _WORDS_FOR_NOTHING) * (name in state.original.obligatory):
            rewrite = partial(_one_of, state.rng, [token])
            yield Site(name, rewrite, recoverable=False, most=few(len(state.table), state.rng))


def _unused(state: InjectionState, name: str, tokens: Sequence[str]) -> list[str]:
    in_use = {value.casefold() for value in state.table[name].values}
    return [token for token in tokens if token.casefold() not in in_use]


def _is_positive(state: InjectionState, name: str) -> bool:
    return bool(np.nanmin(numbers(state.table[name])) >= 0)


def _one_of(rng: Random, tokens: Sequence[str], _: str) -> str:
    return rng.choice(tokens)


def impossible(state: InjectionState, count: int) -> Damage:
    """Numbers above the declared maximum or, where none is declared, absurd at a glance."""
    return state.inject(Kind.IMPOSSIBLE, _impossible_sites(state), count)


def _impossible_sites(state: InjectionState) -> Iterator[Site]:
    structure, rng = state.structure, state.rng
    for name, decimals in structure.decimals.items():
        if name not in structure.independent:
            continue
        if (limit := state.original.rules.of(name).max or 0) > 0:
            # Too near the maximum to be in a smaller unit.
            yield Site(name, partial(_near, rng, limit, decimals), recoverable=False)
        elif _is_positive(state, name) and not state.has_extremes(name):
            # Below zero, or too far off to be in a smaller unit; and as few as true extremes are.
            high = float(np.nanmax(numbers(state.table[name])))
            rewrite = partial(_near, rng, rng.choice((-1 - high / 10, high * 10_000)), decimals)
            yield Site(name, rewrite, recoverable=False, most=few(len(state.table), rng))


def _near(rng: Random, scale: float, decimals: int, _: str) -> str:
    return write_number(scale * rng.uniform(1.6, 4.5), decimals)
