import pytest

import scrubgym
from scrubgym.client.wire import Reset
from scrubgym.envs.environment import OutOfTurn
from scrubgym.envs.registry import Source, find
from scrubgym.errors import ScrubgymError


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "name a task"),
        ({"task": "repair"}, "the tasks are repair_easy"),
        ({"task": "null_hunter", "rows": 50}, "takes no difficulty parameter, such as rows"),
        ({"task": "repair_easy,rows=50", "rows": 50}, "rows is given twice"),
        ({"task": "repair_easy,rows"}, "write it as in rows=100"),
        ({"task": "repair_easy,size=3"}, "unknown parameter 'size'"),
        ({"corpus": "a", "table": "a.csv"}, "not both"),
        ({"task": "task_1_easy", "pair": "a"}, "a pair is played as repair"),
        ({"task": find("repair_easy"), "rows": 50}, "no other argument"),
        ({"pair": "a", "table": "a.csv"}, "not both"),
        ({"task": "task_1_easy", "target": "label"}, "needs a table"),
    ],
)
def test_no_argument_is_ignored_in_silence(arguments, message):
    with pytest.raises(ScrubgymError, match=message):
        scrubgym.make(**arguments)


@pytest.mark.parametrize(
    "parameters", [{"rows": 100}, {"kinds": ["typo", "duplicate"], "rate": 0.05}, {"kinds": 2}]
)
def test_the_id_of_a_varied_task_gives_that_task(parameters):
    varied = scrubgym.make("repair_easy", **parameters)
    again = scrubgym.make(varied.preset.id)
    assert again.reset(seed=1).text == varied.reset(seed=1).text
    assert again.identity == varied.identity
    assert find(varied.preset.id).id == varied.preset.id != "repair_easy"


def test_a_whole_number_names_one_task_however_it_is_written():
    on_the_wire = find("sql_easy", parameters=Reset.read({"clean": 0}).difficulty)
    assert on_the_wire.id == find("sql_easy,clean=0.0").id == "sql_easy,clean=0"


def test_the_hash_of_a_corpus_changes_when_a_table_moves_to_the_other_split(tmp_path):
    for name in ("train/a.csv", "train/b.csv", "test/c.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    before = Source(corpus=tmp_path).digest()
    (tmp_path / "train/b.csv").rename(tmp_path / "test/b.csv")
    assert Source(corpus=tmp_path).digest() != before


def test_a_step_before_reset_or_after_the_end_is_the_callers_mistake():
    env = scrubgym.make("repair_easy")
    with pytest.raises(OutOfTurn, match="reset first"):
        env.step("submit")
    env.reset(seed=0)
    assert env.step("submit").stop == "finished"
    with pytest.raises(OutOfTurn, match="over"):
        env.step("submit")


def test_running_out_of_budget_is_not_finishing():
    env = scrubgym.make("repair_easy")
    env.reset(seed=0)
    steps = [env.step("dance") for _ in range(env.preset.max_steps)]
    assert [step.stop for step in steps[-2:]] == [None, "out_of_budget"]
    assert steps[-1].reward == pytest.approx(-0.05)


@pytest.mark.parametrize("seed", [-1, 2**63, 1.5, True, "3"])
def test_a_seed_is_a_whole_number(seed):
    with pytest.raises(ScrubgymError, match="whole number"):
        scrubgym.make("repair_easy").reset(seed=seed)
