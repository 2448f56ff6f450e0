"""`scrubgym infer`."""

import json
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scrubgym.cli import options
from scrubgym.errors import Mistake, ScrubgymError

if TYPE_CHECKING:
    from scrubgym.agents.base import Agent
    from scrubgym.agents.conversation import FinishReason
    from scrubgym.envs.environment import Playable

app = typer.Typer()

_DEFAULT_ENVS = ("quality", "validation", "records")


@app.command()
def infer(
    tasks: options.Tasks = None,
    episodes: Annotated[int, typer.Option(min=1, help="Seeds per task.")] = 1,
    first_seed: Annotated[int, typer.Option(min=0)] = 0,
    split: options.SplitName = options.SplitName.TEST,
    reward: options.Reward = None,
    temperature: options.Temperature = 0.0,
    corpus: options.Corpus = None,
    history: options.History = False,
    max_tokens: options.MaxTokens = None,
    extra_body: options.ExtraBody = None,
) -> None:
    """Play MODEL_NAME at API_BASE_URL, a log line a step: on ENV_URL's server, or in-process.

    With no task named, it plays the nine tasks of quality, validation and records.
    """
    from scrubgym.agents.conversation import describe_incomplete
    from scrubgym.agents.endpoint import settings
    from scrubgym.agents.models import MODEL_PREFIXES, load_model_agent
    from scrubgym.envs.registry import presets

    given = settings()
    if not (model := given.get("MODEL_NAME")):
        raise ScrubgymError("set MODEL_NAME, in the environment or in .env")
    usual = [task for task, preset in presets().items() if preset.env in _DEFAULT_ENVS]
    url, token = given.get("ENV_URL"), given.get("SCRUBGYM_TOKEN")
    if corpus and (url or not tasks):
        raise ScrubgymError("--corpus needs a --task, and no ENV_URL: a server has its own tables")
    located = [(task, *_locate(task, reward, corpus, url, token)) for task in tasks or usual]
    name = model if model.startswith(MODEL_PREFIXES) else f"openai:{model}"
    agent, failed = load_model_agent(name, temperature, max_tokens, extra_body), False
    incomplete: Counter[FinishReason] = Counter()
    for task, env, begin in located:
        for seed in range(first_seed, first_seed + episodes):
            _say(f"[START] task={task} env={env} model={model}")
            try:
                incomplete.update(_play(begin, agent, seed, split, history))
            except ScrubgymError as error:
                print(f"scrubgym: {task}, seed {seed}: {error}", file=sys.stderr)
                failed = True
    if incomplete:
        print(describe_incomplete(incomplete), file=sys.stderr)
    raise typer.Exit(int(failed))


def _locate(
    task: str, reward: str | None, corpus: Path | None, url: str | None, token: str | None
) -> tuple[str, Callable[[], AbstractContextManager["Playable"]]]:
    """The name of the task's environment, and how to open it: on the server, if there is one."""
    from scrubgym.cli.display import warn
    from scrubgym.client import connect
    from scrubgym.envs.registry import NOT_HELD_OUT, make, presets

    if url and task not in presets():  # A server may offer its owner's pairs and tables.
        with connect(url, task, reward, token) as remote:
            if not remote.listing.held_out:
                warn(f"{task}: {NOT_HELD_OUT}")
            return remote.listing.env, partial(connect, url, task, reward, token)
    env = make(task, reward=reward, corpus=corpus)
    begin = partial(connect, url, task, reward, token) if url else lambda: env
    return env.preset.env, begin


def _play(
    begin: Callable[[], AbstractContextManager["Playable"]],
    agent: "Agent",
    seed: int,
    split: options.SplitName,
    history: bool,
) -> Counter["FinishReason"]:
    """Plays one episode, printing its steps and its end, and counts its incomplete replies."""
    from scrubgym.runs.rollout import Rollout

    rewards: list[str] = []
    success = False
    try:
        with begin() as env:
            episode = Rollout(env, "model", seed, split.value, history=history)
            while not episode.over:
                [reply] = agent.act([episode.turn()])
                if reply.failure is not None:
                    raise ScrubgymError(reply.failure)
                episode.play(reply)
                step, success = episode.last, episode.last.success
                rewards.append(f"{step.reward:z.2f}")
                done, error = json.dumps(step.done), reply.finish_reason or step.error or "null"
                _say(
                    f"[STEP] step={len(rewards)} action={_as_logged(reply.text)} "
                    f"reward={rewards[-1]} done={done} error={error}"
                )
            return episode.trace().incomplete_replies()
    finally:
        _say(
            f"[END] success={json.dumps(success)} steps={len(rewards)} rewards={','.join(rewards)}"
        )


def _as_logged(reply: str) -> str:
    """The JSON action in the reply, or else the reply as a command's message."""
    from scrubgym.actions import as_json, find_object

    action = {"message": reply}
    with suppress(Mistake):
        action = as_json(find_object(reply, "action_type")) or action
    return json.dumps(action, separators=(",", ":"))


def _say(line: str) -> None:
    print(" ".join(line.splitlines()), flush=True)
