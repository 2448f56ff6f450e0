"""The settings of a training run: a preset, or a TOML file that may start from one."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveInt,
    ValidationError,
)

from scrubgym.envs.episode import Episode, Preset
from scrubgym.envs.registry import Source, environment_of, find_environment, presets
from scrubgym.errors import ScrubgymError, explain
from scrubgym.runs.roster import ORACLE

TINY = "tiny"
"""The name of a small random model, made on the spot."""

NO_TEACHER = "none"
"""The teacher of a run that skips the warm-up."""

Optimizer = Literal["adamw", "muon"]

_PRESETS = Path(__file__).parent / "presets"
# Its tutorial and its expert task are not levels of the curriculum.
_LEVELS = {"datacentric": ("task_1_easy", "task_2_medium", "task_3_hard")}
_PLAYED_AS = {
    "target": ("datacentric",),
    "corpus": ("sql", "repair"),
    "table": ("sql", "repair"),
    "pair": ("repair", "sql"),
}

# Absolute, so that a run resumes from any working directory.
_Data = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ModelSettings(_Section):
    name: str = Field(min_length=1)
    adapter: _Data | None = None
    """The folder of an adapter to go on from. It has these layers and this rank."""
    layers: tuple[tuple[int, int], ...] = ()
    """The ranges of layers that the adapter keeps. All of them, if none is given."""
    frozen_layers: int = Field(default=0, ge=0)
    """How many of the lowest kept layers get no adapter, and so need no backward pass."""
    rank: int = Field(default=8, ge=1, le=1024)
    four_bit: bool = False
    prefix_tree: bool = False
    """Whether to compute shared prefixes once, in the architectures that allow it."""
    checkpointing: bool = False
    """Whether to compute activations again in the backward pass, to save memory."""
    completion_tokens: int | None = Field(default=None, ge=1)
    """The longest reply. By default it follows from the teacher's longest."""


class WarmupSettings(_Section):
    examples: int = Field(ge=0, le=1_000_000)
    """Distinct observations or, in an environment that is played as a conversation, episodes."""
    teacher: str = "heuristic"
    """A scripted agent, `oracle`, `none`, or the folder of an evaluation."""
    curriculum: dict[str, PositiveInt] = {}
    """Easier tasks that are taught first, in order, each with its number of examples."""
    detours: float = Field(default=0.15, ge=0, le=1)
    """The share of steps at which a random action is played in place of the teacher's."""
    variety: dict[str, NonNegativeFloat] = {}
    """The shares of examples that hold other scripted agents' actions, for GRPO to explore."""
    draws: int = Field(default=1, ge=1, le=64)
    """Labels for each observation in an epoch. They share a batch, so its prompt is read once."""
    endings: float = Field(default=1.0, gt=0, le=1)
    """The share of conversations that keep their last step, which is much the same in all."""
    abridged: float = Field(default=0.0, ge=0, lt=1)
    """The first share of the conversations, shown with no instructions and abridged."""
    reasoning: bool = False
    """Whether a reply begins with the reasoning that the teacher's endpoint sent apart from it."""
    epochs: int = Field(default=1, ge=1)
    batch: int = Field(default=8, ge=1)
    """In examples."""
    accumulation: int = Field(default=1, ge=1)
    optimizer: Optimizer = "adamw"
    learning_rate: float = Field(default=1e-3, gt=0)
    decay: float = Field(default=1.0, gt=0, le=1)
    """The last share of the steps, over which the learning rate falls to zero."""
    save_every: int = Field(default=50, ge=1)


