"""Applying a recipe to another file."""

from collections.abc import Collection, Iterator

from scrubgym.cleaner.recipe import Recipe, content_of
from scrubgym.errors import Mistake, ScrubgymError
from scrubgym.ops import Op
from scrubgym.ops.cells import SetCells
from scrubgym.ops.rows import AddRows, DropRows
from scrubgym.table import Column
from scrubgym.table.dates import date_order
from scrubgym.wording import listed, quote
from scrubgym.workbench import Workbench


def replay(recipe: Recipe, bench: Workbench, keep: Collection[str]) -> list[str]:
    """Runs the ops that fit, and returns notes. Raises if a column that they need does not fit."""
    table = bench.table
    if unknown := [name for name in keep if name not in (*table.names, *recipe.columns)]:
        raise ScrubgymError(f"neither the file nor the recipe has a column {quote(unknown[0])}")
    ops = [op for op in recipe.ops if set(keep).isdisjoint(op.named_columns())]
    notes = []
    if table.digest != recipe.table and (by_row := [op for op in ops if _names_rows(op)]):
        ops = [op for op in ops if not _names_rows(op)]
        where = dict.fromkeys(quote(getattr(op, "column", "whole rows")) for op in by_row)
        notes.append(
            f"skipped the repairs of single rows in {listed(where)}, "
            "which fit only the file that the recipe was made on"
        )
    if table.digest != recipe.table and (misfits := dict(_misfits(recipe, ops, bench))):
        faults = "; ".join(f"column {quote(name)} {fault}" for name, fault in misfits.items())
        raise ScrubgymError(
            f"the recipe no longer fits: {faults}. --keep COLUMN skips a column's repairs"
        )
    if gone := [quote(name) for name in recipe.columns if name not in table.columns]:
        notes.append(f"the file no longer has {listed(gone, 20)}")
    if new := [quote(name) for name in table.names if name not in recipe.columns]:
        notes.append(f"the recipe does not know {listed(new, 20)}")
    for number, op in enumerate(ops, 1):
        before = bench.table
        try:
            effect = bench.run(op)
        except Mistake as error:
            raise ScrubgymError(f"the recipe no longer fits at op {number}: {error}") from None
        for name, rows in effect.unhandled.items():
            left = before[name].take(before.positions(rows)).values
            shown = listed([quote(value) for value in left], 3)
            notes.append(f"{op.name} did not understand {shown} in column {quote(name)}")
    return notes


def _names_rows(op: Op) -> bool:
    return isinstance(op, SetCells | DropRows | AddRows)


def _misfits(recipe: Recipe, ops: list[Op], bench: Workbench) -> Iterator[tuple[str, str]]:
    for op in ops:
        for name in op.named_columns():
            if name not in bench.table.columns:
                alike = [n for n in bench.table.names if n.casefold() == name.casefold()]
                yield name, f"is now spelt {quote(alike[0])}" if alike else "is missing"
            elif fault := _misfit(op, recipe.columns.get(name, "mixed"), bench.table[name]):
                yield name, fault


def _misfit(op: Op, expected: str, column: Column) -> str | None:
    found = content_of(column)
    if found != expected and "mixed" not in (found, expected):
        return f"held {expected} and now holds {found}"
    order = getattr(op, "order", None)
    if order and (proven := date_order(column)) and proven != order:
        return f"had dates {order} and now has them {proven}".replace("_", " ")
    return None
