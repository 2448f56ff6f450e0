"""The `datacentric` environment: consult specialists, and pick among their recommendations."""

import re
from collections.abc import Callable, Mapping
from typing import ClassVar

import numpy as np

from scrubgym.actions import Command, find_command
from scrubgym.agents.base import Policy
from scrubgym.envs.datacentric import policies, reports, rewards, scripts
from scrubgym.envs.datacentric.dataset import Cure, Dataset
from scrubgym.envs.datacentric.history import History
from scrubgym.envs.datacentric.observation import (
    Attempt,
    DatacentricObservation,
    Recommendation,
    points,
)
from scrubgym.envs.datacentric.specialists import consult
from scrubgym.envs.datacentric.specialists.analyst import Diagnosis, diagnose
from scrubgym.envs.episode import Components, Episode, Grade, Move, Script
from scrubgym.errors import Mistake
from scrubgym.observation import quote
from scrubgym.truth.labelled.instance import LabelledTask, LabelledTruth

_COSTS = {"query_analyst": 2, "query_validator": 2}
_NUMBER = re.compile(r"#?([0-9]{1,6})(?![0-9]|[.,][0-9])")


class DatacentricEpisode(Episode[Command]):
    name = "datacentric"
    instructions = (
        "Clean a training table until a classifier reaches the target accuracy (gap +0 or more), "
        "then submit. Specialists list numbered fixes with an estimated gain; some do harm. "
        "Reply with one command: query_analyst, query_cleaner, query_augmenter, query_balancer, "
        "query_validator, apply N, reject N, validate, undo, inspect_dataset, inspect_model, submit."
    )
    action_model = Command
    observation_model = DatacentricObservation
    policies: ClassVar[Mapping[str, Policy]] = policies.POLICIES
    oracle = scripts.oracle
    probes: ClassVar[Mapping[str, Script]] = scripts.PROBES
    padding = "inspect_dataset"

    task: LabelledTask
    truth: LabelledTruth

    def __init__(self, task: LabelledTask, truth: LabelledTruth) -> None:
        super().__init__(task, truth)
        self._start = Dataset.of(task.table, task.schema)
        self._history = History(self._start, self._start.accuracy(truth.validation))
        self._offers: dict[int, tuple[str, Cure]] = {}
        self._asked: dict[str, None] = {}
        self._diagnosis = Diagnosis((), ())
        self._dropped: dict[tuple[str, str], Attempt] = {}
        self._response, self._note = task.brief, ""
        self._blind = False

    @property
    def data(self) -> Dataset:
        return self._history.now.data

    def parse(self, reply: str) -> Command:
        return Command(message=find_command(reply, policies.VERBS))

    def act(self, action: Command) -> Move:
        verb, _, argument = find_command(action.message, policies.VERBS).partition(" ")
        handlers: dict[str, Callable[[], float | None]] = {
            "inspect_dataset": lambda: self._say(reports.describe_dataset(self.data), shown=True),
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
        history, data = self._history, self.data
        held_out = self.truth.test if self.done else self.truth.validation
        kept = [
            Attempt(cure=s.cure, fate="kept", gap=self._gap(s.accuracy)) for s in history.stages[1:]
        ]
        return DatacentricObservation(
            response=self._response,
            current_accuracy=data.accuracy(held_out) if self.done else history.last_validated,
            baseline_accuracy=self._start.accuracy(held_out),
            target_accuracy=self.task.target,
            estimated_quality=round(data.quality, 4),
            dataset_shape=(len(data.table), len(data.schema.features)),
            rows_preserved_pct=round(100 * self._preserved(), 2),
            budget_remaining=self.budget_left,
            step_number=self.steps,
            max_steps=self.task.budget,
            validated=self.done or history.now.accuracy is not None,
            asked=tuple(self._asked),
            diagnosis=self._diagnosis.faults,
            plan=self._diagnosis.plan,
            attempts=(*self._dropped.values(), *kept),
            recommendations=() if self.done else self._open(),
            note=self._note,
        )

    def grade(self) -> Grade:
        accuracy, baseline = (d.accuracy(self.truth.test) for d in (self.data, self._start))
        target = self.task.target
        metrics = {"accuracy": accuracy, "baseline": baseline, "preserved": self._preserved()}
        return Grade(
            min(rewards.progress(accuracy, baseline, target), 1), accuracy >= target, metrics
        )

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
        stage = next(s for s in reversed(self._history.stages) if s.accuracy is not None)
        self._say(reports.describe_model(stage.data, self.truth.validation), shown=True)

    def _diagnose(self) -> None:
        faults, plan = self._diagnosis = diagnose(self.data)
        self._consulted("analyst")
        asks = ", then ".join(f"query_{specialist}" for specialist in plan)
        self._say(f"found: {', '.join(faults) or 'nothing'}; plan: {asks or 'none'}", not plan)

    def _query(self, specialist: str, argument: str) -> None:
        only = self._class(argument) if specialist == "augmenter" and argument else None
        self._consulted(specialist)
        if self._diagnosis.plan[:1] == (specialist,):
            self._diagnosis = self._diagnosis._replace(plan=self._diagnosis.plan[1:])
        offers = consult(specialist, self.data, only)
        self._offers = {number: offer[:2] for number, offer in enumerate(offers, 1)}
        lines = [
            f"{r.number}. {r.detail} ({r.rows} rows, impact {r.impact:+z.2f}, "
            f"confidence {r.confidence:.2f})"
            for r in self._open()
        ]
        self._say("\n".join(lines) or "nothing to recommend", shown=not lines)

    def _consulted(self, specialist: str) -> None:
        self._offers = {}
        self._asked.pop(specialist, None)
        self._asked[specialist] = None

    def _class(self, argument: str) -> int:
        """By its name, or by the start of its name."""
        classes, wanted = self.task.schema.classes, argument.strip("\"'[]")
        if wanted in classes:
            return classes.index(wanted)
        found = [at for at, name in enumerate(classes) if name.lower().startswith(wanted.lower())]
        if len(found) != 1:
            raise Mistake(f"no class {quote(wanted)}; use one of {', '.join(map(quote, classes))}")
        return found[0]

    def _open(self) -> tuple[Recommendation, ...]:
        """Each is worked out anew for the table as it stands, and is gone if it has nothing to do."""
        return tuple(
            Recommendation(
                number=number,
                cure=name,
                rows=advice.rows,
                impact=round(advice.impact, 2) + 0.0,
                confidence=round(advice.confidence, 2),
                detail=advice.detail,
            )
            for number, (name, cure) in self._offers.items()
            if (advice := self.data.advice(cure))
        )

    def _take(self, verb: str, argument: str) -> tuple[str, Cure]:
        if not (match := _NUMBER.match(argument)):
            raise Mistake(f"{verb} needs a recommendation's number, as in '{verb} 1'")
        number, listed = int(match[1]), [r.number for r in self._open()]
        if number not in listed:
            self._blind = verb == "apply"
            advice = f"open: {' '.join(map(str, listed))}" if listed else "query a specialist first"
            raise Mistake(f"recommendation {number} is stale or unknown; {advice}")
        return self._offers.pop(number)

    def _apply(self, argument: str) -> float:
        name, cure = self._take("apply", argument)
        self._say(f"applied {name}")
        return self._history.push(self.data.after(cure), name)

    def _reject(self, argument: str) -> None:
        name, _ = self._take("reject", argument)
        self._dropped[name, "rejected"] = Attempt(cure=name, fate="rejected")
        self._say(f"rejected {name}")

    def _undo(self) -> float:
        if len(self._history.stages) == 1:
            raise Mistake("nothing to undo")
        stage = self._history.now
        gap = self._gap(stage.accuracy)
        self._dropped[stage.cure, "undone"] = Attempt(cure=stage.cure, fate="undone", gap=gap)
        self._say(f"undid {stage.cure}")
        return self._history.pop()

    def _validate(self) -> float:
        accuracy = self.data.accuracy(self.truth.validation)
        self._say(f"validation accuracy {accuracy:.4f}")
        return self._history.validate(accuracy)

    def _gap(self, accuracy: float | None) -> int | None:
        return None if accuracy is None else points(accuracy - self.task.target)

    def _preserved(self) -> float:
        """The share of the original distinct rows of which some copy remains."""
        originals, ids = self._start.originals, self.data.table.ids
        remaining = np.bincount(originals[ids[ids < len(originals)]])
        return int(np.count_nonzero(remaining)) / int(self._start.distinct.sum())
