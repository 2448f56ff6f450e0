"""GRPO on `repair_easy`, played through tool calls: python examples/trl_tools.py MODEL"""

import sys
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from scrubgym.adapters.trl import TableTools, episode_return, prompts


def train(model: str, seeds: range, config: GRPOConfig) -> list[dict[str, Any]]:
    trainer = GRPOTrainer(
        model,
        args=config,
        train_dataset=Dataset.from_list(prompts("repair_easy", seeds)),
        environment_factory=TableTools,
        reward_funcs=episode_return,
    )
    trainer.train()
    return list(trainer.state.log_history)


if __name__ == "__main__":
    train(sys.argv[1], range(1000), GRPOConfig("runs/tools", max_completion_length=4096))
