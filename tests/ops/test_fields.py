import pytest

from scrubgym.errors import Mistake
from scrubgym.ops import load_op
from scrubgym.ops.fields import Split, Swap
from scrubgym.table import Table

TABLE = Table.of({"city": ["PA", "PA", "York PA", "York PA"], "state": ["York", "OH", None, "NY"]})
SPLIT = Split(column="city", other="state", parts={"York PA": ("York", "PA")})


def after(op):
    return list(zip(*TABLE.apply(op.run(TABLE).patch).to_dict().values(), strict=True))


def test_swap_exchanges_only_the_listed_pairs():
    op = Swap(column="city", other="state", pairs=(("PA", "York"), ("York PA", "OH")))
    assert after(op) == [("York", "PA"), ("PA", "OH"), ("York PA", None), ("York PA", "NY")]


def test_split_never_overwrites_a_cell():
    assert after(SPLIT)[2:] == [("York", "PA"), ("York PA", "NY")]


def test_a_spared_text_keeps_both_cells():
    assert not SPLIT.sparing("York PA").run(TABLE).patch


def test_a_column_cannot_be_swapped_with_itself():
    with pytest.raises(Mistake, match="must differ"):
        load_op({"op": "swap", "column": "city", "other": "city", "pairs": []})
