"""The sizes past which a file is refused, before time or memory is spent on it."""

from typing import NamedTuple

from scrubgym.errors import ScrubgymError


class Limit(NamedTuple):
    most: int
    unit: str

    def check(self, amount: int, subject: str = "it") -> None:
        if amount > self.most:
            raise self.passed(subject)

    def passed(self, subject: str) -> ScrubgymError:
        return ScrubgymError(f"{subject} is past the limit of {self.most:,} {self.unit}")


FILE_BYTES = Limit(1_000_000_000, "bytes")
UNPACKED_BYTES = Limit(500_000_000, "bytes for an unpacked workbook")
COLUMNS = Limit(2_000, "columns")
CELLS = Limit(100_000_000, "cells")
CELL_LENGTH = Limit(100_000, "characters in a cell")
NESTING = Limit(100, "levels of nesting")

SHEET_ROWS = Limit(1_048_576, "rows in an Excel sheet")
SHEET_CELL_LENGTH = Limit(32_767, "characters in an Excel cell")


class Expansion(NamedTuple):
    """How far a file may grow when it is read: to `floor`, or `ratio` units for each byte."""

    floor: int
    ratio: int
    unit: str

    def most(self, file_bytes: int) -> int:
        return max(self.floor, self.ratio * file_bytes)

    def check(self, amount: int, file_bytes: int, subject: str = "it") -> None:
        if amount > (most := self.most(file_bytes)):
            raise ScrubgymError(
                f"{subject} is past the limit of {most:,} {self.unit} "
                f"for a file of {file_bytes:,} bytes"
            )


UNPACKING = Expansion(10_000_000, 100, "unpacked bytes")
CELL_EXPANSION = Expansion(3_000_000, 10, "cells, empty ones included,")
ROW_EXPANSION = Expansion(1_500_000, 2, "rows")
TEXT_EXPANSION = Expansion(1_000_000_000, 100, "characters, repeats included,")


def check_shape(rows: int, columns: int, file_bytes: int | None = None) -> None:
    """Refuses a table that is too large, or far larger than the file that it comes from."""
    COLUMNS.check(columns)
    subject = f"its table of {rows:,} rows and {columns:,} columns"
    CELLS.check(rows * columns, subject)
    if file_bytes is not None:
        ROW_EXPANSION.check(rows, file_bytes)
        CELL_EXPANSION.check(rows * columns, file_bytes, subject)
