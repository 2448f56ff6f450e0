import pytest

from refit.invented import TIDY, draw
from scrubgym.files import read_table
from tests.detect.planted import sure


@pytest.mark.parametrize("name", TIDY)
def test_a_tidy_table_draws_no_sure_finding(name):
    """The scorer was fitted on tables from the same makers, with other seeds."""
    for seed, rows in enumerate((150, 300, 1000)):
        assert [finding.evidence() for finding in sure(draw(TIDY[name], rows, seed))] == []


@pytest.mark.parametrize("name", ["hospital", "flights", "dgov_covid"])
def test_nor_does_a_real_clean_table(pairs, name):
    assert sure(read_table(pairs / name / "clean.csv")[0]) == []
