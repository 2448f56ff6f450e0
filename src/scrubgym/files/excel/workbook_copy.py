"""Writing the changed cells into a copy of the workbook that was read.

The sheet's XML is edited, and a part that needs no edit is copied as it is. So what no library
knows how to write, such as a chart or a slicer, stays too.
"""

import io
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator

import numpy as np
from lxml import etree
from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import TranslatorError

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.excel.anchors import Anchors
from scrubgym.files.excel.cells import StoredCell, check_fits, stored_cells
from scrubgym.files.excel.formulas import Formulas, Position
from scrubgym.files.excel.package import (
    Element,
    Package,
    SheetRows,
    escape,
    local_name,
    new_element,
    numbered_cells,
    serialised,
)
from scrubgym.files.excel.references import BROKEN, LAST_COLUMN, LAST_ROW, Axis, Shift
from scrubgym.files.excel.sheets import Placement, address
from scrubgym.files.revision import NEW_ROW, Revision
from scrubgym.wording import listed, quote

_TYPES = "[Content_Types].xml"
_PLAIN_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_MACRO_TYPE = "application/vnd.ms-excel.sheet.macroEnabled.main+xml"
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")
_ROWS_GO_HERE = "scrubgym-rows"
_DAMAGE = (
    etree.XMLSyntaxError,
    zipfile.BadZipFile,
    zlib.error,
    TokenizerError,
    TranslatorError,
    KeyError,
    ValueError,
)


def copy_workbook(
    revision: Revision, placement: Placement, macros: bool
) -> tuple[bytes, list[str]]:
    """Returns the copy, and a note for each thing that it cannot keep as it was."""
    check_fits(revision)
    try:
        copy = _Copy(revision, placement)
        copy.edit_sheets()
        copy.edit_workbook(macros)
        return copy.content(), list(copy.notes())
    except _DAMAGE as error:
        raise ScrubgymError(
            f"the workbook cannot be copied, since a part of it is damaged ({error}); "
            "give an output that is .csv or .parquet"
        ) from None


