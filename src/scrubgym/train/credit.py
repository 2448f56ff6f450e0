"""From a group of episodes on one seed to an advantage for each distinct decision."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

from scrubgym.agents.conversation import Conversation
from scrubgym.agents.tokens import Tokens
from scrubgym.runs.trace import Trace, TraceStep
from scrubgym.train.config import GrpoSettings

_REFUSED = -0.5

_State = tuple[str, tuple[Tokens | None, ...]]
"""An observation and, in a conversation, the replies that led to it."""


@dataclass(frozen=True)
class JudgedReply:
    prompt: Conversation
    tokens: Tokens
    """The reply, as the model sampled it."""
    advantage: float
    """Summed over the rollouts that made this decision, so that it is trained on only once."""


def decisions(group: Sequence[Trace], settings: GrpoSettings) -> list[JudgedReply]:
    """Judges each reply by the reward that followed, against the other visits to its state.

    This is the step-level advantage of GiGPO, with a leave-one-out baseline. Where every visit
    gave the same reply, the advantages cancel and there is nothing to train on. A state that was
    met once has no such baseline. With `credit = "all"` it gets its episode's return against the
    rest of the group, as in plain GRPO; otherwise it is left out.

    A refused reply needs no baseline: it spent a step and changed nothing. Without this, a reply
    that every rollout repeats would never be unlearned, and greedy play would loop on it.
    """
    visits: dict[_State, list[tuple[TraceStep, float, int]]] = defaultdict(list)
    prompts: dict[_State, Conversation] = {}
    returns = []
    for number, trace in enumerate(group):
        to_come = 0.0
        for (prompt, _), step in reversed(list(zip(trace.prompts(), trace.steps, strict=True))):
            to_come = step.reward + settings.discount * to_come
            state = prompt.text, tuple(earlier.reply.token_ids for earlier in prompt.history)
            visits[state].append((step, to_come, number))
            prompts[state] = prompt
        returns.append(to_come)
    totals: dict[tuple[_State, Tokens], float] = defaultdict(float)
    for state, met in visits.items():
        rewards = [to_come for _, to_come, _ in met]
        forked = len({step.token_ids for step, _, _ in met}) > 1
        for place, (step, _, number) in enumerate(met):
            key = state, step.token_ids or ()
            if step.error is not None:
                totals[key] = _REFUSED
            elif forked:
                totals[key] += _against_the_rest(rewards, place, settings.spread_floor)
            elif len(met) == 1 and settings.credit == "all":
                totals[key] += _against_the_rest(returns, number, settings.spread_floor)
    return [
        JudgedReply(prompts[state], tokens, total)
        for (state, tokens), total in totals.items()
        if abs(total) > settings.least_advantage
    ]


def _against_the_rest(values: Sequence[float], place: int, floor: float) -> float:
    gain = (values[place] - fmean(values)) * len(values) / (len(values) - 1)
    return gain / (pstdev(values) + floor)
