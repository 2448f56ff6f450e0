import pytest

import scrubgym
from tests.envs.records.actions import AGES, COPY, NAMES, SITE, TIER, action, drop

TABULAR, TEXT = "basic_tabular_cleaning", "structured_text_cleaning"
MIXED = "realworld_multimodal_cleaning"


def shown(step, field):
    return [record[field] for record in step.observation.dataset_preview]


def test_each_issue_has_its_established_string(small):
    assert small()[1].issues == [
        "missing_value:record=2:field=name",
        "invalid_value:record=2:field=age:value=-5",
        "empty_string:record=3:field=name",
        "invalid_value:record=3:field=age:value=150",
        "invalid_value:record=4:field=age:value=-1",
        "inconsistent_format:record=4:field=tier:value= GOLD",
        "broken_url:record=5:field=site",
        "duplicate_record:record=6:matches=1",
    ]
    assert small(as_text=["id"])[1].issues[0] == (
        "invalid_type:record=1:field=id:found=str:expected=int"
    )


def test_the_observation_has_the_established_fields(small):
    seen = small(as_text=["id"])[1].model_dump()
    expected = {
        "task_id": TABULAR,
        "data_type": "tabular",
        "schema_info": {"id": "str", "name": "str", "age": "int", "tier": "str", "site": "str"},
        "step_count": 0,
        "max_steps": 20,
        "total_records": 6,
        "task_description": "Clean.",
    }
    assert {name: seen[name] for name in expected} == expected
    assert [record["id"] for record in seen["dataset_preview"]] == ["1", "2", "3", "4", "5"]


@pytest.mark.parametrize(
    ("task", "data_type", "kinds"),
    [
        (TABULAR, "tabular", {"missing_value", "empty_string", "invalid_value", "invalid_type"}),
        (
            TEXT,
            "text",
            {"duplicate_record", "inconsistent_format", "invalid_value", "missing_value"},
        ),
        (MIXED, "mixed", {"invalid_value", "broken_url", "invalid_type"}),
    ],
)
def test_each_task_holds_its_kinds_of_fault_and_states_its_defaults(task, data_type, kinds):
    env, found = scrubgym.make(task), set()
    for seed in range(10):
        seen = env.reset(seed).observation
        found |= {issue.partition(":")[0] for issue in seen.issues}
        clean = env.episode.truth.clean
        for kind, row, field, *_ in env.episode.truth.faults:
            if kind not in ("duplicate", "case", "url"):
                [rule] = [r for r in seen.task_description.split("\n- ") if r.startswith(field)]
                assert rule.endswith(f"default {clean[field][clean.positions([row])[0]]}")
    assert (seen.data_type, found) == (data_type, kinds)


@pytest.mark.parametrize(
    ("sent", "cells"),
    [
        (NAMES, ["Ada", "unknown", "unknown", "Di", "Ed"]),
        (NAMES | {"target_record_id": 3}, ["Ada", None, "unknown", "Di", "Ed"]),
        (NAMES | {"target_record_id": 1}, ["Ada", None, "", "Di", "Ed"]),
        (AGES, [21, 30, 30, 30, 20]),
        (AGES | {"target_record_id": 2}, [21, 30, 150, -1, 20]),
        (AGES | {"condition": "name is null or id in (4, 5)"}, [21, 30, 150, 30, 30]),
        (AGES | {"condition": "not age >= 0 and name == 'Di'"}, [21, -5, 150, 30, 20]),
        (TIER, ["gold"] * 5),
        (action("standardize_format", "name", "lowercase"), ["ada", None, "", "di", "ed"]),
        (action("standardize_format", "name", "uppercase"), ["ADA", None, "", "DI", "ED"]),
        (
            action("standardize_format", "name", "unknown_default"),
            ["Ada", "unknown", "", "Di", "Ed"],
        ),
        (SITE, [f"https://example.com/{name}" for name in ("Ada", "Bo", "Cy", "Di", "Ed")]),
        (action("convert_type", "age", "str"), ["21", "-5", "150", "-1", "20"]),
        (action("convert_type", "age", "float"), [21.0, -5.0, 150.0, -1.0, 20.0]),
        (action("convert_type", "tier", "int"), [0] * 5),
        (action("convert_type", "tier", "float"), [0.0] * 5),
        (action("convert_type", "tier", "bool"), [False] * 5),
        (action("convert_type", "name", "int"), [0, None, None, 0, 0]),
    ],
)
def test_an_edit_changes_its_field_as_stated_and_no_other(small, sent, cells):
    env, _ = small()
    field, before = sent["target_field"], env.episode.table
    assert repr(shown(env.step(sent), field)) == repr(cells)
    assert all(env.episode.table[name] is before[name] for name in before.names if name != field)


