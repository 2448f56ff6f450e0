import pytest

from scrubgym.errors import Mistake
from scrubgym.ops import load_op
from scrubgym.ops.columns import DropColumns, RenameColumns
from scrubgym.table import Table

TABLE = Table.of({"a": ["1"], "b": ["2"], "c": ["3"]})


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (DropColumns(columns=("c", "a")), {"b": ["2"]}),
        (RenameColumns(mapping={"a": "b", "b": "a"}), {"b": ["1"], "a": ["2"], "c": ["3"]}),
    ],
)
def test_columns_are_dropped_and_renamed_and_come_back(op, expected):
    patch = load_op(op.dump()).run(TABLE).patch
    assert TABLE.apply(patch) == Table.of(expected)
    assert TABLE.apply(patch).apply(patch.inverse()) == TABLE


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (DropColumns(columns=("a", "b", "c")), "at least one column"),
        (DropColumns(columns=("z",)), "unknown column"),
        (RenameColumns(mapping={"z": "y"}), "unknown column"),
        (RenameColumns(mapping={"a": "c"}), 'two columns would be named "c"'),
    ],
)
def test_what_cannot_be_done_is_named(op, message):
    with pytest.raises(Mistake, match=message):
        op.run(TABLE)
