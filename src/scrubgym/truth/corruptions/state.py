"""A clean table while errors are injected into it, and the ledger that keeps faults recoverable."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from scrubgym.table import Cell, Patch
from scrubgym.table.column import Indices, Mask
from scrubgym.table.numbers import numbers
from scrubgym.truth.domain import Original
from scrubgym.truth.grading.cells import reading
from scrubgym.truth.instance import Fault, Incident
from scrubgym.truth.mining import MinedTable, mine
from scrubgym.truth.structure import Structure

_FREE, _EVIDENCE, _FAULTY, _DECOY = range(4)


class Damage(NamedTuple):
    """What one corruption did. `note` is added to the brief."""

    patch: Patch = Patch()
    faults: tuple[Fault, ...] = ()
    note: str = ""
    incident: Incident | None = None
    """Its cause and its repair in SQL. Only a corruption that gives these can serve `sql`."""


Corruption = Callable[["InjectionState", int], Damage]
"""Makes up to so many faults, or none if the table has no place for them."""


@dataclass(frozen=True)
class Site:
    """A column, and a way to corrupt its cells. `rewrite` skips a cell by returning it as is."""

    column: str
    rewrite: Callable[[str], Cell]
    alike: tuple[str, ...] = ()
    """The right value is the one held by the other rows that agree on these columns."""
    needs: tuple[str, ...] = ()
    """The right value follows from these cells of the same row."""
    among: Mask | None = None
    recoverable: bool = True
    most: int | None = None
    """A limit on the faults, for those that should be as rare as the decoys they resemble."""
    note: str = ""


@dataclass
class InjectionState:
    """Row ids equal positions here. No cell is corrupted twice, nor while it is evidence,
    unless `stacking` is set."""

    original: Original
    rng: Random
    injected: set[tuple[str, str]] = field(default_factory=set)
    """Each (kind, column) so far."""
    closed: set[str] = field(default_factory=set)
    """The columns that take no more faults."""
    stacking: bool = False
    """Whether the next incident is to fall on top of earlier ones."""

    def __post_init__(self) -> None:
        self.table = self.dirty = self.original.table
        self.faults: list[Fault] = []
        self.incidents: list[Incident] = []
        self.deliveries: list[Mask] = [np.ones(len(self.table), dtype=bool)]
        """The rows that the agent sees; then, if there are any, those that it does not."""
        self.order_is_evidence = False
        self.copies_follow_originals = False
        self.ordinary = ~np.isin(self.table.ids, self.original.decoys)
        self._states = {name: np.where(self.ordinary, _FREE, _DECOY) for name in self.table.names}

    @cached_property
    def structure(self) -> Structure:
        return Structure(self.table.take(self.ordinary))

    @cached_property
    def mined(self) -> MinedTable:
        """The relations that incidents rest on. A caller that has mined them may set this."""
        return mine(self.table).exact()

    def corrupt(self, corruption: Corruption, count: int) -> Damage:
        """Runs a corruption, and applies and records what it did."""
        damage = corruption(self, count)
        if damage.faults:
            self.record(damage.faults)
            self.dirty = self.dirty.apply(damage.patch)
            self.faults += damage.faults
            if damage.incident:
                self.incidents.append(damage.incident)
        return damage

    def faulty(self, column: str) -> Mask:
        return np.asarray(self._states[column] == _FAULTY)

    def free(self, *columns: str) -> Mask:
        """The rows in which all these cells may be corrupted."""
        return self.unused(*columns) & self.closed.isdisjoint(columns)

    def unused(self, *columns: str) -> Mask:
        """The rows in which none of these cells is a fault, a decoy or evidence."""
        return self._at_most(_FREE, columns)

    def intact(self, *columns: str) -> Mask:
        return self._at_most(_EVIDENCE, columns)

    def _at_most(self, state: int, columns: Iterable[str]) -> Mask:
        return np.asarray(np.logical_and.reduce([self._states[name] <= state for name in columns]))

    def keep(self, rows: Indices | Sequence[int] | Mask, columns: Iterable[str]) -> None:
        """Puts cells out of the reach of later corruptions."""
        for name in columns:
            self._states[name][rows] = np.maximum(self._states[name][rows], _EVIDENCE)

    def record(self, faults: Iterable[Fault]) -> None:
        for kind, row, column, *_ in faults:
            if column is not None:
                self._states[column][row] = _FAULTY
                self.injected.add((kind, column))

    def shuffled(self, rows: Mask) -> list[int]:
        positions: list[int] = np.flatnonzero(rows).tolist()
        self.rng.shuffle(positions)
        return positions

    def has_extremes(self, column: str) -> bool:
        """Whether decoys lie far above the column's other numbers."""
        every, ordinary = (numbers(table[column]) for table in (self.table, self.structure.table))
        return bool(np.nanmax(every) > 2 * np.nanmax(ordinary))

    def reserve_evidence(self, row: int, column: str, alike: Sequence[str]) -> bool:
        """Whether rows like this one can still outvote their faults two to one if its cell is
        corrupted too. If so, they are kept."""
        keys = [self.table[name].codes for name in alike]
        group = np.logical_and.reduce([(codes == codes[row]) & (codes >= 0) for codes in keys])
        group[row] = False
        needed = 2 * (1 + int((self._states[column][group] == _FAULTY).sum()))
        witnesses = np.flatnonzero(group & self.intact(column, *alike))
        if enough := len(witnesses) >= needed:
            self.keep(witnesses[:needed], (column, *alike))
        return enough

    def inject(self, kind: str, sites: Iterable[Site], count: int) -> Damage:
        """Corrupts cells at one of the sites, in a column where this kind has not been yet."""
        fresh = [site for site in sites if (kind, site.column) not in self.injected]
        self.rng.shuffle(fresh)
        for site in fresh:
            if cells := self._rewrite(site, min(count, site.most or count)):
                edit = self.table.edit(site.column, np.array(list(cells)), cells.values())
                faults = tuple(Fault(kind, row, site.column, site.recoverable) for row in cells)
                return Damage(Patch.of(edit), faults, site.note)
        return Damage()

    def _rewrite(self, site: Site, count: int) -> dict[int, Cell]:
        column, relied_on = self.table[site.column], (*site.alike, *site.needs)
        eligible = self.free(site.column) & self.intact(site.column, *relied_on)
        for name in (site.column, *relied_on):
            eligible &= ~self.table[name].nulls
        cells: dict[int, Cell] = {}
        for row in self.shuffled(eligible if site.among is None else eligible & site.among):
            old = column[row]
            if not old or self._states[site.column][row] != _FREE:
                continue
            new = site.rewrite(old)
            if reading(new) == reading(old):
                continue
            if not site.alike or self.reserve_evidence(row, site.column, site.alike):
                self.keep([row], relied_on)
                self._states[site.column][row] = _FAULTY
                cells[row] = new
                if len(cells) == count:
                    break
        return cells

    # The names under which these were released.
    spoil, vouch = inject, reserve_evidence

    @property
    def spoiled(self) -> set[tuple[str, str]]:
        return self.injected
