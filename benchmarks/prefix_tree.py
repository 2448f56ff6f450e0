"""How many times faster a local model plays `sql_easy` over a prefix tree than by `generate`."""

import time

import torch

import scrubgym
from scrubgym.agents.hf import LocalModel
from scrubgym.agents.weights import load
from scrubgym.runs.rollout import Rollout, rollout

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REPLY_TOKENS = 24


def _seconds(prefix_tree: bool, seeds: int, samples: int) -> float:
    agent = LocalModel(*load(MODEL, prefix_tree), temperature=1.0, max_tokens=REPLY_TOKENS)
    episodes = [
        Rollout(scrubgym.make("sql_easy"), "model", seed, sample=sample)
        for seed in range(seeds)
        for sample in range(samples)
    ]
    began = time.process_time()
    list(rollout(episodes, agent))
    return time.process_time() - began


def measure(seeds: int = 4, samples: int = 1) -> float:
    """An evaluation has one sample of each seed, and GRPO has several."""
    torch.set_num_threads(1)
    return _seconds(False, seeds, samples) / _seconds(True, seeds, samples)
