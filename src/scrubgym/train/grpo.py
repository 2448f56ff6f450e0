"""GRPO on whole episodes, with one training row for each distinct decision in them."""

import random
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate.utils import gather_object
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer
from trl.trainer.utils import pad

from scrubgym.agents.hf import LocalModel, prompt_ids
from scrubgym.agents.prefixes import reads_trees
from scrubgym.envs.curriculum import Curriculum
from scrubgym.runs.trace import Trace
from scrubgym.seeds import derive
from scrubgym.train import phase
from scrubgym.train.arena import Arena
from scrubgym.train.config import Config
from scrubgym.train.credit import Decision, decisions
from scrubgym.train.learner import completion_logprobs, snapshot, swapped_in
from scrubgym.train.seeds import training_seed


class EpisodeTrainer(GRPOTrainer):  # type: ignore[misc]
    """TRL supplies the objective, the optimizer and the checkpoints; episodes supply the rows.

    Its own generation gives one row to an episode, so `training_step` takes that part over. Each
    step is a function of the weights, the step's number and the curriculum, so a resume is exact.
    """

    def __init__(
        self, model: Any, tokenizer: Any, arena: Arena, config: Config, folder: Path
    ) -> None:
        self._arena, self._config = arena, config
        climb, grpo = config.curriculum, config.grpo
        self._curriculum = Curriculum(config.tasks, climb.threshold, climb.window)
        settings = GRPOConfig(
            **phase.arguments(model, folder, config.seed),
            max_steps=grpo.steps,
            num_generations=grpo.generations,
            per_device_train_batch_size=grpo.generations,
            max_completion_length=config.model.completion_tokens,
            temperature=grpo.temperature,
            loss_type="dapo",
            beta=0.0,
            learning_rate=grpo.learning_rate,
            warmup_steps=min(3, grpo.steps - 1),
            save_steps=grpo.save_every,
            ignore_data_skip=True,
        )
        super().__init__(
            model,
            # TRL asks for prompts and a reward function. The environment stands in for both.
            reward_funcs=[_unused],
            train_dataset=Dataset.from_dict({"prompt": [""] * settings.world_size}),
            args=settings,
            processing_class=tokenizer,
        )
        # TRL's own reference is a second adapter, which PEFT cannot add to a model with cut layers.
        self.beta, self._reference = grpo.kl, snapshot(self.model)

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> Any:
        if not self.state.global_step:
            self.log(self._validate())
        groups = self.play()
        forks_only, discount = self._config.grpo.credit == "forks", self._config.grpo.discount
        rows = sorted(row for group in groups for row in decisions(group, forks_only, discount))
        self._record(groups, len(rows))
        # Every process must take as many passes, of as many rows, since each pass synchronises.
        passes = max(1, *gather_object([-(-len(rows) // self._config.grpo.batch)]))
        opening = groups[0][0]
        idle = Decision(opening.start.text, opening.steps[0].token_ids or (), 0.0)
        loss = 0.0
        for number in range(passes):
            part = rows[number * len(rows) // passes : (number + 1) * len(rows) // passes]
            part += [idle] * (max(1, *gather_object([len(part)])) - len(part))
            loss += super().training_step(model, self._tensors(part), None)
        return loss

    def play(self) -> list[list[Trace]]:
        """This step's groups. The rollouts of one share their task and seed."""
        config, curriculum = self._config, self._curriculum
        if saved := self.state.stateful_callbacks.get("curriculum"):
            curriculum.restore(saved)
        draw = (config.seed, "grpo", self.state.global_step, self.accelerator.process_index)
        chance = random.Random(derive(*draw))
        instances = []
        for number in range(config.grpo.groups):
            review = curriculum.level and chance.random() < config.curriculum.review
            task = chance.choice(config.tasks[: curriculum.level]) if review else curriculum.task
            instances.append((task, training_seed(*draw, number)))
        agent = self._agent(config.grpo.temperature)
        return self._arena.play(agent, instances, config.grpo.generations)

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        step = self.state.global_step
        due = step % self._config.validation.every == 0 or step == self.state.max_steps
        super().log(logs | (self._validate() if due and "loss" in logs else {}), start_time)

    def _agent(self, temperature: float) -> LocalModel:
        tokens = self._config.model.completion_tokens
        return LocalModel(self.model, self.processing_class, temperature, tokens)

    def _validate(self) -> dict[str, float]:
        """Greedy play on fixed seeds of the train split that no update ever sees."""
        seeds, agent, figures = range(self._config.validation.episodes), self._agent(0.0), {}
        for task in self._config.tasks if self.is_world_process_zero() else ():
            traces = [group[0] for group in self._arena.play(agent, [(task, n) for n in seeds], 1)]
            figures[f"held_out/return/{task}"] = fmean(trace.total_reward for trace in traces)
            figures[f"held_out/success/{task}"] = fmean(trace.success for trace in traces)
        return figures

    def _record(self, groups: list[list[Trace]], rows: int) -> None:
        traces = [trace for group in groups for trace in group]
        steps = [step for trace in traces for step in trace.steps]
        figures = self._metrics["train"]
        figures["reward"] += gather_object([trace.total_reward for trace in traces])
        figures["success"] += gather_object([trace.success for trace in traces])
        figures["episode_steps"] += [len(trace.steps) for trace in traces]
        figures["refused"] += [step.error is not None for step in steps]
        figures["action_entropy"] += [-sum(step.logprobs or ()) for step in steps]
        figures["rows"].append(rows)
        figures["level"].append(self._curriculum.level)
        # One rollout stands for its group: the rest share its instance, so are not independent.
        for success, task in gather_object([(group[0].success, group[0].task) for group in groups]):
            self._curriculum.record(success, task)
        self.state.stateful_callbacks["curriculum"] = self._curriculum.state()

    def _tensors(self, rows: list[Decision]) -> dict[str, torch.Tensor]:
        tokenizer, grpo = self.processing_class, self._config.grpo
        instructions = self._config.levels()[0].episode.instructions
        prompts = [torch.tensor(prompt_ids(tokenizer, instructions, row.text)) for row in rows]
        replies = [torch.tensor(row.tokens) for row in rows]
        episodes = grpo.groups * grpo.generations * self.accelerator.num_processes
        tensors = {
            "advantages": torch.tensor([row.advantage for row in rows]),
            "num_items_in_batch": torch.tensor(float(episodes)),
        }
        for name, parts, side in (("prompt", prompts, "left"), ("completion", replies, "right")):
            tensors[f"{name}_ids"] = pad(parts, tokenizer.pad_token_id, side)
            tensors[f"{name}_mask"] = pad([torch.ones_like(part) for part in parts], 0, side)
        return tensors

    def _prepare_inputs(self, inputs: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        inputs = {name: tensor.to(self.accelerator.device) for name, tensor in inputs.items()}
        if self.beta:
            ids, mask = (
                torch.cat([inputs[f"prompt_{part}"], inputs[f"completion_{part}"]], dim=1)
                for part in ("ids", "mask")
            )
            last = inputs["completion_ids"].shape[1]
            with torch.no_grad(), swapped_in(self._reference):
                found = self._get_per_token_logps_and_entropies(self.model, ids, mask, last)
            inputs["ref_per_token_logps"] = found[0]
        return inputs

    def _get_per_token_logps_and_entropies(
        self, model: Any, ids: torch.Tensor, mask: torch.Tensor, last: int, **options: Any
    ) -> Any:
        if not reads_trees(self.model):
            return super()._get_per_token_logps_and_entropies(model, ids, mask, last, **options)
        scored = mask.bool()
        scored[:, :-last] = False
        logprobs, entropy = completion_logprobs(model, ids, mask.bool(), scored, self.temperature)
        return logprobs[:, -last:], entropy[:, -last:], None


def _unused(**_: Any) -> list[float]:
    raise AssertionError("rewards come from the environment")
