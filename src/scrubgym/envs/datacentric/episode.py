"""The `datacentric` environment: consult specialists, and pick among their recommendations."""

from collections.abc import Callable, Mapping
from typing import ClassVar

import numpy as np

from scrubgym.actions import Command, find_command
from scrubgym.agents.base import Policy
from scrubgym.envs.datacentric import agents, rewards
from scrubgym.envs.datacentric.dataset import Dataset
from scrubgym.envs.datacentric.models import FORMS, Attempt, DatacentricObservation, points
from scrubgym.envs.datacentric.specialists import analyst
from scrubgym.envs.datacentric.specialists.recommendations import OpenRecommendations, Stale
from scrubgym.envs.datacentric.view import DatacentricView
from scrubgym.envs.episode import Components, Episode, Grade, Move, Script
from scrubgym.errors import Mistake
from scrubgym.truth.labelled.instance import LabelledTask, LabelledTruth

_COSTS = {"query_analyst": 2, "query_validator": 2}


class DatacentricEpisode(Episode[Command]):
    name = "datacentric"
    instructions = (
        "Clean a training table until a classifier reaches the target accuracy (gap +0 or more), "
        "then submit. Specialists list numbered fixes with an estimated gain; some do harm. "
        "Reply with one command: query_analyst, query_cleaner, query_augmenter, query_balancer, "
        "query_validator, apply N, reject N, validate, undo, inspect_dataset, inspect_model, "
        "submit."
    )
    action_model = Command
    view = DatacentricView
    observation_model = DatacentricObservation
    terms = ("accuracy", "process", "preservation")
    policies: ClassVar[Mapping[str, Policy]] = agents.POLICIES
    oracle = agents.oracle
    probes: ClassVar[Mapping[str, Script]] = agents.PROBES
    padding = "inspect_dataset"
    charges_for_lost_rows: ClassVar[bool] = True

    task: LabelledTask
    truth: LabelledTruth

    def __init__(self, task: LabelledTask, truth: LabelledTruth) -> None:
        super().__init__(task, truth)
        self._start = Dataset.of(task.table, task.encoder)
        self._stack = rewards.StageStack(self._start, self._start.accuracy(truth.validation))
        self._offers = OpenRecommendations()
        self._dropped: dict[tuple[str, str], Attempt] = {}
        self._response, self._note = task.brief, ""
        self._blind = False

    @property
    def data(self) -> Dataset:
        return self._stack.now.data

    def parse(self, reply: str) -> Command:
        return Command(message=find_command(reply, FORMS))

    def act(self, action: Command) -> Move:
        verb, _, argument = find_command(action.message, FORMS).partition(" ")
        handlers: dict[str, Callable[[], float | None]] = {
            "inspect_dataset": lambda: self._say(analyst.describe_dataset(self.data), shown=True),
            "inspect_model": self._inspect_model,
            "query_analyst": self._diagnose,
            "apply": lambda: self._apply(argument),
            "reject": lambda: self._reject(argument),
            "undo": self._undo,
            "validate": self._validate,
            "submit": lambda: self._say("submitted"),
        }
        handler = handlers.get(verb, lambda: self._query(verb.removeprefix("query_"), argument))
        process = handler()
        self.table = self.data.table
        return Move({"process": process} if process else {}, verb == "submit", _COSTS.get(verb, 1))

    def refuse(self, message: str) -> Move:
        self._say(f"error: {message}", shown=True)
        blind, self._blind = self._blind, False
        return Move({"process": rewards.BLIND_APPLY} if blind else {})

    def observe(self) -> DatacentricObservation:
        stack, data = self._stack, self.data
        held_out = self.truth.test if self.done else self.truth.validation
        kept = [
            Attempt(cure=s.repair, fate="kept", gap=self._gap(s.accuracy)) for s in stack.stages[1:]
        ]
        return DatacentricObservation(
            response=self._response,
            current_accuracy=data.accuracy(held_out) if self.done else stack.last_validated,
            baseline_accuracy=self._start.accuracy(held_out),
            target_accuracy=self.task.target,
            estimated_quality=round(data.quality, 4),
            dataset_shape=(len(data.table), len(data.encoder.features)),
            rows_preserved_pct=round(100 * self._preserved(), 2),
            budget_remaining=self.budget_left,
            step_number=self.steps,
            max_steps=self.task.budget,
            validated=self.done or stack.now.accuracy is not None,
            asked=self._offers.asked,
            diagnosis=self._offers.diagnosis.faults,
            plan=self._offers.diagnosis.plan,
            attempts=(*self._dropped.values(), *kept),
            recommendations=() if self.done else self._offers.open(data),
            note=self._note,
        )

    def grade(self) -> Grade:
        accuracy, baseline = (d.accuracy(self.truth.test) for d in (self.data, self._start))
        target = self.task.target
        metrics = {"accuracy": accuracy, "baseline": baseline, "preserved": self._preserved()}
        improvement = min(rewards.progress(accuracy, baseline, target), 1)
        if self.charges_for_lost_rows:
            improvement -= 1 - metrics["preserved"]
        return Grade(improvement, accuracy >= target, metrics)

    def settle(self, grade: Grade) -> Components:
        figures, left = grade.metrics, self.budget_left / self.task.budget
        return {
            "accuracy": rewards.accuracy_reward(
                figures["accuracy"], figures["baseline"], self.task.target, left
            ),
            "preservation": rewards.preservation_penalty(figures["preserved"]),
        }

    def _say(self, response: str, shown: bool = False) -> None:
        self._response, self._note = response, response if shown else ""

    def _inspect_model(self) -> None:
        stage = next(s for s in reversed(self._stack.stages) if s.accuracy is not None)
        self._say(analyst.describe_model(stage.data, self.truth.validation), shown=True)

    def _diagnose(self) -> None:
        self._say(self._offers.diagnose(self.data), shown=not self._offers.diagnosis.plan)

    def _query(self, specialist: str, argument: str) -> None:
        offers = self._offers.query(specialist, argument, self.data)
        self._say(offers or "nothing to recommend", shown=not offers)

    def _apply(self, argument: str) -> float:
        try:
            name, repair = self._offers.take("apply", argument, self.data)
        except Stale:
            self._blind = True
            raise
        self._say(f"applied {name}")
        return self._stack.push(self.data.after(repair), name)

    def _reject(self, argument: str) -> None:
        name, _ = self._offers.take("reject", argument, self.data)
        self._dropped[name, "rejected"] = Attempt(cure=name, fate="rejected")
        self._say(f"rejected {name}")

    def _undo(self) -> float:
        if len(self._stack.stages) == 1:
            raise Mistake("nothing to undo")
        stage = self._stack.now
        gap = self._gap(stage.accuracy)
        self._dropped[stage.repair, "undone"] = Attempt(cure=stage.repair, fate="undone", gap=gap)
        self._say(f"undid {stage.repair}")
        return self._stack.pop()

    def _validate(self) -> float:
        accuracy = self.data.accuracy(self.truth.validation)
        self._say(f"validation accuracy {accuracy:.4f}")
        return self._stack.validate(accuracy)

    def _gap(self, accuracy: float | None) -> int | None:
        return None if accuracy is None else points(accuracy - self.task.target)

    def _preserved(self) -> float:
        """The share of the original distinct rows of which some copy remains."""
        originals, ids = self._start.originals, self.data.table.ids
        remaining = np.bincount(originals[ids[ids < len(originals)]])
        return int(np.count_nonzero(remaining)) / int(self._start.distinct.sum())


class DatacentricEpisodeV1(DatacentricEpisode):
    """Version 1 of the tasks, kept so that its traces replay."""

    charges_for_lost_rows = False
