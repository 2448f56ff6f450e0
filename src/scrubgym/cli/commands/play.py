"""`scrubgym play`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scrubgym.cli.options import Corpus, Reward, SplitName, Target, Temperature
from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.agents.base import Reply
    from scrubgym.envs.environment import Environment, Step
    from scrubgym.runs.rollout import Game

app = typer.Typer()


@app.command()
def play(
    task: Annotated[str | None, typer.Argument(help="A task id; see `scrubgym tasks`.")] = None,
    seed: Annotated[int | None, typer.Option(help="By default, a random one.")] = None,
    agent: Annotated[str | None, typer.Option(help="By default, you type the actions.")] = None,
    split: SplitName = SplitName.TRAIN,
    reward: Reward = None,
    temperature: Temperature = 0.0,
    pair: Annotated[Path | None, typer.Option(help="Play a dirty and clean pair.")] = None,
    table: Annotated[Path | None, typer.Option(help="Play your own clean table.")] = None,
    target: Target = None,
    corpus: Corpus = None,
) -> None:
    """Watch an agent play one episode, or play it yourself."""
    from scrubgym.actions import as_json
    from scrubgym.envs.registry import NOT_HELD_OUT, make
    from scrubgym.runs.rollout import Game

    env = make(task, reward=reward, pair=pair, table=table, target=target, corpus=corpus)
    game = Game(env, agent or "person", seed, split.value)
    replies = _replies(game, env, agent, temperature)
    print(f"{env.preset.id}, seed {game.identity.seed}, {env.reward} reward")
    if split == SplitName.TEST and not env.preset.held_out:
        print(f"scrubgym: warning: {env.preset.id}: {NOT_HELD_OUT}", file=sys.stderr)
    if not agent:
        print(env.instructions)
    print(f"\n{game.last.text}")
    for reply in replies:
        if reply.failure:
            raise ScrubgymError(reply.failure)
        if agent or not sys.stdin.isatty():
            action = as_json(reply.action)
            print(f"\n> {action if isinstance(action, str) else json.dumps(action)}")
        game.play(reply)
        print(f"{game.last.text}{_payment(game.last)}")
        if game.over:
            trace, verdict = game.trace(), "success" if game.last.success else "no success"
            figures = "".join(f", {name} {value:.3g}" for name, value in trace.metrics.items())
            print(f"\n{trace.stop}: {verdict}, return {trace.total_reward:.3f}{figures}")
            return
    print("\nleft before the end")


def _replies(
    game: "Game", env: "Environment", agent: str | None, temperature: float
) -> Iterator["Reply"]:
    from scrubgym.agents.base import Reply
    from scrubgym.runs.roster import ORACLE, load_agent

    if agent is None:
        return map(Reply, _typed())
    if agent == ORACLE:
        return map(Reply, env.preset.episode.oracle(env.episode))
    player = load_agent(agent, env.preset, temperature)
    return iter(lambda: player.act([game.turn()])[0], None)


def _typed() -> Iterator[str]:
    try:
        while True:
            if line := input("\n> " if sys.stdin.isatty() else "").strip():
                yield line
    except EOFError:
        return


def _payment(step: "Step") -> str:
    terms = ", ".join(f"{name} {value:+.3f}" for name, value in step.components.items() if value)
    return f"\n[reward {step.reward:+.3f}: {terms}]" if terms else ""