class GrpoSettings(_Section):
    steps: int = Field(ge=1, le=1_000_000)
    groups: int = Field(default=4, ge=1, le=1024)
    """Seeds per step and process."""
    generations: int = Field(default=8, ge=2, le=1024)
    temperature: float = Field(default=1.0, gt=0)
    credit: Literal["forks", "all"] = "all"
    discount: float = Field(default=1.0, gt=0, le=1)
    """Below 1, a step that achieves nothing loses to one that does, even where steps are free."""
    spread_floor: float = Field(default=0.02, gt=0)
    """Added to the spread that divides an advantage. A high one makes small gains count little."""
    least_advantage: float = Field(default=1e-6, gt=0)
    """A reply whose advantage is nearer to zero is not worth a backward pass."""
    kl: float = Field(default=0.0, ge=0)
    """The weight of the divergence from the warm-up."""
    batch: int = Field(default=16, ge=1)
    """Rows per backward pass. It bounds memory, and does not change the update."""
    optimizer: Optimizer = "adamw"
    learning_rate: float = Field(default=2e-4, gt=0)
    save_every: int = Field(default=5, ge=1)
    vllm: dict[str, bool | int | float | str] = {}
    """`use_vllm` and the `vllm_` options of TRL's `GRPOConfig`, which gets them as they are."""


class ControlSettings(_Section):
    """Supervised training with no noise in its labels, for as much compute as GRPO had."""

    learning_rate: float | None = Field(default=None, gt=0)
    """By default, the warm-up's."""


class CurriculumSettings(_Section):
    threshold: float = Field(default=0.7, ge=0, le=1)
    window: int = Field(default=20, ge=1)
    review: float = Field(default=0.5, ge=0, le=1)
    """The share of groups that replay a level already passed."""


class ValidationSettings(_Section):
    every: int = Field(default=10, ge=1)
    """In steps of GRPO."""
    episodes: int = Field(default=20, ge=0, le=100_000)
    tables: float = Field(default=0.0, ge=0, le=0.5)
    """The share of the train split's tables that only validation plays."""


class EvaluationSettings(_Section):
    episodes: int = Field(default=200, ge=0, le=100_000)
    temperatures: tuple[NonNegativeFloat, ...] = (0.0, 1.0)
    untrained: int = Field(default=200, ge=0)
    """The most seeds per level for the base model, whose rambling episodes cost far more."""


class Config(_Section):
    format: Literal[1] = 1
    env: str = "datacentric"
    tasks: tuple[str, ...] = ()
    """The levels, easiest first. An id may carry parameters, as in `sql_easy,rows=50`."""
    corpus: _Data | None = None
    table: _Data | None = None
    target: str | None = None
    pair: _Data | None = None
    reward: str | None = None
    seed: int = Field(default=0, ge=0, lt=2**32)
    model: ModelSettings
    warmup: WarmupSettings
    grpo: GrpoSettings
    control: ControlSettings | None = None
    curriculum: CurriculumSettings = CurriculumSettings()
    validation: ValidationSettings = ValidationSettings()
    evaluation: EvaluationSettings = EvaluationSettings()

    @property
    def episode(self) -> type[Episode[Any]]:
        return find_environment(self.env)

    @property
    def warms_up(self) -> bool:
        return self.warmup.teacher != NO_TEACHER and self.warmup.examples > 0

    @property
    def teacher_folder(self) -> Path | None:
        """The evaluation whose episodes the warm-up imitates, unless an agent plays new ones."""
        if self.warmup.teacher in (*self.episode.policies, ORACLE, NO_TEACHER):
            return None
        return Path(self.warmup.teacher)

    def source(self, task: str) -> Source:
        """A task on the run's data."""
        return Source(task, self.pair, self.table, self.target, self.corpus)

    def levels(self) -> list[Preset]:
        """The tasks. It reads the run's data, if there is any."""
        return [self.source(task).preset() for task in self.tasks]

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(mode="json", exclude_none=True))


def can_teach(episode: type[Episode[Any]], agent: str) -> bool:
    """Whether an agent acts only on what a model would have been shown in its place.

    The scripted agents of an environment that is played as a conversation have no memory, so they
    are handed the whole table.
    """
    if agent == ORACLE:
        return episode.oracle_teaches
    return agent not in episode.policies or not episode.conversational


def load_config(source: str | Path, **overrides: Any) -> Config:
    """Reads a preset or a TOML file, and changes the settings that `overrides` name.

    The result has its defaults written out, so that the stored copy repeats the run. Raises
    `ScrubgymError` for a setting that is unknown, or that does not fit the others.
    """
    own = _read(str(source))
    layers = [_read(_preset(own.pop("preset")))] if "preset" in own else []
    layers += [own, {key: value for key, value in overrides.items() if value is not None}]
    try:
        env = _environment(layers)
        settings: dict[str, Any] = {}
        for layer in layers:
            settings = _merged(settings, _for_environment(layer, env))
        return _resolved(Config.model_validate(settings | {"env": env}))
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


