"""The levels of `sql`, on the generated domains, a corpus, one table or a real pair."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import split_id
from scrubgym.envs.sql.episode import DeliveryEpisode, SqlEpisode, SqlPairEpisode
from scrubgym.errors import ScrubgymError
from scrubgym.seeds import SPLITS, Draw, Split, derive
from scrubgym.truth.corpus import Corpus, TableFile
from scrubgym.truth.corruptions import INCIDENTS
from scrubgym.truth.corruptions.incidents.scope import day_numbers
from scrubgym.truth.domain import Domain
from scrubgym.truth.domains import BY_SPLIT
from scrubgym.truth.instance import Task, Truth
from scrubgym.truth.mining import MinedTable, mine
from scrubgym.truth.pairs import load_pair
from scrubgym.truth.posing import Fit, SqlLevel, best_attempt, pose

Instance = tuple[Task, Truth]

# A version of a task names its kinds, so that registering another changes no instance. A kind that
# fits most tables has a low weight, or it would crowd out the others. Beyond the easy level, so has
# one that a blind sweep of generic repairs would mend.
_SHOWN_BY_A_PROFILE = {
    "affix": 0.2, "padding": 0.06, "escaping": 0.4, "case": 0.6, "decimal_mark": 0.15,
    "thousands": 0.3, "sign": 0.15, "lost_zeros": 1.0, "date_format": 1.0, "null_token": 1.0,
    "misspelt_label": 1.0, "repeated_load": 1.0,
}  # fmt: skip
_WITHOUT_ORDER = _SHOWN_BY_A_PROFILE | {
    "padding": 0.02, "decimal_mark": 0.04, "thousands": 0.06, "null_token": 0.2, "wrapping": 0.12,
    "mojibake": 1.0, "misspellings": 1.0, "truncation": 1.0, "flattened_case": 0.6, "fan_out": 1.0,
    "exchanged_codes": 0.5, "stale_value": 0.5, "shifted_column": 1.0, "other_unit": 1.0,
    "offset": 2.0, "transposed_digits": 1.0, "rotated_values": 1.0, "exchanged_columns": 0.5,
}  # fmt: skip

_VALUES_TOO = (
    "An incident hits a minority of rows: a batch, a period, or a source (the rows with one value "
    "in some column). It may change a value's form, or leave a plausible wrong value that only {} "
    "expose. The table holds the evidence to undo each exactly; an oddity that it gives no way to "
    "correct is its own. The profile groups values by form or by a shared word, so a small group "
    "need not be a fault. A step may hold several statements, each with its own result, which "
    "shows at most 300 characters of a cell. Success is a score of 0.9 or, with no incident, no "
    "damage: that scores 0, and any damage -1."
)
_LATER_DELIVERY = (
    "\nSeveral incidents may hit one column. At the end your steps, with their temp tables and "
    "macros, are run again on a later delivery of this table alone; one that fails there is "
    "skipped. The same incidents hit it, by the same conditions and constants, but it has other "
    "rows, values and _row keys. Only that is graded, so write general repairs."
)

LEVELS = {
    "sql_easy": SqlLevel(
        rows=120, columns=(3, 4), incidents=(1, 1), kinds=_SHOWN_BY_A_PROFILE, steps=4, plain=True
    ),
    "sql_medium": SqlLevel(
        rows=600,
        columns=(3, 12),
        incidents=(2, 4),
        kinds=_WITHOUT_ORDER | {"day_month": 1.0, "year_off": 0.5},
        steps=12,
        copies=0.08,
        note=_VALUES_TOO.format("other rows, other columns or the order of the rows"),
    ),
    "sql_hard": SqlLevel(
        rows=3000,
        columns=(5, 36),
        incidents=(4, 8),
        kinds=_WITHOUT_ORDER,
        steps=12,
        fewest_rows=200,
        hidden=True,
        note=_VALUES_TOO.format("other rows or other columns") + _LATER_DELIVERY,
    ),
}

PARAMETERS = ("rows", "columns", "incidents", "kinds", "steps", "clean")
_RANGES = {"rows": (40, 20_000), "columns": (1, 100), "incidents": (1, 12), "steps": (2, 100)}
_STEPS_BESIDE_REPAIRS = 3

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


def _find_level(task: str) -> SqlLevel:
    if task not in LEVELS:
        raise ScrubgymError(f"{task!r} is not a level of sql; use one of {', '.join(LEVELS)}")
    return LEVELS[task]


def _varied(level: SqlLevel, parameters: dict[str, object]) -> SqlLevel:
    """The level with any of `PARAMETERS`. Unless `steps` is given, it grows to fit `incidents`."""
    if unknown := parameters.keys() - set(PARAMETERS):
        raise ScrubgymError(f"unknown parameter {min(unknown)!r}; use {', '.join(PARAMETERS)}")
    counts = {name: _count(name, parameters[name]) for name in _RANGES if name in parameters}
    if "kinds" in parameters:
        kinds = _kinds(parameters["kinds"])
        fewest, most = (min(count, len(kinds)) for count in level.incidents)
        level = replace(level, kinds=kinds, incidents=(fewest, most))
    if rows := counts.get("rows"):
        level = replace(level, rows=rows, fewest_rows=min(level.fewest_rows, rows // 2))
    if columns := counts.get("columns"):
        level = replace(level, columns=(columns if level.plain else 1, columns))
    if incidents := counts.get("incidents"):
        if incidents > len(level.kinds):
            raise ScrubgymError(f"{incidents} incidents need as many kinds, since none repeats")
        steps = max(level.steps, incidents + _STEPS_BESIDE_REPAIRS)
        level = replace(level, incidents=(incidents, incidents), steps=steps)
    clean = parameters.get("clean", level.clean)
    if isinstance(clean, bool) or not isinstance(clean, int | float) or not 0 <= clean <= 1:
        raise ScrubgymError("clean is the share of instances with no incident, from 0 to 1")
    return replace(level, steps=counts.get("steps", level.steps), clean=clean)


def _count(name: str, given: object) -> int:
    low, high = _RANGES[name]
    if type(given) is not int or not low <= given <= high:
        raise ScrubgymError(f"{name} must be a whole number from {low} to {high:,}")
    return given


def _kinds(given: object) -> dict[str, float]:
    listed = given if isinstance(given, list | tuple) and given else [given]
    for kind in listed:
        if not isinstance(kind, str) or kind not in INCIDENTS:
            known = ", ".join(INCIDENTS)
            raise ScrubgymError(f"unknown kind of incident {kind!r}; the kinds are {known}")
    return dict.fromkeys(map(str, listed), 1.0)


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
    level = _varied(_find_level(task), given)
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
    """Reads and mines every table of the corpus, and tries the task, plain or varied, on each."""
    name, parameters = split_id(task)
    poser, folder = _Poser(_varied(_find_level(name), parameters)), Corpus(corpus)
    fits = {split: [poser.fit(file) for file in folder.tables(split)] for split in SPLITS}
    return {
        split: Coverage(sum(map(bool, found)), len(found), folder.unreadable(split))
        for split, found in fits.items()
    }
