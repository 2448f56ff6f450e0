"""Playing episodes, and recording them as traces."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from scrubgym.actions import as_json
from scrubgym.agents.base import Agent, Reply, Turn
from scrubgym.envs.environment import Environment, Playable, Step, Stop
from scrubgym.envs.episode import Script
from scrubgym.errors import Mistake, ScrubgymError
from scrubgym.runs.trace import Trace, TraceStep, View
from scrubgym.seeds import Split, derive


class Game:
    """One episode being recorded. Making it resets the environment."""

    def __init__(
        self, env: Playable, agent: str, seed: int | None, split: Split = "train", sample: int = 0
    ) -> None:
        self.env, self.agent, self.sample = env, agent, sample
        self.last = env.reset(seed=seed, split=split)
        self.identity = env.identity
        self._start = View(**_view(self.last))
        self._steps: list[TraceStep] = []
        self._failure: str | None = None

    @property
    def over(self) -> bool:
        return self.last.done or self._failure is not None

    def turn(self) -> Turn:
        episode = self.identity
        seed = derive(episode.task, episode.split, episode.seed, self.sample, len(self._steps))
        return Turn(self.last.observation, self.last.text, self.env.instructions, seed)

    def play(self, reply: Reply) -> None:
        if reply.failure is not None:
            self._failure = reply.failure
            return
        self.last = step = self.env.step(reply.action)
        self._steps.append(
            TraceStep(
                **_view(step),
                action=_storable(reply),
                reward=step.reward,
                components=dict(step.components),
                error=step.error,
                prompt_tokens=reply.prompt_tokens,
                completion_tokens=reply.completion_tokens,
                token_ids=reply.token_ids,
                logprobs=reply.logprobs,
            )
        )

    def trace(self) -> Trace:
        """Of a game that is over."""
        return Trace(
            **dict(self.identity),
            agent=self.agent,
            sample=self.sample,
            start=self._start,
            steps=self._steps,
            stop=self.last.stop or Stop.ERRORED,
            success=self.last.success,
            metrics=dict(self.last.metrics),
            failure=self._failure,
        )


def rollout(games: Iterable[Game], agent: Agent) -> Iterator[Trace]:
    """Plays the games side by side, a batch at a time, and yields each trace as its game ends.

    Each game needs an environment of its own. Pass a generator, and they begin only as needed.
    """
    waiting = iter(games)
    live: list[Game] = []
    while live := [*live, *islice(waiting, agent.batch_size - len(live))]:
        for game, reply in zip(live, agent.act([game.turn() for game in live]), strict=True):
            game.play(reply)
        yield from (game.trace() for game in live if game.over)
        live = [game for game in live if not game.over]


def follow(
    env: Environment, script: Script, agent: str, seed: int, split: Split = "train", sample: int = 0
) -> Trace:
    """Plays a script, which unlike an agent sees the episode itself."""
    game = Game(env, agent, seed, split, sample)
    for action in script(env.episode):
        game.play(Reply(action))
        if game.over:
            return game.trace()
    raise ScrubgymError(f"{agent} ran out of actions before {env.preset.id}, seed {seed}, ended")


def replay(trace: Trace, env: Environment) -> Trace:
    """Plays a trace's actions again, in an environment of the same task and reward."""
    if env.preset.version != trace.version:
        raise ScrubgymError(
            f"the trace is of version {trace.version} of {trace.task}, not {env.preset.version}"
        )
    actions = [step.action for step in trace.steps]
    return follow(env, lambda _: iter(actions), trace.agent, trace.seed, trace.split, trace.sample)


def _view(step: Step) -> dict[str, Any]:
    return {"observation": step.observation.model_dump(mode="json"), "text": step.text}


def _storable(reply: Reply) -> Any:
    """An action that JSON cannot hold is stored as null, which is refused in the same way."""
    try:
        return as_json(reply.action)
    except Mistake:
        return None
