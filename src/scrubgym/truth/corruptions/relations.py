"""Faults that show only against other cells."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from random import Random

import numpy as np

from scrubgym.detect import Kind
from scrubgym.table import Cell, Patch
from scrubgym.truth.corruptions.scene import Damage, Scene, Site
from scrubgym.truth.instance import Fault
from scrubgym.truth.structure import Dependency


def dependency(scene: Scene, count: int) -> Damage:
    """Another group's value. Where each column fixes the other, nobody could say which is wrong."""
    known = scene.structure.dependencies
    sites = (
        Site(column, _from_elsewhere(scene, column), alike=keys)
        for keys, column in known
        if Dependency((column,), keys[0]) not in known or len(keys) > 1
    )
    return scene.spoil(Kind.DEPENDENCY, sites, count)


def source_conflict(scene: Scene, count: int) -> Damage:
    """Two careless sources misreport what the others agree on."""
    return scene.spoil(Kind.SOURCE_CONFLICT, _conflict_sites(scene), count)


def _conflict_sites(scene: Scene) -> Iterator[Site]:
    for keys, column in scene.structure.dependencies:
        if len(keys) == 1 and (source := scene.structure.source_of(keys[0])):
            # The first two in a shuffled table: by chance, and the same in every column.
            careless = scene.table[source].holds(scene.table[source].values[:2])
            yield Site(column, _from_elsewhere(scene, column), keys, (source,), careless)


def _from_elsewhere(scene: Scene, column: str) -> partial[str]:
    return partial(_another, scene.rng, scene.structure.table[column].values)


def _another(rng: Random, values: Sequence[str], text: str) -> str:
    return next((value for value in rng.sample(values, 2) if value and value != text), text)


def derivable(scene: Scene, count: int) -> Damage:
    """Gaps that a dependency or arithmetic fills."""
    structure = scene.structure
    sites = [Site(column, blank, alike=keys) for keys, column in structure.dependencies]
    sites += [Site(column, blank, needs=operands) for column, operands in structure.equations]
    return scene.spoil(Kind.DERIVABLE, sites, count)


def blank(_: str) -> None:
    return None


def misplaced(scene: Scene, count: int) -> Damage:
    """Two neighbouring fields are swapped, or the second has run into the first."""
    table, categories = scene.table, scene.structure.categories
    pairs = [
        (left, right)
        for left, right in pairwise(table.names)
        if {left, right} <= set(categories)
        and set(table[left].values).isdisjoint(table[right].values)
        and (Kind.MISPLACED, left) not in scene.spoiled
    ]
    if not pairs:
        return Damage()
    pair = left, right = scene.rng.choice(pairs)
    merging = scene.rng.random() < 0.5
    moved: dict[int, tuple[Cell, Cell]] = {}
    for row in scene.shuffled(scene.free(*pair)):
        first, second = table[left][row], table[right][row]
        if 2 * len(moved) >= count:
            break
        usable = first and second and scene.free(*pair)[row]
        if usable and all(scene.vouch(row, name, (name,)) for name in pair):
            moved[row] = (f"{first} {second}", None) if merging else (second, first)
            scene.record(Fault(Kind.MISPLACED, row, name) for name in pair)
    rows = np.array(list(moved), dtype=int)
    edits = (
        table.edit(n, rows, [cells[i] for cells in moved.values()]) for i, n in enumerate(pair)
    )
    faults = tuple(Fault(Kind.MISPLACED, row, name) for row in moved for name in pair)
    return Damage(Patch.of(*edits), faults)
