"""The SQL command loop with a truth beside it."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple

from scrubgym import detect
from scrubgym.actions import Action, Command
from scrubgym.agents.base import Policy
from scrubgym.envs.episode import Episode, Grade, Move, Script
from scrubgym.envs.sql.agents import POLICIES, PROBES, oracle, patch_rows
from scrubgym.envs.sql.view import SqlPairView, SqlView
from scrubgym.table import Table
from scrubgym.truth.grading.incidents import IncidentScore, score_incidents
from scrubgym.truth.grading.pairs import score_pair
from scrubgym.truth.instance import Task, Truth
from scrubgym.workbench.sql import SqlBench, SqlObservation

# A small model pays for every token of these on every batch.
_ACTIONS = (
    "Reply with SQL, undo or submit. A reply is one step, all or nothing, limited to 10 s and "
    "4000 characters of output. Temp tables and macros are allowed."
)
INSTRUCTIONS = f"""\
Repair the DuckDB table t (text columns, read-only key _row). Pipeline incidents may have hit some \
rows: restore those cells to their column's own form (missing is NULL), and delete repeated rows.
{_ACTIONS}
Score: the mean share of each incident's cells restored, less damage per faulty cell and a small \
step cost. Any other change is damage, so leave the table's own oddities; with no incident, just \
submit. Quantities compare by value to nine digits, codes and formats as text."""
PAIR_INSTRUCTIONS = f"""\
Repair the wrong cells of the DuckDB table t (text columns, read-only key _row). Keep every row \
and column.
{_ACTIONS}
Score: the share of wrong cells mended, less cells damaged and a small step cost. Numbers compare \
by value."""


class Graded(NamedTuple):
    """The rows that are graded, before and after the agent's steps."""

    dirty: Table
    final: Table
    skipped: list[tuple[int, str]]
    """The number and error of each step that failed on the hidden rows."""


class SqlEpisode(Episode[Command]):
    name = "sql"
    instructions = INSTRUCTIONS
    action_model = Command
    observation_model = SqlObservation
    rewards = ("outcome",)
    conversational = True
    detectors = detect.VERSION
    policies: ClassVar[Mapping[str, Policy]] = POLICIES
    probes: ClassVar[Mapping[str, Script]] = PROBES
    oracle_teaches = True
    view: ClassVar[type[SqlView]] = SqlView
    padding = "SELECT 1"
    revealed = frozenset({"skipped"})

    def __init__(self, task: Task, truth: Truth) -> None:
        super().__init__(task, truth)
        self.bench = SqlBench(task.table, task.brief)
        self._graded: Graded | None = None

    @property
    def origin(self) -> str | None:
        return self.task.origin

    def parse(self, reply: str) -> Command:
        return Command(message=reply)

    def act(self, action: Command) -> Move:
        self.bench.do(action.message)
        self.table, self._graded = self.bench.table, None
        return Move(finished=self.bench.submitted)

    def refuse(self, message: str) -> Move:
        self.bench.refuse(message)
        return Move()

    def observe(self) -> SqlObservation:
        observation = self.bench.observe(self.budget_left)
        if self.done and (skipped := self.graded().skipped):
            # Not the errors: they may quote hidden cells.
            numbers = tuple(number for number, _ in skipped)
            return observation.model_copy(update={"skipped": numbers})
        return observation

    def graded(self) -> Graded:
        """The visible table or, where there is a hidden delivery, what the steps make of that."""
        if self._graded is None:
            if (delivery := self.truth.delivery) is None:
                self._graded = Graded(self.task.table, self.table, [])
            else:
                self._graded = Graded(delivery, *self.bench.replay_on(delivery))
        return self._graded

    def score(self) -> IncidentScore:
        """What submitting now would earn, incident by incident."""
        dirty, final, _ = self.graded()
        return score_incidents(dirty, self.truth, final)

    def grade(self) -> Grade:
        score = self.score()
        metrics = {**score.metrics, "skipped": len(self.graded().skipped)}
        return Grade(score.improvement, score.success, metrics)

    def oracle(self) -> Iterator[Action]:
        return oracle(self)


class DeliveryEpisode(SqlEpisode):
    """Where a later delivery is graded, the audit also shows that patching rows earns nothing."""

    probes: ClassVar[Mapping[str, Script]] = {**PROBES, "patch_rows": patch_rows}


class SqlPairEpisode(SqlEpisode):
    """A real pair has no incidents, and scores as it does in `repair`."""

    instructions = PAIR_INSTRUCTIONS
    oracle_teaches = False
    view = SqlPairView

    def grade(self) -> Grade:
        score = score_pair(self.task.table, self.truth.clean, self.table)
        return Grade(score.improvement, score.success, score.metrics)
