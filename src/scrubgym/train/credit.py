"""From a group of episodes on one seed to an advantage for each distinct decision."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

from scrubgym.runs.trace import Trace, TraceStep

_NEGLIGIBLE = 1e-6
# Dividing by the spread lets a wasted step count beside a lost episode; the floor keeps it smaller.
_SPREAD_FLOOR = 0.02
_REFUSED = -0.5


@dataclass(frozen=True, order=True)
class Decision:
    text: str
    """The observation."""
    tokens: tuple[int, ...]
    """The reply, as the model wrote it and the environment received it."""
    advantage: float
    """Summed over the rollouts that made this decision, so that it needs only one row."""


def decisions(group: Sequence[Trace], forks_only: bool, discount: float = 1.0) -> list[Decision]:
    """A reply is judged by the reward that followed, against other visits to its observation.

    Where every visit gave the same reply, the advantages cancel and there is nothing to train on.
    An observation that was met once has no such baseline. It gets its episode's return against the
    rest of the group, or with `forks_only` is left out.

    A refused reply needs no baseline: it spent a step and changed nothing. Without this, a reply
    that every rollout repeats would never be unlearned, and greedy play would loop on it.
    """
    visits: dict[str, list[tuple[TraceStep, float, int]]] = defaultdict(list)
    returns = []
    for number, trace in enumerate(group):
        to_come = 0.0
        for view, step in reversed(list(trace.decisions())):
            to_come = step.reward + discount * to_come
            visits[view.text].append((step, to_come, number))
        returns.append(to_come)
    totals: dict[tuple[str, tuple[int, ...]], float] = defaultdict(float)
    for text, met in visits.items():
        rewards = [to_come for _, to_come, _ in met]
        forked = len({step.token_ids for step, _, _ in met}) > 1
        for place, (step, _, number) in enumerate(met):
            key = text, step.token_ids or ()
            if step.error is not None:
                totals[key] = _REFUSED
            elif forked:
                totals[key] += _against_the_rest(rewards, place)
            elif len(met) == 1 and not forks_only:
                totals[key] += _against_the_rest(returns, number)
    return [Decision(*key, total) for key, total in totals.items() if abs(total) > _NEGLIGIBLE]


def _against_the_rest(values: Sequence[float], place: int) -> float:
    gain = (values[place] - fmean(values)) * len(values) / (len(values) - 1)
    return gain / (pstdev(values) + _SPREAD_FLOOR)