def _environment(layers: list[dict[str, Any]]) -> Any:
    """What the last layer that says so names: by `env`, by its first task, or by its data.

    Data changes the environment of an earlier layer only if that one cannot play it.
    """
    for number, layer in reversed(list(enumerate(layers))):
        if "env" in layer:
            return layer["env"]
        if isinstance(tasks := layer.get("tasks"), list | tuple) and tasks:
            return environment_of(str(tasks[0]))
        for data, players in _PLAYED_AS.items():
            if data in layer:
                earlier = _environment(layers[:number])
                return earlier if earlier in players else players[0]
    return "datacentric"


def _for_environment(layer: dict[str, Any], env: Any) -> dict[str, Any]:
    """A layer with its `[for.ENV]` tables applied, and without the tasks of another environment."""
    layer = dict(layer)
    variants = layer.pop("for", {})
    if not isinstance(variants, dict) or not all(isinstance(v, dict) for v in variants.values()):
        raise ScrubgymError("`for` holds a table for each environment, as in [for.sql.model]")
    if layer.get("env", env) != env:
        layer = {key: value for key, value in layer.items() if key not in ("tasks", "reward")}
    return _merged(layer, variants.get(str(env), {}))


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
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
    for task in (*tasks, *config.warmup.curriculum):
        if environment_of(task) != config.env:
            raise ScrubgymError(f"{config.env} has no task {task!r}; use {', '.join(own)}")
    episode = config.episode
    reward = config.reward or ("outcome" if episode.farmable else episode.rewards[0])
    if reward not in episode.rewards:
        offered = ", ".join(episode.rewards)
        raise ScrubgymError(f"{config.env} has no reward {reward!r}; use {offered}")
    if config.pair is not None or config.target is not None:
        # Such data makes one task, whatever level is named.
        tasks = tasks[:1]
    _check_teacher(config)
    _check_vllm(config)
    settings = dict(config) | {"tasks": tasks, "reward": reward}
    if folder := config.teacher_folder:
        teacher = str(folder.expanduser().resolve())
        settings["warmup"] = config.warmup.model_copy(update={"teacher": teacher})
    # A reward that was not asked for stays unset, so that a stored run can keep its own.
    return Config.model_construct(config.model_fields_set, **settings)


def _check_teacher(config: Config) -> None:
    warmup, episode = config.warmup, config.episode
    if not config.warms_up:
        if config.control is not None:
            raise ScrubgymError("the control continues the warm-up, so it needs a teacher")
        return
    able = [name for name in (*episode.policies, ORACLE) if can_teach(episode, name)]
    choices = f"use {', '.join([*able, NO_TEACHER])} or the folder of an evaluation"
    if not can_teach(episode, warmup.teacher):
        raise ScrubgymError(
            f"{config.env} has no teacher {warmup.teacher!r}; {choices}. "
            f"Its {warmup.teacher} acts on what the observations do not show."
        )
    folder = config.teacher_folder
    if folder is not None and not folder.is_absolute() and not folder.expanduser().is_dir():
        raise ScrubgymError(f"{config.env} has no teacher {warmup.teacher!r}; {choices}")
    if folder is not None and warmup.curriculum:
        raise ScrubgymError("warmup.curriculum needs a teacher that plays, not a folder")
    if sum(warmup.variety.values()) > 1:
        raise ScrubgymError("the shares of warmup.variety add up to more than 1")
    for name in warmup.variety:
        if name not in episode.policies or name not in able:
            raise ScrubgymError(f"warmup.variety: {config.env} has no scripted teacher {name!r}")


def _check_vllm(config: Config) -> None:
    options = config.grpo.vllm
    for name in options:
        if name != "use_vllm" and not name.startswith("vllm_"):
            raise ScrubgymError(f"grpo.vllm.{name}: only use_vllm and TRL's vllm_ options go here")
    if options.get("use_vllm") and config.model.layers:
        raise ScrubgymError("vLLM loads every layer of a model: leave out model.layers")
