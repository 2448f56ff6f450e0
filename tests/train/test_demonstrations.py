import random
import re
from statistics import fmean

import pytest
from distributed import LocalCluster

from scrubgym.envs.registry import Source, find
from scrubgym.errors import ScrubgymError
from scrubgym.runs.evaluation import evaluate
from scrubgym.runs.plan import Plan
from scrubgym.runs.trace import read_traces
from scrubgym.runs.workers import Workers
from scrubgym.train.demonstrations import demonstrate, examples
from scrubgym.train.instances import HELD_OUT, Instances

EPISODE = find("task_1_easy").episode


@pytest.fixture
def traces(smoke):
    return list(read_traces(smoke.out / "warmup.jsonl"))


def pairs(traces, config):
    """Each single-step example as its observation and its action."""
    return [(prompt.text, reply.text) for [(prompt, reply)] in examples(traces, config)]


def taught(view):
    observation = EPISODE.observation_model.model_validate(view.observation)
    return EPISODE.policies["heuristic"](observation, random.Random(0))


def test_the_episodes_are_of_every_level_and_of_no_held_out_seed(traces, smoke):
    assert {trace.task for trace in traces} == set(smoke.config.tasks)
    assert all(trace.split == "train" and trace.seed >= HELD_OUT for trace in traces)


def test_a_detour_is_played_but_the_teacher_is_what_is_taught(traces, unevaluated):
    decisions = [decision for trace in traces for decision in trace.decisions()]
    assert 0.05 < fmean(step.action != taught(view) for view, step in decisions) < 0.25
    lessons = {view.text: taught(view) for view, _ in decisions}
    strict = pairs(traces, unevaluated(warmup={"variety": {}, "epochs": 1}))
    assert len(dict(strict)) == len(strict) == 160
    assert all(action == lessons[text] for text, action in strict)
    varied = pairs(traces, unevaluated(warmup={"variety": {"random": 0.2}}))
    assert 0.12 < fmean(action != lessons[text] for text, action in varied) < 0.24


def test_the_draws_of_an_observation_lie_together_and_epochs_differ_in_order(traces, unevaluated):
    shown = pairs(traces, unevaluated(warmup={"draws": 3, "epochs": 2}))
    texts = [text for text, _ in shown]
    assert texts[0::3] == texts[1::3] == texts[2::3]
    first, second = texts[:480:3], texts[480::3]
    assert first != second and sorted(first) == sorted(second) == sorted(set(texts))
    assert any(a != b for a, b in zip(shown[0::3], shown[1::3], strict=True))


def test_a_cluster_plays_the_same_episodes(traces, smoke):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster:
        workers = Workers(cluster=cluster.scheduler_address)
        assert demonstrate(smoke.config, workers, lambda done, total: None) == traces


@pytest.fixture
def conversations(sql_run):
    traces = list(read_traces(sql_run.out / "warmup.jsonl"))
    return traces, examples(traces, sql_run.config)


def test_the_easier_task_is_taught_first(conversations):
    traces, shown = conversations
    openings = {trace.start.text: trace.task for trace in traces}
    first = [(prompt.history or [prompt])[0].text for (prompt, _), *_ in shown]
    assert ["columns=1" in openings[text] for text in first] == [True] * 32 + [False] * 32


def test_an_oracles_detour_stays_in_the_history_and_is_not_taught(conversations):
    traces, shown = conversations
    strayed = [trace for trace in traces if "detour" in trace.agent]
    assert all(trace.success for trace in traces)
    assert any(trace.steps[1].action == "undo" for trace in strayed if len(trace.steps) > 1)
    taught_first = {prompt.text for example in shown for prompt, _ in example if not prompt.history}
    assert taught_first == {trace.start.text for trace in traces if trace not in strayed}


def test_after_a_detour_the_oracle_does_not_query_what_the_profile_showed(conversations):
    later = [s.action for t in conversations[0] if "detour" in t.agent for s in t.steps[1:]]
    assert any(action.startswith("UPDATE") for action in later)
    assert not any(action.startswith("SELECT") for action in later)


def test_the_oracle_writes_no_word_that_it_was_not_shown(conversations):
    written = [
        (word, str(prompt.messages()))
        for example in conversations[1]
        for prompt, reply in example
        for word in re.findall(r"\w{2,}", " ".join(reply.text.split("'")[1::2]))
        if "strptime" not in reply.text and "regexp" not in reply.text
    ]
    assert written and all(word in seen for word, seen in written)


def test_most_endings_can_be_left_out(conversations, sql_run):
    traces, whole = conversations
    warmup = sql_run.config.warmup.model_copy(update={"endings": 0.2})
    shortened = examples(traces, sql_run.config.model_copy(update={"warmup": warmup}))

    def endings(shown):
        return sum(reply.text == "submit" for example in shown for _, reply in example)

    assert 0.1 < endings(shortened) / endings(whole) < 0.5
    assert all(a in (b, b[:-1]) for a, b in zip(shortened[:16], whole, strict=False))


def test_the_first_conversations_can_be_abridged_and_teach_the_same_replies(conversations, sql_run):
    traces, whole = conversations
    warmup = sql_run.config.warmup.model_copy(update={"abridged": 0.75})
    abridged = examples(traces, sql_run.config.model_copy(update={"warmup": warmup}))
    assert abridged[48:] == whole[48:]
    for short, long in zip(abridged[:48], whole, strict=False):
        assert [reply for _, reply in short] == [reply for _, reply in long]
        profile, opening = (example[0][0].parts()[0] for example in (short, long))
        assert not short[0][0].instructions and opening.endswith(f"\n{profile}")


def test_validation_plays_only_tables_that_training_never_does(conversations, sql_run):
    validation = sql_run.config.validation.model_copy(update={"episodes": 3})
    instances = Instances(sql_run.config.model_copy(update={"validation": validation}))
    [task] = sql_run.config.tasks
    env = instances.environment(task)
    for seed in instances.validation_seeds(task):
        env.reset(seed, "train")
        assert env.identity.origin not in {trace.origin for trace in conversations[0]}


def test_an_evaluation_teaches_its_fair_successes_on_the_train_split(unevaluated, tmp_path):
    def demonstrated(agents, split):
        out = tmp_path / f"{split}-{len(agents)}"
        sources = (Source("task_0_tutorial"),)
        evaluate(Plan(sources=sources, agents=agents, episodes=3, split=split), out)
        config = unevaluated(warmup={"teacher": str(out), "variety": {}, "epochs": 1})
        return demonstrate(config, Workers(), lambda done, total: None), config

    traces, config = demonstrated(("random", "heuristic", "oracle"), "train")
    assert [trace.agent for trace in traces] == ["heuristic"] * 3
    played = {(view.text, step.action) for trace in traces for view, step in trace.decisions()}
    assert set(pairs(traces, config)) == played
    with pytest.raises(ScrubgymError, match="none is of the train split"):
        demonstrated(("heuristic",), "test")
    with pytest.raises(ScrubgymError, match="none is by an agent that acts only on"):
        demonstrated(("oracle",), "train")
