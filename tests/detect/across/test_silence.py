import pytest

from scrubgym.files import read_table
from tests.detect.across.planted import sure
from tests.detect.across.tidy import TIDY, draw


@pytest.mark.parametrize("rows", [150, 1000])
@pytest.mark.parametrize("name", TIDY)
def test_a_tidy_table_draws_no_sure_finding(name, rows):
    for seed in range(3):
        assert [finding.evidence() for finding in sure(draw(TIDY[name], rows, seed))] == []


@pytest.mark.parametrize("name", ["hospital", "flights", "rents", "dgov_covid", "dgov_traffic"])
def test_nor_does_a_real_clean_table(pairs, name):
    assert sure(read_table(pairs / name / "clean.csv")[0]) == []
