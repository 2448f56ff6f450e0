import pytest

from refit.invented import TIDY, draw
from scrubgym.files import read_table
from tests.detect.planted import sure


@pytest.mark.parametrize("name", TIDY)
def test_a_tidy_table_draws_no_sure_finding(name):
    """The scorer was fitted on tables from the same makers, with other seeds."""
    tables = [draw(TIDY[name], rows, seed) for seed, rows in enumerate((150, 300, 1000))]
    changes = [str(c) for table in tables for finding in sure(table) for c in finding.changes]
    # Some invented names, such as Russull, are typos by every sign.
    assert len(changes) <= 2 * (name in ("surnames", "names_in_a_long_tail")), changes


@pytest.mark.parametrize("name", ["hospital", "flights", "dgov_covid"])
def test_nor_does_a_real_clean_table(pairs, name):
    assert sure(read_table(pairs / name / "clean.csv")[0]) == []