class _Copy:
    def __init__(self, revision: Revision, placement: Placement) -> None:
        self._revision, self._placement = revision, placement
        self._package = Package(placement.content)
        self._parts: dict[str, bytes | None] = {}
        """The new content of parts, or None for one that is left out."""
        self._shift = Shift(placement.sheet, self._row_axis(), self._column_axis(), {})
        self._anchors = Anchors(self._package, self._shift)
        self._formulas = Formulas(self._package)
        filled = sum(area.size for area in self._formulas.arrays.values())
        limits.CELL_EXPANSION.check(filled, len(placement.content), "what array formulas fill")
        self._computed = {c for at in self._formulas.texts for c in self._formulas.cells(at)}
        self._edits: dict[int, dict[int, StoredCell]] = {}
        """The cells to write, by their new row and column."""
        self._changed: set[Position] = set()
        self._unwritten: list[str] = []
        self._displaced: list[str] = []
        self._flattened: list[str] = []
        self._remarks: list[str] = []
        self._plan()
        self._anchors.reshape_tables(placement.header.stop - 1, self._new_names())
        shift = self._shift
        self._shifts = bool(shift.rows or shift.columns or any(shift.table_columns.values()))
        self._frozen = {
            position
            for position, text in (self._formulas.texts.items() if self._shifts else ())
            if shift.formula(text, position[0]).count(BROKEN) > text.count(BROKEN)
        }
        self._stale = (
            self._formulas.dependents(self._changed, self._frozen) if self._changed else set()
        )
        self._column_styles: dict[int, int] = {}
        self._used_strings: set[int] = set()

    def _row_axis(self) -> Axis:
        document, rows = self._revision.document, self._revision.source_rows
        removed = np.delete(document.row_numbers, rows[rows != NEW_ROW]).tolist()
        # New rows follow the last row of data, so they stand above a row of totals.
        last = max([self._placement.header.stop - 1, *document.row_numbers[document.body.ids[-1:]]])
        added = int((rows == NEW_ROW).sum())
        limits.SHEET_ROWS.check(document.row_numbers.max(initial=last) + added - len(removed))
        return Axis(removed, [int(last) + 1] * added, LAST_ROW)

    def _column_axis(self) -> Axis:
        numbers, sources = self._placement.columns, self._revision.source_columns
        inserted, following = [], numbers[0]
        for name in self._revision.table.names:
            if name in sources:
                following = numbers[sources[name]] + 1
            else:
                inserted.append(following)
        removed = sorted(set(numbers) - {numbers[at] for at in sources.values()})
        return Axis(removed, inserted, LAST_COLUMN)

    def _plan(self) -> None:
        """Works out the cells to write, and which of the old cells are changed or gone."""
        revision, placement, shift = self._revision, self._placement, self._shift
        document, sheet = revision.document, placement.sheet.lower()
        old_rows = document.row_numbers[
            revision.source_rows[revision.source_rows != NEW_ROW]
        ].tolist()
        added_rows, added_columns = shift.rows.added(), iter(shift.columns.added())
        header_rows = revision.header_rows()
        for at, name in enumerate(revision.table.names):
            source = revision.source_columns.get(name)
            old_column = None if source is None else placement.columns[source]
            column = next(added_columns) if old_column is None else shift.columns.moved(old_column)
            cells = []
            for level, (row, texts) in enumerate(zip(placement.header, header_rows, strict=True)):
                if source is None:
                    was = ""
                elif document.header_rows:
                    was = document.header_rows[level][source].text
                else:
                    was = document.headers[source]
                if texts[at] != was:
                    cells.append((row, StoredCell(texts[at], None)))
            for position, cell in stored_cells(revision, name, self._package.epoch, True).items():
                if position < len(old_rows):
                    cells.append((old_rows[position], cell))
                else:
                    self._edits.setdefault(added_rows[position - len(old_rows)], {})[column] = cell
            for row, cell in cells:
                if (sheet, row, old_column) in self._computed and not cell.same_value:
                    self._unwritten.append(address(shift.rows.moved(row), column))
                    continue
                self._edits.setdefault(shift.rows.moved(row), {})[column] = cell
                if old_column is not None and not cell.same_value:
                    self._changed.add((sheet, row, old_column))
        if self._formulas.texts:
            gone = [(row, column) for row in shift.rows.removed for column in placement.columns]
            gone += [(row, column) for row in old_rows for column in shift.columns.removed]
            # A range that ends on the last row may take in those that are added.
            gone += [(row - 1, c) for row in shift.rows.inserted[:1] for c in placement.columns]
            self._changed |= {(sheet, row, column) for row, column in gone}

    def _new_names(self) -> dict[int, str]:
        header = self._placement.header
        cells = self._edits.get(header[-1], {}) if header else {}
        return {column: str(cell.value) for column, cell in cells.items()}

    def edit_sheets(self) -> None:
        stale = {sheet for sheet, _, _ in self._stale}
        for name, part in self._package.sheets.items():
            if self._shifts or name.lower() in stale or (self._edits and name == self._shift.sheet):
                self._parts[part] = self._sheet(name, part)

    def _sheet(self, name: str, part: str) -> bytes:
        own = name == self._shift.sheet
        waiting = deque(sorted(self._edits) if own else ())
        rows, written = SheetRows(self._package, part), io.BytesIO()

        def write_new_rows(before: int, beside: Element) -> None:
            while waiting and waiting[0] < before:
                row = new_element(beside, "row")
                self._edit_row(row, None, waiting.popleft())
                written.write(etree.tostring(row, encoding="utf-8"))

        for number, row in rows:
            if own and self._shift.rows.drops(number):
                continue
            self._edit_formulas(row, name, number)
            if own:
                write_new_rows(new := self._shift.rows.moved(number), row)
                if waiting and waiting[0] == new:
                    waiting.popleft()
                self._edit_row(row, number, new)
            if self._shift.columns.removed or self._shift.rows.removed:
                self._used_strings.update(
                    int(v.text or 0) for v in row.iterfind("{*}c[@t='s']/{*}v")
                )
            written.write(_without_namespaces(row))
        root, data = rows.root, rows.root.find("{*}sheetData")
        write_new_rows(LAST_ROW + 1, data)
        data.clear()
        data.text = _ROWS_GO_HERE
        if self._shifts:
            self._anchors.move_sheet(root, name)
        return serialised(root).replace(_ROWS_GO_HERE.encode(), written.getvalue(), 1)

    def _edit_formulas(self, row: Element, name: str, number: int) -> None:
        """Moves a row's references, and takes out the saved results that no longer hold."""
        for column, cell in numbered_cells(row) if self._computed else ():
            position, formula = (name.lower(), number, column), cell.find("{*}f")
            if position in self._stale:
                cell.attrib.pop("t", None)
                etree.strip_elements(cell, "{*}v", "{*}is")
            if position in self._frozen and cell.findtext("{*}v"):
                cell.remove(formula)
                cell.attrib.pop("cm", None)
            elif formula is not None and self._shifts:
                formula.text = self._shift.formula(self._formulas.texts[position], name)
                if formula.get("t") == "shared":
                    formula.attrib.clear()
                for key in ("ref", "r1", "r2") if name == self._shift.sheet else ():
                    if area := formula.get(key):
                        formula.set(key, self._shift.area(area) or area)

    def _edit_row(self, row: Element, old: int | None, new: int) -> None:
        """Takes a row of the table's sheet, and its numbers in the workbook and in the copy."""
        edits, columns = self._edits.get(new, {}), self._shift.columns
        if not (edits or self._shift.rows or columns):
            return
        cells, dropped = {}, []
        for column, cell in list(numbered_cells(row)):
            row.remove(cell)
            if columns.drops(column):
                dropped.append((column, cell))
            else:
                cells[columns.moved(column)] = cell
        in_data = old is None or self._in_table(old)
        if not in_data and old not in self._placement.header:
            # A title or a footnote outlives the column in which it stands.
            for column, cell in (pair for pair in dropped if len(pair[1])):
                if len(cells.get(place := columns.moved(column), ())):
                    self._displaced.append(address(old or new, column))
                else:
                    cells[place] = cell
        for column, stored in sorted(edits.items()):
            if (cell := cells.get(column)) is None:
                # It looks like its column, or else like its neighbour.
                left = int(cells.get(column - 1, {}).get("s") or 0)
                style = self._column_styles.get(column, left) if in_data else left
                cell = cells[column] = new_element(row, "c", s=str(style))
            if self._package.has_rich_text(cell) and not stored.same_value:
                self._flattened.append(address(new, column))
            self._store(cell, stored)
        for column, cell in sorted(cells.items()):
            cell.set("r", address(new, column))
            row.append(cell)
            if in_data and column not in edits:
                self._column_styles[column] = int(cell.get("s") or 0)
        row.set("r", str(new))
        row.attrib.pop("spans", None)

    def _in_table(self, row: int) -> bool:
        numbers = self._revision.document.row_numbers
        return bool(len(numbers) and numbers[0] <= row <= numbers[-1])

    def _store(self, cell: Element, stored: StoredCell) -> None:
        value = stored.value
        style = self._package.styles.with_format(int(cell.get("s") or 0), stored.number_format)
        if stored.same_value:
            cell.set("s", str(style))
            return
        cell.clear()
        cell.set("s", str(style))
        if isinstance(value, str) and value:
            cell.set("t", "inlineStr")
            cell.append(item := new_element(cell, "is"))
            item.append(text := new_element(cell, "t"))
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            text.text = escape(value)
        elif isinstance(value, int | float):
            cell.set("t", "b" if isinstance(value, bool) else "n")
            cell.append(number := new_element(cell, "v"))
            number.text = repr(value + 0).removesuffix(".0")

    def edit_workbook(self, macros: bool) -> None:
        package = self._package
        names = package.archive.namelist()
        if self._shifts:
            self._parts |= self._anchors.move_parts()
            self._leave_out("calcChain")  # It lists the formulas by address, and is built anew.
        if self._shift.columns.removed or self._shift.rows.removed:
            self._forget_strings()
        if self._stale:
            root = package.tree(package.workbook)
            if (calculation := root.find("{*}calcPr")) is None:
                before = [child for child in root if local_name(child) in _BEFORE_CALCULATION]
                before[-1].addnext(calculation := new_element(root, "calcPr"))
            calculation.set("fullCalcOnLoad", "1")
        for entry in package.tree(_TYPES):
            if entry.get("ContentType", "").endswith(".main+xml"):
                entry.set("ContentType", _MACRO_TYPE if macros else _PLAIN_TYPE)
        if not macros and self._leave_out("vbaProject"):
            self._remarks.append("the output lacks the macros; name it .xlsm to keep them")
        if any(name.startswith("_xmlsignatures/") for name in names):
            self._remarks.append("the workbook's digital signature does not hold for the output")
        if (self._edits or self._shifts) and any("/pivotCache/" in name for name in names):
            self._remarks.append("pivot tables hold the old data until they are refreshed")

    def _leave_out(self, kind: str) -> bool:
        """Removes the workbook's parts of a kind, and returns whether there was one."""
        links = [link for link in self._package.links(self._package.workbook) if link.kind == kind]
        for link in links:
            self._parts[link.part] = None
            link.element.getparent().remove(link.element)
            for entry in list(types := self._package.tree(_TYPES)):
                if entry.get("PartName") == f"/{link.part}":
                    types.remove(entry)
        return bool(links)

    def _forget_strings(self) -> None:
        """Empties the shared strings that no cell uses, so that dropped text leaves the file."""
        package = self._package
        if any(link.kind.endswith("acrosheet") for link in package.links(package.workbook)):
            return  # Such a sheet may use them.
        for part in package.linked(package.workbook, "sharedStrings"):
            for index, item in enumerate(package.tree(part).findall("{*}si")):
                if index not in self._used_strings:
                    item.clear()
                    item.append(new_element(item, "t"))

    def content(self) -> bytes:
        return self._package.repacked(self._parts)

    def notes(self) -> Iterator[str]:
        if self._unwritten:
            yield (
                f"the formulas in {listed(self._unwritten)} are kept, "
                "so the changes to their results are not in the output"
            )
        if frozen := self._addresses(self._frozen):
            yield (
                f"the formulas in {frozen} referred to cells that are gone, "
                "and are replaced by their saved results, if any"
            )
        if stale := self._addresses(self._stale):
            yield (
                f"the formulas in {stale} depend on what changed, "
                "and have no result until a spreadsheet program opens the output"
            )
        if self._displaced:
            yield f"the text in {listed(self._displaced)} is gone with its column"
        if self._flattened:
            yield f"the text in {listed(self._flattened)} had several fonts, and now has one"
        yield from self._anchors.notes()
        yield from self._remarks
        yield from self._revision.type_notes()

    def _addresses(self, positions: set[Position]) -> str:
        """Where these cells are in the copy."""
        shift, names = self._shift, {name.lower(): name for name in self._package.sheets}
        found = []
        for sheet, row, column in sorted(positions):
            if names[sheet] != shift.sheet:
                found.append(f"{quote(names[sheet])}!{address(row, column)}")
            elif not (shift.rows.drops(row) or shift.columns.drops(column)):
                found.append(address(shift.rows.moved(row), shift.columns.moved(column)))
        return listed(found)


def _without_namespaces(row: Element) -> bytes:
    """A row's XML, less the declarations that lxml repeats from the root."""
    text: bytes = etree.tostring(row, encoding="utf-8", with_tail=False)
    start, bracket, rest = text.partition(b">")
    for prefix, uri in row.getparent().nsmap.items():
        start = start.replace(f' xmlns{":" + prefix if prefix else ""}="{uri}"'.encode(), b"")
    return start + bracket + rest
