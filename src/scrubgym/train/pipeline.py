"""A training run, stage by stage. Each stage leaves its result in the run folder, or is resumed."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import Any

import datasets
import torch
from accelerate import PartialState
from filelock import FileLock, Timeout

from scrubgym.envs.registry import Source
from scrubgym.errors import ScrubgymError
from scrubgym.files.atomic import atomic_path
from scrubgym.runs.evaluation import Progress, evaluate
from scrubgym.runs.plan import Plan
from scrubgym.runs.roster import ORACLE
from scrubgym.runs.summary import Row
from scrubgym.runs.trace import read_traces
from scrubgym.runs.workers import Workers
from scrubgym.train import phase, plots
from scrubgym.train.arena import Arena
from scrubgym.train.config import TINY, Config, load_config
from scrubgym.train.demonstrations import Example, demonstrate, examples
from scrubgym.train.grpo import EpisodeTrainer
from scrubgym.train.learner import atomic_folder, load_adapter, make_learner, save_adapter
from scrubgym.train.sft import WarmupTrainer
from scrubgym.train.tiny import build_tiny

Bars = Callable[[str], AbstractContextManager[Progress]]
Results = dict[float, list[Row]]
"""By temperature."""

datasets.disable_progress_bars()


def train(
    config: Config,
    out: Path,
    env_url: str | None = None,
    workers: Workers | None = None,
    bars: Bars = lambda _: nullcontext(lambda done, total: None),
) -> Results:
    """Warm-up, GRPO, evaluation and plots. Under `accelerate launch`, call it in every process."""
    processes = PartialState(cpu=not torch.cuda.is_available())
    workers, arena = workers or Workers(), Arena(config.reward, env_url)
    out = out.resolve()
    base = str(out / TINY) if config.model.name == TINY else config.model.name
    with ExitStack() as held:
        if processes.is_main_process:
            held.enter_context(_claim(out))
            _adopt(config, out)
        with processes.main_process_first():
            if config.model.name == TINY and not Path(base).exists():
                _build_tiny(config, _examples(config, out, workers, bars), Path(base))
        if not (out / "adapter").exists():
            model, tokenizer = make_learner(base, config.model, config.seed)
            if not (out / "warmup").exists():
                with processes.main_process_first():
                    shown = _examples(config, out, workers, bars)
                warmup = WarmupTrainer(model, tokenizer, shown, config, out / "checkpoints/sft")
                _fit(warmup, "sft", out / "warmup", bars)
            load_adapter(model, out / "warmup")
            grpo = EpisodeTrainer(model, tokenizer, arena, config, out / "checkpoints/grpo")
            _fit(grpo, "grpo", out / "adapter", bars)
        if not processes.is_main_process:
            return {}
        plots.draw_curves(out, config.tasks)
        return _evaluate(config, base, out, workers, bars)


def _claim(out: Path) -> AbstractContextManager[Any]:
    out.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(out / ".lock").acquire(blocking=False)
    except Timeout:
        raise ScrubgymError(f"another training run is writing to {out}") from None


def _adopt(config: Config, out: Path) -> None:
    """A setting may change for as long as no stage that it affects has begun."""
    stored = out / "config.toml"
    if stored.exists():
        fixed = {
            "warmup.jsonl": ("env", "tasks", "reward", "seed", "warmup"),
            "checkpoints/sft": ("model",),
            "checkpoints/grpo": ("grpo", "curriculum", "validation"),
        }
        old = load_config(stored)
        begun = (name for stage, names in fixed.items() if (out / stage).exists() for name in names)
        if changed := [name for name in begun if getattr(old, name) != getattr(config, name)]:
            raise ScrubgymError(
                f"{out} holds a run with other settings ({', '.join(changed)}): "
                f"resume it with {stored}, or choose another folder"
            )
    elif any(not path.name.startswith(".") for path in out.iterdir()):
        raise ScrubgymError(f"{out} holds files of something else: choose another folder")
    with atomic_path(stored) as path:
        path.write_text(config.to_toml(), encoding="utf-8")


def _examples(config: Config, out: Path, workers: Workers, bars: Bars) -> list[Example]:
    stored = out / "warmup.jsonl"
    if not stored.exists():
        with bars("warm-up examples") as progress:
            traces = demonstrate(config, workers, progress)
        with atomic_path(stored) as path:
            path.write_text("".join(f"{t.model_dump_json()}\n" for t in traces), encoding="utf-8")
    return examples(list(read_traces(stored)), config)


def _build_tiny(config: Config, shown: list[Example], folder: Path) -> None:
    instructions = config.levels()[0].episode.instructions
    with atomic_folder(folder) as draft:
        build_tiny(draft, (part for e in shown for part in (instructions, e.text, e.action)))


def _fit(trainer: Any, name: str, adapter: Path, bars: Bars) -> None:
    logs = adapter.parent / "logs"
    with bars(f"{name.upper()} steps") as progress:
        history = phase.run(trainer, logs / name, progress)
    if trainer.is_world_process_zero():
        with atomic_path(logs / f"{name}.json") as path:
            path.write_text(json.dumps({"format": 1, "steps": history}), encoding="utf-8")
        save_adapter(trainer.model, adapter)
    trainer.accelerator.wait_for_everyone()


def _evaluate(config: Config, base: str, out: Path, workers: Workers, bars: Bars) -> Results:
    """The adapters are loaded from their folders, as a user's would be."""
    names = {name: name for name in ("random", "playbook", "heuristic")}
    if config.evaluation.untrained:
        names[f"hf:{base}"] = "untrained"
    names |= {f"hf:{out / 'warmup'}": "warm-up", f"hf:{out / 'adapter'}": "GRPO", ORACLE: ORACLE}
    results: Results = {}
    for temperature in config.evaluation.temperatures if config.evaluation.episodes else ():
        plan = Plan(
            sources=tuple(Source(task) for task in config.tasks),
            agents=tuple(names),
            episodes=config.evaluation.episodes,
            temperature=temperature,
            reward=config.reward,
        )
        with bars(f"test episodes at temperature {temperature:g}") as progress:
            rows = evaluate(plan, out / f"eval/temperature-{temperature:g}", workers, progress)
        results[temperature] = [_renamed(row, names) for row in rows]
    if results:
        plots.draw_comparison(out, results)
    return results


def _renamed(row: Row, names: dict[str, str]) -> Row:
    versus = {names[agent]: gap for agent, gap in row.versus.items()}
    return row.model_copy(update={"agent": names[row.agent], "versus": versus})
