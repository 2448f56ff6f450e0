"""An `.xlsx` file as what it is, a zip archive of XML parts, and the cells of its sheets.

The libraries that read it each lose something: openpyxl drops `x005F_` from text and spends memory
on empty cells, and calamine gives neither errors nor number formats.
"""

import datetime as dt
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_ISO8601

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.excel.cells import GENERAL, number_value
from scrubgym.files.excel.sheets import Book, Sheet, address
from scrubgym.files.values import ErrorValue
from scrubgym.table.rules import EPOCH_1900, EPOCH_1904

Element = Any

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
# In a cell, Excel escapes only these. LibreOffice and openpyxl store the text `_x0020_` as it is.
_CELL_ESCAPE = re.compile("_x((?i:00[01][0-9A-F]|005F|D[89A-F][0-9A-F]{2}|FFF[EF]))_")
_TO_ESCAPE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}[_\0-\x1f])")
# These built-in formats differ with the language, and are dates in all.
_FORMATS = dict.fromkeys((*range(27, 37), *range(50, 59)), "yyyy-mm-dd") | BUILTIN_FORMATS


class Relationship(NamedTuple):
    kind: str
    part: str
    element: Element


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """A damaged workbook surfaces as any of a dozen errors. This gives the user's."""
    try:
        yield
    except (ScrubgymError, MemoryError):
        raise
    except Exception:
        raise ScrubgymError(f"it is not a whole {kind} workbook; it may be cut short") from None


def open_archive(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    size = sum(member.file_size for member in archive.infolist())
    limits.UNPACKED_BYTES.check(size)
    limits.UNPACKING.check(size, len(content))
    return archive


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def new_element(beside: Element, name: str, /, **attributes: str) -> Element:
    """An element in the namespace of another."""
    return beside.makeelement(f"{beside.tag[: beside.tag.find('}') + 1]}{name}", attributes)


def serialised(root: Element) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))


def discard(element: Element) -> None:
    """Frees an element that a parser has just given, and those before it."""
    element.clear()
    while element.getprevious() is not None:
        del element.getparent()[0]


