import pytest

from scrubgym.errors import Mistake
from scrubgym.ops import load_op
from scrubgym.table import Table

TABLE = Table.of(
    {
        "a": ["1.005", "3", "three", "4", "9007199254740993", "2"],
        "b": ["1", "0", "2", "8", "1", "2"],
        "c": [None, "", None, "N/A", None, "77"],
    }
)


def compute(*formula, **options):
    effect = load_op({"op": "compute", "column": "c", "formula": formula, **options}).run(TABLE)
    return TABLE.apply(effect.patch)["c"].cells(), list(effect.unhandled.get("c", ()))


def test_gaps_are_filled_in_decimal_arithmetic_and_other_cells_stay():
    assert compute("a", "*", "b") == (["1.01", "0", None, "32", "9007199254740993", "77"], [2])


def test_a_division_by_zero_or_a_result_out_of_range_is_reported():
    cells, unhandled = compute("a", "/", "b", scale=2, within=(0, 100))
    assert (cells[3], unhandled) == ("50", [0, 1, 2, 4])


def test_the_result_is_written_in_the_columns_notation():
    notation = {"padded": 2, "prefix": "$", "thousands": ","}
    assert compute("a", "-", "b", scale=3, notations={"c": notation})[0][3] == "-$4,000.00"


@pytest.mark.parametrize("formula", [(), ("a", "*"), ("a", "^", "b"), ("a", "+", "z")])
def test_a_bad_formula_is_a_mistake(formula):
    with pytest.raises(Mistake):
        compute(*formula)
