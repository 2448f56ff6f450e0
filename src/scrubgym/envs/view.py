"""What an environment shows to a person, as plain data. The dashboard draws it.

`View` serves any environment. A subclass in `envs/NAME/view.py` adds what is particular to one,
and the episode's class names it as `view`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar

from scrubgym.actions import find_object, split_thinking
from scrubgym.sql import Result
from scrubgym.table import Cell, Table
from scrubgym.table.column import Indices
from scrubgym.truth.grading.score import Score, Spots
from scrubgym.wording import counted

if TYPE_CHECKING:
    from scrubgym.envs.classic import ClassicEpisode
    from scrubgym.envs.episode import Episode

EpisodeT = TypeVar("EpisodeT", bound="Episode[Any]")
ClassicT = TypeVar("ClassicT", bound="ClassicEpisode[Any]")

Region = tuple[str | None, Indices | Sequence[int]]
"""Cells, as a column and row ids. With no column, whole rows."""

ENTRIES_LISTED = 100


@dataclass(frozen=True)
class Input:
    """One argument of an action, in a form. A `cell` that is left blank is an empty cell."""

    name: str
    label: str
    kind: Literal["row", "column", "number", "cell", "raw", "choice"]
    optional: bool = False
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Controls:
    """How a person acts. Free text is always offered too."""

    syntax: Literal["command", "object", "sql"] = "command"
    """A form sends `verb argument ...`, or an object with `action_type`. SQL gets an editor."""
    verbs: Mapping[str, tuple[Input, ...]] = field(default_factory=dict)
    undo: Any = None
    submit: Any = None
    """The action that ends the episode, if there is one."""


@dataclass(frozen=True)
class Suggestion:
    """An issue or a recommendation, with the actions that answer it."""

    title: str
    detail: str = ""
    confidence: float | None = None
    apply: Any = None
    reject: Any = None

    @classmethod
    def numbered(cls, number: int, title: str, detail: str, confidence: float) -> "Suggestion":
        return cls(f"{number}. {title}", detail, confidence, f"apply {number}", f"reject {number}")


@dataclass(frozen=True)
class Printout:
    """What a step, or one statement of it, gave back: words, and perhaps rows."""

    text: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()

    @classmethod
    def of(cls, result: Result) -> "Printout":
        """A SQL statement's result as a caption and a table."""
        if result.kind == "rows":
            total = ("over " if result.more else "") + counted(result.row_count, "row", ",")
            if len(result.rows) < result.row_count:
                total = f"{len(result.rows):,} of {total}"
            return cls(total, result.columns, result.rows)
        cells = [(str(cell.row), cell.column, cell.old, cell.new) for cell in result.cells]
        return cls(result.summary, ("_row", "column", "before", "after") if cells else (), cells)


@dataclass(frozen=True)
class Gauge:
    label: str
    share: float
    text: str
    goal: float | None = None


@dataclass(frozen=True)
class VerdictEntry:
    """A cell, row or column that the grader judged."""

    row: int | None
    column: str | None
    kind: str | None
    was: Cell
    now: Cell
    right: Cell
    removed: bool


@dataclass(frozen=True)
class VerdictGroup:
    """The cells, rows and columns that the grader judged alike."""

    count: int
    amount: str
    """The count with its unit, such as `12 cells`."""
    entries: Sequence[VerdictEntry] = ()
    """The first few."""


@dataclass(frozen=True)
class IncidentReport:
    kind: str
    columns: Sequence[str]
    description: str
    share: float
    """How much of it was restored."""
    restored: VerdictGroup
    missed: VerdictGroup


@dataclass(frozen=True)
class Verdict:
    """What the environment's grader counted, in detail."""

    groups: Mapping[str, VerdictGroup] = field(default_factory=dict)
    """By `repaired`, `missed` and `damaged`."""
    marks: Mapping[str, Sequence[Region]] = field(default_factory=dict)
    """Where each group lies in the table that the person sees."""
    incidents: Sequence[IncidentReport] = ()
    note: str = ""


