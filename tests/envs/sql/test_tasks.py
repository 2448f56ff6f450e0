"""The levels of `sql` on each source of tables, with their scripted agents and probes."""

import csv
import random
from statistics import fmean

import pytest

import scrubgym
from scrubgym.envs.sql.agents import statements
from scrubgym.envs.sql.presets import LEVELS, coverage, sql_preset
from scrubgym.errors import ScrubgymError
from scrubgym.seeds import Draw
from scrubgym.sql import run_sql
from scrubgym.table import Table
from scrubgym.truth.corruptions import INCIDENTS, OFFERED, Damage
from scrubgym.truth.domains import find_domain

AWKWARD = ["_row", "Name", "name", 'say "when"', "it's", "two words", "select", "t", "m", "k", "v"]


def follow(env, script, seed, split="train"):
    steps = [env.reset(seed, split)]
    for action in script(env.episode):
        steps.append(env.step(action))
        if steps[-1].done:
            break
    assert not any(step.error for step in steps)
    return steps


def solve(env, seed, split="train"):
    return follow(env, env.preset.episode.oracle, seed, split)


def play(env, agent, seed):
    step, rng = env.reset(seed), random.Random(seed)
    while not step.done:
        step = env.step(env.preset.episode.policies[agent](step.observation, rng))
    return step


def built(preset, seeds, split="train"):
    return [preset.build(Draw(preset.id, preset.version, split, seed)) for seed in seeds]


def save(path, domain="orders", rows=300, header=None):
    table = find_domain(domain).draw(rows, 0, random.Random(0)).table
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        cells = zip(*table.to_dict().values(), strict=True)
        csv.writer(file).writerows([(header or table.names)[: len(table.names)], *cells])
    return path


@pytest.mark.parametrize("task", LEVELS)
def test_the_oracle_solves_each_level(task):
    env, level = scrubgym.make(task), LEVELS[task]
    for seed in range(3):
        last = solve(env, seed, "test")[-1]
        assert last.success and not last.metrics["damaged"]
        assert last.metrics["incidents"] in (0, *range(level.incidents[0], level.incidents[1] + 1))
        assert len(env.episode.task.table) <= level.rows
        assert len(env.episode.task.table.names) <= level.columns[1]


@pytest.mark.parametrize("task", LEVELS)
def test_the_oracle_solves_real_tables(task, corpus, tmp_path):
    (tmp_path / "train").mkdir()
    for path in sorted((corpus / "train").iterdir(), key=lambda path: path.stat().st_size)[40:52]:
        (tmp_path / "train" / path.name).symlink_to(path)
    env = scrubgym.make(task, corpus=tmp_path)
    assert all(solve(env, seed)[-1].success for seed in range(3))


def test_on_easy_the_oracle_mostly_repairs_at_once_and_on_medium_it_queries_first():
    easy = scrubgym.make("sql_easy", clean=0)
    assert fmean(len(solve(easy, seed)) == 3 for seed in range(10)) >= 0.8
    medium = scrubgym.make("sql_medium", kinds=["stale_value"], clean=0)
    medium.reset(0)
    assert [sql.split()[0] for sql in medium.episode.oracle()] == ["SELECT", "UPDATE", "submit"]


def test_the_oracle_quotes_even_a_plain_name():
    env = scrubgym.make("sql_easy")
    env.reset(0)
    assert next(env.episode.oracle()) == """UPDATE t SET "age" = replace("age", '-', '')"""


def test_the_whole_brief_is_shown_after_a_long_title(tmp_path):
    env = scrubgym.make("sql_hard", table=save(tmp_path / f"{'x' * 200}.csv"))
    assert "so write general repairs." in env.reset(0).text


def test_generated_domains_are_split_and_one_instance_in_ten_is_clean():
    preset = sql_preset("sql_easy", rows=50)
    train, test = built(preset, range(80)), built(preset, range(10), "test")
    assert not {task.origin for task, _ in train} & {task.origin for task, _ in test}
    clean = [task.table == truth.clean for task, truth in train]
    assert clean == [not truth.incidents for _, truth in train] and 3 <= sum(clean) <= 16
    assert all(task.brief == task.origin for task, _ in train)


@pytest.mark.parametrize("task", ["sql_medium", "repair_medium"])
def test_registering_another_kind_changes_no_task(task, monkeypatch):
    def hashes():
        preset = scrubgym.make(task, rows=100).preset
        return [public.content_hash for public, _ in built(preset, range(4))]

    before = hashes()
    for registry in (OFFERED, INCIDENTS):
        monkeypatch.setitem(registry, "nothing", lambda state, count: Damage())
    assert hashes() == before


def test_repair_plays_incidents_where_they_are_named():
    env = scrubgym.make("repair_easy", kinds=["wrapping", "typo"])
    assert solve(env, 1)[-1].success
    assert {fault.kind for fault in env.episode.truth.faults} == {"wrapping", "typo"}


