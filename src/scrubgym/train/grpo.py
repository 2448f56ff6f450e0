"""GRPO on whole episodes, in which each distinct reply is trained on once."""

import random
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate.utils import gather_object
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer
from trl.trainer.utils import pad

from scrubgym.agents.base import Agent
from scrubgym.agents.hf import LocalModel
from scrubgym.agents.prefixes import reads_trees
from scrubgym.agents.tokens import ChatEncoder
from scrubgym.envs.curriculum import Curriculum
from scrubgym.runs.trace import Trace
from scrubgym.seeds import derive
from scrubgym.train import phase
from scrubgym.train.config import Config
from scrubgym.train.credit import decisions
from scrubgym.train.learner import evaluating, kept_in_float32, snapshot, swapped_in
from scrubgym.train.rollouts import RolloutCollector
from scrubgym.train.rows import TrainingRow, pack, tree_logprobs
from scrubgym.train.vllm import VllmModel, vllm_options


class EpisodeTrainer(GRPOTrainer):  # type: ignore[misc]
    """TRL supplies the objective, the optimizer and the checkpoints; episodes supply the rows.

    Its `rollout_func` takes one row and one advantage for an episode. That cannot hold an episode
    of separate prompts, or credit for one step, so `training_step` collects the rows itself. Each
    step is a function of the weights, the step's number and the curriculum, so a resume is exact.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        collector: RolloutCollector,
        config: Config,
        folder: Path,
        reply_limit: int,
    ) -> None:
        self._collector, self._config = collector, config
        self._encoder = ChatEncoder(tokenizer)
        self._figures: dict[str, float] = {}
        self._scored = torch.empty(0)
        grpo, levels = config.grpo, config.curriculum
        self._curriculum = Curriculum(config.tasks, levels.threshold, levels.window)
        settings = GRPOConfig(
            **phase.arguments(model, folder, config),
            **vllm_options(grpo),
            max_steps=grpo.steps,
            num_generations=grpo.generations,
            per_device_train_batch_size=grpo.generations,
            max_completion_length=reply_limit,
            temperature=grpo.temperature,
            loss_type="dapo",
            beta=0.0,
            learning_rate=grpo.learning_rate,
            warmup_steps=min(3, grpo.steps - 1),
            save_steps=grpo.save_every,
            ignore_data_skip=True,
        )
        with kept_in_float32(model):
            super().__init__(
                model,
                # TRL asks for prompts and a reward function. The environment stands in for both.
                reward_funcs=[_unused],
                train_dataset=Dataset.from_dict({"prompt": [""] * settings.world_size}),
                args=settings,
                processing_class=tokenizer,
            )
        self.optimizer_cls_and_kwargs = phase.optimizer(grpo)
        # TRL's own reference is a second adapter, which PEFT cannot add to a model with cut layers.
        self.beta, self._reference = grpo.kl, snapshot(self.model)

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> Any:
        groups, encode = self.play(), self._encoder.prompt
        judged = [decision for group in groups for decision in decisions(group, self._config.grpo)]
        rows = pack((encode(one.prompt), one.tokens, one.advantage) for one in judged)
        self._record(groups, len(rows))
        sampled = self._sampled_logprobs(groups) if self.use_vllm else None
        # Every process must take as many passes, of as many rows, since each pass synchronises.
        passes = max(1, *gather_object([-(-len(rows) // self._config.grpo.batch)]))
        opening, _ = next(groups[0][0].prompts())
        [idle] = pack([(encode(opening), (self.processing_class.eos_token_id,), 1.0)])
        model.train()
        total = torch.zeros((), device=self.accelerator.device)
        for number in range(passes):
            part = rows[number * len(rows) // passes : (number + 1) * len(rows) // passes]
            size = max(1, *gather_object([len(part)]))
            batch = self._batch(part + [idle] * (size - len(part)), sampled)
            batch["advantages"][len(part) :] = 0
            with self.compute_loss_context_manager():
                loss = self.compute_loss(model, batch)
            self.accelerator.backward(loss)
            total += loss.detach()
        return total

    def play(self) -> list[list[Trace]]:
        """This step's groups. The rollouts of one share their task and seed."""
        config, curriculum = self._config, self._curriculum
        if saved := self.state.stateful_callbacks.get("curriculum"):
            curriculum.restore(saved)
        draw = (config.seed, "grpo", self.state.global_step, self.accelerator.process_index)
        rng = random.Random(derive(*draw))
        instances = []
        for number in range(config.grpo.groups):
            review = curriculum.level and rng.random() < config.curriculum.review
            task = rng.choice(config.tasks[: curriculum.level]) if review else curriculum.task
            instances.append((task, self._collector.instances.training_seed(task, *draw, number)))
        with evaluating(self.model):
            return self._collector.play(self._sampler(), instances, config.grpo.generations)

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        figures, self._figures = self._figures, {}
        super().log(logs | figures, start_time)

    def _sampler(self) -> Agent:
        local = self.model, self.processing_class, self.temperature, self.max_completion_length
        if self.use_vllm:
            self.vllm_generation.sync_weights()
            return VllmModel(self.vllm_generation, self.args.vllm_max_model_length, *local)
        return LocalModel(*local)

    def _record(self, groups: list[list[Trace]], rows: int) -> None:
        traces = [trace for group in groups for trace in group]
        steps = [step for trace in traces for step in trace.steps]
        self._figures = {
            "reward": fmean(gather_object([trace.total_reward for trace in traces])),
            "success": fmean(gather_object([trace.success for trace in traces])),
            "episode_steps": len(steps) / len(traces),
            "refused": fmean(step.error is not None for step in steps),
            "cut_off": fmean(step.finish_reason is not None for step in steps),
            "action_entropy": fmean(-sum(step.logprobs or ()) for step in steps),
            "rows": rows,
            "level": self._curriculum.level,
        }
        # One rollout stands for its group: the rest share its instance, so are not independent.
        instances = self._collector.instances
        levels = {instances.preset(task).id: task for task in self._config.tasks}
        for success, task in gather_object([(group[0].success, group[0].task) for group in groups]):
            self._curriculum.record(success, levels[task])
        self.state.stateful_callbacks["curriculum"] = self._curriculum.state()

    def _sampled_logprobs(self, groups: list[list[Trace]]) -> dict[Any, tuple[float, ...]]:
        """What the sampler gave each reply's tokens, by the sequence that the reply ends."""
        return {
            self._encoder.sequence(prompt, reply)[0]: reply.logprobs or ()
            for group in groups
            for trace in group
            for prompt, reply in trace.prompts()
        }

    def _batch(self, rows: list[TrainingRow], sampled: Any) -> dict[str, torch.Tensor]:
        """Rows as TRL's loss takes them. Its `tool_mask` leaves out the environment's tokens."""
        grpo, padding = self._config.grpo, self.processing_class.pad_token_id
        prompts = [torch.tensor(row.ids[: row.start]) for row in rows]
        completions = [torch.tensor(row.ids[row.start :]) for row in rows]
        advantages = pad([torch.tensor(row.weights[row.start :]) for row in rows])
        episodes = grpo.groups * grpo.generations * self.accelerator.num_processes
        batch = {
            "prompt_ids": pad(prompts, padding, "left"),
            "prompt_mask": pad([torch.ones_like(part) for part in prompts], 0, "left"),
            "completion_ids": pad(completions, padding),
            "completion_mask": pad([torch.ones_like(part) for part in completions]),
            "advantages": advantages,
            "tool_mask": (advantages != 0).long(),
            "num_items_in_batch": torch.tensor(float(episodes)),
        }
        if sampled is not None:
            aligned = [torch.tensor(row.aligned(sampled)[row.start :]) for row in rows]
            batch["sampling_per_token_logps"] = pad(aligned)
        batch = {name: tensor.to(self.accelerator.device) for name, tensor in batch.items()}
        self._scored = torch.cat([0 * batch["prompt_mask"], batch["tool_mask"]], dim=1).bool()
        if self.beta:
            ids = torch.cat([batch["prompt_ids"], batch["completion_ids"]], dim=1)
            mask = torch.cat([batch["prompt_mask"], batch["completion_mask"]], dim=1)
            last = advantages.shape[1]
            with torch.no_grad(), swapped_in(self._reference):
                found = self._get_per_token_logps_and_entropies(self.model, ids, mask, last)
            batch["ref_per_token_logps"] = found[0]
        return batch

    def _get_per_token_logps_and_entropies(
        self, model: Any, ids: torch.Tensor, mask: torch.Tensor, last: int, **options: Any
    ) -> Any:
        if not reads_trees(self.model):
            return super()._get_per_token_logps_and_entropies(model, ids, mask, last, **options)
        logprobs = tree_logprobs(model, ids, mask.bool(), self._scored, self.temperature)[:, -last:]
        # The entropy is only logged, so the sampled tokens' surprisal serves as its estimate.
        return logprobs, -logprobs.detach(), None


def _unused(**_: Any) -> list[float]:
    raise AssertionError("rewards come from the environment")
