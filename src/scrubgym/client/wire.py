"""What the server and the client agree on: a step, a task and a reset as JSON."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    StrictInt,
    ValidationError,
)

from scrubgym.envs.environment import Identity, Step, Stop
from scrubgym.errors import ScrubgymError, invalid
from scrubgym.observation import Observation
from scrubgym.seeds import Split

Name = Annotated[str, Field(max_length=255)]


class Reset(BaseModel):
    """The arguments of `reset`. Any other is refused, so a client cannot name a file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    task_id: Name | None = Field(
        None, validation_alias=AliasChoices("task_id", "task_name", "task")
    )
    seed: Annotated[StrictInt, Field(ge=0, lt=2**63)] | None = None
    split: Split = "train"
    reward: Name | None = None
    episode_id: Name | None = None
    rows: StrictInt | None = None
    columns: StrictInt | None = None
    incidents: StrictInt | None = None
    kinds: StrictInt | Name | Annotated[list[Name], Field(max_length=64)] | None = None
    rate: Annotated[FiniteFloat, Field(strict=True)] | None = None
    domain: Name | None = None
    steps: StrictInt | None = None
    clean: Annotated[FiniteFloat, Field(strict=True)] | None = None

    @property
    def difficulty(self) -> dict[str, Any]:
        """The difficulty parameters that were given, as `scrubgym.make` takes them."""
        others = {"task_id", "seed", "split", "reward", "episode_id"}
        return self.model_dump(exclude=others, exclude_none=True)

    @classmethod
    def read(cls, arguments: object) -> Self:
        if not isinstance(arguments, dict):
            raise ScrubgymError("the arguments of reset must be an object")
        given = {name: value for name, value in arguments.items() if value is not None}
        tasks = [given.pop(name) for name in ("task_id", "task_name", "task") if name in given]
        if any(task != tasks[0] for task in tasks[1:]):
            raise ScrubgymError("task_id, task_name and task disagree: give one of them")
        if unknown := [name for name in given if name not in cls.model_fields]:
            raise ScrubgymError(
                f"reset has no argument {unknown[0][:60]!r}; it takes {', '.join(cls.model_fields)}"
            )
        try:
            return cls.model_validate({**given, "task_id": tasks[0] if tasks else None})
        except ValidationError as error:
            raise invalid(error) from None


class Listing(BaseModel):
    """A task as the server offers it."""

    id: str
    env: str
    description: str
    max_steps: int
    version: int
    rewards: tuple[str, ...] = Field(description="The first is the default.")
    held_out: bool = Field(True, description="False where test and train draw on the same rows.")


class WireIdentity(Identity):
    seed: int | None = Field(description="Null from a server that runs with `--protocol-only`.")  # type: ignore[assignment]


class Metadata(BaseModel):
    """What a step holds beside the environment's own fields."""

    text: str = Field(description="The observation as a language model reads it.")
    components: dict[str, FiniteFloat] = Field(description="The terms that add up to the reward.")
    stop: Stop | None
    success: bool
    error: str | None = Field(description="What was wrong with the action, if it was refused.")
    metrics: dict[str, float | None] = Field(description="The grader's figures, at the end.")
    identity: WireIdentity | None = Field(description="On a reset, which episode has begun.")
    instructions: str | None = Field(None, description="On a reset, the prompt for a model.")


def encode(
    step: Step, identity: WireIdentity | None = None, instructions: str | None = None
) -> dict[str, Any]:
    """The step as `{"observation", "reward", "done"}`, in plain values."""
    metadata = Metadata(
        text=step.text,
        components=dict(step.components),
        stop=step.stop,
        success=bool(step.success),
        error=step.error,
        metrics=dict(step.metrics),
        identity=identity,
        instructions=instructions,
    )
    # The fallback is for NumPy scalars, which Pydantic lets into a model and then cannot write.
    fields = step.observation.model_dump(mode="json", fallback=lambda scalar: scalar.item())
    fields["metadata"] = metadata.model_dump(mode="json")
    return {"observation": fields, "reward": step.reward, "done": step.done}


def decode(answer: Mapping[str, Any], model: type[Observation]) -> Step:
    fields = dict(answer["observation"])
    metadata = Metadata.model_validate(fields.pop("metadata"))
    # JSON has no NaN, so an undefined figure travels as null.
    metrics = {name: float("nan") if x is None else x for name, x in metadata.metrics.items()}
    return Step(
        observation=model.model_validate(fields),
        text=metadata.text,
        reward=answer["reward"],
        components=metadata.components,
        stop=metadata.stop,
        success=metadata.success,
        error=metadata.error,
        metrics=metrics,
    )
