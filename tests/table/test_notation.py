from decimal import Decimal

import pytest

from scrubgym.table.notation import notation_of


@pytest.mark.parametrize(
    ("texts", "written"),
    [
        (["12", "7", "3400"], "1235"),
        (["1.5", "2.25", "3"], "1234.5"),
        (["1.50", "2.25"], "1234.50"),
        (["$9.10", "$2,000.00"], "$1,234.50"),
        (["9,10 €", "2.000,00 €"], "1.234,50 €"),
        (["0.30000000000000004", "0.2"], "1234.5"),
    ],
)
def test_a_number_is_written_like_the_rest(texts, written):
    assert notation_of(texts).write(Decimal("1234.5")) == written


@pytest.mark.parametrize(
    "texts", [[], ["York", "Hull"], ["00501", "10001"], ["1 kg", "2 m", "3 s"]]
)
def test_words_codes_and_mixed_units_have_no_notation(texts):
    assert notation_of(texts) is None


def test_another_unit_is_not_read():
    notation = notation_of(["1 kg", "2 kg"])
    assert (notation.plain("3 kg"), notation.plain("3 g")) == ("3", None)
