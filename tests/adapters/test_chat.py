import json

import pytest
from datasets import Dataset
from trl import is_conversational

import scrubgym
from scrubgym.adapters.chat import conversations
from scrubgym.agents.endpoint import Endpoint
from scrubgym.agents.openai import RemoteModel
from scrubgym.envs.registry import Source
from scrubgym.runs.evaluation import evaluate
from scrubgym.runs.plan import Plan
from scrubgym.runs.rollout import Rollout, rollout
from scrubgym.runs.trace import Trace
from tests.agents.providers import choice
from tests.endpoint import endpoint


@pytest.fixture
def run(tmp_path):
    sources = (Source("repair_easy"), Source("easy_missing_values"))
    evaluate(Plan(sources=sources, agents=("random", "oracle"), episodes=2), tmp_path / "run")
    return tmp_path / "run"


def test_an_exported_conversation_is_the_episode_that_was_played(run, cli, tmp_path):
    out = tmp_path / "chat.jsonl"
    assert cli("export", run, "-o", out, "--agent", "oracle").stdout.startswith("4 rows")
    for row in Dataset.from_json(str(out), cache_dir=str(tmp_path / "cache")):
        assert is_conversational(row)
        system, *turns = (message["content"] for message in row["messages"])
        env = scrubgym.make(row["task"])
        step = env.reset(row["seed"], row["split"])
        for seen, written in zip(turns[::2], turns[1::2], strict=True):
            assert seen == step.text
            step = env.step(written)
        assert (system, step.success) == (env.instructions, True)


def test_per_step_rows_hold_one_exchange_each(run, cli, tmp_path):
    cli("export", run, "-o", tmp_path / "steps.jsonl", "--per-step", "--successes")
    rows = [json.loads(line) for line in (tmp_path / "steps.jsonl").read_text().splitlines()]
    assert {(len(row["messages"]), row["success"]) for row in rows} == {(3, True)}


def test_an_export_never_overwrites_its_own_traces(run, cli):
    before = (run / "traces.jsonl").read_bytes()
    assert cli("export", run, "-o", run / "traces.jsonl").returncode == 2
    assert (run / "traces.jsonl").read_bytes() == before


def test_the_export_holds_the_very_messages_that_the_model_was_sent():
    with endpoint(
        "SELECT count(*) FROM t", choice("length", content="UPDATE t"), "submit"
    ) as served:
        model = RemoteModel("scripted", Endpoint(API_BASE_URL=served.url))
        [played] = rollout([Rollout(scrubgym.make("sql_easy"), "model", 0)], model)
    trace = Trace.model_validate_json(played.model_dump_json())
    sent = [request["messages"] for request in served.requests]
    [whole] = conversations([trace])
    assert whole["messages"] == [*sent[2], {"role": "assistant", "content": "submit"}]
    assert [row["messages"][:-1] for row in conversations([trace], per_step=True)] == sent
