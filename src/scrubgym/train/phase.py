"""What the trainers share: progress, validation, logs, and checkpoints that survive a kill."""

import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from peft.helpers import disable_input_dtype_casting
from torch.utils.tensorboard import SummaryWriter
from transformers import PrinterCallback, TrainerCallback
from transformers.integrations import TensorBoardCallback

from scrubgym.runs.evaluation import Progress
from scrubgym.train.config import Config, GrpoSettings, WarmupSettings

Bars = Callable[[str], AbstractContextManager[Progress]]
"""Opens a progress bar with a title."""

_COMPLETE = "complete"
_MUON = {"momentum": 0.9, "adjust_lr_fn": "match_rms_adamw"}


@dataclass(frozen=True)
class Validation:
    """Figures for the log, taken before a phase, after it, and `every` so many steps between."""

    measure: Callable[[], dict[str, float]]
    every: int | None = None
    at_start: bool = False


def arguments(model: Any, folder: Path, config: Config) -> dict[str, Any]:
    """The trainer settings that all phases have in common."""
    return {
        "output_dir": str(folder),
        "seed": config.seed,
        "use_cpu": model.device.type == "cpu",
        "bf16": model.dtype == torch.bfloat16,
        "fp16": model.dtype == torch.float16,
        "activation_checkpointing": config.model.checkpointing,
        "ddp_find_unused_parameters": False,
        "dataloader_pin_memory": False,
        "logging_steps": 1,
        "disable_tqdm": True,
        "report_to": "none",
    }


def optimizer(settings: WarmupSettings | GrpoSettings) -> tuple[type, dict[str, Any]] | None:
    """A trainer's `optimizer_cls_and_kwargs`. With none, it uses AdamW."""
    if settings.optimizer == "adamw":
        return None
    return torch.optim.Muon, {"lr": settings.learning_rate, **_MUON}


def seconds(log: Iterable[Mapping[str, float | None]]) -> float:
    """The compute that a phase's steps took, without validation and checkpoints."""
    return sum(entry.get("seconds") or 0.0 for entry in log)


def run(
    trainer: Any,
    logs: Path,
    progress: Progress,
    validation: Validation | None = None,
    budget: float | None = None,
) -> list[dict[str, float]]:
    """Trains on from the last complete checkpoint, and returns the log of every step.

    With a `budget`, it stops once its steps have taken that many seconds.
    """
    folder = Path(trainer.args.output_dir)
    saved = [int(mark.parent.name.rpartition("-")[2]) for mark in folder.glob(f"*-*/{_COMPLETE}")]
    step = max(saved, default=0)
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(_Monitor(trainer, progress, validation, budget))
    if trainer.is_world_process_zero():
        # Steps that were logged after the checkpoint are about to be logged again.
        writer = SummaryWriter(logs, purge_step=step + 1 if step else 0)
        trainer.add_callback(TensorBoardCallback(writer))
    # PEFT would copy each layer's input to float32, only for autocast to copy it back.
    with disable_input_dtype_casting(trainer.model):
        trainer.train(resume_from_checkpoint=str(folder / f"checkpoint-{step}") if step else None)
    return list(trainer.state.log_history)


class _Monitor(TrainerCallback):  # type: ignore[misc]
    """Times each step, adds validation to the log, and keeps the newest complete checkpoint."""

    def __init__(
        self, trainer: Any, progress: Progress, validation: Validation | None, budget: float | None
    ) -> None:
        self._trainer, self._progress = trainer, progress
        self._validation, self._budget = validation, budget
        # On a CPU, other programs' load must not count as this one's compute.
        self._clock = time.process_time if trainer.args.use_cpu else time.perf_counter
        self._began = 0.0
        self._figures: dict[str, float] = {}

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if not state.global_step and self._validation and self._validation.at_start:
            self._trainer.log(self._validation.measure())
        self._began = self._clock()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        took = max(gather_object([self._clock() - self._began]))
        self._figures = {"seconds": round(took, 4)}
        done, total = state.global_step, state.max_steps
        if self._budget is not None:
            spent = seconds(state.log_history) + took
            control.should_training_stop |= spent >= self._budget
            done, total = int(100 * min(spent / self._budget, 1)), 100
        if validation := self._validation:
            is_due = validation.every and state.global_step % validation.every == 0
            if is_due or control.should_training_stop:
                self._figures |= validation.measure()
        if state.is_world_process_zero:
            self._progress(done, total)

    def on_log(self, args: Any, state: Any, control: Any, logs: Any, **_: Any) -> None:
        logs.update(self._figures)
        state.log_history[-1].update(self._figures)
        self._figures = {}

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """A trainer writes a checkpoint in place, so one counts only once it is marked."""
        if torch.distributed.is_initialized():
            torch.distributed.barrier()
        if not state.is_world_process_zero:
            return
        newest = Path(args.output_dir, f"checkpoint-{state.global_step}")
        (newest / _COMPLETE).touch()
        for older in set(newest.parent.glob("checkpoint-*")) - {newest}:
            shutil.rmtree(older)
