"""Faults that show only against other cells."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from random import Random

import numpy as np

from scrubgym.detect import Kind
from scrubgym.table import Cell, Patch
from scrubgym.table.groups import first_alike
from scrubgym.truth.corruptions.state import Damage, InjectionState, Site
from scrubgym.truth.instance import Fault
from scrubgym.truth.structure import ExactDependency


def dependency(state: InjectionState, count: int) -> Damage:
    """Another group's value. Where each column fixes the other, nobody could say which is wrong."""
    known = state.structure.dependencies
    sites = (
        _site(state, keys, column, _from_elsewhere(state, keys, column))
        for keys, column in known
        if ExactDependency((column,), keys[0]) not in known or len(keys) > 1
    )
    # Broken more often, a dependency would no longer show as one.
    return state.inject(Kind.DEPENDENCY, sites, min(count, max(len(state.table) // 16, 1)))


def _site(
    state: InjectionState, keys: tuple[str, ...], column: str, rewrite: Callable[[str], Cell]
) -> Site:
    """Leaves out the groups that have a true exception, where the right value is in doubt."""
    groups = first_alike(state.table[key] for key in keys)
    plain = ~np.isin(groups, groups[_exceptions(state, keys, column)])
    return Site(column, rewrite, alike=keys, among=plain)


def _exceptions(state: InjectionState, keys: tuple[str, ...], column: str) -> list[int]:
    """The decoys that go against a dependency."""
    groups, codes = first_alike(state.table[key] for key in keys), state.table[column].codes
    usual = np.full(len(groups), -1)
    usual[groups[state.ordinary]] = codes[state.ordinary]
    return [row for row in state.original.decoys if codes[row] != usual[groups[row]]]


def source_conflict(state: InjectionState, count: int) -> Damage:
    """Two careless sources misreport what the others agree on."""
    return state.inject(Kind.SOURCE_CONFLICT, _conflict_sites(state), count)


def _conflict_sites(state: InjectionState) -> Iterator[Site]:
    for keys, column in state.structure.dependencies:
        if len(keys) == 1 and (source := state.structure.source_of(keys[0])):
            # The first two in a shuffled table: by chance, and the same in every column.
            careless = state.table[source].holds(state.table[source].values[:2])
            yield Site(column, _from_elsewhere(state, keys, column), keys, (source,), careless)


def _from_elsewhere(state: InjectionState, keys: tuple[str, ...], column: str) -> partial[str]:
    """Never the value of a true exception, so that `apply N except VALUE` parts the two."""
    excepted = {state.table[column][row] for row in _exceptions(state, keys, column)}
    values = [value for value in state.structure.table[column].values if value not in excepted]
    return partial(_another, state.rng, values)


def _another(rng: Random, values: Sequence[str], text: str) -> str:
    drawn = rng.sample(values, min(len(values), 2))
    return next((value for value in drawn if value and value != text), text)


def derivable(state: InjectionState, count: int) -> Damage:
    """Gaps that a dependency or arithmetic fills."""
    structure = state.structure
    sites = [_site(state, keys, column, blank) for keys, column in structure.dependencies]
    sites += [Site(column, blank, needs=operands) for column, operands in structure.equations]
    return state.inject(Kind.DERIVABLE, sites, count)


def blank(_: str) -> None:
    return None


def misplaced(state: InjectionState, count: int) -> Damage:
    """Two neighbouring fields are swapped, or the second has run into the first."""
    table, categories = state.table, state.structure.categories
    pairs = [
        (left, right)
        for left, right in pairwise(table.names)
        if {left, right} <= set(categories)
        and set(table[left].values).isdisjoint(table[right].values)
        and (Kind.MISPLACED, left) not in state.injected
    ]
    if not pairs:
        return Damage()
    pair = left, right = state.rng.choice(pairs)
    merging = state.rng.random() < 0.5
    moved: dict[int, tuple[Cell, Cell]] = {}
    for row in state.shuffled(state.free(*pair)):
        first, second = table[left][row], table[right][row]
        if 2 * len(moved) >= count:
            break
        usable = first and second and state.free(*pair)[row]
        if usable and all(state.reserve_evidence(row, name, (name,)) for name in pair):
            moved[row] = (f"{first} {second}", None) if merging else (second, first)
            state.record(Fault(Kind.MISPLACED, row, name) for name in pair)
    rows = np.array(list(moved), dtype=int)
    edits = (
        table.edit(n, rows, [cells[i] for cells in moved.values()]) for i, n in enumerate(pair)
    )
    faults = tuple(Fault(Kind.MISPLACED, row, name) for row in moved for name in pair)
    return Damage(Patch.of(*edits), faults)
