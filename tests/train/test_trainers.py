from collections import Counter
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from transformers import AutoModelForCausalLM

from scrubgym.agents.base import Reply
from scrubgym.agents.hf import LocalModel
from scrubgym.envs.registry import make
from scrubgym.runs.rollout import replay
from scrubgym.train.arena import Arena
from scrubgym.train.demonstrations import Example
from scrubgym.train.grpo import EpisodeTrainer
from scrubgym.train.learner import load_adapter, make_learner
from scrubgym.train.seeds import HELD_OUT
from scrubgym.train.sft import WarmupTrainer


@pytest.fixture
def learner(smoke):
    model, tokenizer = make_learner(str(smoke.out / "tiny"), smoke.config.model, seed=0)
    load_adapter(model, smoke.out / "warmup")
    return model, tokenizer


def test_the_warm_up_loss_covers_the_action_and_its_end_and_nothing_else(smoke, learner, tmp_path):
    model, tokenizer = learner
    shown = [Example("gap -9\nbudget 25", "apply 1"), Example("gap +2", "submit")]
    trainer = WarmupTrainer(model, tokenizer, shown, smoke.config, tmp_path)
    batch = trainer.data_collator(list(trainer.train_dataset))
    scored = [tokenizer.decode(row[row != -100]) for row in batch["labels"]]
    assert scored == [example.action + tokenizer.eos_token for example in shown]
    loss = trainer.compute_loss(model, batch, num_items_in_batch=(batch["labels"] != -100).sum())
    stock = AutoModelForCausalLM.from_pretrained(smoke.out / "warmup")
    assert loss.item() == pytest.approx(stock(**batch).loss.item(), rel=0.03)


def test_a_group_shares_its_instance_and_plays_what_the_model_wrote(smoke, learner, tmp_path):
    model, tokenizer = learner
    groups = EpisodeTrainer(model, tokenizer, Arena(None), smoke.config, tmp_path).play()
    instances = [{(t.task, t.split, t.seed, t.content_hash) for t in group} for group in groups]
    assert [len(group) for group in groups] == [4, 4]
    assert [len(shared) for shared in instances] == [1, 1]
    assert instances[0] != instances[1]
    assert len({tuple(step.action for step in trace.steps) for trace in groups[0]}) > 1
    for trace in (*groups[0], *groups[1]):
        assert (trace.task, trace.split) == ("task_0_tutorial", "train")
        assert trace.seed >= HELD_OUT
        written = [tokenizer.decode(s.token_ids, skip_special_tokens=True) for s in trace.steps]
        assert written == [step.action for step in trace.steps]
        alone = replay(trace, make(trace.task))
        assert [(s.text, s.reward) for s in alone.steps] == [
            (s.text, s.reward) for s in trace.steps
        ]


@dataclass(frozen=True)
class Paying(Arena):
    """Real episodes that are submitted after the model's opening, of which one earns a prize."""

    prized: tuple[int, ...] = ()

    def play(self, agent, instances, samples):
        def act(turns):
            late = turns[0].observation.step_number
            return [Reply("submit")] * len(turns) if late else agent.act(turns)

        groups = super().play(SimpleNamespace(act=act, batch_size=128), instances, samples)
        for step in (trace.steps[0] for group in groups for trace in group):
            step.reward = float(step.token_ids == self.prized)
        return groups


def test_a_rewarded_action_becomes_likelier(learner, unevaluated, tmp_path):
    def openings():
        [group] = Paying(None).play(LocalModel(*learner, 1.0, 12), [("task_0_tutorial", 0)], 128)
        return Counter(trace.steps[0].token_ids for trace in group if not trace.steps[0].error)

    _, (runner_up, before) = openings().most_common(2)
    grpo = {"steps": 16, "generations": 32, "learning_rate": 0.001, "credit": "forks"}
    config = unevaluated(grpo=grpo, tasks=["task_0_tutorial"], validation={"every": 17})
    EpisodeTrainer(*learner, Paying(None, prized=runner_up), config, tmp_path).train()
    assert openings()[runner_up] > before + 25


def test_the_curriculum_picks_the_level(learner, unevaluated, tmp_path):
    curriculum = {"threshold": 0, "window": 2, "review": 0}
    config = unevaluated(curriculum=curriculum, grpo={"steps": 1})
    trainer = EpisodeTrainer(*learner, Arena(None), config, tmp_path)
    trainer.train()
    assert {group[0].task for group in trainer.play()} == {"task_1_easy"}
