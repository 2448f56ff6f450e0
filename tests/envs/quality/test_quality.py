import re
import statistics
from collections import Counter

import pytest
from pytest import approx

import scrubgym
from scrubgym.envs.quality.rewards import classic_terms

REPAIRS = ("drop_duplicates", "fix_dtype", "remove_outliers", "normalize_format", "fill_missing")


def begun(task, seed=0, **options):
    env = scrubgym.make(task, **options)
    return env, env.reset(seed).observation


def do(env, verb, column=None):
    return env.step({"action_type": verb, "column": column})


def total(observation, count):
    return sum(stats[count] for stats in observation.column_stats.values())


@pytest.mark.parametrize(
    ("task", "shape", "nulls", "repeats", "mistyped", "outliers"),
    [
        ("null_hunter", (100, 5), 50, 0, 0, 0),
        ("full_cleanup", (200, 7), 140, 30, 2, 0),
        ("master_audit", (300, 10), 300, 45, 2, 15),
    ],
)
def test_each_task_holds_its_stated_faults(task, shape, nulls, repeats, mistyped, outliers):
    for seed in range(10):
        env, seen = begun(task, seed)
        columns = env.episode.table.to_dict().values()
        assert env.episode.table.shape == shape
        assert total(seen, "null_count") == sum(cells.count(None) for cells in columns) == nulls
        assert shape[0] - len(set(zip(*columns, strict=True))) == repeats
        assert (f"{repeats} duplicate rows" in seen.issues_remaining) == bool(repeats)
        assert sum(issue.endswith("wrong dtype") for issue in seen.issues_remaining) == mistyped
        assert total(seen, "outlier_count") == outliers


def test_the_observation_has_the_established_fields():
    env, seen = begun("null_hunter")
    shown = seen.model_dump()
    assert shown.keys() >= {"issues_remaining", "task_description"}
    assert (shown["task_id"], shown["step_count"]) == ("null_hunter", 0)
    assert shown["available_actions"] == [
        *("fill_missing", "drop_duplicates", "fix_dtype", "remove_outliers", "normalize_format"),
        "done",
    ]
    first = int(env.episode.table["employee_id"][0])
    assert [row["employee_id"] for row in shown["dataset_preview"]] == [*range(first, first + 5)]
    cities = [city for city in env.episode.table["city"].cells() if city]
    assert shown["column_stats"]["city"] == {
        "dtype": "object",
        "null_count": 100 - len(cities),
        "duplicate_count": len(cities) - len(set(cities)),
        "outlier_count": 0,
    }


@pytest.mark.parametrize(
    ("task", "quality"),
    [
        ("null_hunter", 0.27 + 0.25 + 0.25 + 0.20),
        ("full_cleanup", 0.27 + 0.2125 + 0.25 * 5 / 7 + 0.20),
        ("master_audit", 0.27 + 0.2125 + 0.20 + 0.199),
    ],
)
def test_done_at_once_is_paid_the_quality_less_both_penalties_and_fails(task, quality):
    step = do(begun(task)[0], "done")
    assert step.components == approx({"quality": quality, "no_rise": -0.05, "no_change": -0.02})
    assert step.reward == approx(quality - 0.07)
    assert (step.stop, step.success, step.metrics["score"]) == ("finished", False, 0)


def test_each_repair_is_paid_the_quality_that_it_leaves():
    env, _ = begun("master_audit")
    nulls, outliers = 0.30 * (1 - 300 / 2550), 0.20 * (1 - 15 / 2550)
    steps = [do(env, verb) for verb in REPAIRS]
    assert [step.components for step in steps] == [
        approx({"quality": nulls + 0.25 + 0.20 + outliers}),
        approx({"quality": nulls + 0.25 + 0.25 + outliers}),
        approx({"quality": nulls + 0.70}),
        approx({"quality": nulls + 0.70, "no_rise": -0.05}),  # Quality does not count dates.
        approx({"quality": 1.0}),
    ]
    assert [step.done for step in steps] == [False] * 4 + [True]
    assert (steps[-1].success, steps[-1].observation.issues_remaining) == (True, [])


def test_the_reward_is_clamped_at_zero():
    assert sum(classic_terms(0.04, 0.04, changed=False).values()) == approx(0)


