"""The OpenAPI description, completed with what only a running server knows."""

from functools import cache
from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from scrubgym.client.wire import Reset
from scrubgym.envs.episode import Preset


def describe_bodies(app: FastAPI, tasks: dict[str, Preset], actions: Any) -> None:
    """`/reset` and `/step` read their own bodies, since `curl -d` labels JSON as a form."""
    generate = app.openapi

    @cache
    def completed() -> dict[str, Any]:
        description = generate()
        reset = Reset.model_json_schema()
        rewards = {reward for preset in tasks.values() for reward in preset.episode.rewards}
        reset["properties"]["task_id"] = {"type": "string", "enum": list(tasks)}
        reset["properties"]["reward"] = {"type": "string", "enum": sorted(rewards)}
        reset["examples"] = [{"task_id": next(iter(tasks)), "seed": 0}]
        step = TypeAdapter(actions | str).json_schema(ref_template="#/components/schemas/{model}")
        description["components"]["schemas"] |= step.pop("$defs")
        for path, schema in (("/reset", reset), ("/step", step)):
            description["paths"][path]["post"]["requestBody"] = {
                "required": path == "/step",
                "content": {"application/json": {"schema": schema}},
            }
        return description

    app.openapi = completed  # type: ignore[method-assign]
