"""How many times faster a model plays and learns `sql_easy` over a prefix tree than without."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

import scrubgym
from scrubgym.agents.hf import LocalModel
from scrubgym.agents.weights import load
from scrubgym.runs.rollout import Rollout, rollout
from scrubgym.runs.workers import Workers
from scrubgym.train import phase
from scrubgym.train.config import load_config
from scrubgym.train.demonstrations import demonstrate, examples
from scrubgym.train.learner import make_learner
from scrubgym.train.sft import WarmupTrainer

ADAPTER = str(Path(__file__).parents[1] / "models/sql")


def _playing(prefix_tree: bool, seeds: int, samples: int) -> float:
    agent = LocalModel(*load(ADAPTER, prefix_tree), temperature=1.0)
    episodes = [
        Rollout(scrubgym.make("sql_easy"), "model", seed, sample=sample)
        for seed in range(seeds)
        for sample in range(samples)
    ]
    began = time.process_time()
    list(rollout(episodes, agent))
    return time.process_time() - began


def _learning(prefix_tree: bool, steps: int) -> float:
    config = load_config(
        "cpu",
        env="sql",
        model={"prefix_tree": prefix_tree},
        warmup={"examples": 8 * steps, "batch": 8, "curriculum": {}, "abridged": 0},
        validation={"tables": 0},
    )
    shown = examples(demonstrate(config, Workers(), lambda done, total: None), config)
    learner = make_learner(config.model.name, config.model, config.seed)
    with TemporaryDirectory() as folder:
        trainer = WarmupTrainer(*learner, shown, config, Path(folder))
        return phase.seconds(phase.run(trainer, Path(folder), lambda done, total: None))


def playing(seeds: int, samples: int) -> float:
    """An evaluation has one sample of each seed, and GRPO has several."""
    torch.set_num_threads(1)
    return _playing(False, seeds, samples) / _playing(True, seeds, samples)


def learning(steps: int = 2) -> float:
    torch.set_num_threads(1)
    return _learning(False, steps) / _learning(True, steps)
