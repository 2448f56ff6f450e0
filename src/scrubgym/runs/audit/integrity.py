"""Checks that episodes repeat, and that the truth stays hidden. Each yields what is wrong."""

from collections.abc import Iterator

from scrubgym.envs.environment import Environment, Step
from scrubgym.runs.audit.subject import SPLIT, Subject
from scrubgym.runs.rollout import replay
from scrubgym.runs.trace import Trace
from scrubgym.seeds import SPLITS, Draw

_SPLIT_SEEDS_PER_SEED = 5


def traces_replay(subject: Subject) -> Iterator[str]:
    for trace in subject.scripted:
        stored = Trace.model_validate_json(trace.model_dump_json())
        if replay(stored, Environment(subject.preset, stored.reward)) != stored:
            yield f"{trace.agent} on seed {trace.seed} played out differently the second time"


def splits_are_disjoint(subject: Subject) -> Iterator[str]:
    preset, seeds = subject.preset, range(_SPLIT_SEEDS_PER_SEED * len(subject.seeds))
    train, test = (
        {preset.build(Draw(preset.id, preset.version, split, s))[0].table.digest: s for s in seeds}
        for split in SPLITS
    )
    for digest in (digest for digest in train if digest in test):
        yield f"train seed {train[digest]} and test seed {test[digest]} give the same table"


def truth_stays_hidden(subject: Subject) -> Iterator[str]:
    """Plays the same actions beside another truth. Until the end, both must show the same."""
    preset = subject.preset
    for trace in subject.scripted:
        real, twin = Environment(preset), Environment(preset)
        first = real.reset(trace.seed, SPLIT)
        task, truth = real.episode.task, real.episode.truth
        steps = first, twin.begin(preset.episode(task, truth.scrambled()))
        for taken in trace.steps:
            if moved := _moved(*steps, preset.episode.revealed):
                yield f"`{moved}` depends on the truth ({trace.agent}, seed {trace.seed})"
                break
            steps = real.step(taken.action), twin.step(taken.action)
            if any(step.done for step in steps):
                break


def _moved(real: Step, twin: Step, revealed: frozenset[str]) -> str | None:
    shown = dict(real.observation)
    aligned = twin.observation.model_copy(update={name: shown[name] for name in revealed})
    for name, value in aligned:
        if value != shown[name]:
            return str(name)
    if aligned.render() != real.text:
        return "text"
    return "error" if real.error != twin.error else None
