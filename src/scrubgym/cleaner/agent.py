"""Letting an agent work on a user's table: with the commands of `repair`, or with SQL."""

import ipaddress
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from scrubgym.agents.base import Agent, Scripted, Turn
from scrubgym.agents.conversation import Exchange, FinishReason, Reply, describe_incomplete
from scrubgym.agents.heuristic import heuristic
from scrubgym.agents.models import MODEL_PREFIXES, load_model_agent
from scrubgym.cleaner.cleaning import Cleaning, Progress
from scrubgym.cleaner.sql import INSTRUCTIONS as SQL_INSTRUCTIONS
from scrubgym.cleaner.sql import SqlSession
from scrubgym.errors import Mistake, ScrubgymError
from scrubgym.observation import Observation
from scrubgym.sql import Limits
from scrubgym.wording import counted, listed, quote
from scrubgym.workbench import INSTRUCTIONS, Workbench

MAX_BRIEF_CHARS = 4_000
_PATIENCE = 8
"""An agent is stopped after this many steps in a row that get it nowhere."""


def load_agent(
    name: str, max_tokens: int | None = None, extra_body: Mapping[str, Any] | None = None
) -> Agent:
    if name == "heuristic":
        return Scripted(heuristic)
    if not name.startswith(MODEL_PREFIXES):
        raise ScrubgymError(
            f"unknown agent {name!r}; use heuristic, openai:MODEL or hf:NAME_OR_FOLDER"
        )
    return load_model_agent(name, max_tokens=max_tokens, extra_body=extra_body)


def disclosure(name: str, sql: bool = False) -> str | None:
    """What this agent sends where, if it sends anything."""
    if not name.startswith("openai:"):
        return None
    from scrubgym.agents.endpoint import Endpoint

    host = urlsplit(Endpoint.from_environment().url).hostname or ""
    try:
        local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        local = host == "localhost"
    what = "column names and cell values"
    if sql:
        what = "the file's name, your brief and rules, and any cell that the model asks for"
        what += " (in --keep columns too)"
    if local:
        return f"{what} will be sent to the server on this machine ({host})"
    return f"{what} will leave this machine, for {host}"


@dataclass
class Usage:
    """What a model's replies have cost."""

    replies: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    uncounted: int = 0
    """Replies that came with no count of tokens."""
    incomplete: Counter[FinishReason] = field(default_factory=Counter)

    def add(self, reply: Reply) -> None:
        self.replies += 1
        self.prompt_tokens += reply.prompt_tokens or 0
        self.completion_tokens += reply.completion_tokens or 0
        self.uncounted += reply.prompt_tokens is None
        if reply.finish_reason:
            self.incomplete[reply.finish_reason] += 1

    def __str__(self) -> str:
        text = (
            f"The model read {self.prompt_tokens:,} tokens and wrote {self.completion_tokens:,}, "
            f"in {counted(self.replies, 'step')}."
        )
        if self.uncounted:
            text += f" The endpoint gave no count for {self.uncounted} of them."
        return f"{text} {describe_incomplete(self.incomplete)}" if self.incomplete else text


