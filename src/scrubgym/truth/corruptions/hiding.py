"""A second fault on top of a first, which comes to light only once the second is repaired."""

from collections.abc import Iterable

import numpy as np

from scrubgym.detect import Kind
from scrubgym.table import Cell, Patch, Table
from scrubgym.table.dates import ISO
from scrubgym.truth.corruptions.amounts import respell
from scrubgym.truth.corruptions.state import InjectionState
from scrubgym.truth.corruptions.text import pad
from scrubgym.truth.instance import Fault


def hide(state: InjectionState, dirty: Table, faults: Iterable[Fault], share: float) -> Patch:
    """A gap behind `N/A`, a wrong value behind padding, a copy behind a respelt date."""
    rng, dates = state.rng, state.structure.dates
    cells: dict[str, dict[int, Cell]] = {name: {} for name in dirty.names}
    for kind, row, column, *_ in (fault for fault in faults if rng.random() < share):
        if kind == Kind.DERIVABLE and column:
            cells[column][row] = "N/A"
        elif kind in (Kind.TYPO, Kind.DEPENDENCY, Kind.SOURCE_CONFLICT) and column:
            cells[column][row] = pad(rng, dirty[column][row] or "")
        elif kind == Kind.DUPLICATE and dates:
            name = next(iter(dates))
            if text := dirty[name][row]:
                cells[name][row] = respell(rng, dates[name], (ISO, "%-d %b %Y"), text)
    return Patch.of(
        *(dirty.edit(name, np.array(list(at)), at.values()) for name, at in cells.items() if at)
    )
