"""`scrubgym play`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scrubgym.cli import options
from scrubgym.errors import ScrubgymError
from scrubgym.wording import printable

if TYPE_CHECKING:
    from scrubgym.agents.base import Reply
    from scrubgym.envs.environment import Step
    from scrubgym.runs.rollout import Rollout

app = typer.Typer()


@app.command()
def play(
    task: Annotated[str | None, typer.Argument(help="A task id; see `scrubgym tasks`.")] = None,
    seed: Annotated[int | None, typer.Option(help="By default, a random one.")] = None,
    agent: Annotated[str | None, typer.Option(help="By default, you type the actions.")] = None,
    split: options.SplitName = options.SplitName.TRAIN,
    reward: options.Reward = None,
    temperature: options.Temperature = 0.0,
    pair: Annotated[Path | None, typer.Option(help="Play a dirty and clean pair.")] = None,
    table: Annotated[Path | None, typer.Option(help="Play your own clean table.")] = None,
    target: options.Target = None,
    corpus: options.Corpus = None,
    history: options.History = False,
    max_tokens: options.MaxTokens = None,
    extra_body: options.ExtraBody = None,
) -> None:
    """Watch an agent play one episode, or play it yourself."""
    from scrubgym.agents.base import Reply
    from scrubgym.cli.display import warn
    from scrubgym.envs.registry import NOT_HELD_OUT, make
    from scrubgym.runs.rollout import Rollout
    from scrubgym.runs.roster import ORACLE, load_agent

    with make(task, reward=reward, pair=pair, table=table, target=target, corpus=corpus) as env:
        episode = Rollout(env, agent or "person", seed, split.value, history=history)
        replies: Iterator[Reply]
        if agent is None:
            replies = map(Reply, _typed())
        elif agent == ORACLE:
            replies = map(Reply, env.preset.episode.oracle(env.episode))
        else:
            player = load_agent(
                agent, env.preset, temperature, max_tokens=max_tokens, extra_body=extra_body
            )
            replies = iter(lambda: player.act([episode.turn()])[0], None)
        _say(f"{env.preset.id}, seed {episode.identity.seed}, {env.reward} reward")
        if split == options.SplitName.TEST and not env.preset.held_out:
            warn(f"{env.preset.id}: {NOT_HELD_OUT}")
        if not agent:
            print(env.instructions)
        _show(episode, replies, echo=bool(agent) or not sys.stdin.isatty())


def _show(episode: "Rollout", replies: Iterator["Reply"], echo: bool) -> None:
    """Plays the replies, and prints what each leads to."""
    from scrubgym.agents.conversation import describe_incomplete
    from scrubgym.cli.display import warn

    _say(f"\n{episode.last.text}")
    for reply in replies:
        if reply.failure:
            raise ScrubgymError(reply.failure)
        if reply.reasoning:
            _say(f"\n(reasoning) {reply.reasoning}")
        if echo:
            _say(f"\n> {reply.text}")
        episode.play(reply)
        _say(f"{episode.last.text}{_payment(episode.last)}")
        if episode.over:
            trace, verdict = episode.trace(), "success" if episode.last.success else "no success"
            figures = "".join(f", {name} {value:.3g}" for name, value in trace.metrics.items())
            _say(f"\n{trace.stop}: {verdict}, return {trace.total_reward:.3f}{figures}")
            if counts := trace.incomplete_replies():
                warn(describe_incomplete(counts))
            return
    print("\nleft before the end")


def _say(text: str) -> None:
    """Prints lines that may quote cells or a model, with their control characters escaped."""
    print("\n".join(map(printable, text.split("\n"))))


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