def unescape(text: str, escapes: re.Pattern[str] = _ESCAPE) -> str:
    """A character that XML cannot hold is stored as `_x000D_`, and that text as `_x005F_x000D_`."""
    if "_x" not in text:
        return text
    text = escapes.sub(lambda code: chr(int(code[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escape(text: str) -> str:
    return _TO_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)


def _string(element: Element) -> str:
    """The text of a string item, without its phonetic guide."""
    parts = (t.text or "" for t in element.iter("{*}t") if local_name(t.getparent()) != "rPh")
    return "".join(unescape(part, _CELL_ESCAPE) for part in parts)


def numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    """Each cell with its column. One without an address follows the last."""
    column = 0
    for cell in row.iterchildren("{*}c"):
        name = cell.get("r")
        column = column_index_from_string(name.rstrip("0123456789")) if name else column + 1
        yield column, cell


class SheetRows:
    """Goes through a sheet's rows, one in memory at a time. Afterwards `root` holds the rest."""

    def __init__(self, package: "Package", part: str) -> None:
        self._parser = etree.iterparse(
            package.archive.open(part), tag="{*}row", remove_comments=True
        )

    def __iter__(self) -> Iterator[tuple[int, Element]]:
        number = 0
        for _, row in self._parser:
            if local_name(row.getparent()) == "sheetData":
                number = int(float(row.get("r", number + 1)))
                yield number, row
                discard(row)

    @property
    def root(self) -> Element:
        return self._parser.root


class Package:
    """The parts of a workbook. Those taken from `tree` are written back as they then are."""

    def __init__(self, content: bytes) -> None:
        self.archive, self._size = open_archive(content), len(content)
        self._trees: dict[str, Element] = {}
        self._names = {name.lower(): name for name in self.archive.namelist()}
        [self.workbook] = self.linked("", "officeDocument")
        if self.workbook.endswith(".bin"):
            raise ScrubgymError(
                "it is an .xlsb workbook, which is not supported; use .xlsx or .csv"
            )
        root = self.tree(self.workbook)
        if local_name(root) != "workbook":
            raise ScrubgymError("it is an Office document, but no workbook")
        links = {link.element.get("Id"): link for link in self.links(self.workbook)}
        self.sheets: dict[str, str] = {}
        """The part of each worksheet, by name."""
        self._visible = {}
        for sheet in root.iterfind("{*}sheets/{*}sheet"):
            link = links.get(next((v for k, v in sheet.items() if k.endswith("}id")), None))
            if link and link.kind == "worksheet":
                self.sheets[name := unescape(sheet.get("name"))] = link.part
                self._visible[name] = sheet.get("state", "visible") == "visible"
        flags = [element.get("date1904") for element in root.iterfind("{*}workbookPr")]
        self.epoch = EPOCH_1904 if {"1", "true"} & set(flags) else EPOCH_1900

    def tree(self, part: str) -> Element:
        if part not in self._trees:
            self._trees[part] = etree.fromstring(self.archive.read(part))
        return self._trees[part]

    def links(self, part: str) -> Iterator[Relationship]:
        """What a part refers to. The part of a link that leads out of the archive is empty."""
        folder, name = posixpath.split(part)
        if listing := self._names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower()):
            for element in self.tree(listing).findall("{*}Relationship"):
                path = posixpath.normpath(posixpath.join("/", folder, element.get("Target")))[1:]
                target = self._names.get(path.lower()) or self._names.get(unquote(path).lower(), "")
                yield Relationship(element.get("Type").rpartition("/")[2], target, element)

    def linked(self, part: str, *kinds: str) -> list[str]:
        return [link.part for link in self.links(part) if link.kind in kinds and link.part]

    def book(self) -> Book:
        return Book(self._visible, self._read_sheet, self.epoch)

    @cached_property
    def styles(self) -> "Styles":
        parts = self.linked(self.workbook, "styles")
        return Styles(self.tree(parts[0]) if parts else None)

    def repacked(self, replaced: Mapping[str, bytes | None]) -> bytes:
        """The archive with its edited trees and these parts, of which None leaves one out."""
        parts = {
            part: edited
            for part, tree in self._trees.items()
            if (edited := serialised(tree)) != serialised(etree.fromstring(self.archive.read(part)))
        }
        with zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
            for name in dict.fromkeys(self.archive.namelist()):
                member = zipfile.ZipInfo(name, self.archive.getinfo(name).date_time)
                part = (
                    replaced[name]
                    if name in replaced
                    else parts.get(name) or self.archive.read(name)
                )
                if part is not None:
                    copy.writestr(member, part, zipfile.ZIP_DEFLATED)
        return content.getvalue()

    def has_rich_text(self, cell: Element) -> bool:
        """Whether parts of a cell's text have fonts of their own."""
        if cell.get("t") == "s":
            return int(cell.findtext("{*}v") or -1) in self._rich_strings
        return cell.find("{*}is/{*}r") is not None

    @cached_property
    def _rich_strings(self) -> set[int]:
        items = enumerate(self._string_items())
        return {index for index, item in items if item.find("{*}r") is not None}

    @cached_property
    def _strings(self) -> list[str]:
        return list(map(_string, self._string_items()))

    def _string_items(self) -> Iterator[Element]:
        for part in self.linked(self.workbook, "sharedStrings"):
            for _, item in etree.iterparse(self.archive.open(part), tag="{*}si"):
                yield item
                discard(item)

    def _read_sheet(self, name: str) -> Sheet:
        sheet, formats = Sheet(self._size), dict(enumerate(self.styles.formats))
        with refusing_damage(".xlsx"):
            rows = SheetRows(self, self.sheets[name])
            for number, row in rows:
                for column, cell in numbered_cells(row):
                    number_format = formats.get(int(cell.get("s") or 0), GENERAL)
                    value, computed = None, False
                    for child in cell:
                        if (tag := local_name(child)) == "v":
                            value = self._value(child.text or "", cell.get("t"), number_format)
                        elif tag == "is":
                            value = _string(child)
                        computed |= tag == "f"
                    sheet.add(number, column, value, number_format)
                    if computed:
                        sheet.formulas.append(address(number, column))
                    if computed and value is None:
                        sheet.unsaved.append(sheet.formulas[-1])
            for merge in rows.root.iterfind("{*}mergeCells/{*}mergeCell"):
                left, top, right, _ = range_boundaries(merge.get("ref"))
                if left and top and right:
                    sheet.merges.append((top, range(left, right + 1)))
        return sheet

    def _value(self, text: str, kind: str | None, number_format: str) -> Any:
        if kind in ("str", "inlineStr"):
            return unescape(text, _CELL_ESCAPE)
        if not text:
            return None
        if kind == "s":
            return self._strings[int(text)]
        if kind == "b":
            return text in ("1", "true")
        if kind == "e":
            return ErrorValue(text)
        if kind == "d":
            value = from_ISO8601(text)
            return dt.datetime.combine(value, dt.time()) if type(value) is dt.date else value
        number = int(text) if text.lstrip("-").isdigit() else float(text)
        return number_value(number, number_format, self.epoch)


class Styles:
    """The number format of each cell style, and new styles that differ from one only in that."""

    def __init__(self, root: Element | None) -> None:
        self._root = root
        self._codes = dict(_FORMATS)
        self._styles = [] if root is None else root.findall("{*}cellXfs/{*}xf")
        for code in () if root is None else root.iterfind("{*}numFmts/{*}numFmt"):
            self._codes[int(code.get("numFmtId"))] = code.get("formatCode", GENERAL)
        self.formats = [self._codes.get(int(s.get("numFmtId", 0)), GENERAL) for s in self._styles]
        self._made: dict[tuple[int, str], int] = {}

    def with_format(self, style: int, number_format: str | None) -> int:
        if style >= len(self.formats) or number_format in (None, self.formats[style]):
            return style
        assert number_format is not None
        if (style, number_format) not in self._made:
            made = deepcopy(self._styles[style])
            made.set("numFmtId", str(self._format_id(number_format)))
            made.set("applyNumberFormat", "1")
            _append(self._styles[style].getparent(), made)
            self._made[style, number_format] = len(self._styles)
            self._styles.append(made)
            self.formats.append(number_format)
        return self._made[style, number_format]

    def _format_id(self, number_format: str) -> int:
        for number, code in self._codes.items():
            if code == number_format and (number in BUILTIN_FORMATS or number not in _FORMATS):
                return number
        assert self._root is not None
        if (codes := self._root.find("{*}numFmts")) is None:
            self._root.insert(0, codes := new_element(self._root, "numFmts"))
        number = max(*self._codes, BUILTIN_FORMATS_MAX_SIZE) + 1
        self._codes[number] = number_format
        _append(codes, new_element(codes, "numFmt", numFmtId=str(number), formatCode=number_format))
        return number


def _append(parent: Element, child: Element) -> None:
    parent.append(child)
    parent.set("count", str(len(parent)))
