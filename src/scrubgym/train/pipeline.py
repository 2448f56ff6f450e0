"""A training run, stage by stage. Each stage leaves its result in the run folder, or is resumed."""

import json
import math
import warnings
from contextlib import nullcontext
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate import PartialState
from transformers import AutoTokenizer

from scrubgym.agents.hf import MAX_TOKENS, LocalModel
from scrubgym.agents.tokens import ChatEncoder
from scrubgym.errors import ScrubgymError
from scrubgym.runs.curves import read_logs
from scrubgym.runs.trace import Trace, read_traces
from scrubgym.runs.workers import Workers
from scrubgym.train import phase, plots
from scrubgym.train.comparison import Comparison, compare
from scrubgym.train.config import TINY, Config, ControlSettings
from scrubgym.train.demonstrations import Example, demonstrate, examples
from scrubgym.train.folder import atomic_folder, claimed, resumed, write_whole
from scrubgym.train.grpo import EpisodeTrainer
from scrubgym.train.instances import Instances
from scrubgym.train.learner import evaluating, load_adapter, make_learner, save_adapter
from scrubgym.train.phase import Bars, Validation
from scrubgym.train.rollouts import RolloutCollector
from scrubgym.train.sft import WarmupTrainer
from scrubgym.train.tiny import build_tiny
from scrubgym.train.vllm import vllm_options


def train(
    config: Config,
    out: Path,
    env_url: str | None = None,
    workers: Workers | None = None,
    bars: Bars = lambda _: nullcontext(lambda done, total: None),
) -> Comparison:
    """Runs the warm-up, GRPO, the control and the evaluation in `out`, or what is left of them.

    Returns the agents' results on the test split. With `env_url`, GRPO's episodes are played on
    that server. Under `accelerate launch`, call it in every process.
    """
    processes = PartialState(cpu=not torch.cuda.is_available())
    if processes.num_processes == 1 and (gpus := torch.cuda.device_count()) > 1:
        raise ScrubgymError(
            f"{gpus} GPUs are visible to one process: choose one with CUDA_VISIBLE_DEVICES=0, "
            "or use them all with `accelerate launch -m scrubgym train ...`"
        )
    out = out.resolve()
    config = resumed(out, config)
    run = _Run(config, out, env_url, workers or Workers(), bars)
    with claimed(out, config) if processes.is_main_process else nullcontext():
        if not (out / "adapter").exists():
            run.learn()
        if config.control is not None and not (out / "control").exists():
            run.control(config.control)
        if not processes.is_main_process:
            return Comparison()
        plots.draw_curves(out)
        comparison = compare(config, run.base, run.reply_limit, out, run.workers, bars)
        if comparison.rows:
            write_whole(out / "results.json", comparison.model_dump_json() + "\n")
            plots.draw_comparison(out, comparison.rows)
        return comparison


