import pytest

import scrubgym

FILL = {"action_type": "fill_missing"}
LOWER = {"action_type": "normalize_text", "target_field": "name"}


@pytest.mark.parametrize(
    ("task", "action", "key"),
    [
        ("null_hunter", FILL | {"target_field": "age"}, "target_field"),
        ("null_hunter", FILL | {"columnName": "age"}, "columnName"),
        ("null_hunter", FILL | {"column": "age", "rows": [0]}, "rows"),
        ("null_hunter", FILL | {"params": {"column": "age"}}, "params.column"),
        ("null_hunter", FILL | {"options": {"feature": "age"}}, "options.feature"),
        ("null_hunter", FILL | {"colname": "age"}, "colname"),
        ("null_hunter", FILL | {"args": ["age"]}, "args"),
        ("null_hunter", '{"name": "fill_missing", "arguments": "age"}', "arguments"),
        ("basic_tabular_cleaning", LOWER | {"where": "id = 3"}, "where"),
        ("basic_tabular_cleaning", LOWER | {"target_record_id": 3}, "target_record_id"),
        ("basic_tabular_cleaning", LOWER | {"condition": "id = 3"}, "condition"),
    ],
)
def test_a_key_that_would_have_narrowed_an_action_is_named(task, action, key):
    env = scrubgym.make(task)
    env.reset(seed=0)
    assert key in env.step(action).error
    assert env.episode.table is env.episode.task.table


def test_other_unknown_keys_and_empty_placeholders_are_ignored():
    env = scrubgym.make("null_hunter")
    env.reset(seed=0)
    extra = {"reasoning": "age", "metadata": {"row": 1}, "target_row": None, "params": {"how": 1}}
    assert env.step(FILL | extra).success