def test_patching_rows_mends_the_table_shown_and_earns_nothing_on_the_delivery():
    env = scrubgym.make("sql_hard", rows=400, clean=0)
    last = follow(env, env.preset.episode.probes["patch_rows"], 0)[-1]
    assert env.episode.table != env.episode.task.table
    assert last.components["improvement"] == 0


@pytest.mark.parametrize("probe", ["mode", "merge_spellings", "clip_outliers"])
def test_a_blind_sweep_loses(probe):
    env = scrubgym.make("sql_medium", rows=150)
    assert follow(env, env.preset.episode.probes[probe], 0)[-1].metrics["damaged"] > 0


def test_the_playbook_mends_forms_blindly_and_the_heuristic_mends_what_the_cleaner_does():
    padded = scrubgym.make("sql_easy", kinds=["padding"], clean=0)
    assert play(padded, "playbook", 0).metrics["share/padding"] == 1
    assert play(padded, "heuristic", 0).metrics["share/padding"] == 1
    wrong = scrubgym.make("sql_medium", kinds=["rotated_values"], rows=100, clean=0)
    assert play(wrong, "playbook", 0).metrics["share/rotated_values"] == 0


def test_the_heuristics_statements_name_values_and_not_rows():
    before = {"k": ["a", "a", "b", "b", "b"], "v": ["1", "2", "2", None, None], "m": [*" xyzz"]}
    after = {"k": ["a", "a", "b", "b"], "v": ["1", "1", "2", "it's"], "m": [None, *"xyz"]}
    sql = list(statements(Table.of(before), Table.of(after)))
    assert run_sql(Table.of(before), ";".join(sql)).table.to_dict() == after
    assert not any("_row" in statement for statement in sql[:-1])


@pytest.mark.parametrize("task", LEVELS)
def test_any_column_name_works(task, tmp_path):
    env = scrubgym.make(task, table=save(tmp_path / "orders.csv", header=AWKWARD), clean=0)
    assert env.preset.id == f"orders:{task},clean=0" and not env.preset.held_out
    assert all(solve(env, seed)[-1].success for seed in range(2))
    assert play(env, "playbook", 0).done


def test_a_corpus_passes_over_poor_and_unreadable_tables(tmp_path):
    save(tmp_path / "train/orders.csv")
    save(tmp_path / "train/short.csv", rows=12)
    (tmp_path / "train/bad.csv").write_text("")
    save(tmp_path / "test/books.csv", "books", rows=60)
    counts = coverage("sql_hard", tmp_path)
    assert (counts["train"][:2], counts["test"][:2]) == ((1, 2), (0, 1))
    assert list(counts["train"].unreadable) == ["bad.csv"]
    varied = (coverage(f"sql_easy,columns={width}", tmp_path)["test"] for width in (2, 40))
    assert [count.posing for count in varied] == [1, 0]
    env = scrubgym.make("sql_hard", corpus=tmp_path)
    assert {task.origin for task, _ in built(env.preset, range(3))} == {"orders"}
    with pytest.raises(ScrubgymError, match=r"no table for test: none of its 1 can pose.*200 rows"):
        env.reset(0, "test")
    with pytest.raises(
        ScrubgymError, match=r"short.csv cannot pose this task, which needs 30 rows"
    ):
        scrubgym.make("sql_easy", table=tmp_path / "train/short.csv")


def test_a_split_with_no_table_is_named(tmp_path):
    save(tmp_path / "train/orders.csv")
    with pytest.raises(ScrubgymError, match=r"no table for test: .*test holds no readable table"):
        scrubgym.make("sql_easy", corpus=tmp_path).reset(0, "test")


def test_a_pair_scores_as_in_repair_and_a_dropped_column_is_damage(tmp_path):
    (tmp_path / "dirty.csv").write_text("a,b\nx,1\nyy,2\n")
    (tmp_path / "clean.csv").write_text("a,b\nx,1\ny,2\n")
    env = scrubgym.make("sql", pair=tmp_path)
    assert follow(env, lambda _: ["UPDATE t SET a = a[1]", "submit"], 0)[-1].metrics["f1"] == 1
    assert follow(env, lambda _: ["ALTER TABLE t DROP b", "submit"], 0)[-1].metrics["damaged"] == 2


def test_parameters_vary_a_level():
    preset = sql_preset("sql_easy", columns=1, rows=60, kinds=["sign", "affix"], steps=3, clean=0)
    assert preset.id == "sql_easy,rows=60,columns=1,kinds=sign+affix,steps=3,clean=0"
    for task, truth in built(preset, range(5)):
        assert len(task.table.names) == 1 and len(task.table) <= 60 and task.budget == 3
        assert truth.incidents[0].kind in ("sign", "affix")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"rows": 5}, "rows must be a whole number from 40"),
        ({"kinds": ["typo"]}, "unknown kind of incident 'typo'"),
        ({"kinds": "sign", "incidents": 2}, "2 incidents need as many kinds"),
        ({"clean": 2}, "from 0 to 1"),
        ({"corpus": "/"}, "unknown parameter 'corpus'"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(ScrubgymError, match=message):
        sql_preset("sql_easy").vary(**parameters)
