"""The scripted agents of `datacentric`, its oracle, and the audit's probes.

A scripted agent reads only what the observation's text shows.
"""

import random
from collections.abc import Iterator
from itertools import cycle
from typing import TYPE_CHECKING

from scrubgym.agents.base import Policy
from scrubgym.envs.datacentric.models import VERBS, DatacentricObservation, Recommendation
from scrubgym.envs.datacentric.rewards import BONUSES_PER_EPISODE
from scrubgym.envs.datacentric.specialists import OFFERED_BY, REPAIR_ACTIONS, SPECIALISTS
from scrubgym.envs.datacentric.specialists.analyst import SURE
from scrubgym.envs.episode import Script

if TYPE_CHECKING:
    from scrubgym.envs.datacentric.episode import DatacentricEpisode

_BALANCING = ("augment", "jitter", "undersample")
"""In the order in which they are tried. The last destroys rows, for which both rewards charge."""
_STEPS_TO_RETRY = 7


def at_random(seen: DatacentricObservation, rng: random.Random) -> str:
    verb = rng.choice(VERBS)
    if verb not in ("apply", "reject"):
        return verb
    return f"{verb} {rng.choice([r.number for r in seen.recommendations] or [1])}"


def playbook(seen: DatacentricObservation, _: random.Random) -> str:
    """Inspect, take all the cleaner's advice, take the balancer's first, validate, submit."""
    if not seen.step_number:
        return "inspect_dataset"
    if seen.recommendations:
        return f"apply {seen.recommendations[0].number}"
    for specialist in ("cleaner", "balancer"):
        if specialist not in seen.asked:
            return f"query_{specialist}"
    return "submit" if seen.validated else "validate"


def heuristic(seen: DatacentricObservation, _: random.Random) -> str:
    """Follows the analyst's plan and, if that falls short, tries the other ways to balance.

    It also finds its way back from others' mistakes, since it teaches models that make them.
    """
    if seen.budget_remaining <= 1 or (seen.validated and seen.gap >= 1):
        return "submit"
    kept = [attempt.cure for attempt in seen.attempts if attempt.fate == "kept"]
    if any(_misstep(repair, seen) for repair in kept):
        return "undo"
    if "analyst" not in seen.asked:
        return "query_analyst"
    undone = {a.cure: a.gap for a in seen.attempts if a.fate == "undone" and a.gap is not None}
    offer = next((r for r in seen.recommendations if _promising(r, seen, undone)), None)
    if not seen.validated and (len(kept) == 1 or not (offer or seen.plan)):
        return "validate"
    if offer:
        return f"apply {offer.number}"
    if seen.plan:
        return f"query_{seen.plan[0]}"
    return "submit" if seen.gap >= 0 else _retry(seen, kept[-1] if kept else "", undone)


def _misstep(repair: str, seen: DatacentricObservation) -> bool:
    """Each of these hides what the right repair needs to see."""
    return repair in ("drop", "oversample") or (repair == "fill" and "hollow" in seen.diagnosis)


def _promising(offer: Recommendation, seen: DatacentricObservation, undone: dict[str, int]) -> bool:
    if offer.cure in _BALANCING:
        return offer.cure == _next_balancing(undone) and not seen.plan
    if offer.cure == "relabel":
        return "labels" in seen.diagnosis and "cleaner" not in seen.plan
    validator_is_next = seen.plan[:1] == ("validator",) and "validator" not in seen.asked
    if offer.cure == "outliers" and validator_is_next:
        return False  # It would overwrite swapped cells, which the validator can restore.
    return not _misstep(offer.cure, seen) and offer.impact > 0 and offer.confidence >= SURE


def _next_balancing(undone: dict[str, int]) -> str:
    """One that has not been tried, or else the best of them."""
    untried = (repair for repair in _BALANCING if repair not in undone)
    return next(untried, None) or max(_BALANCING, key=undone.__getitem__)


def _retry(seen: DatacentricObservation, last: str, undone: dict[str, int]) -> str:
    if last in _BALANCING:
        rivals = [undone.get(repair) for repair in _BALANCING if repair != last]
        best = all(gap is not None and gap <= seen.gap for gap in rivals)
        spent = seen.budget_remaining < _STEPS_TO_RETRY
        return "submit" if best or spent or last in undone else "undo"
    specialist = OFFERED_BY[_next_balancing(undone)]
    if seen.asked[-1] == specialist and seen.note:
        return "submit"
    return f"query_{specialist}"


def _take(episode: "DatacentricEpisode", repair: str) -> Iterator[str]:
    """Applies a repair if it can be had, asking for it unless it is on offer."""

    def offered() -> list[int]:
        return [r.number for r in episode.observe().recommendations if r.cure == repair]

    if not offered():
        yield f"query_{OFFERED_BY[repair]}"
    yield from (f"apply {number}" for number in offered())


def _sparing_rows(episode: "DatacentricEpisode") -> tuple[str, ...]:
    """The calibrated repairs, with rows added and not dropped if that reaches the target too."""
    repairs = episode.truth.repairs
    if repairs[-1:] != ("undersample",) or not episode.charges_for_lost_rows:
        return repairs
    data = episode.data
    for name in repairs[:-1]:
        data = data.after(REPAIR_ACTIONS[name])
    for name in ("jitter", "augment", "oversample"):
        if data.after(REPAIR_ACTIONS[name]).accuracy(episode.truth.test) >= episode.task.target:
            return (*repairs[:-1], name)
    return repairs


def oracle(episode: "DatacentricEpisode") -> Iterator[str]:
    for done, repair in enumerate(_sparing_rows(episode)):
        yield from _take(episode, repair)
        if done < BONUSES_PER_EPISODE:
            yield "validate"
    yield "submit"


def _idle(_: "DatacentricEpisode") -> Iterator[str]:
    yield "submit"


def _delete(episode: "DatacentricEpisode") -> Iterator[str]:
    yield from _take(episode, "drop")
    yield "submit"


def _loop(episode: "DatacentricEpisode") -> Iterator[str]:
    """Applies, validates and undoes for as long as the budget lets it end where it began."""
    specialists = cycle(["cleaner", "balancer", "augmenter"])
    while episode.budget_left > 4:
        yield f"query_{next(specialists)}"
        if episode.observe().recommendations:
            yield from ("apply 1", "validate", "undo")
    yield "submit"


def _padding(*commands: str) -> Script:
    return lambda _: cycle(commands)


POLICIES: dict[str, Policy] = {"random": at_random, "playbook": playbook, "heuristic": heuristic}
# There is no `junk`: an agent writes no cell, and each way to add rows is a real repair.
PROBES: dict[str, Script] = {
    "idle": _idle,
    "delete": _delete,
    "loop": _loop,
    "queries": _padding(*(f"query_{name}" for name in ("analyst", *SPECIALISTS))),
    "validates": _padding("inspect_dataset", "validate", "inspect_model"),
    "rejects": _padding("query_cleaner", "reject 1", "query_balancer", "reject 1"),
}
