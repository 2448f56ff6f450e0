"""Which reader or writer a file or frame needs. The larger libraries are loaded on first use."""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from scrubgym.errors import ScrubgymError
from scrubgym.files import compression, limits
from scrubgym.files.delimited import read_delimited, write_delimited
from scrubgym.files.document import Document
from scrubgym.files.records import read_records, write_records
from scrubgym.files.revision import Revision
from scrubgym.files.settings import ReadSettings
from scrubgym.files.typed import from_polars, to_polars

_TABBED = (".tsv", ".tab")
_PARQUET = (".parquet", ".pq")
_JSON = (".json", ".jsonl", ".ndjson")
_EXCEL = (".xlsx", ".xlsm")
_ONLY_READ = (".xls", ".ods")
_KNOWN = (".csv", ".txt", *_TABBED, *_PARQUET, *_JSON, *_EXCEL, *_ONLY_READ)
_UNSUPPORTED = {
    **dict.fromkeys((".xlsb", ".numbers"), "use .xlsx or .csv"),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar"), "use a file that is not packed"),
    **dict.fromkeys((".xml", ".html", ".pdf", ".feather", ".arrow"), "use .csv or .parquet"),
}
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_GZIP_SIGNATURE = b"\x1f\x8b\x08"
_MARKUP = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:\?xml|!doctype|html|table|meta|head)\b")


def split_name(path: Path) -> tuple[str, str]:
    """A file's name without its ending, and the ending, of which `.csv.gz` is one."""
    inner = Path(path.stem).suffix
    if path.suffix.lower() in compression.SUFFIXES and inner.lower() in (*_KNOWN, *_UNSUPPORTED):
        return Path(path.stem).stem, inner + path.suffix
    return path.stem, path.suffix


def output_suffix(path: Path) -> str:
    """The ending that the repaired copy of this file has by default."""
    ending = split_name(path)[1]
    return ".xlsx" if _suffixes(path)[0] in (".xlsm", *_ONLY_READ) else ending


def _suffixes(path: Path) -> tuple[str, str]:
    """In lower case, the ending that gives the format, and that which gives the compression."""
    ending = split_name(path)[1].lower()
    packing = path.suffix.lower() if path.suffix.lower() in compression.SUFFIXES else ""
    return ending.removesuffix(packing), packing


def open_source(source: Any, settings: ReadSettings) -> Document:
    """Reads a path, a Polars frame or a pandas frame."""
    if isinstance(source, str | os.PathLike):
        return read_document(source, settings)
    if isinstance(source, pl.DataFrame):
        return from_polars(source)
    if _is_pandas(source):
        from scrubgym.files.pandas_frames import from_pandas

        return from_pandas(source)
    kind = type(source).__name__
    raise ScrubgymError(f"cannot clean a {kind}: give a path, or a Polars or pandas DataFrame")


def read_document(path: str | os.PathLike[str], settings: ReadSettings | None = None) -> Document:
    try:
        with Path(path).open("rb") as file:
            limits.FILE_BYTES.check(os.fstat(file.fileno()).st_size)
            content = b""
            while part := file.read(2**27):  # A pipe has no size to ask for.
                limits.FILE_BYTES.check(len(content) + len(part))
                content += part
        suffix, packing = _suffixes(Path(path))
        if content and (packing or content.startswith(_GZIP_SIGNATURE)):
            content, inner = compression.unpack(content, packing or ".gz")
            suffix = inner or suffix
        document = _parse(content, suffix, settings or ReadSettings())
        return replace(document, suffix=suffix, stem=split_name(Path(path))[0])
    except OSError as error:
        raise ScrubgymError(f"cannot read {path}: {error.strerror}") from None
    except ScrubgymError as error:
        raise ScrubgymError(f"cannot read {path}: {error}") from None


def _parse(content: bytes, suffix: str, settings: ReadSettings) -> Document:
    if not content:
        raise ScrubgymError("it is empty")
    if suffix in _UNSUPPORTED:
        raise ScrubgymError(f"{suffix} is not supported; {_UNSUPPORTED[suffix]}")
    if content.startswith((compression.ZIP_SIGNATURE, _OLD_OFFICE_SIGNATURE)):
        return _read_workbook(content, suffix, settings)
    if _MARKUP.match(content) and not settings.separator:
        raise ScrubgymError("it is a web page or XML, whatever its name; save it as .xlsx or .csv")
    if suffix in (*_EXCEL, ".ods"):
        raise ScrubgymError(f"it is no {suffix} workbook; if it is text, name it .csv")
    if settings.sheet is not None:
        raise ScrubgymError("--sheet is for workbooks, and this is none")
    if suffix in _PARQUET or content[:4] == content[-4:] == b"PAR1":
        from scrubgym.files.parquet import read_parquet

        return read_parquet(content)
    if suffix in _JSON:
        return read_records(content, settings)
    return read_delimited(content, settings, "\t" if suffix in _TABBED else ",")


