"""`scrubgym infer`."""

import json
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from scrubgym.cli import options
from scrubgym.errors import Mistake, ScrubgymError

if TYPE_CHECKING:
    from scrubgym.agents.base import Agent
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
) -> None:
    """Play MODEL_NAME at API_BASE_URL, a log line a step: on ENV_URL's server, or in-process.

    With no task named, it plays the nine tasks of quality, validation and records.
    """
    from scrubgym.agents.endpoint import settings
    from scrubgym.agents.models import MODEL_PREFIXES, load_model_agent
    from scrubgym.envs.registry import presets

    given = settings()
    if not (model := given.get("MODEL_NAME")):
        raise ScrubgymError("set MODEL_NAME, in the environment or in .env")
    usual = [task for task, preset in presets().items() if preset.env in _DEFAULT_ENVS]
    url, token = given.get("ENV_URL"), given.get("SCRUBGYM_TOKEN")
    located = [(task, *_locate(task, reward, url, token)) for task in tasks or usual]
    name = model if model.startswith(MODEL_PREFIXES) else f"openai:{model}"
    agent, failed = load_model_agent(name, temperature), False
    for task, env, begin in located:
        for seed in range(first_seed, first_seed + episodes):
            _say(f"[START] task={task} env={env} model={model}")
            try:
                _play(begin, agent, seed, split)
            except ScrubgymError as error:
                print(f"scrubgym: {task}, seed {seed}: {error}", file=sys.stderr)
                failed = True
    raise typer.Exit(int(failed))


def _locate(
    task: str, reward: str | None, url: str | None, token: str | None
) -> tuple[str, Callable[[], AbstractContextManager["Playable"]]]:
    """The name of the task's environment, and how to open it: on the server, if there is one."""
    from scrubgym.client import connect
    from scrubgym.envs.registry import make, presets

    if url and task not in presets():  # A server may offer its owner's pairs and tables.
        with connect(url, task, reward, token) as remote:
            return remote.listing.env, partial(connect, url, task, reward, token)
    env = make(task, reward=reward)
    begin = partial(connect, url, task, reward, token) if url else lambda: nullcontext(env)
    return env.preset.env, begin


def _play(
    begin: Callable[[], AbstractContextManager["Playable"]],
    agent: "Agent",
    seed: int,
    split: options.SplitName,
) -> None:
    from scrubgym.runs.rollout import Game

    rewards: list[str] = []
    success = False
    try:
        with begin() as env:
            game = Game(env, "model", seed, split.value)
            while not game.over:
                [reply] = agent.act([game.turn()])
                if reply.failure is not None:
                    raise ScrubgymError(reply.failure)
                game.play(reply)
                step, success = game.last, game.last.success
                rewards.append(f"{step.reward:z.2f}")
                done, error = json.dumps(step.done), step.error or "null"
                _say(
                    f"[STEP] step={len(rewards)} action={_as_logged(str(reply.action))} "
                    f"reward={rewards[-1]} done={done} error={error}"
                )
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
