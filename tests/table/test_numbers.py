import math
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.table import Column
from scrubgym.table.numbers import (
    decimal_mark,
    denoised,
    numbers,
    plain_number,
    read_number,
    scaled,
    with_decimals,
    write_amount,
    write_number,
)

plains = st.from_regex(r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,8})?", fullmatch=True)
marks = st.sampled_from([(".", ""), (".", ","), (".", " "), (".", "'"), (",", "."), (",", "")])


@pytest.mark.parametrize(
    ("text", "mark", "plain", "unit"),
    [
        ("1,204.75", ".", "1204.75", ""),
        ("1.204,75", ",", "1204.75", ""),
        ("1\u202f204,75 €", ",", "1204.75", "€"),
        ("12,50,000", ".", "1250000", ""),
        ("($40.10)", ".", "-40.10", "$"),
        ("$-3", ".", "-3", "$"),
        ("−3", ".", "-3", ""),
        ("300.00-", ".", "-300.00", ""),
        ("12 oz.", ".", "12", "oz."),
        (".5%", ".", "0.5", "%"),
    ],
)
def test_a_written_number_is_read_with_its_unit(text, mark, plain, unit):
    amount = read_number(text, mark)
    assert (amount.plain, amount.unit) == (plain, unit)


@pytest.mark.parametrize("text", ["1,4", "2,3,5", "12E3", "1.2.3", "(-3)", "1,234 567", "", "$"])
def test_lists_codes_and_versions_are_no_numbers(text):
    assert read_number(text) is None


@pytest.mark.parametrize("text", ["1e5", "nan", "inf", "1_000", " 1", "٣", "9" * 400])
def test_a_plain_number_is_stricter_than_a_float(text):
    assert plain_number(text) is None


@given(plains, marks, st.sampled_from(["{}", "{} kg", "${}", " {}% "]))
def test_every_digit_survives_writing_and_reading(plain, marks, frame):
    assert read_number(frame.format(write_amount(plain, *marks)), marks[0]).plain == plain


@given(st.text("0123456789.,+-()$ eE%k'−", max_size=12) | st.text(), st.sampled_from(".,"))
def test_any_text_is_refused_or_read_as_a_plain_number(text, mark):
    amount = read_number(text, mark)
    assert amount is None or plain_number(amount.plain) is not None


@given(st.lists(st.none() | st.text("0123456789.+-", max_size=4) | st.just("9" * 400), max_size=4))
def test_a_column_is_parsed_as_its_cells_would_be(cells):
    parsed = [None if math.isnan(number) else number for number in numbers(Column.of(cells))]
    assert parsed == [plain_number(cell or "") for cell in cells]


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_written_float_reads_back_the_same(number):
    assert plain_number(write_number(number)) == number


@given(plains, st.integers(0, 10))
def test_padding_never_changes_a_number(plain, places):
    assert Decimal(with_decimals(plain, places)) == Decimal(plain)


@given(plains)
def test_scaling_there_and_back_is_exact(plain):
    assert Decimal(scaled(scaled(plain, 1000), 0.001)) == Decimal(plain)


def test_float_noise_is_dropped_and_long_decimals_are_not():
    assert denoised("0.055999999999999994") == "0.056"
    assert denoised("0.10000000000000000001") == "0.10000000000000000001"


def test_the_decimal_mark_is_the_one_that_more_cells_need():
    assert decimal_mark(Column.of(["1,5", "2,25", "1.200"])) == ","
    assert decimal_mark(Column.of(["1,200", "3"])) == "."
