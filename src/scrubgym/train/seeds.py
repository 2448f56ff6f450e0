"""Instances of the train split: the low seeds are held out, and training draws from the rest."""

from scrubgym.seeds import derive

HELD_OUT = 1_000_000


def training_seed(*parts: str | int) -> int:
    return HELD_OUT + derive(*parts) % 2**40
