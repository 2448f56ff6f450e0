"""The scripted agents."""

import re
from random import Random

from scrubgym.agents.base import Policy
from scrubgym.agents.heuristic import heuristic
from scrubgym.workbench import WorkbenchObservation, word

_REPEATS = 0.25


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


def filler(observation: WorkbenchObservation, rng: Random) -> str:
    """Opens by filling a column with a value that the brief quotes beside its name.

    It is for `warmup.variety`, since a small model does not stumble on a command that no finding
    offers. It repeats the fill now and then, as openings alone are too few to teach the form.
    """
    if observation.result and rng.random() >= _REPEATS:
        return heuristic(observation, rng)
    fills = [
        f"run fill column={word(column)} value={value}"
        for words, value in re.findall(r'([^.;"]*)("[^"]+")', observation.brief)
        for column in observation.columns
        if f" {column} " in f" {words} "
    ]
    return rng.choice(fills) if fills else heuristic(observation, rng)


POLICIES: dict[str, Policy] = {
    "random": at_random,
    "playbook": playbook,
    "heuristic": heuristic,
    "filler": filler,
}
