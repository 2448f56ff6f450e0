"""Traces as a Hugging Face chat data set: JSON Lines with a `messages` column."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from scrubgym.files.atomic import atomic_path
from scrubgym.runs.trace import Trace


def conversations(traces: Iterable[Trace], per_step: bool = False) -> Iterator[dict[str, Any]]:
    """One row per scored episode, or with `per_step` one per action, with its exact prompt."""
    for trace in (trace for trace in traces if trace.failure is None):
        chats = [trace.messages()]
        if per_step:
            answers = chats[0][2::2]
            prompts = (prompt.messages() for prompt, _ in trace.prompts())
            chats = [[*prompt, answer] for prompt, answer in zip(prompts, answers, strict=True)]
        facts = trace.model_dump(include={"task", "split", "seed", "sample", "agent", "success"})
        for messages in chats:
            yield {"messages": messages, **facts, "return": trace.total_reward}


def export(traces: Iterable[Trace], path: Path, per_step: bool = False) -> int:
    """Writes the rows for `datasets.load_dataset("json", data_files=...)`, and counts them."""
    count = 0
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8") as file:
        for row in conversations(traces, per_step):
            file.write(json.dumps(row) + "\n")
            count += 1
    return count
