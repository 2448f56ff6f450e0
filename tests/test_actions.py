import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.actions import as_json, find_command, find_object
from scrubgym.errors import Mistake

VERBS = ("apply", "set", "submit")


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


@pytest.mark.parametrize("value", ['"`submit`"', '"a</think>b"', """'{"message": "submit"}'"""])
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
        assert "no command" in str(mistake)


def test_numpy_scalars_in_an_action_become_plain_numbers():
    assert as_json({"row": np.int64(3)}) == {"row": 3}


@pytest.mark.parametrize("action", ["\ud800", {"a": math.nan}, b"x", object(), "x" * 200_000])
def test_what_a_trace_could_not_store_is_a_mistake(action):
    with pytest.raises(Mistake):
        as_json(action)