class View(Generic[EpisodeT]):
    """One episode as it stands. Only `verdict` may read the truth: call it once the episode ends.

    By default a person gets the table, a command line, each observation's text, and at the end
    the figures of the episode's own `grade`.
    """

    controls: ClassVar[Controls] = Controls()
    first_row: ClassVar[int] = 0
    """The number by which actions name the row whose id is 0."""
    classes: Mapping[str, int] | None = None
    """Where the table trains a classifier, the usable rows of each class."""

    def __init__(self, episode: EpisodeT) -> None:
        self.episode = episode

    @staticmethod
    def read(reply: str) -> Any:
        """The action in a stored reply, to show it. Raises `Mistake` if there is none."""
        return split_thinking(reply)[1].strip()

    def suspects(self) -> Iterable[Region]:
        return ()

    def suggestions(self) -> Iterable[Suggestion]:
        return ()

    def gauges(self) -> Mapping[str, Sequence[Gauge]]:
        """Bars, by heading."""
        return {}

    def printouts(self) -> Sequence[Printout]:
        """What the last step gave back. Before the first step, what the episode opens with."""
        return [Printout(self.episode.observe().render())]

    def verdict(self) -> Verdict:
        return Verdict()

    def group(
        self, spots: Spots, tables: Sequence[Table] = (), added_cells: int = 0
    ) -> VerdictGroup:
        """Counts and lists spots.

        `tables` are the dirty, the final and the clean one; by default the episode's own.
        """
        episode = self.episode
        dirty, final, clean = tables or (episode.task.table, episode.table, episode.truth.clean)
        ordered = sorted(spots.items(), key=lambda item: (item[0][0] or 0, item[0][1] or ""))
        entries = []
        for (row, column), kind in ordered[:ENTRIES_LISTED]:
            was, now, right = (_text_at(table, row, column) for table in (dirty, final, clean))
            number = None if row is None else row + self.first_row
            removed = row is not None and row not in final.ids
            entries.append(VerdictEntry(number, column, kind, was, now, right, removed))
        rows = sum(column is None for _, column in spots)
        columns = sum(row is None for row, _ in spots)
        total = len(spots) + added_cells
        counts = {"cell": total - rows - columns, "row": rows, "column": columns}
        amount = ", ".join(counted(n, noun, ",") for noun, n in counts.items() if n)
        return VerdictGroup(total, amount or "0 cells", entries)

    def verdict_of(self, score: Score, tables: Sequence[Table] = ()) -> Verdict:
        """The verdict that lists and marks the spots behind a grader's score."""
        repaired, missed, damaged, added_cells = score.breakdown()
        groups, marks = {}, {}
        for name, spots in (("repaired", repaired), ("missed", missed), ("damaged", damaged)):
            rows: dict[str | None, list[int]] = {}
            for row, column in spots:
                ids = self.episode.table.ids.tolist() if row is None else [row]
                rows.setdefault(column, []).extend(ids)
            marks[name] = list(rows.items())
            groups[name] = self.group(spots, tables, added_cells if name == "damaged" else 0)
        return Verdict(groups, marks)


def _text_at(table: Table, row: int | None, column: str | None) -> Cell:
    """A cell's text, or the type of a whole column."""
    if column is None or column not in table.columns:
        return None
    if row is None:
        return table[column].tag
    return table[column][int(table.positions([row])[0])] if row in table.ids else None


class ClassicView(View[ClassicT]):
    """What the environments with a stated schema share."""

    @staticmethod
    def read(reply: str) -> Any:
        return find_object(reply, "action_type") or View.read(reply)

    def suspects(self) -> Iterator[Region]:
        for finding in self.episode.findings:
            yield next(iter(finding.columns), None), finding.rows

    def printouts(self) -> Sequence[Printout]:
        return [Printout(self.episode.result)]

    def verdict(self) -> Verdict:
        return self.verdict_of(self.episode.score())

    def advice(self, **narrowed: Any) -> Any:
        """What the heuristic would do if the observation had these fields."""
        heuristic: Callable[..., Any] = self.episode.policies["heuristic"]
        return heuristic(self.episode.observe().model_copy(update=narrowed), Random(0))
