"""Which reader or writer a file needs."""

import os
from dataclasses import replace
from pathlib import Path

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.delimited import read_delimited
from scrubgym.files.delimited_output import write_delimited
from scrubgym.files.document import Document
from scrubgym.files.parquet import read_parquet, write_parquet
from scrubgym.files.records import read_records, write_records
from scrubgym.files.settings import ReadSettings
from scrubgym.table import Table

_TABBED = (".tsv", ".tab")
_PARQUET = (".parquet", ".pq")
_JSON_LINES = (".jsonl", ".ndjson")
_UNSUPPORTED = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "use .xlsx or .csv"),
    **dict.fromkeys((".gz", ".zip", ".bz2", ".xz", ".zst"), "use a file that is not packed"),
    **dict.fromkeys((".xml", ".html", ".pdf", ".feather", ".arrow"), "use .csv or .parquet"),
}


def read_document(path: str | os.PathLike[str], settings: ReadSettings | None = None) -> Document:
    try:
        with Path(path).open("rb") as file:
            limits.FILE_BYTES.check(os.fstat(file.fileno()).st_size)
            content = b""
            while part := file.read(2**27):  # A pipe has no size to ask for.
                limits.FILE_BYTES.check(len(content) + len(part))
                content += part
        suffix = Path(path).suffix.lower()
        return replace(_parse(content, suffix, settings or ReadSettings()), suffix=suffix)
    except OSError as error:
        raise ScrubgymError(f"cannot read {path}: {error.strerror}") from None
    except ScrubgymError as error:
        raise ScrubgymError(f"cannot read {path}: {error}") from None


def _parse(content: bytes, suffix: str, settings: ReadSettings) -> Document:
    if not content:
        raise ScrubgymError("it is empty")
    if suffix in _UNSUPPORTED:
        raise ScrubgymError(f"{suffix} is not supported; {_UNSUPPORTED[suffix]}")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise ScrubgymError("it is an old or password-protected workbook; save it as plain .xlsx")
    if suffix in (".xlsx", ".xlsm") or content.startswith(b"PK\x03\x04"):
        from scrubgym.files.workbook import read_workbook

        return read_workbook(content, settings)
    if settings.sheet is not None:
        raise ScrubgymError("--sheet is for workbooks, and this is none")
    if suffix in _PARQUET or content[:4] == content[-4:] == b"PAR1":
        return read_parquet(content)
    if suffix in (".json", *_JSON_LINES):
        return read_records(content, settings)
    return read_delimited(content, settings, "\t" if suffix in _TABBED else ",")


def check_writable(path: Path) -> None:
    """Refuses a name that promises a format which cannot be written."""
    advice = {**_UNSUPPORTED, ".xlsm": "use .xlsx"}.get(suffix := path.suffix.lower())
    if advice:
        raise ScrubgymError(f"cannot write {path}: {suffix} is not supported; {advice}")


def write_document(document: Document, table: Table, path: Path) -> list[str]:
    """Writes a later state of the document's table in the format that the name says.

    Returns what the user should know about the output. Use it inside `atomic_path`.
    """
    check_writable(path)
    suffix = path.suffix.lower()
    if suffix in _PARQUET:
        return write_parquet(document, table, path)
    if suffix == ".xlsx":
        from scrubgym.files.sheet import write_sheet

        write_sheet(document, table, path)
    elif suffix in (".json", *_JSON_LINES):
        write_records(document, table, path, as_lines=suffix != ".json")
    else:
        return write_delimited(document, table, path, _separator(document, suffix))
    return []


def _separator(document: Document, suffix: str) -> str:
    """The input's, unless the name changes between `.tsv` and `.csv`."""
    if suffix in _TABBED and document.suffix not in _TABBED:
        return "\t"
    if suffix == ".csv" and document.suffix in _TABBED:
        return ","
    return document.settings.separator or ("\t" if suffix in _TABBED else ",")
