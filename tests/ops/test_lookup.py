import pytest

from scrubgym.errors import Mistake
from scrubgym.ops import load_op
from scrubgym.ops.lookup import Lookup
from scrubgym.table import Table

TABLE = Table.of({"zip": ["1", "1", "1", "2", None], "city": ["Yrok", None, "Hull", "Yrok", None]})


def test_an_entry_changes_only_its_old_text_under_its_key():
    op = Lookup(column="city", by=("zip",), entries=(("1", "Yrok", "York"), ("1", None, "York")))
    assert TABLE.apply(op.run(TABLE).patch)["city"].cells() == [
        "York",
        "York",
        "Hull",
        "Yrok",
        None,
    ]


def test_entries_that_match_no_row_change_nothing():
    assert not Lookup(column="city", by=("zip",), entries=(("2", "Hull", "York"),)).run(TABLE).patch


def test_an_entry_of_the_wrong_length_is_a_mistake():
    with pytest.raises(Mistake, match="an old and a new text"):
        load_op({"op": "lookup", "column": "city", "by": ["zip"], "entries": [["1", "York"]]})
