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


def check_shape(rows: int, columns: int) -> None:
    COLUMNS.check(columns)
    CELLS.check(rows * columns)
