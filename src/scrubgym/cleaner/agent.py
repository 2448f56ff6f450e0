"""Letting an agent decide. It is shown what it would be shown in the `repair` environment."""

import ipaddress
from urllib.parse import urlsplit

from scrubgym.agents.base import Agent, Scripted, Turn
from scrubgym.agents.heuristic import heuristic
from scrubgym.agents.models import MODEL_PREFIXES, load_model_agent
from scrubgym.cleaner.cleaning import Cleaning, Progress
from scrubgym.errors import Mistake, ScrubgymError
from scrubgym.wording import listed, quote
from scrubgym.workbench import INSTRUCTIONS, Workbench

_FEWEST_STEPS = 20
_MOST_STEPS = 1000
_STEPS_PER_FINDING = 3
_PATIENCE = 8


def load_agent(name: str) -> Agent:
    if name == "heuristic":
        return Scripted(heuristic)
    if not name.startswith(MODEL_PREFIXES):
        raise ScrubgymError(
            f"unknown agent {name!r}; use heuristic, openai:MODEL or hf:NAME_OR_FOLDER"
        )
    return load_model_agent(name)


def disclosure(name: str) -> str | None:
    """Where this agent sends cell values, if it sends them anywhere."""
    if not name.startswith("openai:"):
        return None
    from scrubgym.agents.endpoint import Endpoint

    host = urlsplit(Endpoint.from_environment().url).hostname or ""
    try:
        local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        local = host == "localhost"
    if local:
        return f"column names and cell values will be sent to the server on this machine ({host})"
    return f"column names and cell values will leave this machine, for {host}"


def consult(cleaning: Cleaning, agent: Agent, progress: Progress | None = None) -> None:
    """Gives the agent the workbench until it submits, stalls or has used its steps."""
    bench = cleaning.bench
    budget = min(_FEWEST_STEPS + _STEPS_PER_FINDING * len(bench.findings), _MOST_STEPS)
    seen, idle = set(), 0
    for step in range(budget):
        if progress:
            progress(step, budget)
        observation = bench.observe(budget - step)
        [reply] = agent.act([Turn(observation, observation.render(), INSTRUCTIONS, seed=step)])
        if reply.failure:
            raise ScrubgymError(f"the agent failed: {reply.failure}")
        carry_out(bench, str(reply.action))
        state = (len(bench.applied), len(bench.findings), len(bench.flags))
        idle = idle + 1 if state in seen else 0
        seen.add(state)
        if bench.submitted or idle == _PATIENCE:
            break
    if not bench.submitted:
        reason = "it made no headway" if idle == _PATIENCE else "it had no more"
        cleaning.note(f"the agent was stopped after {step + 1} steps: {reason}")
    if bench.flags:
        places = cleaning.document.places
        cells = [f"row {places[row]} of {quote(name)}" for row, name in sorted(bench.flags)]
        cleaning.note(f"the agent flagged as wrong, and left: {listed(cells, 20)}")


def carry_out(bench: Workbench, reply: str) -> None:
    """One command of an agent. A mistake becomes the last result."""
    try:
        bench.do(reply)
    except Mistake as mistake:
        bench.refuse(str(mistake))
    if bench.applied and bench.applied[-1].effect.patch.added:
        bench.undo()
        bench.refuse("rows cannot be added to a user's file")
