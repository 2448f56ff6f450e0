"""GRPO on `sql_easy`, played through tool calls: python examples/trl_tools.py MODEL [CORPUS]"""

import sys
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from scrubgym.adapters.trl import TableTools, episode_return, prompts


def train(
    model: str, seeds: range, config: GRPOConfig, corpus: str | None = None
) -> list[dict[str, Any]]:
    trainer = GRPOTrainer(
        model,
        args=config,
        train_dataset=Dataset.from_list(prompts("sql_easy", seeds, corpus=corpus)),
        environment_factory=TableTools,
        reward_funcs=episode_return,
    )
    trainer.train()
    return list(trainer.state.log_history)


if __name__ == "__main__":
    settings = GRPOConfig("runs/tools", max_completion_length=4096)
    train(sys.argv[1], range(1000), settings, *sys.argv[2:3])
