"""Random streams, each derived from a hash of names so that no two share or shift a sequence."""

import hashlib
import json
import random
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

Split = Literal["train", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)


def derive(*parts: str | int) -> int:
    """A 63-bit seed that depends on every part, and on nothing of the process."""
    digest = hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


@dataclass(frozen=True)
class Draw:
    """What fixes an instance, and the source of all its randomness."""

    task: str
    version: int
    split: Split
    seed: int

    def numpy(self, *stage: str | int) -> np.random.Generator:
        return np.random.default_rng(self._seed(stage))

    def random(self, *stage: str | int) -> random.Random:
        return random.Random(self._seed(stage))

    def _seed(self, stage: tuple[str | int, ...]) -> int:
        return derive(self.task, self.version, self.split, self.seed, *stage)
