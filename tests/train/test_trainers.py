from collections import Counter
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
import torch
from transformers import AutoModelForCausalLM

from scrubgym.agents.conversation import Conversation, Exchange, Reply
from scrubgym.agents.hf import LocalModel
from scrubgym.agents.tokens import ChatEncoder
from scrubgym.envs.registry import make
from scrubgym.errors import ScrubgymError
from scrubgym.runs.rollout import replay
from scrubgym.train.credit import decisions
from scrubgym.train.grpo import EpisodeTrainer
from scrubgym.train.instances import HELD_OUT, Instances
from scrubgym.train.learner import evaluating, load_adapter, make_learner
from scrubgym.train.rollouts import RolloutCollector
from scrubgym.train.rows import pack
from scrubgym.train.sft import WarmupTrainer
from scrubgym.train.vllm import vllm_options

PLAIN = {"prefix_tree": False}


@pytest.fixture
def learner(smoke):
    model, tokenizer = make_learner(str(smoke.out / "tiny"), smoke.config.model, seed=0)
    load_adapter(model, smoke.out / "warmup")
    return model, tokenizer


def episode_trainer(learner, config, folder, collector=None, limit=12):
    collector = collector or RolloutCollector(Instances(config))
    return EpisodeTrainer(*learner, collector, config, folder, limit)


def test_replies_share_a_row_only_where_one_is_in_the_prompt_of_the_other():
    rows = pack(
        [((1,), (2,), 0.5), ((1, 2, 3), (4,), -1.0), ((1, 2, 3), (5,), 2.0), ((6,), (7,), 1)]
    )
    assert [(row.ids, row.weights) for row in rows] == [
        ((1, 2, 3, 4), [0, 0.5, 0, -1]),
        ((1, 2, 3, 5), [0, 0, 0, 2]),
        ((6, 7), [0, 1]),
    ]


def test_the_warm_up_loss_covers_each_action_and_its_end_and_nothing_else(smoke, learner, tmp_path):
    model, tokenizer = learner
    first = Conversation("Play.", "gap -9\nbudget 25"), Reply("apply 1")
    second = Conversation("Play.", "gap +2", (Exchange(first[0].text, first[1]),)), Reply("submit")
    shown = [(first, second), (second,), (first,)]
    trainer = WarmupTrainer(model, tokenizer, shown, smoke.config, tmp_path)
    batch = trainer.data_collator(list(trainer.train_dataset))
    scored = [tokenizer.decode(row[row != -100]) for row in batch["labels"]]
    assert scored == ["apply 1<|end|>submit<|end|>", "submit<|end|>", "apply 1<|end|>"]
    loss = trainer.compute_loss(model, batch, num_items_in_batch=(batch["labels"] != -100).sum())
    stock = AutoModelForCausalLM.from_pretrained(smoke.out / "warmup")
    assert loss.item() == pytest.approx(stock(**batch).loss.item(), rel=0.03)


def test_a_group_shares_its_instance_and_plays_what_the_model_wrote(smoke, learner, tmp_path):
    _, tokenizer = learner
    groups = episode_trainer(learner, smoke.config, tmp_path).play()
    instances = [{(t.task, t.split, t.seed, t.content_hash) for t in group} for group in groups]
    assert [len(group) for group in groups] == [4, 4]
    assert [len(shared) for shared in instances] == [1, 1]
    assert instances[0] != instances[1]
    assert len({tuple(step.action for step in trace.steps) for trace in groups[0]}) > 1
    for trace in (*groups[0], *groups[1]):
        assert (trace.task, trace.split) == ("task_0_tutorial", "train")
        assert trace.seed >= HELD_OUT
        written = [tokenizer.decode(s.token_ids, skip_special_tokens=True) for s in trace.steps]
        assert written == [step.reply.text for step in trace.steps]
        alone = replay(trace, make(trace.task))
        assert [(s.text, s.reward) for s in alone.steps] == [
            (s.text, s.reward) for s in trace.steps
        ]


@dataclass(frozen=True)
class Paying(RolloutCollector):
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


@pytest.mark.parametrize(("kind", "rate"), [("AdamW", 0.001), ("Muon", 0.004)])
def test_a_rewarded_action_becomes_likelier(kind, rate, learner, unevaluated, tmp_path):
    instances = Instances(unevaluated())

    def openings():
        [group] = Paying(instances).play(
            LocalModel(*learner, 1.0, 12), [("task_0_tutorial", 0)], 128
        )
        return Counter(trace.steps[0].token_ids for trace in group if not trace.steps[0].error)

    _, (runner_up, before) = openings().most_common(2)
    grpo = {"steps": 16, "generations": 32, "learning_rate": rate, "credit": "forks"}
    config = unevaluated(grpo=grpo | {"optimizer": kind.lower()}, tasks=["task_0_tutorial"])
    trainer = episode_trainer(learner, config, tmp_path, Paying(instances, prized=runner_up))
    trainer.train()
    assert isinstance(trainer.optimizer.optimizer, getattr(torch.optim, kind))
    assert openings()[runner_up] > before + 25


