import json

import pytest

from scrubgym.errors import Mistake
from scrubgym.ops import load_op
from scrubgym.ops.cells import Fill, Replace, SetCells
from scrubgym.ops.rows import AddRows, DropDuplicates, DropRows
from scrubgym.table import Table

TABLE = Table.of({"a": ["x", "X ", None, "x"], "b": ["1", "1", "2", "1"]})


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (Replace(column="a", mapping={"x": None, "absent": "y"}), [None, "X ", None, None]),
        (Replace(column="a", mapping={"x": "y", "X ": "y"}).sparing("x"), ["x", "y", None, "x"]),
        (SetCells(column="a", cells={2: "z", 0: None}), [None, "X ", "z", "x"]),
        (Fill(column="a", value="z"), ["x", "X ", "z", "x"]),
        (DropRows(rows=(1, 1, 2)), ["x", "x"]),
        (DropDuplicates(), ["x", "X ", None]),
        (DropDuplicates(normalise=True), ["x", None]),
        (DropDuplicates(columns=("b",)).sparing("X "), ["x", "X ", None]),
        (AddRows(rows=(("n", None),)), ["x", "X ", None, "x", "n"]),
    ],
)
def test_an_op_does_the_same_after_a_trip_through_json(op, expected):
    loaded = load_op(json.loads(json.dumps(op.dump())))
    assert loaded == op
    assert TABLE.apply(loaded.run(TABLE).patch)["a"].cells() == expected


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"op": "melt"}, 'unknown op "melt"; the ops are .*fill'),
        ({"op": "fill", "column": "a"}, "value: Field required"),
        ({"op": "fill", "column": "a", "value": "x", "mode": "y"}, "mode: Extra"),
        ("fill", "an op is an object"),
    ],
)
def test_a_faulty_op_names_the_cause(stored, cause):
    with pytest.raises(Mistake, match=cause):
        load_op(stored)
