import random
import subprocess
import sys

import pytest

import scrubgym
from scrubgym.envs.datacentric.agents import at_random, heuristic
from scrubgym.envs.datacentric.cache import SHARED, Cache
from scrubgym.envs.datacentric.presets import PRESETS
from scrubgym.runs.rollout import follow
from scrubgym.truth.labelled.forest import Forest

SPECIFIED = {
    "task_0_tutorial": ((100, 4), 2, 30, 0.73),
    "task_1_easy": ((200, 5), 2, 25, 0.79),
    "task_2_medium": ((500, 7), 3, 40, 0.74),
    "task_3_hard": ((900, 10), 4, 60, 0.71),
    "task_4_expert": ((1500, 12), 4, 60, 0.71),
}
FIRST_INSTANCES = {
    "task_0_tutorial": "23e098ed5e26",
    "task_1_easy": "3bbb9222bd39",
    "task_2_medium": "c5570779a0d6",
    "task_3_hard": "cd606782b9bd",
    "task_4_expert": "17dea286f561",
}
PLAY = """
import scrubgym
env = scrubgym.make("task_2_medium")
env.reset(5)
for action in ["query_analyst", "query_cleaner", "apply 1", "query_augmenter", "apply 1", "submit"]:
    print(env.step(action), env.episode.table.digest)
"""


def play(env, seed, policy):
    step, rng = env.reset(seed), random.Random(seed)
    while not step.done:
        step = env.step(policy(step.observation, rng))
    return step


@pytest.mark.parametrize("task", SPECIFIED)
def test_each_task_has_its_shape_budget_and_target(task):
    env = scrubgym.make(task)
    seen, classes = env.reset(0).observation, env.episode.task.encoder.classes
    assert (seen.dataset_shape, len(classes), seen.max_steps, seen.target_accuracy) == SPECIFIED[
        task
    ]


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.id)
def test_instances_change_only_with_the_version(preset):
    env = scrubgym.make(preset)
    env.reset(0)
    assert (preset.version, env.identity.content_hash[:12]) == (2, FIRST_INSTANCES[preset.id])


@pytest.mark.parametrize("task", SPECIFIED)
@pytest.mark.parametrize("seed", range(4))
def test_an_instance_fails_untouched_and_is_won_by_legal_commands(task, seed):
    env = scrubgym.make(task)
    env.reset(seed)
    idle = env.step("submit")
    assert not idle.success
    assert idle.metrics["accuracy"] <= idle.observation.target_accuracy - 0.05
    trace = follow(env, env.preset.episode.oracle, "oracle", seed, "train")
    assert trace.success and not any(step.error for step in trace.steps)


@pytest.mark.parametrize("task", SPECIFIED)
def test_held_out_sets_are_large_clean_balanced_and_apart(task):
    env = scrubgym.make(task)
    env.reset(0)
    truth, encoder = env.episode.truth, env.episode.task.encoder
    for held_out in (truth.validation, truth.test):
        assert len(held_out) >= 1000 and held_out.complete.all()
        assert len(set(held_out.counts())) == 1
    samples = (encoder.read(truth.clean), truth.validation, truth.test)
    sets = [set(map(tuple, sample.columns.T.tolist())) for sample in samples]
    assert len(set.union(*sets)) == sum(map(len, sets))


def test_the_repair_differs_between_seeds_and_some_instances_lack_a_fault():
    env, repairs, gapless = scrubgym.make("task_1_easy"), set(), 0
    for seed in range(40):
        env.reset(seed)
        repairs.add(env.episode.truth.repairs[-1])
        gapless += env.step("query_cleaner").observation.response == "nothing to recommend"
    assert repairs == {"fill", "augment", "jitter", "undersample"}
    assert 0 < gapless < 20


def test_reading_the_diagnosis_beats_the_playbook_and_chance_gets_nowhere():
    env = scrubgym.make("task_1_easy")
    wins = {
        name: sum(play(env, seed, policy).success for seed in range(40)) / 40
        for name, policy in env.preset.episode.policies.items()
    }
    assert wins["random"] <= 0.2
    assert wins["heuristic"] >= wins["playbook"] + 0.15


def test_the_heuristic_drops_rows_only_when_adding_them_has_failed():
    env = scrubgym.make("task_1_easy")
    played = [[a.cure for a in play(env, s, heuristic).observation.attempts] for s in range(40)]
    before_dropping = [set(p[: p.index("undersample")]) for p in played if "undersample" in p]
    assert before_dropping and all({"augment", "jitter"} <= tried for tried in before_dropping)


@pytest.mark.parametrize("task", ["task_1_easy", "task_2_medium"])
def test_the_heuristic_gives_a_legal_command_after_any_detour(task):
    env = scrubgym.make(task)
    for seed in range(20):
        step, rng = env.reset(seed), random.Random(seed)
        while not step.done:
            policy = rng.choice([heuristic, at_random])
            step = env.step(policy(step.observation, rng))
            assert policy is at_random or step.error is None


def test_an_episode_is_the_same_in_any_process_cached_or_not(capsys):
    elsewhere = subprocess.run([sys.executable, "-c", PLAY], capture_output=True, text=True)
    SHARED.clear()
    for _ in ("fresh", "cached"):
        exec(PLAY, {})
        assert capsys.readouterr().out == elsewhere.stdout != ""


def test_the_rollouts_of_one_seed_share_their_fits(monkeypatch):
    fits, fit = [], Forest.fit
    monkeypatch.setattr(Forest, "fit", lambda sample: fits.append(sample) or fit(sample))
    SHARED.clear()
    play(scrubgym.make("task_1_easy"), 0, heuristic)
    first = len(fits)
    play(scrubgym.make("task_1_easy"), 0, heuristic)
    assert len(fits) == first > 0


def test_the_cache_forgets_the_least_recently_used_beyond_its_bound():
    cache, made = Cache(limit=10), []
    for key in "abacab":
        cache.get(key, lambda key=key: made.append(key), lambda _: 4)
    assert made == ["a", "b", "c", "b"]
