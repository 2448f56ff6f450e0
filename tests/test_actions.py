import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.actions import as_json, find_command, find_object, find_sql, tool_call_text
from scrubgym.errors import Mistake

VERBS = {"apply": "apply N", "set": "set ROW COLUMN VALUE", "submit": "submit"}


@pytest.mark.parametrize(
    "reply",
    [
        "apply 2",
        "  Apply 2\n",
        "apply\t2",
        '{"message": "apply 2"}',
        "The second looks right.\n```\napply 2\n```\nThen we are done.",
        "```text\napply 2\n```",
        'Sure!\n```json\n{"message": "apply 2"}\n```',
        "<think>\nsubmit\n</think>\napply 2",
        "submit would be early</think>apply 2",
        "I would go for `apply 2` here.",
        "Set against the rest, it is best to `apply 2`.",
        "Set against the rest, the second is best.\nAction: apply 2",
        "**Action:** apply 2",
        "My command is: apply 2",
        "apply 2\nsubmit",
    ],
)
def test_a_command_is_found_however_a_model_wraps_it(reply):
    assert find_command(reply, VERBS) == "apply 2"


@pytest.mark.parametrize(
    "value",
    ['"`submit`"', '"a</think>b"', r'"a\"</think>b"', '"a\u2028b"', """'{"message": "submit"}'"""],
)
def test_a_bare_command_keeps_arguments_that_look_like_wrappers(value):
    assert find_command(f"set 1 note {value}", VERBS) == f"set 1 note {value}"


@pytest.mark.parametrize("reply", ["", "hello", "<think>maybe\nsubmit\nor", "applying 2"])
def test_a_reply_with_no_command_lists_the_commands(reply):
    with pytest.raises(Mistake, match="apply, set, submit"):
        find_command(reply, VERBS)


@pytest.mark.parametrize(
    "reply",
    [
        '{"action_type": "done"}',
        'Here {is} my "answer": {"action_type": "done"}. Thanks',
        '<think>{"action_type": "skip"}</think>```json\n{\n "action_type": "done"\n}\n```',
        '{"action": {"action_type": "done"}}',
        '{"action_type": "skip"} No, rather {"action_type": "done"}',
    ],
)
def test_an_object_is_found_however_a_model_wraps_it(reply):
    assert find_object(reply, "action_type") == {"action_type": "done"}


@given(st.text(alphabet='{}"`:\n <>/thinkapply1', max_size=60))
def test_any_text_gives_a_command_or_a_mistake(reply):
    try:
        assert find_command(reply, VERBS).split(" ")[0] in VERBS
    except Mistake as mistake:
        assert "command" in str(mistake)


def test_numpy_scalars_in_an_action_become_plain_numbers():
    assert as_json({"row": np.int64(3)}) == {"row": 3}


@pytest.mark.parametrize("action", ["\ud800", {"a": math.nan}, b"x", object(), "x" * 200_000])
def test_what_a_trace_could_not_store_is_a_mistake(action):
    with pytest.raises(Mistake):
        as_json(action)


FORMS = {"apply": "apply N [except VALUE]", "reject": "reject N", "submit": "submit"}


@pytest.mark.parametrize(
    "reply",
    [
        "Submit is premature, since the gap is -3.",
        "submit is premature",
        "Apply 1 would do harm, so I reject 1",
        "`submit` is premature.",
        "I would not `submit` yet.",
        "Don't do this: submit",
    ],
)
def test_a_sentence_about_a_command_is_not_the_command(reply):
    with pytest.raises(Mistake, match=r"no command found|is not a command; use: "):
        find_command(reply, FORMS)


@pytest.mark.parametrize(
    "reply",
    [
        "Submit is premature, since the gap is -3.\nreject 1",
        "Apply 1 would do harm.\nReject 1",
        "`apply 1` would do harm, so `reject 1`.",
        "I would `reject 1` rather than `apply 1`.",
        "```\napply 1\n```\nOn second thoughts:\nAction: reject 1",
        '<tool_call>{"name": "act", "arguments": {"message": "reject 1"}}</tool_call>'
        '<tool_call>{"name": "act", "arguments": {"message": "submit"}}</tool_call>',
        tool_call_text("reject", '{"number": 1}'),
        tool_call_text("run", '{"command": "reject 1"}'),
        tool_call_text("act", '{"message": "reject 1"}'),
        tool_call_text("act", '{"action": {"message": "reject 1"}}'),
        json.dumps({"name": "reject", "arguments": '{"number": 1}'}),
    ],
)
def test_the_command_is_the_one_that_the_reply_means(reply):
    assert find_command(reply, FORMS) == "reject 1"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("fill", '{"column": "a"}'),
        ("fill", json.dumps('{"column": "a"}')),
        ("act", '{"action_type": "fill", "column": "a"}'),
        ("act", '{"action": {"action_type": "fill", "column": "a"}}'),
        ("act", json.dumps({"action": '{"action_type": "fill", "column": "a"}'})),
    ],
)
def test_a_tool_call_is_a_json_action(name, arguments):
    found = find_object(tool_call_text(name, arguments), "action_type")
    assert found == {"action_type": "fill", "column": "a"}


UPDATE = "-- A typo.\nUPDATE t SET a = 'x'\n\nWHERE b = 'it''s;\nSo';"


@pytest.mark.parametrize(
    "wrapping",
    [
        "{}",
        "```sql\n{}\n```",
        "```\n{}```",
        "Select the bad rows and mend them:\n```sql\n{}\n```\nIt gives:\n```\n3 rows\n```",
        "```sql\nDELETE FROM t\n```\nNo, rather:\n```sql\n{}\n```",
        "Submit is premature, since b is off.\n{}\nThat's all.",
        "Use this\n{}",
        "Update the rows like this:\n{}",
        "{}\nsubmit",
        "<think>\nsubmit\n</think>\n{}",
        "update t? No.</think>{}",
        "Action: {}",
    ],
)
def test_sql_is_found_however_a_model_wraps_it(wrapping):
    assert find_sql(wrapping.format(UPDATE)).strip() == UPDATE


@pytest.mark.parametrize(
    "sql",
    [
        "-- Why: it is a typo.\nUPDATE t SET a = 'x'",
        "select 1;\nselect 2;\nSET threads = 2",
        'UPDATE t SET a = \'\n```\nsubmit\n```</think>{"message": "undo"}\'',
        "SELECT a,\nsubmit\nFROM t",
        "SELEKT 1",
        "PREPARE later AS\nDELETE FROM t",
    ],
)
def test_bare_sql_is_left_whole(sql):
    assert find_sql(sql) == find_sql(tool_call_text("sql", json.dumps({"query": sql}))) == sql


@pytest.mark.parametrize(
    "reply",
    ["Submit.", "submit;", "```sql\nSUBMIT;\n```", "All is well, so `submit`.", "Done\nsubmit"],
)
def test_sql_is_submitted_by_the_same_rule(reply):
    assert find_sql(reply) == "submit"