def test_the_curriculum_picks_the_level(learner, unevaluated, tmp_path):
    curriculum = {"threshold": 0, "window": 2, "review": 0}
    config = unevaluated(curriculum=curriculum, grpo={"steps": 1, "generations": 2})
    trainer = episode_trainer(learner, config, tmp_path)
    trainer.train()
    assert {group[0].task for group in trainer.play()} == {"task_1_easy"}


def first_gradient(trainer):
    """A step's episodes, and the gradient that the trainer takes from them."""
    groups = trainer.play()
    trainer.play = lambda: groups
    trainer.current_gradient_accumulation_steps = 1
    trainer.training_step(trainer.model, None)
    return groups, gradient(trainer.model)


def gradient(model):
    found = torch.cat([p.grad.flatten() for p in model.parameters() if p.requires_grad])
    model.zero_grad()
    return found


@pytest.mark.parametrize(("prefix_tree", "checkpointing"), [(True, False), (False, True)])
def test_a_conversations_gradient_is_that_of_its_sampled_tokens_alone(
    sql_run, prefix_tree, checkpointing, tmp_path, monkeypatch
):
    monkeypatch.setattr("scrubgym.agents.weights._fast_at_bfloat16", lambda: False)
    options = {"prefix_tree": prefix_tree, "checkpointing": checkpointing}
    settings = sql_run.config.model.model_copy(update=options)
    # This model often submits at once, so it takes many rollouts to hold a long conversation.
    grpo = sql_run.config.grpo.model_copy(update={"kl": 0.0, "batch": 3, "generations": 32})
    config = sql_run.config.model_copy(update={"model": settings, "grpo": grpo})
    model, tokenizer = make_learner(str(sql_run.out / "tiny"), settings, seed=0)
    load_adapter(model, sql_run.out / "warmup")
    [group], found = first_gradient(episode_trainer((model, tokenizer), config, tmp_path, limit=5))

    plain, _ = make_learner(str(sql_run.out / "tiny"), settings.model_copy(update=PLAIN), seed=0)
    load_adapter(plain, sql_run.out / "warmup")
    judged = decisions(group, grpo)
    assert any(len(decision.prompt.history) > 1 for decision in judged)
    sampled = {step.token_ids: step.logprobs for trace in group for step in trace.steps[:1]}
    for decision in judged:
        prompt, tokens = ChatEncoder(tokenizer).prompt(decision.prompt), decision.tokens
        logits = plain(torch.tensor([prompt + tokens])).logits[0, len(prompt) - 1 : -1]
        logprobs = logits.log_softmax(-1)[range(len(tokens)), tokens]
        if not decision.prompt.history:
            assert logprobs.tolist() == pytest.approx(sampled[tokens], abs=1e-3)
        (-decision.advantage * logprobs.sum() / len(group)).backward()
    expected = gradient(plain)
    assert (found - expected).norm() < 1e-3 * expected.norm()


def test_a_rollout_does_not_change_the_gradient_of_a_four_bit_model(smoke):
    settings = smoke.config.model.model_copy(update=PLAIN | {"four_bit": True})
    model, _ = make_learner(str(smoke.out / "tiny"), settings, seed=0)
    ids = torch.arange(5, 25)[None]
    model.train()(ids, labels=ids).loss.backward()
    before = gradient(model)
    with evaluating(model), torch.no_grad():
        model(ids)
    model(ids, labels=ids).loss.backward()
    assert before.any() and gradient(model).equal(before)


def test_vllm_options_reach_trl_and_its_engine_plays_the_episodes(learner, unevaluated, tmp_path):
    """vLLM needs a GPU, so an engine that always says `submit` or `undo` stands in for it."""
    options = {
        "vllm_gpu_memory_utilization": 0.2,
        "vllm_importance_sampling_mode": "token_truncate",
    }
    config = unevaluated(grpo={"vllm": options, "groups": 1, "kl": 0})
    trainer = episode_trainer(learner, config, tmp_path)
    assert trainer.args.vllm_gpu_memory_utilization == 0.2
    said = [ChatEncoder(learner[1]).reply(Reply(text)) for text in ("submit", "undo")]
    synced = []

    def gradient_when_sampled_at(logprob):
        def generate(prompts, images, num_generations):
            replies = [list(said[number % 2]) for number in range(len(prompts))]
            return prompts, replies, [[[logprob]] * len(reply) for reply in replies], None, None

        engine = SimpleNamespace(generate=generate, sync_weights=lambda: synced.append(True))
        trainer = episode_trainer(learner, config, tmp_path)
        trainer.use_vllm, trainer.vllm_generation = True, engine
        [group], found = first_gradient(trainer)
        assert {step.action for trace in group for step in trace.steps} == {"submit", "undo"}
        return found.norm()

    # TRL corrects for the sampler: tokens that the model finds less likely than it did count less.
    assert 0 < gradient_when_sampled_at(0.0) < gradient_when_sampled_at(-50.0) / 2
    assert len(synced) == 2
    with pytest.raises(ScrubgymError, match="vllm_speed: TRL has no such option"):
        vllm_options(unevaluated(grpo={"vllm": {"vllm_speed": 1}}).grpo)