class _Run:
    """The stages that change weights. Making it reads the data, so that bad data fails early."""

    def __init__(
        self, config: Config, out: Path, env_url: str | None, workers: Workers, bars: Bars
    ) -> None:
        self.config, self.out, self.workers, self.bars = config, out, workers, bars
        self.base = str(out / TINY) if config.model.name == TINY else config.model.name
        self.instances = Instances(config)
        self.collector = RolloutCollector(self.instances, env_url)
        for task in (*config.tasks, *config.warmup.curriculum):
            self.instances.preset(task)

    def learn(self) -> None:
        """The warm-up, unless it is skipped or done, and then GRPO."""
        config, out = self.config, self.out
        self.collector.check(config.tasks)
        vllm_options(config.grpo)
        shown = self._shown  # Outside the block: its own barrier would let other processes in.
        with PartialState().main_process_first():
            if config.model.name == TINY and not Path(self.base).exists():
                self._build_tiny(shown)
        model, tokenizer = make_learner(self.base, config.model, config.seed)
        limit = self.reply_limit
        if config.warms_up:
            if not (out / "warmup").exists():
                warmup = WarmupTrainer(model, tokenizer, shown, config, out / "checkpoints/sft")
                self._fit(warmup, "sft", "warmup")
            load_adapter(model, out / "warmup")
        folder = out / "checkpoints/grpo"
        grpo = EpisodeTrainer(model, tokenizer, self.collector, config, folder, limit)
        measure = partial(self._validate, grpo)
        self._fit(grpo, "grpo", "adapter", Validation(measure, config.validation.every, True))

    def control(self, settings: ControlSettings) -> None:
        """Supervised training on the teacher's own labels, until it has had GRPO's compute.

        It goes on from the warm-up. If that had noise planted in its labels, it starts afresh, and
        gets the warm-up's compute too.
        """
        config, warmup = self.config, self.config.warmup
        model, tokenizer = make_learner(self.base, config.model, config.seed)
        logs = read_logs(self.out)
        taught, budget = logs["sft"], phase.seconds(logs["grpo"])
        changes = {"variety": {}, "draws": 1, "decay": 1.0} | settings.model_dump(exclude_none=True)
        if any(warmup.variety.values()):
            budget += phase.seconds(taught)
        else:
            load_adapter(model, self.out / "warmup")
            changes |= {"curriculum": {}, "abridged": 0.0}
        paces = [pace for entry in taught if (pace := entry.get("seconds"))]
        if not paces:
            raise ScrubgymError(f"{self.out} did not log its compute, so it can have no control")
        per_step = warmup.batch * warmup.accumulation * PartialState().num_processes
        # Enough even at the fastest pace, since it would learn less from examples met before.
        steps = budget / min(paces[-len(paces) // 10 :])
        changes["examples"] = math.ceil(steps * per_step / warmup.epochs)
        config = config.model_copy(update={"warmup": warmup.model_copy(update=changes)})
        shown = examples(self._demonstrations(config, "control.jsonl", "control"), config)
        folder = self.out / "checkpoints/control"
        trainer = WarmupTrainer(model, tokenizer, shown, config, folder, budget)
        validation = Validation(partial(self._validate, trainer))
        self._fit(trainer, "control", "control", validation, budget)

    @cached_property
    def _shown(self) -> list[Example]:
        if not self.config.warms_up:
            return []
        traces = self._demonstrations(self.config, "warmup.jsonl", "warm-up")
        self.instances.taught = {trace.seed for trace in traces}
        return examples(traces, self.config)

    def _demonstrations(self, config: Config, name: str, title: str) -> list[Trace]:
        stored = self.out / name
        with PartialState().main_process_first():
            if not stored.exists():
                with self.bars(f"{title} examples") as progress:
                    traces = demonstrate(config, self.workers, progress, title)
                write_whole(stored, "".join(f"{trace.model_dump_json()}\n" for trace in traces))
        return list(read_traces(stored))

    @cached_property
    def reply_limit(self) -> int:
        """The setting or, without one, twice the teacher's longest reply. Warns of a short one."""
        encoder = ChatEncoder(AutoTokenizer.from_pretrained(self.base))
        limit = self.config.model.completion_tokens
        replies = {reply.text: reply for example in self._shown for _, reply in example}
        lengths = [len(encoder.reply(reply)) for reply in replies.values()]
        if limit is None:
            return 2 * max(lengths) if lengths else MAX_TOKENS
        if cut := sum(length > limit for length in lengths):
            warnings.warn(
                f"model.completion_tokens is {limit}, but {cut} of the teacher's {len(lengths)} "
                f"distinct replies are longer, up to {max(lengths)} tokens. GRPO would cut them "
                "off and punish them: raise the setting, or leave it out.",
                stacklevel=2,
            )
        return limit

    def _build_tiny(self, shown: list[Example]) -> None:
        with self.instances.environment(self.config.tasks[0]) as env:
            steps = [step for example in shown for step in example]
            texts = [part for p, reply in steps for part in (p.instructions, p.text, reply.text)]
            with atomic_folder(Path(self.base)) as draft:
                build_tiny(draft, texts or [env.instructions, env.reset(0).text])

    def _fit(
        self,
        trainer: Any,
        name: str,
        adapter: str,
        validation: Validation | None = None,
        budget: float | None = None,
    ) -> None:
        logs = self.out / "logs"
        with self.bars(f"{name.upper()} steps") as progress:
            history = phase.run(trainer, logs / name, progress, validation, budget)
        if trainer.is_world_process_zero():
            write_whole(logs / f"{name}.json", json.dumps({"format": 1, "steps": history}) + "\n")
            save_adapter(trainer.model, trainer.processing_class, self.out / adapter)
        trainer.accelerator.wait_for_everyone()

    def _validate(self, trainer: Any) -> dict[str, float]:
        """Greedy play on fixed instances of the train split that no update ever sees."""
        figures: dict[str, float] = {}
        if not trainer.is_world_process_zero() or not self.config.validation.episodes:
            return figures
        agent = LocalModel(trainer.model, trainer.processing_class, 0.0, self.reply_limit)
        for task in self.config.tasks:
            instances = [(task, seed) for seed in self.instances.validation_seeds(task)]
            with evaluating(trainer.model):
                traces = [trace for [trace] in self.collector.play(agent, instances, 1)]
            figures[f"held_out/return/{task}"] = fmean(trace.total_reward for trace in traces)
            figures[f"held_out/success/{task}"] = fmean(trace.success for trace in traces)
        return figures
