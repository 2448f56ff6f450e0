"""From a group of episodes on one seed to an advantage for each distinct decision."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from scrubgym.runs.trace import Trace

_NEGLIGIBLE = 1e-6


@dataclass(frozen=True, order=True)
class Decision:
    text: str
    """The observation."""
    tokens: tuple[int, ...]
    """The reply, as the model wrote it and the environment received it."""
    advantage: float
    """Summed over the rollouts that made this decision, so that it needs only one row."""


def decisions(group: Sequence[Trace], forks_only: bool) -> list[Decision]:
    """A reply is judged by the reward that followed, against other visits to its observation.

    Where every visit gave the same reply, the advantages cancel and there is nothing to train on.
    An observation that was met once has no such baseline. It gets its episode's return against the
    rest of the group, or with `forks_only` is left out.
    """
    visits: dict[str, list[tuple[tuple[int, ...], float, int]]] = defaultdict(list)
    returns = [trace.total_reward for trace in group]
    for number, trace in enumerate(group):
        to_come = returns[number]
        for view, step in trace.decisions():
            visits[view.text].append((step.token_ids or (), to_come, number))
            to_come -= step.reward
    totals: dict[tuple[str, tuple[int, ...]], float] = defaultdict(float)
    for text, met in visits.items():
        if len(met) > 1:
            rewards = [to_come for _, to_come, _ in met]
            for place, (tokens, _, _) in enumerate(met):
                totals[text, tokens] += _against_the_rest(rewards, place)
        elif not forks_only:
            totals[text, met[0][0]] += _against_the_rest(returns, met[0][2])
    return [Decision(*key, total) for key, total in totals.items() if abs(total) > _NEGLIGIBLE]


def _against_the_rest(values: Sequence[float], place: int) -> float:
    return (values[place] - fmean(values)) * len(values) / (len(values) - 1)
