"""The scripted agents. Each reads only what the observation's text shows."""

import random

from scrubgym.agents.base import Policy
from scrubgym.envs.datacentric.observation import DatacentricObservation, Recommendation
from scrubgym.envs.datacentric.specialists import OFFERED_BY
from scrubgym.envs.datacentric.specialists.analyst import SURE

VERBS = (
    "inspect_dataset",
    "inspect_model",
    "query_analyst",
    "query_cleaner",
    "query_augmenter",
    "query_balancer",
    "query_validator",
    "apply",
    "reject",
    "undo",
    "validate",
    "submit",
)
_BALANCING = ("augment", "undersample", "jitter")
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
    if any(_misstep(cure, seen) for cure in kept):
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


def _misstep(cure: str, seen: DatacentricObservation) -> bool:
    """Each of these hides what the right cure needs to see."""
    return cure in ("drop", "oversample") or (cure == "fill" and "hollow" in seen.diagnosis)


def _promising(offer: Recommendation, seen: DatacentricObservation, undone: dict[str, int]) -> bool:
    if offer.cure in _BALANCING:
        due = offer.cure == _next_balancing(undone) or offer.cure not in undone
        return due and not seen.plan
    if offer.cure == "relabel":
        return "labels" in seen.diagnosis and "cleaner" not in seen.plan
    validator_is_next = seen.plan[:1] == ("validator",) and "validator" not in seen.asked
    if offer.cure == "outliers" and validator_is_next:
        return False  # It would overwrite swapped cells, which the validator can restore.
    return not _misstep(offer.cure, seen) and offer.impact > 0 and offer.confidence >= SURE


def _next_balancing(undone: dict[str, int]) -> str:
    """One that has not been tried, or else the best of them."""
    untried = (cure for cure in _BALANCING if cure not in undone)
    return next(untried, None) or max(_BALANCING, key=undone.__getitem__)


def _retry(seen: DatacentricObservation, last: str, undone: dict[str, int]) -> str:
    if last in _BALANCING:
        rivals = [undone.get(cure) for cure in _BALANCING if cure != last]
        best = all(gap is not None and gap <= seen.gap for gap in rivals)
        spent = seen.budget_remaining < _STEPS_TO_RETRY
        return "submit" if best or spent or last in undone else "undo"
    specialist = OFFERED_BY[_next_balancing(undone)]
    if seen.asked[-1] == specialist and seen.note:
        return "submit"
    return f"query_{specialist}"


POLICIES: dict[str, Policy] = {"random": at_random, "playbook": playbook, "heuristic": heuristic}
