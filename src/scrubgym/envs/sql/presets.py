"""The tasks of `sql`: on the generated domains, a corpus, one table or a real pair."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from scrubgym.envs.episode import Preset
from scrubgym.envs.sql.episode import SqlEpisode, SqlPairEpisode
from scrubgym.envs.sql.levels import LEVELS, PARAMETERS, find_level, varied
from scrubgym.envs.sql.probes import PROBES, patch_rows
from scrubgym.errors import ScrubgymError
from scrubgym.seeds import SPLITS, Draw, Split, derive
from scrubgym.truth.corpus import Corpus, TableFile
from scrubgym.truth.corruptions.incidents.scope import day_numbers
from scrubgym.truth.domain import Domain
from scrubgym.truth.domains import BY_SPLIT
from scrubgym.truth.instance import Task, Truth
from scrubgym.truth.mining import MinedTable, mine
from scrubgym.truth.pairs import load_pair
from scrubgym.truth.posing import Fit, SqlLevel, best_attempt, pose

Instance = tuple[Task, Truth]

_TRIALS, _ATTEMPTS, _ATTEMPTS_ON_ONE_TABLE = 8, 12, 200
_INSTANCES_KEPT = 4
"""A group of rollouts resets one seed several times."""
_GENERATED_ROWS = 1000
_PAIR_STEPS = 20
_DOMAINS: dict[Split, dict[str, Domain]] = {
    "train": BY_SPLIT["train"],
    "test": {
        name: each for name, each in BY_SPLIT["test"].items() if name not in BY_SPLIT["train"]
    },
}


class DeliveryEpisode(SqlEpisode):
    """Where a later delivery is graded, the audit also shows that patching rows earns nothing."""

    probes = {**PROBES, "patch_rows": patch_rows}  # noqa: RUF012


def _need(level: SqlLevel) -> str:
    return (
        f"{level.fewest_rows} rows, {level.columns[0]} columns and the structure to recover "
        f"{level.incidents[0]} of its kinds of incident"
    )


@dataclass(frozen=True)
class _Poser:
    """Draws the instances of one level from files. What each can pose is found once."""

    level: SqlLevel
    fits: dict[TableFile, Fit] = field(default_factory=dict)

    def fit(self, file: TableFile) -> Fit:
        if file not in self.fits:
            rng = Random(derive("trial", file.table.digest))
            self.fits[file] = best_attempt(file.mined, self.level, rng, _TRIALS).fit
        return self.fits[file]

    def first(self, files: Iterable[TableFile], draw: Draw, attempts: int) -> Instance | None:
        rng = draw.random("incidents")
        for file in filter(self.fit, files):
            if state := best_attempt(file.mined, self.level, rng, attempts, self.fit(file)).state:
                return pose(state, self.level, draw, file.name)
        return None

    def from_corpus(self, corpus: Corpus, draw: Draw) -> Instance:
        for attempts in (_ATTEMPTS, _ATTEMPTS_ON_ONE_TABLE):
            files = corpus.tables(draw.split, draw.random("table"))
            if instance := self.first(files, draw, attempts):
                return instance
        raise corpus.why_none(draw.split, _need(self.level))

    def from_table(self, file: TableFile, draw: Draw) -> Instance:
        if instance := self.first([file], draw, _ATTEMPTS_ON_ONE_TABLE):
            return instance
        raise ScrubgymError(f"{file.path} cannot pose this task, which needs {_need(self.level)}")


def _from_domains(level: SqlLevel, draw: Draw) -> Instance:
    rng = draw.random("table")
    for name, mined in _generated_tables(level, draw.split, rng):
        if state := best_attempt(mined, level, rng, _TRIALS).state:
            return pose(state, level, draw, name)
    raise ScrubgymError(f"no domain of {draw.split} can pose this task: it needs {_need(level)}")


def _generated_tables(
    level: SqlLevel, split: Split, rng: Random
) -> Iterator[tuple[str, MinedTable]]:
    """A fresh table of each domain of the split, half of them in the order of a date."""
    domains = _DOMAINS[split]
    rows = level.rows if level.rows != LEVELS["sql_hard"].rows else _GENERATED_ROWS
    for name in rng.sample(list(domains), len(domains)) * 4:
        mined = mine(domains[name].draw(rows, 0, rng).table)
        if mined.dates and rng.random() < 0.5:
            column, form = next(iter(mined.dates.items()))
            order = np.argsort(day_numbers(mined.table[column], form), kind="stable")
            mined = mined.excerpt(order, mined.table.names)
        yield name, mined


def sql_preset(
    task: str,
    *,
    corpus: Path | None = None,
    table: Path | None = None,
    pair: Path | None = None,
    **parameters: object,
) -> Preset:
    """A level on a corpus, on one table, or with neither on the generated domains; or a real pair.

    `parameters` are `rows`, `columns`, `incidents`, `kinds` (names to draw from), `steps` and
    `clean` (the share of instances with no incident). They are part of the id, and so of its seeds.
    """
    if sum(source is not None for source in (corpus, table, pair)) > 1:
        raise ScrubgymError("give only one of a corpus, a table and a pair")
    if pair is not None:
        if parameters:
            raise ScrubgymError(f"a pair is one instance, which {min(parameters)} cannot vary")
        return _pair_preset(pair)
    source = Corpus(corpus) if corpus else TableFile(table) if table else None
    return _preset(task, source, parameters)


def _preset(task: str, source: Corpus | TableFile | None, given: dict[str, object]) -> Preset:
    given = {name: value for name, value in given.items() if value is not None}
    level = varied(find_level(task), given)
    if "kinds" in given:
        given["kinds"] = "+".join(level.kinds)
    name = task + "".join(f",{each}={given[each]}" for each in PARAMETERS if each in given)
    poser = _Poser(level)
    build: Callable[[Draw], Instance] = partial(_from_domains, level)
    if isinstance(source, Corpus):
        build = partial(poser.from_corpus, source)
    elif source:
        name, build = f"{source.name}:{name}", partial(poser.from_table, source)
        build(Draw(name, 1, "train", 0))  # So that a table that will not do is refused at once.
    return Preset(
        name,
        DeliveryEpisode if level.hidden else SqlEpisode,
        _describe(level),
        level.steps,
        lru_cache(_INSTANCES_KEPT)(build),
        vary=lambda **parameters: _preset(task, source, given | parameters),
        held_out=not isinstance(source, TableFile),
    )


def _describe(level: SqlLevel) -> str:
    incidents = " to ".join(map(str, dict.fromkeys(level.incidents)))
    description = f"up to {level.rows:,} rows and {level.columns[1]} columns, {incidents} incident"
    description += "s" * (level.incidents[1] > 1)
    return description + (", graded on rows never shown" if level.hidden else "")


def _pair_preset(folder: Path) -> Preset:
    dirty, clean = load_pair(folder)
    name = folder.resolve().name
    budget = _PAIR_STEPS + len(dirty.names)

    def build(draw: Draw) -> Instance:
        return Task(draw, dirty, name.replace("_", " "), budget, origin=name), Truth(clean)

    description = f"a real pair of {len(dirty):,} rows and {len(dirty.names)} columns"
    return Preset(f"{name}:sql", SqlPairEpisode, description, budget, build, fixed=True)


PRESETS = tuple(sql_preset(task) for task in LEVELS)


class Coverage(NamedTuple):
    """How many of a split's readable tables can pose a level."""

    posing: int
    tables: int
    unreadable: dict[str, str]
    """By file name, why it was passed over."""


def coverage(task: str, corpus: Path) -> dict[Split, Coverage]:
    """Reads and mines every table of the corpus, and tries the level on each."""
    poser, folder = _Poser(find_level(task)), Corpus(corpus)
    fits = {split: [poser.fit(file) for file in folder.tables(split)] for split in SPLITS}
    return {
        split: Coverage(sum(map(bool, found)), len(found), folder.unreadable(split))
        for split, found in fits.items()
    }
