"""What is attached to a sheet's cells follows them when rows and columns come and go: merges,
links, comments, validations, conditional formats, filters, tables, charts and names."""

import re
from collections.abc import Iterator, Mapping
from itertools import count

from scrubgym.files.excel.package import Element, Package, escape, local_name, new_element, unescape
from scrubgym.files.excel.references import BROKEN, Area, Axis, Shift
from scrubgym.wording import listed

_FORMULAS = ("f", "formula", "formula1", "formula2", "definedName")
_TABLE_FORMULAS = ("calculatedColumnFormula", "totalsRowFormula")
_MAY_BE_EMPTY = ("worksheet", "table", "commentList", "ThreadedComments", "autoFilter", "sheetView")
_NOTE_SHAPE = re.compile(rb"<(\w+):shape\b.*?</\1:shape>", re.DOTALL)
_NOTE_CELL = re.compile(rb"(?<=:Row>)\d+|(?<=:Column>)\d+")
_LOSSES = {"comment": "comments", "hyperlink": "links"}


class Anchors:
    """Applies a shift to the parts of a package, and keeps count of what is lost by it."""

    def __init__(self, package: Package, shift: Shift) -> None:
        self._package, self._shift = package, shift
        self._part = package.sheets[shift.sheet]
        self._lost: dict[str, list[str]] = {}
        self._broken: set[str] = set()

    def notes(self) -> Iterator[str]:
        for what, places in self._lost.items():
            yield f"the {what} in {listed(places)} are gone with their cells"
        if self._broken:
            yield f"{listed(sorted(self._broken))} referred to cells that are gone; check them"

    def reshape_tables(self, header_row: int, headers: Mapping[int, str]) -> None:
        """Gives each Excel table its new extent and columns. `headers` has the changed names.

        This comes first, since formulas name those columns.
        """
        shift = self._shift
        for table in map(self._package.tree, self._package.linked(self._part, "table")):
            old = Area.of(shift.sheet, table.get("ref"))
            new = self._grown(old)
            columns, kept = table.find("{*}tableColumns"), {}
            renamed: dict[str, str | None] = {}
            for number, column in enumerate(list(columns), old.left):
                columns.remove(column)
                if shift.columns.drops(number):
                    renamed[unescape(column.get("name")).lower()] = None
                else:
                    kept[shift.columns.moved(number)] = column
            ids = count(max((int(column.get("id")) for column in kept.values()), default=0) + 1)
            for number in range(new.left, new.right + 1):
                if (column := kept.get(number)) is None:
                    name = f"Column{number}"
                    column = new_element(columns, "tableColumn", id=str(next(ids)), name=name)
                if new.top == header_row and number in headers:
                    if number in kept:
                        renamed[unescape(column.get("name")).lower()] = headers[number]
                    column.set("name", escape(headers[number]).replace("\n", "_x000a_"))
                columns.append(column)
            columns.set("count", str(len(columns)))
            shift.table_columns[table.get("displayName").lower()] = renamed
            self._move_areas(table)
            table.set("ref", str(new))

    def _grown(self, area: Area) -> Area:
        """An area's new place, with the rows and columns that are added at its edges."""

        def grown(axis: Axis, first: int, last: int) -> tuple[int, int]:
            added = zip(axis.inserted, axis.added(), strict=True)
            numbers = [new for old, new in added if first <= old <= last + 1]
            numbers += () if axis.drops(first, last) and numbers else axis.span(first, last)
            return min(numbers), max(numbers)

        rows, columns = self._shift.rows, self._shift.columns
        top, bottom = grown(rows, area.top, area.bottom)
        return Area(area.sheet, top, bottom, *grown(columns, area.left, area.right))

    def move_sheet(self, root: Element, name: str) -> None:
        """Takes what a sheet holds besides its rows."""
        self._move_formulas(root, name, "conditional formats or validations")
        if name == self._shift.sheet:
            self._move_areas(root)
            self._move_widths(root)
            self._move_drawings(root)
        for link in root.iterfind("{*}hyperlinks/{*}hyperlink[@location]"):
            link.set("location", self._shift.formula(link.get("location"), name))

    def move_parts(self) -> dict[str, bytes]:
        """Moves all that is outside the sheets. Returns the parts that are not edited as trees."""
        package = self._package
        self._move_formulas(package.tree(package.workbook), "", "defined names")
        for part in package.archive.namelist():
            if re.search(r"/charts/chart[^/]*\.xml$", part):
                self._move_formulas(package.tree(part), "", "charts")
            elif re.search(r"/tables/[^/]*\.xml$", part):
                own = part in package.linked(self._part, "table")
                self._move_formulas(package.tree(part), self._shift.sheet * own, "Excel tables")
        for part in package.linked(package.workbook, "pivotCacheDefinition"):
            for source in package.tree(part).iter("{*}worksheetSource"):
                if source.get("sheet") == self._shift.sheet and source.get("ref"):
                    source.set("ref", self._shift.area(source.get("ref")) or source.get("ref"))
        for part in package.linked(self._part, "comments", "threadedComment"):
            self._move_areas(package.tree(part))
        for part in package.linked(self._part, "drawing"):
            self._move_drawings(package.tree(part))
        # These old drawings, which hold the boxes of comments, are often not well-formed XML.
        return {
            part: _NOTE_SHAPE.sub(self._moved_note, package.archive.read(part))
            for part in package.linked(self._part, "vmlDrawing")
        }

    def _move_formulas(self, root: Element, sheet: str, what: str) -> None:
        for element in root.iter(*(f"{{*}}{name}" for name in (*_FORMULAS, *_TABLE_FORMULAS))):
            if old := element.text:
                element.text = self._shift.formula(old, sheet)
                if element.text.count(BROKEN) > old.count(BROKEN):
                    self._broken.add(f"some {what}")

    def _move_areas(self, root: Element) -> None:
        for element in root.xpath(".//*[@ref or @sqref or local-name() = 'sqref']"):
            name, key = local_name(element), "ref" if element.get("ref") else "sqref"
            if name == "selection":
                continue
            old = element.text if name == "sqref" else element.get(key)
            new = " ".join(filter(None, map(self._shift.area, (old or "").split())))
            if name in ("autoFilter", "dimension") and new:
                new = str(area := self._grown(old_area := Area.of("", old)))
                self._move_filters(element, old_area.left, area.left)
            if name == "sqref":
                element.text, element = new, element.getparent()
            else:
                element.set(key, new)
            first, _, last = new.partition(":")
            if not new or (name == "mergeCell" and first == last):
                if name in _LOSSES:
                    self._lost.setdefault(_LOSSES[name], []).append(old)
                self._remove(element)

    def _move_filters(self, element: Element, old_left: int, new_left: int) -> None:
        for column in element.findall("{*}filterColumn"):
            if self._shift.columns.drops(old := old_left + int(column.get("colId"))):
                element.remove(column)
            else:
                column.set("colId", str(self._shift.columns.moved(old) - new_left))

    def _remove(self, element: Element) -> None:
        """Removes an element, the address that it links to, and a list that it leaves empty."""
        if (parent := element.getparent()) is None:
            return
        parent.remove(element)
        ids = {value for key, value in element.items() if key.endswith("}id")}
        ids -= {value for other in parent for value in other.values()} if ids else set()
        for link in self._package.links(self._part) if ids else ():
            if link.kind == "hyperlink" and link.element.get("Id") in ids:
                link.element.getparent().remove(link.element)
        if parent.get("count"):
            parent.set("count", str(int(parent.get("count")) - 1))

        if next(iter(parent), None) is None and local_name(parent) not in _MAY_BE_EMPTY:
            self._remove(parent)

    def _move_widths(self, root: Element) -> None:
        for width in root.findall("{*}cols/{*}col"):
            first, last = int(width.get("min")), int(width.get("max"))
            if self._shift.columns.drops(first, last):
                self._remove(width)
            else:
                first, last = self._shift.columns.span(first, last)
                width.attrib.update({"min": str(first), "max": str(last)})

    def _move_drawings(self, root: Element) -> None:
        """A drawing's corners count from 0."""
        for corner in root.iter("{*}from", "{*}to"):
            for name, axis in (("{*}row", self._shift.rows), ("{*}col", self._shift.columns)):
                for number in corner.iterfind(name):
                    number.text = str(axis.moved(int(number.text) + 1) - 1)

    def _moved_note(self, shape: re.Match[bytes]) -> bytes:
        numbers = [int(number) + 1 for number in _NOTE_CELL.findall(shape[0])]
        if len(numbers) != 2:
            return shape[0]
        places = list(zip((self._shift.rows, self._shift.columns), numbers, strict=True))
        if any(axis.drops(number) for axis, number in places):
            return b""
        moved = (b"%d" % (axis.moved(number) - 1) for axis, number in places)
        return _NOTE_CELL.sub(lambda _: next(moved), shape[0])
