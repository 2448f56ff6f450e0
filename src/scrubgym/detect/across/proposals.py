"""From proposed cells, each with its chance of being right, to a few findings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from scrubgym.detect.finding import SURE, Change, Finding, Kind
from scrubgym.ops.lookup import Lookup
from scrubgym.table import Cell, Table
from scrubgym.table.column import Floats, Indices, Mask

BANDS = (SURE, 0.5, 0.2)
"""The floors of the confidence bands. Cells of different bands never share a finding."""
FAINTEST = BANDS[-1]
CEILING = 0.99
_CHANGES_LISTED = 200


class Proposals(NamedTuple):
    """New texts for some cells of a column, inferred from the columns `by`."""

    column: str
    by: tuple[str, ...]
    rows: Indices
    """Positions. Rows that agree on `by` and on `column` are all here, or none is."""
    new: Sequence[Cell]
    chance: Floats
    support: Indices
    """How many cells speak for each new text."""

    def only(self, keep: Mask) -> "Proposals":
        rows, chance, support = self.rows[keep], self.chance[keep], self.support[keep]
        return Proposals(
            self.column, self.by, rows, list(compress(self.new, keep)), chance, support
        )


def band_of(chance: Floats) -> Indices:
    """0 for the surest band, and `len(BANDS)` for what is too faint to offer."""
    return len(BANDS) - np.searchsorted(BANDS[::-1], chance, side="right")


def share_out(table: Table, offers: Sequence[Proposals]) -> Sequence[Proposals]:
    """Leaves each cell of a column to the first offer that reaches the cell's best band.

    An offer keeps or loses all the rows of a lookup entry together.
    """
    if len(offers) < 2:
        return offers
    bands = [band_of(offer.chance) for offer in offers]
    taken = np.zeros(len(table), dtype=bool)
    kept = [np.zeros(len(band), dtype=bool) for band in bands]
    for level in range(len(BANDS)):
        for offer, band, keep in zip(offers, bands, kept, strict=True):
            if (free := (band == level) & ~taken[offer.rows]).any():
                keep |= _whole_entries(table, offer, free)
                taken[offer.rows[keep]] = True
    return [offer.only(keep) for offer, keep in zip(offers, kept, strict=True) if keep.any()]


def _whole_entries(table: Table, offer: Proposals, chosen: Mask) -> Mask:
    if chosen.all():
        return chosen
    codes = (table[name].codes[offer.rows].tolist() for name in (*offer.by, offer.column))
    keys = list(zip(*codes, strict=True))
    wanted = set(compress(keys, chosen))
    return np.array([key in wanted for key in keys])


def changes(tallied: Counter[tuple[Cell, Cell]], support: dict[Cell, int]) -> tuple[Change, ...]:
    return tuple(
        Change(old, new, cells, support.get(new, 0))
        for (old, new), cells in tallied.most_common(_CHANGES_LISTED)
    )


def findings(table: Table, kind: Kind, proposals: Proposals, reason: str) -> Iterator[Finding]:
    """One lookup for each band."""
    name, by, rows, new, chance, support = proposals
    if not len(rows) or chance.max() < FAINTEST:
        return
    keys = zip(*(table[other].cells_at(rows) for other in (*by, name)), new, strict=True)
    index: dict[tuple[Cell, ...], int] = {}
    entry = np.array([index.setdefault(key, len(index)) for key in keys])
    entries, cells = list(index), np.bincount(entry)
    # A lookup cannot tell apart the rows of one entry, so they share their mean chance.
    shared = np.bincount(entry, chance) / cells
    band, counts = band_of(shared), cells.tolist()
    for level in sorted(set(band.tolist()) - {len(BANDS)}):
        chosen, inside = np.flatnonzero(band == level).tolist(), band[entry] == level
        tallied: Counter[tuple[Cell, Cell]] = Counter()
        for i in chosen:
            tallied[entries[i][-2], entries[i][-1]] += counts[i]
        votes = zip(entry[inside].tolist(), support[inside].tolist(), strict=True)
        yield Finding(
            kind,
            (name,),
            table.ids[rows[inside]],
            Lookup(column=name, by=by, entries=tuple(entries[i] for i in chosen)),
            min(float(chance[inside].mean()), CEILING),
            changes(tallied, {entries[i][-1]: count for i, count in votes}),
            reason,
        )
