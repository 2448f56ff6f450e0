"""What holds for every finding, whatever the column."""

from hypothesis import given
from hypothesis import strategies as st

from scrubgym.ops import load_op
from scrubgym.table import Table
from tests.detect.columns import cells, survey

THEMES = (
    cells("Lisbon|Porto|New York|Zürich|Lisbno| Porto|NEW YORK|ZÃ¼rich|N/A|Porto**|a\nb|É|İ"),
    cells("12.5|9.8|11|10.4|1,204.75|($4)|12 kg|900 g|10400|-999|NA|1O.5|5%|0|-|1e400"),
    cells("2021-03-01|2021-04-17|25/03/2021|4/3/21|7:10 pm|44260|Mon 1 Mar 2021|0206-01-01|9:99"),
    cells("02139|10001|555-010-2233|5550102233|2134|AB-12|AB12|ab-1x2|Y|No|0|1"),
)
RULES = [{}, {}, {"type": "number", "max": 100}, {"type": "date"}, {"allowed": ("Porto", "11")}]


@st.composite
def columns(draw):
    theme = draw(st.sampled_from(THEMES))
    usual = draw(st.lists(st.sampled_from(theme[:4]), min_size=1, max_size=4))
    odd = st.sampled_from(theme) | st.none() | st.text(max_size=8)
    return usual * draw(st.integers(0, 12)) + draw(st.lists(odd, min_size=1, max_size=8))


@given(columns(), st.sampled_from(RULES))
def test_a_finding_names_exactly_the_cells_that_its_stored_op_changes(column, rule):
    table = Table.of({"a": [None, *column]})
    table = table.apply(table.removal([0]))
    for finding in survey(table, **rule):
        changes = list(load_op(finding.op.dump()).run(table).patch.changes())
        assert [change.row for change in changes] == finding.rows.tolist()
        assert {change[2:] for change in changes} == {change[:2] for change in finding.changes}
        assert 0 < finding.confidence < 1


def test_an_untouched_column_is_not_examined_again():
    table = Table.of({"a": [*cells("Lisbon|Porto", 12), "Lisbno"], "b": ["x"] * 24 + [" x"]})
    trim, typo = survey(table)
    assert survey(table.apply(trim.op.run(table).patch), table) == [typo]