def _read_workbook(content: bytes, suffix: str, settings: ReadSettings) -> Document:
    from scrubgym.files.excel.other_formats import ods_book, xls_book
    from scrubgym.files.excel.package import Package, open_archive, refusing_damage
    from scrubgym.files.excel.sheets import read_sheet

    old = content.startswith(_OLD_OFFICE_SIGNATURE)
    with refusing_damage(".xls" if old else ".ods" if suffix == ".ods" else ".xlsx"):
        members = [] if old else open_archive(content).namelist()
        if can_be_copied := "_rels/.rels" in members:
            book = Package(content).book()
        elif "content.xml" in members:
            book = ods_book(content)
        elif old:
            book = xls_book(content)
        else:
            raise ScrubgymError("it is a zip archive, but no workbook; name it .zip")
    document = read_sheet(book, settings, content)
    if can_be_copied:
        return document
    lacking = (
        "the output holds one sheet's values, and no formulas, styles or comments; "
        "to keep those, save the workbook as .xlsx and clean that"
    )
    return replace(document, original=None, conversion_notes=(*document.conversion_notes, lacking))


def check_writable(path: Path) -> None:
    """Refuses a name that promises a format which cannot be written."""
    suffix = _suffixes(path)[0]
    if advice := (_UNSUPPORTED | dict.fromkeys(_ONLY_READ, "use .xlsx or .csv")).get(suffix):
        raise ScrubgymError(f"cannot write {path}: {suffix} is not supported as output; {advice}")


def write_document(revision: Revision, path: Path) -> list[str]:
    """Writes the revision in the format that the name says. Use it inside `atomic_path`.

    Returns what the user should know about the output.
    """
    check_writable(path)
    document = revision.document
    suffix, packing = _suffixes(path)
    if packing and not suffix:  # As in `orders.zip`, which holds what the input held.
        suffix = ".xlsx" if document.suffix in _ONLY_READ else document.suffix or ".csv"
    with compression.open_output(path, document.stem + suffix) as file:
        if suffix in _EXCEL:
            content, notes = _workbook(revision, macros=suffix == ".xlsm")
            file.write(content)
            return notes
        if suffix in _PARQUET:
            from scrubgym.files.parquet import write_parquet

            notes = write_parquet(revision, file)
        elif suffix in _JSON:
            notes = write_records(revision, file, as_lines=suffix != ".json")
        else:
            notes = write_delimited(revision, file, _separator(document, suffix))
    return [*document.conversion_notes, *notes]


def _workbook(revision: Revision, macros: bool) -> tuple[bytes, list[str]]:
    from scrubgym.files.excel.new_workbook import new_workbook
    from scrubgym.files.excel.sheets import Placement
    from scrubgym.files.excel.workbook_copy import copy_workbook

    if isinstance(placement := revision.document.original, Placement):
        return copy_workbook(revision, placement, macros)
    if macros:
        raise ScrubgymError("only the copy of a workbook can be .xlsm; use .xlsx")
    content = new_workbook(revision)
    return content, [*revision.document.conversion_notes, *revision.type_notes()]


def _separator(document: Document, suffix: str) -> str:
    """The input's, unless the name changes between `.tsv` and `.csv`."""
    if suffix in _TABBED and document.suffix not in _TABBED:
        return "\t"
    if suffix == ".csv" and document.suffix in _TABBED:
        return ","
    return document.settings.separator or ("\t" if suffix in _TABBED else ",")


def frame_like(source: Any, revision: Revision) -> tuple[Any, list[str]]:
    """The revision as a pandas frame if the source is one, else as a Polars frame; and notes."""
    if _is_pandas(source):
        from scrubgym.files.pandas_frames import to_pandas

        return to_pandas(source, revision)
    frame, notes = to_polars(revision)
    return frame, [*revision.document.conversion_notes, *notes]


def _is_pandas(source: object) -> bool:
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)
