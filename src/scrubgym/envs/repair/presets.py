"""The tasks of `repair`: generated ones, a real pair, a user's own table and a corpus."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from scrubgym.envs.episode import Preset
from scrubgym.envs.repair.episode import PairEpisode, RepairEpisode
from scrubgym.errors import ScrubgymError
from scrubgym.files import read_table
from scrubgym.seeds import Draw
from scrubgym.table import Table
from scrubgym.truth.corpus import Corpus
from scrubgym.truth.corruptions import find_corruption
from scrubgym.truth.domain import Domain
from scrubgym.truth.domains import BY_SPLIT, find_domain
from scrubgym.truth.injection import NoPlace, RepairLevel, inject_errors
from scrubgym.truth.instance import Task, Truth
from scrubgym.truth.own_table import FEWEST_ROWS, excerpt, with_real_nulls
from scrubgym.truth.pairs import load_pair

# A version of a task names its kinds, so that registering another changes no instance.
_VERSION_1 = partial(
    RepairLevel,
    offered=(
        "disguised_null", "text_form", "encoding", "number_form", "unit_mix", "date_form", "typo",
        "dependency", "derivable", "source_conflict", "misplaced", "duplicate", "impossible",
    ),
    unoffered=("stated_default", "alias", "spelled_number"),
)  # fmt: skip

LEVELS = {
    "repair_easy": _VERSION_1(
        rows=60, kinds=(2, 3), rate=0.025, decoys=(0, 2), budget=12, unoffered_kinds=0.3
    ),
    "repair_medium": _VERSION_1(
        rows=200, kinds=(4, 6), rate=0.02, decoys=(2, 3), budget=25, unoffered_kinds=0.7
    ),
    "repair_hard": _VERSION_1(
        rows=1000, kinds=(8, 10), rate=0.02, decoys=(4, 6), budget=50, hidden=0.3
    ),
}

_ROWS = range(20, 100_001)
_HIGHEST_RATE = 0.3
_STEPS_PER_KIND = 4
_ATTEMPTS = 30
_CORPUS_COLUMNS = 12
_PAIR_BRIEF = "A real table with errors. Keep every row."
_PAIR_STEPS, _PAIR_STEPS_PER_COLUMN = 20, 5


def _find_level(task: str | None) -> RepairLevel:
    if task not in LEVELS:
        raise ScrubgymError(f"{task!r} is not a level of repair; use one of {', '.join(LEVELS)}")
    return LEVELS[task]


def _varied(
    level: RepairLevel, rows: int | None, kinds: int | Sequence[str] | None, rate: float | None
) -> RepairLevel:
    """`kinds` is a number of fault kinds, or their names. The budget grows to fit them."""
    if rows is not None:
        if type(rows) is not int or rows not in _ROWS:
            raise ScrubgymError(f"rows must be a whole number from {_ROWS[0]} to {_ROWS[-1]:,}")
        level = replace(level, rows=rows)
    if rate is not None:
        if not isinstance(rate, int | float) or not 0 < rate <= _HIGHEST_RATE:
            raise ScrubgymError(f"rate is a share of the cells, above 0 and up to {_HIGHEST_RATE}")
        level = replace(level, rate=rate)
    if kinds is None:
        return level
    named: tuple[str, ...] = ()
    if isinstance(kinds, str | list | tuple) and kinds:
        listed = [kinds] if isinstance(kinds, str) else kinds
        for kind in listed:
            find_corruption(kind)
        named = tuple(dict.fromkeys(map(str, listed)))
        kinds = len(named)
    elif type(kinds) is not int or not 1 <= kinds <= len(level.offered):
        most = len(level.offered)
        raise ScrubgymError(f"kinds is a number from 1 to {most}, or a list of fault kinds")
    budget = max(level.budget, _STEPS_PER_KIND * kinds)
    return replace(level, kinds=(kinds, kinds), named=named, budget=budget)


def _generate(
    level: RepairLevel, domains: Mapping[str, Domain] | None, draw: Draw
) -> tuple[Task, Truth]:
    """Where kinds of fault are named, tries each domain in turn until a table has room for them."""
    rng = draw.random("table")
    domains = domains or BY_SPLIT[draw.split]
    first = rng.randrange(len(domains))
    *attempts, last = islice(cycle(domains), first, first + _ATTEMPTS)

    def attempt(name: str) -> tuple[Task, Truth]:
        original = domains[name].draw(level.rows, rng.randint(*level.decoys), rng)
        return inject_errors(replace(original, name=name), level, draw)

    for chosen in attempts:
        with suppress(NoPlace):
            return attempt(chosen)
    return attempt(last)


def _generated(task: str, level: RepairLevel, domain: str | None = None) -> Preset:
    kinds = " to ".join(map(str, dict.fromkeys(level.kinds)))
    description = f"{level.rows:,} rows, {kinds} kinds of fault"
    if level.hidden:
        description += ", some hiding others"
    build = partial(
        _generate, level, None if domain is None else {str(domain): find_domain(domain)}
    )
    return Preset(task, RepairEpisode, description, level.budget, build)


def varied_preset(
    task: str | None,
    *,
    rows: int | None = None,
    kinds: int | Sequence[str] | None = None,
    rate: float | None = None,
    domain: str | None = None,
    **unknown: object,
) -> Preset:
    """A level with other parameters. They are part of its id, and so of its seeds."""
    return _vary(task, rows=rows, kinds=kinds, rate=rate, domain=domain, **unknown)


def _vary(
    task: str | None,
    /,
    *,
    rows: int | None = None,
    kinds: int | Sequence[str] | None = None,
    rate: float | None = None,
    domain: str | None = None,
    **unknown: object,
) -> Preset:
    """The level is positional only, since a client chooses the other parameters' names."""
    if unknown:
        raise ScrubgymError(f"unknown parameter {min(unknown)!r}; use rows, kinds, rate or domain")
    level = _varied(_find_level(task), rows, kinds, rate)
    kinds = "+".join(level.named) or kinds
    return _generated(_id(task, rows=rows, kinds=kinds, rate=rate, domain=domain), level, domain)


