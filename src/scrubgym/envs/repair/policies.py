"""The scripted agents."""

from random import Random

from scrubgym.agents.base import Policy
from scrubgym.agents.heuristic import heuristic
from scrubgym.workbench import WorkbenchObservation, word


def at_random(observation: WorkbenchObservation, rng: Random) -> str:
    """Any well-formed command that needs no value."""
    column = word(rng.choice(observation.columns))
    row = rng.randrange(max(observation.row_count, 1))
    commands = [f"inspect {column}", f"rows {row}", f"flag {row} {column}", "undo", "submit"]
    if observation.findings:
        number = rng.choice(observation.findings).number
        commands += [f"{verb} {number}" for verb in ("apply", "apply", "reject", "show")]
    return rng.choice(commands)


def playbook(observation: WorkbenchObservation, _: Random) -> str:
    """Applies every finding in order, then submits."""
    return "apply 1" if observation.findings else "submit"


POLICIES: dict[str, Policy] = {"random": at_random, "playbook": playbook, "heuristic": heuristic}
