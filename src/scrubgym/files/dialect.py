"""Splitting delimited text into rows, and finding its separator, padding and quoting."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.document import Quoting
from scrubgym.files.header import SAMPLE_ROWS, TextRow, filled
from scrubgym.files.settings import SEPARATORS, ReadSettings

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_DECLARED = re.compile(r'"?sep=([,;\t|])"?[,;\t|]*[\r\n]')


class RowReader:
    """The rows of a text, by the standard library's reader. `offset` is where the next begins."""

    def __init__(
        self,
        text: str,
        settings: ReadSettings,
        offset: int = 0,
        strict: bool = True,
        padded: bool = False,
    ) -> None:
        self.text, self.offset, self._start = text, offset, offset
        self._reader = csv.reader(
            self._lines(),
            delimiter=settings.separator or ",",
            quoting=csv.QUOTE_NONE if settings.no_quotes else csv.QUOTE_MINIMAL,
            strict=strict,
            skipinitialspace=padded,
        )

    def _lines(self) -> Iterator[str]:
        for line in _LINE.finditer(self.text, self.offset):
            self.offset = line.end()
            # Checked here, so that a line of a billion separators is never split.
            if len(line[0]) > 1_000_000:
                limits.COLUMNS.check(line[0].count(self._reader.dialect.delimiter) // 100)
            yield line[0]

    def __iter__(self) -> "RowReader":
        return self

    def __next__(self) -> list[str]:
        self._start = self.offset
        try:
            return next(self._reader)
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.CELL_LENGTH.passed(f"line {self.line}, or a quote in it,") from None
            fault = (
                "opens a quote that is never closed, so the file may be cut short"
                if "end of data" in str(error)
                else "has text after a closing quote"
            )
            raise ScrubgymError(
                f"line {self.line} {fault}; if quote marks are plain text here, give --no-quotes"
            ) from None

    @property
    def record(self) -> str:
        """The text of the latest row."""
        return self.text[self._start : self.offset]

    @property
    def line(self) -> int:
        """The line on which the latest row begins."""
        before = self.text[: self._start]
        return before.count("\n") + before.count("\r") - before.count("\r\n") + 1


def sample(text: str, settings: ReadSettings, padded: bool = False) -> list[list[str]]:
    """The first rows, read leniently: a fault is reported by the full reading."""
    rows: list[list[str]] = []
    with suppress(ScrubgymError):
        for row in islice(RowReader(text, settings, strict=False, padded=padded), SAMPLE_ROWS):
            rows.append(row)
    return rows


def is_padded(text: str, settings: ReadSettings, header: range) -> bool:
    """Whether a space follows each separator, as in `1, "Lee, Ann", 3`."""
    rows = [row[1:] for row in sample(text, settings)[header.start - 1 :] if filled(row[1:])]
    if len(rows) < 2 or not all(name.startswith(" ") for name in rows[0] if name):
        return False
    # A quoted cell that holds a separator is split here, and its parts begin in any way.
    spaced = [cell.startswith(" ") for row in rows for cell in row if cell]
    return 4 * sum(spaced) >= 3 * len(spaced)


def declared_separator(text: str) -> str | None:
    """The separator in a first line such as `sep=;`, which Excel understands."""
    return declared[1] if (declared := _DECLARED.match(text)) else None


def find_separator(text: str, settings: ReadSettings, usual: str) -> str:
    """The separator that gives the most rows the same number of fields, else the usual one."""
    agreement = {}
    for separator in SEPARATORS.values():
        rows = sample(text, settings.model_copy(update={"separator": separator}))
        rows = [row for row in rows[max((settings.header_row or 0) - 1, 0) :] if filled(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if 2 * widths.total() >= len(rows) > 0 or (rows and len(rows[0]) > 1):
            # Rows that are split at all count too, since a header and its rows may differ by one.
            agreement[separator] = (widths.total() + max(widths.values())) / len(rows)
    best = [s for s, share in agreement.items() if share == max(agreement.values())]
    if "\t" in best:  # Unlike the others, it has no other use in a cell.
        return "\t"
    if len(best) > 1:
        names = [name for name, separator in SEPARATORS.items() if separator in best]
        raise ScrubgymError(
            f"{' and '.join(names)} split its rows equally well; "
            f"give {' or '.join(f'--separator {name}' for name in names)}"
        )
    return best[0] if best else usual


def special_characters(separator: str) -> list[str]:
    """Those for which a field must be quoted."""
    return [separator, '"', "\r", "\n"]


def find_quoting(text: str, settings: ReadSettings, header: range, span: range) -> Quoting:
    """What the first rows quote without need. `span` is the fields that the table holds."""
    reader, above = RowReader(text, settings, strict=False), header.stop - 1
    rows = [_fields(reader.record, row) for row in islice(reader, above + SAMPLE_ROWS)]
    names = {name for row in rows[header.start - 1 : above] for name, quoted in row if quoted}
    fields = {field for row in rows[above:] for field in row}
    empty_is_bare = ("", True) not in fields and not all(quoted for _, quoted in fields)
    special, columns = set(special_characters(settings.separator or ",")), {}
    for number, at in enumerate(span):
        seen = {row[at] for row in rows[above:] if at < len(row)}
        bare = {cell for cell, quoted in seen if not quoted}
        needless = [cell for cell, quoted in seen if quoted and special.isdisjoint(cell)]
        if needless and len(needless) >= len(bare):
            columns[number] = frozenset(bare | {""} if empty_is_bare else bare)
    return Quoting(frozenset(names), columns)


def _fields(record: str, cells: TextRow) -> list[tuple[str, bool]]:
    """Takes a row's text and its cells, and returns each cell with whether it was quoted."""
    fields, at = [], 0
    for cell in cells:
        fields.append((cell, quoted := record.startswith('"', at)))
        at += len(cell) + 1 + quoted * (2 + cell.count('"'))
    return fields
