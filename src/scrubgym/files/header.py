"""Finding the header among a file's first rows: under a title or notes, and of one row or more."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import median_high

from scrubgym.errors import ScrubgymError
from scrubgym.files.document import HeaderCell
from scrubgym.files.settings import ReadSettings
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null

SAMPLE_ROWS = 200
TextRow = Sequence[str]
Merges = Mapping[int, Sequence[range]]
"""By row number, the runs of a sheet's columns that are merged into one cell."""

FIGURE = re.compile(r"\W*\d[\d\W]*")
UNIT = re.compile(r"[(\[].{1,20}[)\]]|\D{1,8}|\D{1,4}[23]")
YEAR = re.compile(r"(?:19|20)\d\d")
_DIGIT = re.compile(r"\d")
_REMARK = re.compile(r"^(?:#|//) ?\w|\w:(?: |$)")
_MOST_NOTE_ROWS = 10


def filled(row: TextRow) -> int:
    return sum(1 for cell in row if cell.strip())


def find_header(rows: Mapping[int, TextRow], settings: ReadSettings, merges: Merges) -> range:
    """Takes a file's first rows by number, and returns the numbers of the header's rows.

    Raises, with the flags that settle it, if two readings are plausible.
    """
    if settings.header_row == 0:
        return range(1, 1)
    if settings.header_row is not None:
        return range(settings.header_row, settings.header_row + (settings.header_rows or 1))
    rows = {number: row for number, row in rows.items() if filled(row)}
    if not rows:
        raise ScrubgymError("it is empty")
    top = _FirstRows(rows, merges)
    if settings.header_rows is None:
        return top.header()
    if settings.header_rows == 1:
        first = top.under_title()
    else:
        first = next((number for number in rows if filled(top.cells(number)[1:])), top.first)
    return range(first, first + settings.header_rows)


def header_cells(rows: Sequence[TextRow], numbers: range, merges: Merges) -> list[list[HeaderCell]]:
    """Takes the rows of a header, of equal length, and returns each cell with its label."""
    result: list[list[HeaderCell]] = []
    starts: set[int] = set()
    for number, row in zip(numbers, rows, strict=True):
        labels = list(row) if number == numbers[-1] else _labels(row, merges.get(number), starts)
        starts |= {at for at in range(1, len(row)) if labels[at] != labels[at - 1]}
        result.append(list(map(HeaderCell, row, labels)))
    return result


def _labels(row: TextRow, merges: Sequence[range] | None, starts: set[int]) -> list[str]:
    """What stands over each column, where a label also covers the empty cells to its right.

    It ends with its merged cell, or where a group of a higher row starts.
    """
    labels = list(row)
    for at in range(1, len(row)):
        covered = any(at in run[1:] for run in merges) if merges else at not in starts
        if covered and not row[at].strip():
            labels[at] = labels[at - 1]
    return labels


