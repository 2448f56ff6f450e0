import random
from statistics import fmean

import pytest
from distributed import LocalCluster

from scrubgym.envs.registry import find
from scrubgym.runs.trace import read_traces
from scrubgym.runs.workers import Workers
from scrubgym.train.demonstrations import demonstrate, examples
from scrubgym.train.seeds import HELD_OUT

EPISODE = find("task_1_easy").episode


@pytest.fixture
def traces(smoke):
    return list(read_traces(smoke.out / "warmup.jsonl"))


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
    strict = examples(traces, unevaluated(warmup={"variety": {}, "epochs": 1}))
    assert len({example.text for example in strict}) == len(strict) == 160
    assert all(example.action == lessons[example.text] for example in strict)
    varied = examples(traces, unevaluated(warmup={"variety": {"random": 0.2}}))
    assert 0.12 < fmean(example.action != lessons[example.text] for example in varied) < 0.24


def test_the_draws_of_an_observation_lie_together_and_epochs_differ_in_order(traces, unevaluated):
    shown = examples(traces, unevaluated(warmup={"draws": 3, "epochs": 2}))
    texts = [example.text for example in shown]
    assert texts[0::3] == texts[1::3] == texts[2::3]
    first, second = texts[:480:3], texts[480::3]
    assert first != second and sorted(first) == sorted(second) == sorted(set(texts))
    assert any(a.action != b.action for a, b in zip(shown[0::3], shown[1::3], strict=True))


def test_a_cluster_plays_the_same_episodes(traces, smoke):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster:
        workers = Workers(cluster=cluster.scheduler_address)
        assert demonstrate(smoke.config, workers, lambda done, total: None) == traces
