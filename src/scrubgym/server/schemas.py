"""The action and observation classes that OpenEnv wants, publishing the environments' schemas."""

import operator
from collections.abc import Iterable
from functools import reduce
from typing import Any, Literal

from openenv.core.env_server.types import Action, Observation
from pydantic import BaseModel, TypeAdapter, create_model

from scrubgym.client.wire import Metadata
from scrubgym.envs.episode import Episode

Episodes = Iterable[type[Episode[Any]]]


class WireAction(Action):  # type: ignore[misc]
    """Holds anything: the environment checks it, so that a bad action becomes an observation."""

    action: Any


class WireObservation(Observation):  # type: ignore[misc]
    """Written as the environment's own fields, with `metadata` beside them."""

    fields: dict[str, Any]

    def model_dump(self, **_: Any) -> dict[str, Any]:
        # OpenEnv asks to leave out `reward` and `done`, but an environment may have its own.
        return self.fields


def action_type(episodes: Episodes) -> Any:
    return _union(episode.action_model for episode in episodes)


def observation_type(episodes: Episodes) -> Any:
    """Open to extra fields, since OpenEnv's graders add `reward` and `done` before they check."""
    # The tasks of one environment may have several episode classes, with the same observation.
    models = dict.fromkeys((episode.name, episode.observation_model) for episode in episodes)
    return _union(
        create_model(
            f"{name.title()}Observation",
            __base__=model,
            __cls_kwargs__={"extra": "allow"},
            metadata=Metadata,
        )
        for name, model in models
    )


def instructions(episodes: Episodes) -> str:
    """The prompt of the one environment, or that of each under its name."""
    prompts: dict[str, str] = {}
    for episode in episodes:
        prompts.setdefault(episode.name, episode.instructions)
    if len(prompts) == 1:
        return next(iter(prompts.values()))
    return "\n\n".join(f"In {name}: {prompt}" for name, prompt in prompts.items())


def publishing(
    base: type, published: Any, mode: Literal["validation", "serialization"], description: str = ""
) -> type:
    """A subclass of `base` that gives the schema of `published` as its own."""
    schema = TypeAdapter(published).json_schema(mode=mode)
    if description:
        schema["description"] = description
    namespace = {"__module__": __name__, "model_json_schema": classmethod(lambda _: schema)}
    return type(base.__name__, (base,), namespace)


def _union(models: Iterable[type[BaseModel]]) -> Any:
    return reduce(operator.or_, dict.fromkeys(models))
