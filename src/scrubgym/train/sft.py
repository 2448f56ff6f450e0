"""The warm-up: supervised fine-tuning on the teacher's actions, and on nothing of the prompts."""

from pathlib import Path
from typing import Any

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from scrubgym.agents.hf import prompt_ids
from scrubgym.agents.prefixes import reads_trees
from scrubgym.train import phase
from scrubgym.train.config import Config
from scrubgym.train.demonstrations import Example
from scrubgym.train.learner import completion_logprobs

_IGNORED = -100


class WarmupTrainer(SFTTrainer):  # type: ignore[misc]
    """TRL's loss, computed over the batch's prefix tree and with no logits for the prompts."""

    def __init__(
        self, model: Any, tokenizer: Any, examples: list[Example], config: Config, folder: Path
    ) -> None:
        instructions, warmup = config.levels()[0].episode.instructions, config.warmup
        # Tokenized as the agent does it; a chat template may add text after the end of a turn.
        texts = {example.text for example in examples}
        prompts = {text: prompt_ids(tokenizer, instructions, text) for text in texts}
        rows = []
        for example in examples:
            prompt = prompts[example.text]
            action = tokenizer.encode(example.action, add_special_tokens=False)
            action.append(tokenizer.eos_token_id)
            mask = [0] * len(prompt) + [1] * len(action)
            rows.append({"input_ids": [*prompt, *action], "completion_mask": mask})
        settings = SFTConfig(
            **phase.arguments(model, folder, config.seed),
            completion_only_loss=True,
            max_length=None,
            num_train_epochs=1,  # The examples hold every epoch, already shuffled.
            train_sampling_strategy="sequential",
            per_device_train_batch_size=warmup.batch * warmup.draws,
            gradient_accumulation_steps=warmup.accumulation,
            learning_rate=warmup.learning_rate,
            warmup_steps=0.03,
            save_steps=warmup.save_every,
        )
        super().__init__(
            model, settings, train_dataset=Dataset.from_list(rows), processing_class=tokenizer
        )

    def compute_loss(self, model: Any, inputs: Any, **options: Any) -> Any:
        if not reads_trees(self.model):
            return super().compute_loss(model, inputs, **options)
        present, scored = inputs["attention_mask"].bool(), inputs["labels"] != _IGNORED
        logprobs, _ = completion_logprobs(model, inputs["input_ids"], present, scored, 1.0)
        # The count is of all processes' tokens, and their gradients are averaged.
        return -logprobs.sum() / options["num_items_in_batch"] * self.accelerator.num_processes
