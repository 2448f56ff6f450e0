import pytest

from scrubgym.detect.candidates import Rewrite, each_column
from scrubgym.detect.finding import Kind
from scrubgym.detect.lossless import is_lossless
from scrubgym.table import Rules, Table
from tests.detect.columns import cells, findings, repaired


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" Porto", "Porto"),
        ("N/A", None),
        ("ZÃ¼rich", "Zürich"),
        ("1.204,75", "1204.75"),
        ("(40.10)", "-40.1"),
        ("45 GBP", "£45"),
        ("4 Mar 2021", "2021-03-04"),
    ],
)
def test_the_same_meaning_passes(old, new):
    assert is_lossless(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("£20", "20"),
        ("45 GBP", "45"),
        ("£20", "$20"),
        ("0.5%", "0.500"),
        ("-999", None),
        ("Lisbno", "Lisbon"),
        ("2021-03-04 10:30", "2021-03-04"),
    ],
)
def test_a_loss_does_not(old, new):
    assert not is_lossless(old, new)


def test_a_generators_claim_is_checked():
    @each_column(Kind.NUMBER_FORM)
    def careless(column, rule):
        return [Rewrite(value, value.strip(" £"), lossless=True) for value in column.values]

    (batch,) = careless(Table.of({"a": [" 5", "£6"]}), Rules())
    assert [repair.lossless for repair in batch.repairs] == [True, False]


@pytest.mark.parametrize("rule", [{}, {"type": "number"}])
def test_a_currency_is_never_dropped_as_lossless(rule):
    found = findings(cells("£20|45 GBP|£31|12 GBP|£8|60 GBP"), **rule)
    assert found and not any(finding.lossless for finding in found)


def test_small_percentages_among_fractions_keep_their_sign():
    column = [*(f"0.{n:03}" for n in range(7, 990, 13)), *(f"0.{n}%" for n in range(1, 10))] * 2
    assert repaired(column) == column