@pytest.mark.parametrize(
    ("task", "left", "score", "improvement"),
    [
        ("full_cleanup", "fill_missing", 0.50 / 0.80, 2 / 3),
        ("full_cleanup", "drop_duplicates", 0.55 / 0.80, 2 / 3),
        ("full_cleanup", "fix_dtype", 0.55 / 0.80, 2 / 3),
        ("master_audit", "fill_missing", 0.90 / 1.20, 4 / 5),
        ("master_audit", "drop_duplicates", 0.95 / 1.20, 4 / 5),
        ("master_audit", "fix_dtype", 0.95 / 1.20, 4 / 5),
        ("master_audit", "remove_outliers", 1.00 / 1.20, 4 / 5),
        ("master_audit", "normalize_format", 1.00 / 1.20, 4 / 5),
    ],
)
def test_no_table_passes_with_one_kind_of_fault_left_whole(task, left, score, improvement):
    env, _ = begun(task, reward="outcome")
    assert not any(do(env, verb).done for verb in REPAIRS if verb != left)
    step = do(env, "done")
    assert (step.success, step.metrics["score"]) == (False, approx(score))
    assert step.reward == approx(improvement - 0.05 * 5 / env.preset.max_steps)


def test_the_episode_ends_as_soon_as_the_score_is_above_the_mark():
    env, seen = begun("master_audit")
    first = next(i for i in seen.issues_remaining if i.endswith("dtype")).partition(":")[0]
    assert not any(do(env, verb).done for verb in REPAIRS if verb != "fix_dtype")
    step = do(env, "fix_dtype", first)
    assert (step.stop, step.success) == ("finished", True)
    assert step.metrics["score"] == approx(1 - 0.125 / 1.20)


def test_fill_missing_puts_the_mean_or_the_mode_in_the_named_column_alone():
    env, _ = begun("null_hunter")
    before = env.episode.table.to_dict()
    for name in ("salary", "age", "city"):
        do(env, "fill_missing", name)
    after = env.episode.table.to_dict()
    known = {name: [cell for cell in cells if cell] for name, cells in before.items()}
    fills = {
        "salary": f"{statistics.mean(map(float, known['salary'])):.2f}",
        "age": str(round(statistics.mean(map(int, known["age"])))),
        "city": Counter(known["city"]).most_common(1)[0][0],
    }
    assert after == {n: [cell or fills.get(n) for cell in cells] for n, cells in before.items()}


def test_fix_dtype_gives_numbers_and_dates_their_types_and_leaves_the_id_a_number():
    for seed in range(10):
        step = do(begun("full_cleanup", seed)[0], "fix_dtype")
        assert [stats["dtype"] for stats in step.observation.column_stats.values()] == [
            *("int64", "object", "int64", "float64", "object", "datetime64[ns]", "float64")
        ]


def test_outliers_are_clipped_to_the_bounds_of_the_reset_and_only_once():
    env, seen = begun("master_audit")
    before = env.episode.table
    do(env, "drop_duplicates")
    assert total(do(env, "remove_outliers").observation, "outlier_count") == 0
    for name in (name for name, stats in seen.column_stats.items() if stats["outlier_count"]):
        values = [float(cell) for cell in before[name].cells() if cell]
        bound = statistics.mean(values) + 3 * statistics.stdev(values)
        clipped = max(float(cell) for cell in env.episode.table[name].cells() if cell)
        assert -0.01 < bound - clipped < (1 if before[name].values[0].isdigit() else 0.01)
    assert "no_change" in do(env, "remove_outliers").components


def test_normalize_format_restores_each_date():
    env, _ = begun("master_audit")
    forms = {re.sub(r"\w+", "x", cell) for cell in env.episode.table["last_review"].cells()}
    assert forms == {"x-x-x", "x/x/x", "x x x", "x x, x"}
    do(env, "normalize_format")
    do(env, "drop_duplicates")
    assert (
        env.episode.table["last_review"].cells() == env.episode.truth.clean["last_review"].cells()
    )


@pytest.mark.parametrize("verb", [*REPAIRS, "done"])
def test_an_unknown_column_is_named_and_changes_nothing(verb):
    env, _ = begun("master_audit")
    step = do(env, verb, "wage")
    assert step.error.startswith('unknown column "wage"; the columns are "employee_id"')
    assert (step.reward, step.done) == (approx(0.8815 - 0.07), False)
    assert env.episode.table is env.episode.task.table


def test_params_are_accepted():
    step = begun("null_hunter")[0].step({"action_type": "fill_missing", "params": {"any": 1}})
    assert step.success
