"""Which formulas of a workbook depend on the cells that change.

Their saved results no longer hold. Excel would work them out again, but LibreOffice, pandas and
this program take them as they are, so the copy must not keep them.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator
from functools import cached_property

from openpyxl.formula.translate import Translator

from scrubgym.files.excel.package import Element, Package, SheetRows, numbered_cells, unescape
from scrubgym.files.excel.references import Area, Identifier, references, table_columns
from scrubgym.files.excel.sheets import address

Position = tuple[str, int, int]
"""A sheet's name in lower case, a row and a column."""

_UNTRACEABLE = ("indirect", "offset")
_MOST_PASSES = 10
_DEEPEST_NAME = 3


class Formulas:
    def __init__(self, package: Package) -> None:
        self._package = package
        self.texts: dict[Position, str] = {}
        """Every formula, a shared one written out for each of its cells."""
        self.arrays: dict[Position, Area] = {}
        """The cells that each array formula fills."""
        for name, part in package.sheets.items():
            self._collect(name.lower(), part)

    def _collect(self, sheet: str, part: str) -> None:
        shared: dict[str, Translator] = {}
        for number, row in SheetRows(self._package, part):
            for column, cell in numbered_cells(row) if row.find("*/{*}f") is not None else ():
                if (formula := cell.find("{*}f")) is None:
                    continue
                text, here = formula.text or "", address(number, column)
                if formula.get("t") == "shared" and text:
                    shared[formula.get("si")] = Translator(f"={text}", here)
                elif formula.get("t") == "shared" and formula.get("si") in shared:
                    text = shared[formula.get("si")].translate_formula(here)[1:]
                elif formula.get("ref"):
                    self.arrays[sheet, number, column] = Area.of(sheet, formula.get("ref"))
                self.texts[sheet, number, column] = text

    def cells(self, position: Position) -> Iterator[Position]:
        """Those that hold the results of a formula."""
        sheet, row, column = position
        area = self.arrays.get(position, Area(sheet, row, row, column, column))
        columns = range(area.left, area.right + 1)
        return ((sheet, r, c) for r in range(area.top, area.bottom + 1) for c in columns)

    def dependents(self, changed: set[Position], fixed: set[Position]) -> set[Position]:
        """The formulas that depend on these cells, at any remove, but for those in `fixed`."""
        rows: dict[str, dict[int, list[int]]] = {}
        for sheet, row, column in sorted(changed):
            rows.setdefault(sheet, {}).setdefault(column, []).append(row)
        waiting = {position: text for position, text in self.texts.items() if position not in fixed}
        found: set[Position] = set()
        for _ in range(_MOST_PASSES):
            before = len(waiting)
            for position, text in list(waiting.items()):
                if any(_meets(area, rows) for area in self._areas(text, position, _DEEPEST_NAME)):
                    del waiting[position]
                    for sheet, row, column in self.cells(position):
                        found.add((sheet, row, column))
                        insort(rows.setdefault(sheet, {}).setdefault(column, []), row)
            if len(waiting) == before:
                return found
        return found | set(waiting)  # A long chain that runs upward is not followed to its end.

    def _areas(self, text: str, position: Position, depth: int) -> Iterator[Area | None]:
        """What a formula reads, with None for what cannot be told."""
        for reference in references(text, position[0]):
            if isinstance(reference, Area):
                yield None if ":" in reference.sheet else reference
            elif reference.name in self._tables:
                yield self._table_area(reference, position)
            elif reference.name in _UNTRACEABLE or (reference.name in self._names and not depth):
                yield None
            else:
                for meaning in self._names.get(reference.name, ()):
                    yield from self._areas(meaning, position, depth - 1)

    def _table_area(self, reference: Identifier, position: Position) -> Area:
        sheet, table = self._tables[reference.name]
        area = Area.of(sheet, table.get("ref"))
        names = [unescape(column.get("name")).lower() for column in table.iter("{*}tableColumn")]
        if used := [names.index(n) for n in table_columns(reference.columns) if n in names]:
            area = area._replace(left=area.left + min(used), right=area.left + max(used))
        if "#this row" in reference.columns.lower():
            area = area._replace(top=position[1], bottom=position[1])
        return area

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self._package.tree(self._package.workbook).iter("{*}definedName"):
            names.setdefault(name.get("name").lower(), []).append(name.text or "")
        return names

    @cached_property
    def _tables(self) -> dict[str, tuple[str, Element]]:
        package, tables = self._package, {}
        for sheet, part in package.sheets.items():
            for table in map(package.tree, package.linked(part, "table")):
                tables[table.get("displayName").lower()] = sheet.lower(), table
        return tables


def _meets(area: Area | None, rows: dict[str, dict[int, list[int]]]) -> bool:
    """Whether an area holds one of the changed cells, which are given by sheet and column."""
    if area is None:
        return True
    columns = rows.get(area.sheet, {})
    narrow = area.right - area.left < len(columns)
    for column in range(area.left, area.right + 1) if narrow else columns:
        changed = columns.get(column, ()) if area.left <= column <= area.right else ()
        if (at := bisect_left(changed, area.top)) < len(changed) and changed[at] <= area.bottom:
            return True
    return False
