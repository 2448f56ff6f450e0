"""What is promised to users, as lines of text. `python -m tests.compatibility.promises` adds the
new ones to the files beside this, and never takes one out. A new line is promised only if the
manual documents it."""

import hashlib
import inspect
import pkgutil
import re
from pathlib import Path

import typer.main
from pydantic import BaseModel

from scrubgym.cli.app import app
from scrubgym.envs.registry import presets
from scrubgym.ops import op_types
from scrubgym.seeds import SPLITS, Draw
from scrubgym.server.app import create_app

HERE = Path(__file__).parent
RECORD = "if this is meant, run python -m tests.compatibility.promises"
_NAME = re.compile(r"(?:--)?[A-Za-z_][\w-]*")
PUBLIC = {
    "scrubgym": "make clean audit",
    "scrubgym.errors": "ScrubgymError Mistake",
    "scrubgym.envs.environment": "Environment Step Identity",
    "scrubgym.envs.episode": "Episode Preset Move Grade",
    "scrubgym.envs.registry": "Source presets",
    "scrubgym.envs.curriculum": "Curriculum",
    "scrubgym.envs.repair.presets": "varied_preset",
    "scrubgym.client": "connect RemoteEnvironment",
    "scrubgym.cleaner": "Cleaning Recipe",
    "scrubgym.files": "ReadSettings",
    "scrubgym.runs.evaluation": "evaluate",
    "scrubgym.runs.plan": "Plan",
    "scrubgym.runs.folder": "RunFolder",
    "scrubgym.runs.rollout": "replay",
    "scrubgym.runs.summary": "Row",
    "scrubgym.runs.trace": "Trace TraceStep read_traces",
    "scrubgym.table": "Table Rules Patch",
    "scrubgym.detect": "Finding Change detect",
    "scrubgym.observation": "Observation",
    "scrubgym.ops": "Op",
    "scrubgym.truth.instance": "Task Truth",
    "scrubgym.truth.domain": "Domain",
    "scrubgym.truth.corruptions": "Site Damage",
    "scrubgym.adapters.gymnasium": "TextEnv",
    "scrubgym.adapters.trl": "TableTools episode_return prompts",
    "scrubgym.train.config": "Config load_config",
    "scrubgym.train.pipeline": "train",
}


def surface():
    for module, names in PUBLIC.items():
        for name in names.split():
            yield from _python(f"{module}.{name}", pkgutil.resolve_name(f"{module}:{name}"))
    yield from _command("scrubgym", typer.main.get_command(app))
    for path, methods in create_app().openapi()["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {path}")
            yield from (f"{route} {given['name']}" for given in operation.get("parameters", ()))
    for name, op in op_types().items():
        yield from _python(f"op {name}", op, members=False)
    for task, preset in presets().items():
        yield f"task {task} of {preset.env}"
        yield from _python(f"{preset.env} action", preset.episode.action_model, members=False)
        yield from _python(f"{preset.env} sees", preset.episode.observation_model, members=False)


def documented():
    """The lines of `surface` each of whose names stands in the manual's code or in backticks."""
    root = HERE.parents[1]
    manual = "".join(page.read_text() for page in [root / "README.md", *root.glob("docs/*.md")])
    code = " ".join(re.findall(r"```.*?```|`[^`\n]+`", manual, re.DOTALL))
    words = set(_NAME.findall(code)) | {"is", "optional", "self", "op", "of", "action", "sees"}
    words |= {"GET", "POST", "PUT", "DELETE", *" ".join(PUBLIC).replace(".", " ").split()}
    return {line for line in surface() if words.issuperset(_NAME.findall(line))}


def instances():
    """For each task version, a hash of both halves of its first instances."""
    for preset in (kept for now in presets().values() for kept in (now, *now.superseded)):
        task = preset.id
        digest = hashlib.blake2b(digest_size=12)
        for split, seed in ((split, seed) for split in SPLITS for seed in range(3)):
            public, truth = preset.build(Draw(task, preset.version, split, seed))
            faults = [(str(fault.kind), int(fault.row), fault.column) for fault in truth.faults]
            digest.update(f"{public.content_hash}{truth.clean.digest}{faults}".encode())
        yield f"{task} {preset.version} {digest.hexdigest()}"


def recorded(name):
    return set((HERE / f"{name}.txt").read_text().splitlines())


def _python(name, thing, members=True):
    yield name
    is_class = inspect.isclass(thing)
    if is_class and issubclass(thing, BaseModel):
        yield from (f"{name}.{field}" for field in thing.model_fields)
    elif not (is_class and issubclass(thing, Exception)):
        for place, given in enumerate(inspect.signature(thing).parameters.values()):
            position = f"{place}: " * (given.kind <= given.POSITIONAL_OR_KEYWORD)
            yield f"{name}({position}{given.name})"
            if given.default is not given.empty:
                yield f"{name}({position}{given.name}) is optional"
    for member in vars(thing) if is_class and members else ():
        found = getattr(thing, member, None)
        if inspect.isroutine(found) and callable(found) and member[0] != "_":
            yield from _python(f"{name}.{member}", found)
        elif not member.startswith(("_", "model_")):
            yield f"{name}.{member}"


def _command(name, command):
    yield name
    yield from (f"{name} {flag}" for given in command.params for flag in given.opts)
    for word, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", inner)


if __name__ == "__main__":
    for name, lines in (("surface", documented), ("instances", instances)):
        known = sorted(recorded(name) | set(lines()))
        (HERE / f"{name}.txt").write_text("\n".join(known) + "\n")