class Consultant:
    """An agent, and how it is to work. Make it first, so that a bad setting is found early."""

    def __init__(
        self,
        name: str,
        *,
        sql: bool = False,
        brief: str | None = None,
        history: bool = False,
        max_tokens: int | None = None,
        extra_body: Mapping[str, Any] | None = None,
    ) -> None:
        if sql and name == "heuristic":
            raise ScrubgymError("--sql needs a model: --agent openai:MODEL or hf:NAME_OR_FOLDER")
        if brief and not sql:
            raise ScrubgymError("--brief goes with --sql")
        if len(brief or "") > MAX_BRIEF_CHARS:
            raise ScrubgymError(f"a brief has at most {MAX_BRIEF_CHARS:,} characters")
        self.name, self.sql, self.brief, self.history = name, sql, brief or "", history or sql
        self.disclosure = disclosure(name, sql)
        """To be shown before `consult`."""
        self.agent = load_agent(name, max_tokens, extra_body)
        self.usage = Usage() if name.startswith(MODEL_PREFIXES) else None
        self.failure: str | None = None
        """Why the agent could not go on, if it could not. What it had done by then stands."""

    def consult(self, cleaning: Cleaning, progress: Progress | None = None) -> None:
        """Lets the agent work until it submits, stalls, fails or has used its steps."""
        try:
            loop = _SqlLoop(cleaning, self.name, self.brief) if self.sql else _CommandLoop(cleaning)
        except Mistake as too_large:
            self.failure = str(too_large)
            cleaning.note(f"the agent was not asked: {too_large}")
            return
        try:
            with cleaning.bench.acting(self.name):
                stop = self._converse(loop, progress)
        except KeyboardInterrupt:
            stop = self.failure = "it was interrupted"
        if stop:
            cleaning.note(f"the agent was stopped after {counted(loop.steps, 'step')}: {stop}")
        if flags := sorted(cleaning.bench.flags):
            numbers = cleaning.document.row_numbers
            cells = [f"row {numbers[row]} of {quote(name)}" for row, name in flags]
            cleaning.note(f"the agent flagged as wrong, and left: {listed(cells, 20)}")

    def _converse(self, loop: "_SqlLoop | _CommandLoop", progress: Progress | None) -> str | None:
        """Returns why the agent was stopped, unless it submitted."""
        history: tuple[Exchange, ...] = ()
        idle = 0
        while loop.steps < loop.budget:
            if progress:
                progress(loop.steps, loop.budget)
            observation, text = loop.observe()
            [reply] = self.agent.act([Turn(observation, text, loop.prompt, loop.steps, history)])
            if reply.failure:
                self.failure = reply.failure
                return reply.failure
            if self.usage:
                self.usage.add(reply)
            if self.history:
                history += (Exchange(text, reply),)
            idle = 0 if loop.act(str(reply.action)) else idle + 1
            loop.steps += 1
            if loop.submitted:
                return None
            if idle == _PATIENCE:
                return "it made no headway"
        return "it had no more"


class _CommandLoop:
    """Shows the agent what it would be shown in the `repair` environment."""

    prompt = INSTRUCTIONS

    def __init__(self, cleaning: Cleaning) -> None:
        self.bench = cleaning.bench
        self.steps, self.budget = 0, min(20 + 3 * len(self.bench.findings), 1_000)
        self._seen: set[tuple[int, int, int]] = set()

    @property
    def submitted(self) -> bool:
        return self.bench.submitted

    def observe(self) -> tuple[Observation, str]:
        observation = self.bench.observe(self.budget - self.steps)
        return observation, observation.render()

    def act(self, reply: str) -> bool:
        """Returns whether the work has come to a state that it had not been in."""
        bench = self.bench
        carry_out(bench, reply)
        state = (len(bench.applied), len(bench.findings), len(bench.flags))
        is_new = state not in self._seen
        self._seen.add(state)
        return is_new


class _SqlLoop:
    """Shows the agent the table once, and then the result of each action."""

    prompt = SQL_INSTRUCTIONS

    def __init__(self, cleaning: Cleaning, author: str, brief: str) -> None:
        Limits.for_table(cleaning.bench.table)  # Refuses a table that is too large, at once.
        self.session = SqlSession(cleaning, author, brief)
        self.steps, self.budget = 0, min(30 + 2 * len(cleaning.bench.table.names), 100)
        self._first = self.session.observe(self.budget)
        self._text = self.session.describe(self.budget)
        self._seen: set[tuple[str, str]] = set()

    @property
    def submitted(self) -> bool:
        return self.session.submitted

    def observe(self) -> tuple[Observation, str]:
        return self._first, self._text

    def act(self, reply: str) -> bool:
        """Returns whether the action worked, and was no mere repeat of an earlier one."""
        try:
            result = self.session.do(reply)
            is_new = (reply, result) not in self._seen
            self._seen.add((reply, result))
        except Mistake as mistake:
            result, is_new = f"error: {mistake}", False
        self._text = f"{result}\n{counted(self.budget - self.steps - 1, 'step')} left"
        return is_new


def carry_out(bench: Workbench, reply: str) -> None:
    """One command of an agent. A mistake becomes the last result."""
    try:
        bench.do(reply)
    except Mistake as mistake:
        bench.refuse(str(mistake))
    if bench.applied and bench.applied[-1].effect.patch.added:
        bench.undo()
        bench.refuse("rows cannot be added to a user's file")
