"""Traces as a Hugging Face chat data set: JSON Lines with a `messages` column."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from scrubgym.envs.registry import find_environment
from scrubgym.files.atomic import atomic_path
from scrubgym.runs.trace import Trace


def conversations(traces: Iterable[Trace], per_step: bool = False) -> Iterator[dict[str, Any]]:
    """One row per scored episode, or with `per_step` one per action, as the model agents see it."""
    for trace in (trace for trace in traces if trace.failure is None):
        instructions = find_environment(trace.env).instructions
        exchanges = [
            [_message("user", view.text), _message("assistant", step.action)]
            for view, step in trace.decisions()
        ]
        facts = trace.model_dump(include={"task", "split", "seed", "sample", "agent", "success"})
        whole = [message for exchange in exchanges for message in exchange]
        for messages in exchanges if per_step else [whole]:
            yield {
                "messages": [_message("system", instructions), *messages],
                **facts,
                "return": trace.total_reward,
            }


def export(traces: Iterable[Trace], path: Path, per_step: bool = False) -> int:
    """Writes the rows for `datasets.load_dataset("json", data_files=...)`, and counts them."""
    count = 0
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8") as file:
        for row in conversations(traces, per_step):
            file.write(json.dumps(row) + "\n")
            count += 1
    return count


def _message(role: str, content: Any) -> dict[str, str]:
    return {"role": role, "content": content if isinstance(content, str) else json.dumps(content)}
