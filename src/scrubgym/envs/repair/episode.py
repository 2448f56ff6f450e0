"""The workbench with a truth beside it."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from scrubgym.actions import Action, Command
from scrubgym.agents.base import Policy
from scrubgym.detect import VERSION
from scrubgym.envs.episode import Episode, Grade, Move, Script
from scrubgym.envs.repair.agents import POLICIES, PROBES, oracle
from scrubgym.envs.repair.view import RepairView
from scrubgym.table import Table
from scrubgym.truth.grading.cells import CellScore, score_cells
from scrubgym.truth.grading.pairs import score_pair
from scrubgym.truth.instance import Task, Truth
from scrubgym.workbench import INSTRUCTIONS, Workbench, WorkbenchObservation


class RepairEpisode(Episode[Command]):
    name = "repair"
    instructions = INSTRUCTIONS
    action_model = Command
    observation_model = WorkbenchObservation
    rewards = ("outcome",)
    policies: ClassVar[Mapping[str, Policy]] = POLICIES
    probes: ClassVar[Mapping[str, Script]] = PROBES
    padding = "rows 0"
    detectors = VERSION
    view = RepairView

    def __init__(self, task: Task, truth: Truth) -> None:
        super().__init__(task, truth)
        self.bench = Workbench(task.table, task.rules, task.brief)

    def parse(self, reply: str) -> Command:
        return Command(message=reply)

    def act(self, action: Command) -> Move:
        self.bench.do(action.message)
        self.table = self.bench.table
        return Move(finished=self.bench.submitted)

    def refuse(self, message: str) -> Move:
        self.bench.refuse(message)
        return Move()

    def observe(self) -> WorkbenchObservation:
        return self.bench.observe(self.budget_left)

    def score(self, table: Table) -> CellScore:
        """What a state of the table would earn."""
        return score_cells(self.task.table, self.truth, table, self.bench.flags)

    def grade(self) -> Grade:
        result = self.score(self.table)
        return Grade(result.improvement, result.success, result.metrics)

    def oracle(self) -> Iterator[Action]:
        return oracle(self.bench, self.truth, self.score, self.budget_left)


class PairEpisode(RepairEpisode):
    """Nothing records which of a real pair's faults can be recovered, so flags are neutral."""

    def score(self, table: Table) -> CellScore:
        return score_pair(self.task.table, self.truth.clean, table)
