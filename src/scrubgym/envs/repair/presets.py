"""The tasks of `repair`: generated ones, a real pair, and a user's own table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from scrubgym.envs.episode import Preset
from scrubgym.envs.repair.episode import PairEpisode, RepairEpisode
from scrubgym.envs.repair.levels import LEVELS, find_level, varied
from scrubgym.errors import ScrubgymError
from scrubgym.files import read_table
from scrubgym.seeds import Draw
from scrubgym.table import Table
from scrubgym.truth.domain import Domain
from scrubgym.truth.domains import BY_SPLIT, find_domain
from scrubgym.truth.injection import Level, NoPlace, inject_errors
from scrubgym.truth.instance import Task, Truth
from scrubgym.truth.own_table import FEWEST_ROWS, excerpt, with_real_nulls
from scrubgym.truth.pairs import load_pair

_ATTEMPTS = 30
_PAIR_BRIEF = "A real table with errors. Keep every row."
_PAIR_STEPS, _PAIR_STEPS_PER_COLUMN = 20, 5


def _generate(level: Level, domain: Domain | None, draw: Draw) -> tuple[Task, Truth]:
    """Where kinds of fault are named, tries each domain in turn until a table has room for them."""
    rng = draw.random("table")
    domains = [domain] if domain else list(BY_SPLIT[draw.split].values())
    first = rng.randrange(len(domains))
    *attempts, last = islice(cycle(domains), first, first + _ATTEMPTS)

    def attempt(chosen: Domain) -> tuple[Task, Truth]:
        return inject_errors(chosen.draw(level.rows, rng.randint(*level.decoys), rng), level, draw)

    for chosen in attempts:
        with suppress(NoPlace):
            return attempt(chosen)
    return attempt(last)


def _generated(task: str, level: Level, domain: Domain | None = None) -> Preset:
    kinds = " to ".join(map(str, dict.fromkeys(level.kinds)))
    description = f"{level.rows:,} rows, {kinds} kinds of fault"
    if level.hidden:
        description += ", some hiding others"
    return Preset(task, RepairEpisode, description, level.budget, partial(_generate, level, domain))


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
    if unknown:
        raise ScrubgymError(f"unknown parameter {min(unknown)!r}; use rows, kinds, rate or domain")
    level = varied(find_level(task), rows, kinds, rate)
    given = {"rows": rows, "kinds": "+".join(level.named) or kinds, "rate": rate, "domain": domain}
    suffix = "".join(f",{name}={value}" for name, value in given.items() if value is not None)
    return _generated(f"{task}{suffix}", level, None if domain is None else find_domain(domain))


PRESETS = tuple(
    replace(_generated(task, level), vary=partial(varied_preset, task))
    for task, level in LEVELS.items()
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
    level = find_level(task or "repair_medium")
    table = with_real_nulls(read_table(file)[0])
    if len(table) < FEWEST_ROWS:
        raise ScrubgymError(f"{file} has {len(table)} rows; a task needs at least {FEWEST_ROWS}")
    # The table's own oddities draw findings too, and the more so the more columns it has.
    level = replace(level, budget=level.budget + len(table.names))
    description = f"your table of {len(table):,} rows, corrupted for each seed"
    return Preset(file.stem, RepairEpisode, description, level.budget, partial(_own, table, level))


def _own(table: Table, level: Level, draw: Draw) -> tuple[Task, Truth]:
    return inject_errors(excerpt(table, draw.random("table")), level, draw)