class _FirstRows:
    """The rows that hold something, by number, and what can be told from them."""

    def __init__(self, rows: Mapping[int, TextRow], merges: Merges) -> None:
        self.rows, self.merges, numbers = rows, merges, list(rows)
        self.first = numbers[0]
        self.usual = median_high(filled(rows[number]) for number in numbers[len(numbers) // 2 :])
        """How many cells a row of the table fills."""
        self.full = next(filter(self._is_full, numbers))
        """The first row that is as wide as the table and mostly filled."""
        table = [row for number, row in rows.items() if number >= self.full]
        used = {at for row in table for at, cell in enumerate(row) if cell.strip()}
        self.span = range(min(used), max(used) + 1)

    def cells(self, number: int) -> list[str]:
        """A row's trimmed cells in the columns of the table."""
        row = self.rows.get(number, ())
        return [row[at].strip() if at < len(row) else "" for at in self.span]

    def header(self) -> range:
        start = stop = self.full
        if self._stands_over(start - 1, start):
            start -= 1
            while self._joins_groups(start - 1, start):
                start -= 1
        while self._stands_over(stop, stop + 1):
            stop += 1
        if start == stop:
            start = stop = self._past_notes(self.under_title())
        return range(start, stop + 1)

    def under_title(self) -> int:
        """The header, where rows that are mostly empty may be a title above it."""
        first, full = self.first, self.full
        if full == first or full - 1 not in self.rows:
            return full
        if all(row[0].startswith("# ") for number, row in self.rows.items() if number < full):
            return full
        figures = [cell for cell in self.rows[full] if FIGURE.fullmatch(cell)]
        if self._labels_digits(full) and not figures:
            return full
        if len(figures) > 1 and self._reads_as_names(full):
            return full
        # A header may lack names, as over an index. A single name among many is more like a title.
        row = self.rows[first]
        lone = filled(row) == 1 and len(self.span) > 2
        if len(row) >= len(self.rows[full]) and not lone and (figures or not row[0].strip()):
            return first
        raise ScrubgymError(
            f"row {first} has fewer cells than row {full}, so it may be a title or the header; "
            f"give --header-row {full} or --header-row {first}"
            + ", or --separator tab if it has one column"
            * (len(self.rows[first]) == 1)
        )

    def _is_full(self, number: int) -> bool:
        # A title that holds commas is seldom quite as long as the table.
        row = self.rows[number]
        long = len(row) >= self.usual or number + 1 in self.rows
        return long and 2 * filled(row) > self.usual

    def _below(self, number: int, at: int) -> list[str]:
        """The filled cells under a row, in one of the table's columns."""
        at = self.span[at]
        cells = (row[at] for later, row in self.rows.items() if later > number and at < len(row))
        return [cell.strip() for cell in cells if cell.strip()]

    def _labels_digits(self, number: int) -> set[int]:
        """The columns that hold figures, or codes with digits, under a cell that does not."""
        found = set()
        for at, name in enumerate(self.cells(number)):
            cells = self._below(number, at) if name else []
            pattern = FIGURE.fullmatch if _DIGIT.search(name) else _DIGIT.search
            mostly = 2 * sum(1 for cell in cells if pattern(cell)) > len(cells)
            if mostly and not FIGURE.fullmatch(name):
                found.add(at)
        return found

    def _years_head_data(self, number: int) -> bool:
        years = [at for at, cell in enumerate(self.cells(number)) if YEAR.fullmatch(cell)]
        below = [cell for at in years for cell in self._below(number, at)]
        return 2 * sum(1 for cell in below if YEAR.fullmatch(cell)) < len(below)

    def _reads_as_names(self, number: int) -> bool:
        """Whether a row holds only words and years, none of which comes again in its column."""
        names = [(at, cell) for at, cell in enumerate(self.cells(number)) if cell]
        figures = [name for _, name in names if FIGURE.fullmatch(name)]
        if figures and not (all(map(YEAR.fullmatch, figures)) and self._years_head_data(number)):
            return False
        return bool(names) and not any(
            may_be_null(name) or name in self._below(number, at) for at, name in names
        )

    def _stands_over(self, number: int, lower: int) -> bool:
        """Whether a row labels groups of the columns that the next row names."""
        upper, names = self.cells(number), self.cells(lower)
        if not any(upper[1:]) or any(map(_REMARK.search, upper)):
            return False
        runs = self.merges.get(number, ())
        merges = [range(run.start - self.span[0], run.stop - self.span[0]) for run in runs]
        labels = _labels(upper, merges, set())
        groups = [list(ats) for label, ats in groupby(range(len(labels)), labels.__getitem__)]
        groups = [group for group in groups if labels[group[0]]]
        wide = [group for group in groups if len(group) > 1 and all(names[at] for at in group)]
        if not wide or not self._reads_as_names(lower):
            return False
        pairs = [(label, name) for label, name in zip(labels, names, strict=True) if name]
        if len({name for _, name in pairs}) < len(set(pairs)) == len(pairs):
            return True  # The labels tell repeated names apart.
        completes = any(label and not name for label, name in zip(upper, names, strict=True))
        # As cells that were merged down and across are exported: names only under the groups.
        interlocks = sum(map(len, wide)) == filled(names)
        if completes and (merges or number < self.full or interlocks):
            return True
        digits = self._labels_digits(lower)
        if number >= self.full:
            return any(digits.issuperset(group) for group in wide)
        dated = all(upper[: filled(upper)]) and _DIGIT.search("".join(upper))
        split = len(self.rows[number]) < len(self.rows[lower])
        if not merges and (dated or split or (wide == groups[:1] and upper[0])):
            return False  # A caption and its value, or a title that holds a comma or a remark.
        if digits and (merges or len(wide) > 1):
            return True
        raise ScrubgymError(
            f"row {number} may be a title, or the upper row of the header; "
            f"give --header-row {lower}, or --header-row {number} --header-rows 2"
        )

    def _joins_groups(self, number: int, lower: int) -> bool:
        """Whether a row's labels begin where the next row's groups do, as a title does not."""
        upper = self.cells(number)
        pairs = zip(upper, self.cells(lower), strict=True)
        return any(upper[1:]) and all(below for label, below in pairs if label)

    def _past_notes(self, number: int) -> int:
        """The header, where the row that is first in line for it may be a note."""
        following = [later for later in self.rows if later > number][:_MOST_NOTE_ROWS]
        full = [later for later in following if filled(self.cells(later)) >= self.usual]
        for later in full:
            # Past a full row, only a gap can start the real table.
            next_in_line, after_gap = later == full[0], later - 1 not in self.rows
            if not (next_in_line or after_gap) or not self._rivals(later, number):
                continue
            digits = len(self._labels_digits(later))
            signs = after_gap + self._signs_of_a_note(number, later, digits)
            if digits and next_in_line and after_gap and signs > 1:
                return later
            if signs >= (1 if digits else 2 if next_in_line else 3):
                both = f", or --header-row {number} --header-rows 2 if it has both rows"
                raise ScrubgymError(
                    f"row {number} may be a note, and row {later} the header; give "
                    f"--header-row {later} or --header-row {number}" + both * (later == number + 1)
                )
        return number

    def _rivals(self, later: int, number: int) -> bool:
        """Whether a later row could be the header instead."""
        names = self.cells(later)
        distinct = len(set(names) - {""}) == filled(names) and names != self.cells(number)
        return distinct and self._reads_as_names(later)

    def _signs_of_a_note(self, number: int, later: int, digits: int) -> int:
        """Counts what speaks against a row, given a rival that heads this many digit columns."""
        row, names = self.rows[number], self.cells(later)
        remark = any(map(_REMARK.search, row))
        # An index has no name over it, so the first cell does not count.
        other_width = filled(row[self.span[0] + 1 :]) != filled(names[1:])
        figures = any(FIGURE.fullmatch(cell) or readings(cell) for cell in row)
        # The commas of a sentence are followed by a space, and those of the table are not.
        prose = _is_spaced(row) and not _is_spaced(self.rows[later])
        units = digits == len(names) and all(map(UNIT.fullmatch, names))
        return remark + other_width + figures + prose + (digits > 1 and not units)


def _is_spaced(row: TextRow) -> bool:
    return len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])
