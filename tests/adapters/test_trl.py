import inspect
import json

import pytest
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM
from trl import GRPOConfig
from trl.chat_template_utils import qwen3_chat_template

import scrubgym
from examples.trl_tools import train
from scrubgym.adapters.trl import TableTools, episode_return, prompts


def test_the_only_tool_is_the_action():
    public = [n for n, _ in inspect.getmembers(TableTools, inspect.isfunction) if n[0] != "_"]
    assert public == ["act", "reset"]


def test_walking_away_from_damage_pays_no_better_than_submitting_it():
    submitted, left = TableTools(), TableTools()
    for tools in (submitted, left):
        tools.reset("repair_easy", 0)
        tools.act(f"run drop_rows rows={list(range(20))}")
    assert submitted.act("submit") == submitted.act("submit") == "The episode is over."
    done, abandoned = episode_return([submitted, left])
    assert abandoned <= done < -0.05


def test_a_row_names_its_corpus_and_the_opening_holds_the_instructions(corpus):
    [row] = prompts("sql_easy", [3], "test", corpus)
    env = scrubgym.make("sql_easy", corpus=corpus)
    assert TableTools().reset(**row) == f"{env.instructions}\n\n{env.reset(3, 'test').text}"


def test_grpo_trainer_plays_sql_by_the_tool_and_is_paid_for_what_it_did(tmp_path):
    env = scrubgym.make("sql_easy")
    env.reset(seed=4)
    repair = next(env.episode.oracle())
    arguments = json.dumps({"name": "act", "arguments": {"action": repair}})
    written = f"<tool_call>\n{arguments}\n</tool_call><|im_end|>"
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer.chat_template = qwen3_chat_template
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **shape))
    # A random model calls no tool, so each token of one call is made certain after those before it.
    lead, call = tokenizer.encode("assistant\n"), tokenizer.encode(written)
    bias = [[[*lead, *call[: n + 1]], 100.0] for n in range(len(call))]
    config = GRPOConfig(
        tmp_path,
        use_cpu=True,
        bf16=False,
        max_steps=1,
        logging_steps=1,
        num_generations=2,
        per_device_train_batch_size=2,
        max_completion_length=200,
        max_tool_calling_iterations=1,
        generation_kwargs={"sequence_bias": bias},
        save_strategy="no",
        report_to="none",
    )
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "model")
    logs = train(str(tmp_path / "model"), range(4, 5), config)

    step = env.step(repair)
    while not step.done:
        step = env.step("")
    assert step.metrics["outcome"] > 0.9
    assert logs[0]["reward"] == pytest.approx(step.reward, abs=1e-6)
