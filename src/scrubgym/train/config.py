"""The settings of a training run: a preset, or a TOML file that may start from one."""

import json
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, ValidationError

from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import find, presets
from scrubgym.errors import ScrubgymError, explain

TINY = "tiny"
"""The name of a small random model, made on the spot."""

_PRESETS = Path(__file__).parent / "presets"
# Its tutorial and its expert task are not levels of the curriculum.
_LEVELS = {"datacentric": ("task_1_easy", "task_2_medium", "task_3_hard")}


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Model(_Section):
    name: str = Field(min_length=1)
    layers: tuple[tuple[int, int], ...] = ()
    """The ranges of layers that the adapter keeps. All of them, if none is given."""
    rank: int = Field(default=8, ge=1, le=1024)
    four_bit: bool = False
    completion_tokens: int = Field(default=30, ge=1)


class Warmup(_Section):
    examples: int = Field(ge=1, le=1_000_000)
    teacher: str = "heuristic"
    detours: float = Field(default=0.15, ge=0, le=1)
    """The share of steps at which a random action is played in place of the teacher's."""
    variety: dict[str, NonNegativeFloat] = {}
    """The shares of examples that hold other scripted agents' actions, for GRPO to explore."""
    draws: int = Field(default=1, ge=1, le=64)
    """Labels for each observation in an epoch. They share a batch, so its prompt is read once."""
    epochs: int = Field(default=1, ge=1)
    batch: int = Field(default=8, ge=1)
    """In observations."""
    accumulation: int = Field(default=1, ge=1)
    learning_rate: float = Field(default=1e-3, gt=0)
    save_every: int = Field(default=50, ge=1)


class Grpo(_Section):
    steps: int = Field(ge=1, le=1_000_000)
    groups: int = Field(default=4, ge=1, le=1024)
    """Seeds per step and process."""
    generations: int = Field(default=8, ge=2, le=1024)
    temperature: float = Field(default=1.0, gt=0)
    credit: Literal["forks", "all"] = "all"
    discount: float = Field(default=1.0, gt=0, le=1)
    """Below 1, a step that achieves nothing loses to one that does, even where steps are free."""
    kl: float = Field(default=0.0, ge=0)
    """The weight of the divergence from the warm-up."""
    batch: int = Field(default=16, ge=1)
    """Rows per backward pass. It bounds memory, and does not change the update."""
    learning_rate: float = Field(default=2e-4, gt=0)
    save_every: int = Field(default=5, ge=1)


class Climb(_Section):
    threshold: float = Field(default=0.7, ge=0, le=1)
    window: int = Field(default=20, ge=1)
    review: float = Field(default=0.5, ge=0, le=1)
    """The share of groups that replay a level already passed."""


class Validation(_Section):
    every: int = Field(default=10, ge=1)
    episodes: int = Field(default=20, ge=1, le=100_000)


class Evaluation(_Section):
    episodes: int = Field(default=200, ge=0, le=100_000)
    temperatures: tuple[NonNegativeFloat, ...] = (0.0, 1.0)
    untrained: int = Field(default=200, ge=0)
    """The most seeds per level for the base model, whose rambling episodes cost far more."""


class Config(_Section):
    format: Literal[1] = 1
    env: str = "datacentric"
    tasks: tuple[str, ...] = ()
    """The levels, easiest first."""
    reward: str | None = None
    seed: int = Field(default=0, ge=0, lt=2**32)
    model: Model
    warmup: Warmup
    grpo: Grpo
    curriculum: Climb = Climb()
    validation: Validation = Validation()
    evaluation: Evaluation = Evaluation()

    def levels(self) -> list[Preset]:
        return [find(task) for task in self.tasks]

    def to_toml(self) -> str:
        lines = []
        for key, value in self.model_dump(exclude_none=True).items():
            section = isinstance(value, dict)
            lines += ["", f"[{key}]"] if section else []
            for name, setting in (value if section else {key: value}).items():
                lines.append(f"{name} = {_toml(setting)}")
        return "\n".join(lines) + "\n"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def load_config(source: str | Path, **overrides: Any) -> Config:
    """With every default written out, so that the stored copy repeats the run."""
    settings = _read(str(source))
    if "preset" in settings:
        settings = _merged(_read(_preset(settings.pop("preset"))), settings)
    given = {key: value for key, value in overrides.items() if value is not None}
    try:
        return _resolved(Config.model_validate(_merged(settings, given)))
    except ValidationError as error:
        problem = explain(error).replace("Extra inputs are not permitted", "no such setting")
        raise ScrubgymError(f"{source}: {problem}") from None


def _preset(name: object) -> str:
    names = sorted(path.stem for path in _PRESETS.glob("*.toml"))
    if name not in names:
        raise ScrubgymError(f"{name!r} is neither a file nor a preset ({', '.join(names)})")
    return str(_PRESETS / f"{name}.toml")


def _read(source: str) -> dict[str, Any]:
    path = Path(source if Path(source).is_file() else _preset(source))
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ScrubgymError(f"{source} is not TOML in UTF-8: {error}") from None


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    if changes.get("env", base.get("env")) != base.get("env"):
        base = {key: value for key, value in base.items() if key not in ("tasks", "reward")}
    merged = base | changes
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = base[key] | value
    return merged


def _resolved(config: Config) -> Config:
    own = tuple(task for task, preset in presets().items() if preset.env == config.env)
    if not own:
        known = ", ".join(dict.fromkeys(preset.env for preset in presets().values()))
        raise ScrubgymError(f"unknown environment {config.env!r}; use {known}")
    tasks = tuple(dict.fromkeys(config.tasks)) or _LEVELS.get(config.env, own)
    episode = find(own[0]).episode
    reward = config.reward or episode.rewards[0]
    teachers = (config.warmup.teacher, *config.warmup.variety)
    if sum(config.warmup.variety.values()) > 1:
        raise ScrubgymError("the shares of warmup.variety add up to more than 1")
    for kind, chosen, offered in (
        *(("task", task, own) for task in tasks),
        ("reward", reward, episode.rewards),
        *(("teacher", name, tuple(episode.policies)) for name in teachers),
    ):
        if chosen not in offered:
            raise ScrubgymError(f"{config.env} has no {kind} {chosen!r}; use {', '.join(offered)}")
    return config.model_copy(update={"tasks": tasks, "reward": reward})