def test_converting_to_int_drops_the_fraction(small):
    env, _ = small()
    env.step(AGES | {"value": 7.9})
    assert shown(env.step(action("convert_type", "age", "int")), "age") == [21, 7, 7, 7, 20]


def test_a_record_keeps_its_id_when_others_go(small):
    env, _ = small()
    step = env.step(drop(2))
    assert (shown(step, "id"), step.observation.total_records) == ([1, 3, 4, 5, 6], 5)
    assert step.observation.issues[0] == "empty_string:record=3:field=name"
    assert env.step(drop(2)).error == "unknown record 2"


def test_deleting_is_refused_once_over_two_fifths_would_be_gone():
    env = scrubgym.make(TABULAR)
    env.reset(0)
    assert [env.step(drop(record)).error for record in range(1, 9)] == [None] * 8
    step = env.step(drop(9))
    assert (step.observation.total_records, step.components) == (12, {"deletion": -0.30})
    assert "over 40%" in step.error


def test_nor_can_the_limit_be_passed_by_making_duplicates(small):
    env, _ = small()
    env.step(action("fix_invalid", "site", "https://example.com", condition="id > 0"))
    step = env.step(COPY)
    assert (step.observation.total_records, step.components) == (6, {"deletion": -0.30})


@pytest.mark.parametrize(
    ("task", "fields", "restyle"),
    [
        (TABULAR, ("email", "age", "city", "orders", "balance", "active", "name"), str),
        (TEXT, ("title",), str.swapcase),
        (MIXED, ("filename", "media_type"), str),
    ],
)
def test_what_makes_a_duplicate_depends_on_the_data_type(task, fields, restyle):
    env = scrubgym.make(task)
    env.reset(0)
    for field in ("name", "email") if task == TABULAR else ():
        env.step(action("fill_missing", field, "unknown"))
    count, first = env.step(COPY).observation.total_records, env.episode.table.row(0)
    last = int(env.episode.table["id"][count - 1])
    for field in fields:
        assert env.episode.table.shape[0] == env.step(COPY).observation.total_records == count
        step = env.step(action("fix_invalid", field, restyle(first[field]), target_record_id=last))
    assert f"duplicate_record:record={last}:matches=1" in step.observation.issues
    assert env.step(COPY).observation.total_records == count - 1


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (NAMES | {"target_field": "phone"}, 'unknown column "phone"'),
        (NAMES | {"target_field": None}, "fill_missing needs target_field"),
        (NAMES | {"value": None}, "fill_missing needs value"),
        (NAMES | {"target_record_id": 99}, "unknown record 99"),
        (drop(0), "unknown record 0"),
        (drop(None), "drop_record needs target_record_id"),
        (action("convert_type", "age", "date"), "one of int, float, str, bool"),
        (action("standardize_format", "name", "title"), "one of lowercase, uppercase"),
        (AGES | {"condition": None}, "fix_invalid needs condition"),
        (AGES | {"condition": "age <"}, "expected a column or a value, found the end"),
        (AGES | {"condition": "years < 0"}, 'unknown column "years"'),
        (AGES | {"condition": "__import__('math').pi > 0"}, "bad condition"),
        (AGES | {"condition": "age.__class__ == 1"}, "bad condition"),
        (AGES | {"condition": "age < 9**9**9"}, "bad condition"),
        (AGES | {"condition": "(" * 500}, "nested more than 20 deep"),
        (AGES | {"condition": "age < 0 or " * 500}, "longer than 2,000 characters"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(small, sent, cause):
    env, _ = small()
    step = env.step(sent)
    assert cause in step.observation.last_action_result
    assert (step.reward, step.observation.step_count) == (0, 1)
    assert env.episode.table is env.episode.task.table
