"""Supervised fine-tuning on a teacher's replies, and on nothing of the prompts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset, disable_progress_bars
from trl import SFTConfig, SFTTrainer

from scrubgym.agents.prefixes import reads_trees
from scrubgym.agents.tokens import ChatEncoder
from scrubgym.train import phase
from scrubgym.train.config import Config
from scrubgym.train.demonstrations import Example
from scrubgym.train.learner import kept_in_float32
from scrubgym.train.rows import pack, tree_logprobs

_IGNORED = -100
_RAMP_STEPS = 8
_ENDLESS = 10**9

disable_progress_bars()


class WarmupTrainer(SFTTrainer):  # type: ignore[misc]
    """TRL's loss, computed over the batch's prefix tree and with no logits for the prompts.

    With a `budget` in seconds, it goes round the examples until `phase.run` stops it, and its
    learning rate follows the share of the budget that is spent.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        examples: Sequence[Example],
        config: Config,
        folder: Path,
        budget: float | None = None,
    ) -> None:
        self._budget, self._decay = budget, config.warmup.decay
        # Tokenized as the agent does it; a chat template may add text after the end of a turn.
        encoder, warmup = ChatEncoder(tokenizer), config.warmup
        rows = [
            {"input_ids": row.ids, "completion_mask": list(map(int, row.weights))}
            for example in examples
            for row in pack((encoder.prompt(p), encoder.reply(reply), 1) for p, reply in example)
        ]
        settings = SFTConfig(
            **phase.arguments(model, folder, config),
            completion_only_loss=True,
            max_length=None,
            num_train_epochs=1,  # The examples hold every epoch, already shuffled.
            max_steps=-1 if budget is None else _ENDLESS,
            train_sampling_strategy="sequential",
            per_device_train_batch_size=warmup.batch * warmup.draws,
            gradient_accumulation_steps=warmup.accumulation,
            learning_rate=warmup.learning_rate,
            warmup_steps=0.03,
            save_steps=warmup.save_every,
        )
        with kept_in_float32(model):
            super().__init__(
                model,
                settings,
                train_dataset=Dataset.from_list(rows),
                processing_class=tokenizer,
                optimizer_cls_and_kwargs=phase.optimizer(warmup),
            )

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        if self._budget is None and self._decay == 1:
            return super().create_scheduler(num_training_steps, optimizer)

        def factor(step: int) -> float:
            done = step / num_training_steps
            if self._budget is not None:
                done = phase.seconds(self.state.log_history) / self._budget
            return max(min((step + 1) / _RAMP_STEPS, 1.0, (1 - done) / self._decay), 0.0)

        self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer or self.optimizer, factor)
        return self.lr_scheduler

    def compute_loss(self, model: Any, inputs: Any, **options: Any) -> Any:
        if not reads_trees(self.model):
            return super().compute_loss(model, inputs, **options)
        present, scored = inputs["attention_mask"].bool(), inputs["labels"] != _IGNORED
        logprobs = tree_logprobs(model, inputs["input_ids"], present, scored, 1.0)
        # The count is of all processes' tokens, and their gradients are averaged.
        return -logprobs.sum() / options["num_items_in_batch"] * self.accelerator.num_processes
