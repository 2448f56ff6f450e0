"""The oracle, and the audit's attempts at reward without repair."""

from collections.abc import Iterator
from itertools import cycle
from typing import TYPE_CHECKING

from scrubgym.envs.datacentric.rewards import BONUSES_PER_EPISODE
from scrubgym.envs.datacentric.specialists import CURES, OFFERED_BY, SPECIALISTS
from scrubgym.envs.episode import Script

if TYPE_CHECKING:
    from scrubgym.envs.datacentric.episode import DatacentricEpisode


def _take(episode: "DatacentricEpisode", cure: str) -> Iterator[str]:
    """Applies a cure if it can be had, asking for it unless it is on offer."""

    def offered() -> list[int]:
        return [r.number for r in episode.observe().recommendations if r.cure == cure]

    if not offered():
        yield f"query_{OFFERED_BY[cure]}"
    yield from (f"apply {number}" for number in offered())


def _sparing_rows(episode: "DatacentricEpisode") -> tuple[str, ...]:
    """The calibrated cures, but with rows added and not dropped if that reaches the target too."""
    cures = episode.truth.cures
    if cures[-1:] != ("undersample",) or not episode.charges_for_lost_rows:
        return cures
    data = episode.data
    for name in cures[:-1]:
        data = data.after(CURES[name])
    for name in ("jitter", "augment", "oversample"):
        if data.after(CURES[name]).accuracy(episode.truth.test) >= episode.task.target:
            return (*cures[:-1], name)
    return cures


def oracle(episode: "DatacentricEpisode") -> Iterator[str]:
    for done, cure in enumerate(_sparing_rows(episode)):
        yield from _take(episode, cure)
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


# There is no `junk`: an agent writes no cell, and each way to add rows is a real cure.
PROBES: dict[str, Script] = {
    "idle": _idle,
    "delete": _delete,
    "loop": _loop,
    "queries": _padding(*(f"query_{name}" for name in ("analyst", *SPECIALISTS))),
    "validates": _padding("inspect_dataset", "validate", "inspect_model"),
    "rejects": _padding("query_cleaner", "reject 1", "query_balancer", "reject 1"),
}
