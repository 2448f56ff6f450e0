import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.errors import Mistake
from scrubgym.table import Table
from scrubgym.table.conditions import MAX_DEPTH, parse_condition

TABLE = Table.of(
    {
        "age": ["7", "-3", None, "old", "120.0"],
        "limit": ["10", "-3.0", "1", "young", "99"],
        "full name": ["Ann", "O'Hara", "", None, "and"],
        "open": ["True", "false", None, "true", "1"],
    }
)


def rows(text, table=TABLE):
    return parse_condition(text)(table).nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("text", "selected"),
    [
        ("age < 0", [1]),
        ("age<-2", [1]),
        ("0 > age", [1]),
        ("age = 120", [4]),
        ("age == '120'", []),
        ("age != 7", [1, 2, 3, 4]),
        ("0 <= age <= 1e2", [0]),
        ("age < 0 OR age > 100", [1, 4]),
        ("age < 0 or age > 0 and limit > 50", [1, 4]),
        ("(age < 0 or age > 0) and limit > 50", [4]),
        ("not age < 0 and limit < 50", [0, 2]),
        ("age in (7, 'old', null)", [0, 2, 3]),
        ("age not in [7, -3,]", [2, 3, 4]),
        ("age is null", [2]),
        ("age is not None", [0, 1, 3, 4]),
        ("age == null", [2]),
        ("`full name` is empty", [2, 3]),
        ('"full name" = "and"', [4]),
        ("`full name` = 'O''Hara'", [1]),
        ("`full name` > 'B'", [1, 4]),
        ("open == true", [0, 3]),
        ("age < limit", [0, 3]),
        ("age == limit", [1]),
    ],
)
def test_a_condition_selects_its_rows(text, selected):
    assert rows(text) == selected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected a column or a value, found the end"),
        ("age", "expected a comparison"),
        ("age <", "found the end"),
        ("(age < 0", r"expected \)"),
        ("age < 0)", r'found "\)"'),
        ("age + 1 < 0", r'found "\+"'),
        ("age == 'old", "never closed"),
        ("age in ()", "expected a column or a value"),
        ("age is 3", "expected null"),
        ("age < null", "no order"),
        ("1 < 2", "must be a column"),
        ("height < 0", 'unknown column "height"'),
        ("len(age) > 1", r'found "\("'),
        ("age.real > 1", r'found "\."'),
        ("age < 0 or " * 200 + "age < 0", "longer than 2,000"),
        ("(" * (MAX_DEPTH + 1) + "age < 0" + ")" * (MAX_DEPTH + 1), "nested"),
        ("not " * 400 + "age < 0", "nested"),
    ],
)
def test_anything_else_is_refused_with_its_cause(text, cause):
    with pytest.raises(Mistake, match=cause):
        rows(text)


def test_a_table_without_rows_selects_none():
    assert rows("a < b or a = 'x' or not a = true", Table.of({"a": [], "b": []})) == []


SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, "==": operator.eq}
NUMBERS = range(-3, 4)
leaves = st.builds(
    lambda sign, n: (f"x {sign} {n}", {x for x in NUMBERS if SIGNS[sign](x, n)}),
    st.sampled_from(sorted(SIGNS)),
    st.sampled_from(NUMBERS),
)
trees = st.recursive(
    leaves,
    lambda inner: (
        st.builds(lambda a: (f"not ({a[0]})", set(NUMBERS) - a[1]), inner)
        | st.builds(lambda a, b: (f"({a[0]}) and ({b[0]})", a[1] & b[1]), inner, inner)
        | st.builds(lambda a, b: (f"{a[0]} or {b[0]}", a[1] | b[1]), inner, inner)
    ),
    max_leaves=6,
)


@given(trees)
def test_logic_agrees_with_sets(tree):
    text, wanted = tree
    assert {NUMBERS[at] for at in rows(text, Table.of({"x": map(str, NUMBERS)}))} == wanted


@given(st.text(), st.text())
def test_any_name_and_any_text_can_be_quoted(name, value):
    text = "`{}` == '{}'".format(name.replace("`", "``"), value.replace("'", "''"))
    assert rows(text, Table.of({name: [value + "x", value]})) == [1]


WORDS = ["age", "limit", "<", "==", "(", ")", "[", ",", "not", "in", "is", "null", "or", "'", "1"]


@given(st.text() | st.lists(st.sampled_from(WORDS)).map(" ".join))
def test_any_text_gives_a_mask_or_a_mistake(text):
    try:
        mask = parse_condition(text)(TABLE)
    except Mistake as mistake:
        assert "\n" not in str(mistake)
    else:
        assert (mask.dtype, mask.shape) == (bool, (len(TABLE),))
