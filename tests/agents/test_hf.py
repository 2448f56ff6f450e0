import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

import scrubgym
from scrubgym.agents import hf
from scrubgym.agents.base import Turn
from scrubgym.agents.conversation import Conversation, Exchange, Reply
from scrubgym.agents.hf import LocalModel
from scrubgym.agents.models import load_model_agent
from scrubgym.agents.prefixes import ATTENTION, PrefixTree, reads_trees
from scrubgym.agents.tokens import ChatEncoder
from scrubgym.errors import ScrubgymError
from scrubgym.runs.rollout import Rollout, rollout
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
        prompt = torch.tensor([ChatEncoder(tokenizer).prompt(turn.conversation)])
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
    prompt = ChatEncoder(tokenizer).prompt(Conversation("Reply.", f"city: {tokenizer.eos_token}go"))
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


def converse(model, seeds=(0,)):
    return list(rollout((Rollout(scrubgym.make("sql_easy"), "", seed) for seed in seeds), model))


def test_an_episode_is_one_sequence_that_holds_the_very_tokens_sampled(folder, tokenizer):
    stock = AutoModelForCausalLM.from_pretrained(folder)
    for trace in converse(agent(folder, temperature=1.0), seeds=(0, 1)):
        *_, last = trace.prompts()
        ids, written = ChatEncoder(tokenizer).sequence(*last)
        ids, written = torch.tensor(ids), torch.tensor(written)
        logprobs = stock(ids[None]).logits[0, :-1].log_softmax(-1).gather(1, ids[1:, None])
        sampled = [logprob for step in trace.steps for logprob in step.logprobs]
        assert len(trace.steps) > 1
        assert logprobs[written[1:], 0].tolist() == pytest.approx(sampled, abs=1e-3)


def test_the_tree_computes_no_turn_twice_even_when_it_is_pruned(folder, monkeypatch):
    monkeypatch.setattr(hf, "_CACHE_BYTES", 2**20)
    model, computed = agent(folder, temperature=1.0), []
    model._model.register_forward_pre_hook(
        lambda _, __, given: computed.append(given["position_ids"].count_nonzero()),
        with_kwargs=True,
    )
    [trace] = converse(model)
    last = trace.steps[-1]
    assert model._capacity // 2 < trace.steps[-2].prompt_tokens
    assert sum(computed) < last.prompt_tokens + 2 * last.completion_tokens


def test_a_conversation_that_outgrows_the_context_is_shortened(folder, tokenizer):
    [whole] = converse(agent(folder))
    room = whole.steps[2].prompt_tokens
    model = AutoModelForCausalLM.from_pretrained(folder, max_position_embeddings=room + 6)
    [trace] = converse(LocalModel(model, tokenizer, max_tokens=6))
    assert [bool(step.omitted) for step in trace.steps] == [False, False, False, True]
    lengths = [len(ChatEncoder(tokenizer).prompt(prompt)) for prompt, _ in trace.prompts()]
    assert lengths == [step.prompt_tokens for step in trace.steps]
    assert max(lengths) <= room


def test_a_conversation_is_encoded_as_a_real_template_would():
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    cut = Reply("", token_ids=(*tokenizer.encode("UPDATE t"),), partial="UPDATE t")
    history = Exchange("3 rows", Reply("SELECT 1")), Exchange("1", cut)
    conversation = Conversation("Repair.", "error", history)
    stock = tokenizer.apply_chat_template(conversation.messages(), add_generation_prompt=True)
    assert list(ChatEncoder(tokenizer).prompt(conversation)) == stock["input_ids"]


@pytest.mark.parametrize("on_system", ["{{ raise_exception('No system role') }}", ""])
def test_a_template_with_no_system_role_gets_the_instructions_from_the_user(folder, on_system):
    template = (
        "{% for m in messages %}{% if m.role == 'system' %}" + on_system + "{% else %}"
        "[{{ m.content }}]{% endif %}{% endfor %}"
    )
    tokenizer = AutoTokenizer.from_pretrained(folder, chat_template=template)
    tokenizer.chat_template = template
    prompt = ChatEncoder(tokenizer).prompt(Conversation("Reply.", "gap"))
    assert tokenizer.decode(prompt) == "[Reply.\n\ngap]"


def test_threads_may_load_and_share_a_model(folder, monkeypatch):
    monkeypatch.setenv("SCRUBGYM_PREFIX_TREE", "1")
    with ThreadPoolExecutor(4) as threads:
        loaded = list(threads.map(lambda _: load_model_agent(f"hf:{folder}", 1.0, 6), range(2)))
        shared = threads.map(lambda turn: loaded[0].act([turn])[0], TURNS)
        assert actions(shared) == actions(loaded[1].act(TURNS))
    assert reads_trees(loaded[0]._model)


def test_by_default_attention_is_the_models_own_and_a_setting_limits_the_reply(folder, monkeypatch):
    monkeypatch.setenv("API_MAX_TOKENS", "3")
    monkeypatch.delenv("SCRUBGYM_PREFIX_TREE", raising=False)
    model = load_model_agent(f"hf:{folder}")
    [reply] = model.act(TURNS[:1])
    assert not reads_trees(model._model)
    assert (reply.completion_tokens, reply.finish_reason, reply.action) == (3, "length", "")


@contextmanager
def served_by_transformers(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--device", "cpu"]
    command += ["--host", address[0], "--port", str(address[1])]
    with subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as server:
        try:
            while not answers(address):
                assert server.poll() is None, "the server did not start"
                time.sleep(0.1)
            yield "http://{}:{}/v1".format(*address)
        finally:
            server.terminate()


def answers(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def test_a_real_server_holds_the_same_conversation_as_the_local_model(folder, monkeypatch):
    with served_by_transformers(folder) as url:
        monkeypatch.setenv("API_BASE_URL", url)
        monkeypatch.setenv("API_KEY", "none")
        [remote] = converse(load_model_agent(f"openai:{folder}", max_tokens=6))
    [local] = converse(agent(folder))
    assert remote.messages()[:4] == local.messages()[:4]
    assert remote.steps[0].prompt_tokens == local.steps[0].prompt_tokens
    assert remote.incomplete_replies() == {"length": 4}
    assert remote.steps[-1].prompt_tokens > remote.steps[0].prompt_tokens
