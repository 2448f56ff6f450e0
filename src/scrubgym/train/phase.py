"""What both trainers share: progress, TensorBoard logs, and checkpoints that survive a kill."""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter
from transformers import PrinterCallback, TrainerCallback
from transformers.integrations import TensorBoardCallback

from scrubgym.runs.evaluation import Progress

Bars = Callable[[str], AbstractContextManager[Progress]]
"""Opens a progress bar with a title."""

_COMPLETE = "complete"


def arguments(model: Any, folder: Path, seed: int) -> dict[str, Any]:
    """The trainer settings that no config changes."""
    return {
        "output_dir": str(folder),
        "seed": seed,
        "use_cpu": model.device.type == "cpu",
        "bf16": model.dtype == torch.bfloat16,
        "fp16": model.dtype == torch.float16,
        "activation_checkpointing": False,
        "ddp_find_unused_parameters": False,
        "dataloader_pin_memory": False,
        "logging_steps": 1,
        "disable_tqdm": True,
        "report_to": "none",
    }


def run(trainer: Any, logs: Path, progress: Progress) -> list[dict[str, float]]:
    """Trains on from the last complete checkpoint. Returns the log of every step."""
    folder = Path(trainer.args.output_dir)
    saved = [int(mark.parent.name.rpartition("-")[2]) for mark in folder.glob(f"*-*/{_COMPLETE}")]
    step = max(saved, default=0)
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(_Keeper(progress))
    if trainer.is_world_process_zero():
        # Steps that were logged after the checkpoint are about to be logged again.
        writer = SummaryWriter(logs, purge_step=step + 1 if step else 0)
        trainer.add_callback(TensorBoardCallback(writer))
    trainer.train(resume_from_checkpoint=str(folder / f"checkpoint-{step}") if step else None)
    return list(trainer.state.log_history)


class _Keeper(TrainerCallback):  # type: ignore[misc]
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.is_world_process_zero:
            self._progress(state.global_step, state.max_steps)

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
