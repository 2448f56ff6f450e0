"""A training run, stage by stage. Each stage leaves its result in the run folder, or is resumed."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import datasets
import torch
from accelerate import PartialState

from scrubgym.runs.trace import read_traces
from scrubgym.runs.workers import Workers
from scrubgym.train import phase, plots
from scrubgym.train.arena import Arena
from scrubgym.train.comparison import Comparison, compare
from scrubgym.train.config import TINY, Config
from scrubgym.train.demonstrations import Example, demonstrate, examples
from scrubgym.train.folder import atomic_folder, claimed, write_whole
from scrubgym.train.grpo import EpisodeTrainer
from scrubgym.train.learner import load_adapter, make_learner, save_adapter
from scrubgym.train.phase import Bars
from scrubgym.train.sft import WarmupTrainer
from scrubgym.train.tiny import build_tiny

datasets.disable_progress_bars()


def train(
    config: Config,
    out: Path,
    env_url: str | None = None,
    workers: Workers | None = None,
    bars: Bars = lambda _: nullcontext(lambda done, total: None),
) -> Comparison:
    """Warm-up, GRPO, evaluation and plots. Under `accelerate launch`, call it in every process."""
    processes = PartialState(cpu=not torch.cuda.is_available())
    workers, arena, out = workers or Workers(), Arena(config.reward, env_url), out.resolve()
    base = str(out / TINY) if config.model.name == TINY else config.model.name
    with claimed(out, config) if processes.is_main_process else nullcontext():
        if not (out / "adapter").exists():
            arena.check(config.tasks)
            with processes.main_process_first():
                if config.model.name == TINY and not Path(base).exists():
                    _build_tiny(config, _examples(config, out, workers, bars), Path(base))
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
            return Comparison()
        plots.draw_curves(out, config.tasks)
        comparison = compare(config, base, out, workers, bars)
        if comparison.rows:
            write_whole(out / "results.json", comparison.model_dump_json() + "\n")
            plots.draw_comparison(out, comparison.rows)
        return comparison


def _examples(config: Config, out: Path, workers: Workers, bars: Bars) -> list[Example]:
    stored = out / "warmup.jsonl"
    if not stored.exists():
        with bars("warm-up examples") as progress:
            traces = demonstrate(config, workers, progress)
        write_whole(stored, "".join(f"{trace.model_dump_json()}\n" for trace in traces))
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
        write_whole(logs / f"{name}.json", json.dumps({"format": 1, "steps": history}) + "\n")
        save_adapter(trainer.model, adapter)
    trainer.accelerator.wait_for_everyone()
