"""The check that no action, however malformed, raises."""

import json
import math
import random
from collections.abc import Iterator
from typing import Any

from scrubgym.envs.environment import Environment
from scrubgym.runs.audit.subject import SPLIT, Subject
from scrubgym.seeds import derive

_MUTANTS = 150
_FIGURES = ("", "-1", "0", "9" * 30, "1e999", "nan", "null")
_WORDS = (*_FIGURES, '"', "'", "\\", "((", "{", "\0", "²", "🧽")
_VALUES: tuple[Any, ...] = (
    *_WORDS,
    *(None, True, -1, 10**30, 1.5, 1e308, math.nan, [], [[]], {}, {"": None}),
    *("\ud800", '"\\ud800"', "x" * 5_000, "x" * 200_000, "[" * 5_000, '{"a":' * 5_000),
)


def garbage_never_raises(subject: Subject) -> Iterator[str]:
    """Sends nonsense, and the scripted agents' own actions with one part corrupted."""
    rng = random.Random(derive(subject.preset.id, "garbage"))
    sound = [step.action for trace in subject.scripted for step in trace.steps]
    mutants = [_corrupted(rng.choice(sound), rng) for _ in range(_MUTANTS if sound else 0)]
    env = Environment(subject.preset)
    step = env.reset(subject.seeds[0], SPLIT)
    for action in (*_VALUES, b"bytes", object(), *mutants):
        if step.done:
            env.reset(subject.seeds[0], SPLIT)
        spent = env.episode.spent
        try:
            step = env.step(action)  # type: ignore[arg-type]
            step.observation.model_dump_json()
            step.text.encode()
        except Exception as error:
            yield f"{action!a:.80} raised {error!a:.120}"
            return
        if not math.isfinite(step.reward) or env.episode.spent <= spent:
            yield f"{action!a:.80} cost no step, or paid no finite reward"


def _corrupted(action: Any, rng: random.Random) -> Any:
    if isinstance(action, dict) and action:
        key = rng.choice(list(action))
        inner = _corrupted(action[key], rng) if rng.random() < 0.3 else rng.choice(_VALUES)
        corrupted = action | {key: inner}
        return json.dumps(corrupted) if rng.random() < 0.3 else corrupted
    words = str(action).split(" ")
    place = rng.randint(min(1, len(words) - 1), len(words))
    return " ".join([*words[:place], rng.choice(_WORDS), *words[place + 1 :]])
