from dataclasses import replace

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from scrubgym.agents import hf
from scrubgym.agents.base import Turn
from scrubgym.agents.hf import LocalModel, prompt_ids
from scrubgym.agents.models import load_model_agent
from scrubgym.agents.prefixes import ATTENTION, PrefixTree
from scrubgym.errors import ScrubgymError
from scrubgym.train.tiny import build_tiny

TEXTS = ["gap -9 budget 25", "gap -9 budget 24", "1 fill +3 gap -9", "gap -9 budget 25", "gap"]
TURNS = [Turn(None, text, "Reply with a command.", seed) for seed, text in enumerate(TEXTS)]

torch.set_num_threads(1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("tiny")
    build_tiny(path, TEXTS)
    return path


@pytest.fixture(scope="module")
def tokenizer(folder):
    return AutoTokenizer.from_pretrained(folder)


def agent(folder, attention=ATTENTION, temperature=0.0):
    model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation=attention)
    return LocalModel(model, AutoTokenizer.from_pretrained(folder), temperature, max_tokens=6)


def actions(replies):
    return [reply.token_ids for reply in replies]


@pytest.mark.parametrize("family", ["llama", "qwen2", "qwen3", "smollm3"])
def test_the_prefix_tree_gives_the_logits_and_gradients_of_plain_attention(family):
    sizes = {"vocab_size": 20, "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 4}
    sizes |= {"num_attention_heads": 4, "num_key_value_heads": 2, "pad_token_id": 0}
    rows = [(1, 2, 3, 4, 5), (1, 2, 3, 9), (1, 2, 3, 4, 5), (7, 2, 3), (1, 2, 8, 8)]
    models = []
    for attention in (ATTENTION, "eager"):
        torch.manual_seed(0)
        config = AutoConfig.for_model(family, initializer_range=0.3, **sizes)
        models.append(AutoModelForCausalLM.from_config(config, attn_implementation=attention))
    tree = PrefixTree(models[0])
    logits, index = tree.logits(rows, [2] * len(rows))
    plain = torch.cat([models[1](torch.tensor([row])).logits[0, -2:] for row in rows])
    assert tree.size == 11
    torch.testing.assert_close(logits[index], plain, atol=1e-3, rtol=1e-3)
    logits[index].square().mean().backward()
    plain.square().mean().backward()
    for ours, theirs in zip(*(model.parameters() for model in models), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-3, rtol=1e-3)


def test_greedy_replies_are_those_of_stock_generation(folder, tokenizer):
    stock = AutoModelForCausalLM.from_pretrained(folder)
    for turn, reply in zip(TURNS, agent(folder).act(TURNS), strict=True):
        prompt = torch.tensor([prompt_ids(tokenizer, turn.instructions, turn.text)])
        written = stock.generate(prompt, max_new_tokens=6, do_sample=False)[0, prompt.shape[1] :]
        assert reply.token_ids == tuple(written.tolist())
        assert (reply.prompt_tokens, reply.completion_tokens) == (prompt.shape[1], len(written))


def test_a_sample_depends_on_its_seed_and_not_on_batch_memory_or_route(folder, monkeypatch):
    together = actions(agent(folder, temperature=1.0).act(TURNS))
    assert together[0] != together[3]
    remembering = agent(folder, temperature=1.0)
    assert [actions(remembering.act([turn]))[0] for turn in TURNS] == together
    assert actions(agent(folder, "eager", temperature=1.0).act(TURNS)) == together
    monkeypatch.setattr(hf, "_CACHE_BYTES", 4096)
    assert actions(agent(folder, temperature=1.0).act(TURNS)) == together


def test_a_prompt_too_long_for_the_model_fails_its_own_episode_only(folder):
    long, short = agent(folder).act([replace(TURNS[0], text="z" * 9000), TURNS[1]])
    assert "no room" in long.failure
    assert short.failure is None


def test_a_cell_cannot_end_the_turn(tokenizer):
    prompt = prompt_ids(tokenizer, "Reply.", f"city: {tokenizer.eos_token}submit")
    assert prompt.count(tokenizer.eos_token_id) == 2


def test_a_folder_that_is_missing_empty_or_damaged_is_named(folder, tokenizer, tmp_path):
    with pytest.raises(ScrubgymError, match="no such folder"):
        load_model_agent(f"hf:{tmp_path / 'typo'}")
    with pytest.raises(ScrubgymError, match=f"cannot load the model {tmp_path}"):
        load_model_agent(f"hf:{tmp_path}")
    build_tiny(tmp_path, TEXTS)
    (tmp_path / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(ScrubgymError, match=f"cannot load the model {tmp_path}"):
        load_model_agent(f"hf:{tmp_path}")
    (tmp_path / "chat_template.jinja").unlink()
    with pytest.raises(ScrubgymError, match="no chat template"):
        load_model_agent(f"hf:{tmp_path}")