def _id(task: str | None, **given: object) -> str:
    parameters = (f",{name}={value}" for name, value in given.items() if value is not None)
    return f"{task}{''.join(parameters)}"


PRESETS = tuple(
    replace(_generated(task, level), vary=partial(_vary, task)) for task, level in LEVELS.items()
)


def pair_preset(folder: Path) -> Preset:
    """The one instance in a folder's `dirty.csv` and `clean.csv`, named after the folder."""
    dirty, clean = load_pair(folder)
    budget = _PAIR_STEPS + _PAIR_STEPS_PER_COLUMN * len(dirty.names)
    description = f"a real pair of {len(dirty):,} rows and {len(dirty.names)} columns"
    build = partial(_pose_pair, dirty, clean, budget)
    return Preset(folder.resolve().name, PairEpisode, description, budget, build, fixed=True)


def _pose_pair(dirty: Table, clean: Table, budget: int, draw: Draw) -> tuple[Task, Truth]:
    return Task(draw, dirty, _PAIR_BRIEF, budget), Truth(clean)


def table_preset(file: Path, task: str | None = None) -> Preset:
    """A clean table, corrupted for each seed as at the level `task`, named after the file."""
    level = _find_level(task or "repair_medium")
    table = with_real_nulls(read_table(file)[0])
    if len(table) < FEWEST_ROWS:
        raise ScrubgymError(f"{file} has {len(table)} rows; a task needs at least {FEWEST_ROWS}")
    # The table's own oddities draw findings too, and the more so the more columns it has.
    level = replace(level, budget=level.budget + len(table.names))
    description = f"your table of {len(table):,} rows, corrupted for each seed"
    build = partial(_own, table, file.stem, level)
    return Preset(file.stem, RepairEpisode, description, level.budget, build)


def _own(table: Table, name: str, level: RepairLevel, draw: Draw) -> tuple[Task, Truth]:
    return inject_errors(excerpt(table, name, draw.random("table")), level, draw)


def corpus_preset(
    folder: Path,
    task: str | None = None,
    /,
    *,
    rows: int | None = None,
    kinds: int | Sequence[str] | None = None,
    rate: float | None = None,
    **unknown: object,
) -> Preset:
    """A level on the tables of a corpus, which are split as they are for `sql`."""
    if unknown:
        raise ScrubgymError(f"unknown parameter {min(unknown)!r}; use rows, kinds or rate")
    task = task or "repair_medium"
    level = _varied(_find_level(task), rows, kinds, rate)
    level = replace(level, budget=level.budget + _CORPUS_COLUMNS)
    return Preset(
        _id(task, rows=rows, kinds="+".join(level.named) or kinds, rate=rate),
        RepairEpisode,
        f"up to {level.rows:,} rows and {_CORPUS_COLUMNS} columns of a real table",
        level.budget,
        partial(_from_corpus, Corpus(folder), level),
        vary=partial(corpus_preset, folder, task),
    )


def _from_corpus(corpus: Corpus, level: RepairLevel, draw: Draw) -> tuple[Task, Truth]:
    rng = draw.random("table")
    for file in corpus.tables(draw.split, rng):
        if len(table := file.table) >= FEWEST_ROWS:
            chosen = rng.sample(table.names, min(len(table.names), _CORPUS_COLUMNS))
            table = Table.of({name: table[name] for name in table.names if name in chosen})
            with suppress(NoPlace):
                return inject_errors(excerpt(table, file.name, rng, level.rows), level, draw)
    raise corpus.why_none(draw.split, f"{FEWEST_ROWS} rows and a place for its kinds of fault")
