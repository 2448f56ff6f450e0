"""What holds of every finding, whatever the table."""

import gc
import json
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refit.invented import amount, day, draw, word
from scrubgym.ops import load_op
from scrubgym.table import Table
from tests.detect.planted import found, put

pytestmark = pytest.mark.filterwarnings("error")
ODD = [
    None,
    "",
    " ",
    "N/A",
    "0",
    "-0.00",
    "1e5",
    "9" * 400,
    "\0",
    "a\0b",
    "\ud800",
    "$",
    "1,2",
    "x y",
]


def everything(rng, row, rows):
    item, count = rng.randrange(8), rng.randint(1, 9)
    price = amount(5, 90, item)
    return {
        "day": day(rng.randrange(99)),
        "item": word(item),
        "aisle": word("aisle", item // 2),
        "price": price,
        "qty": count,
        "total": price * count,
        "label": f"{word(item)} #{count}",
    }


CLEAN = draw(everything, 90)
TEXTS = st.sampled_from([*ODD, *(c[row] for c in CLEAN.columns.values() for row in (0, 1))])


def check(table):
    for finding in found(table):
        patch = load_op(json.loads(json.dumps(finding.op.dump()))).run(table).patch
        touched = [edit.rows for edit in patch.edits] or [patch.removed.ids]
        assert all(np.array_equal(np.sort(rows), np.sort(finding.rows)) for rows in touched)
        assert tuple(edit.column for edit in patch.edits) == finding.columns
        assert 0 < finding.confidence < 1 and finding.evidence()


@given(st.lists(st.tuples(st.sampled_from(CLEAN.names), st.integers(0, 89), TEXTS), max_size=25))
def test_a_finding_names_exactly_the_cells_that_its_stored_op_changes(edits):
    table = CLEAN
    for name, row, text in edits:
        table = put(table, name, {row: text})
    check(table)


@given(
    st.integers(0, 14).flatmap(
        lambda n: st.lists(st.lists(TEXTS, min_size=n, max_size=n), min_size=1, max_size=4)
    )
)
def test_so_it_does_in_tiny_tables_of_odd_cells(columns):
    check(Table.of({f"c{place}": cells for place, cells in enumerate(columns)}))


def test_findings_are_kept_while_their_columns_are_untouched_and_freed_after():
    table = put(draw(everything, 90), "aisle", {5: None})
    before = found(table)[0]
    assert found(table)[0] is before
    column, finding = weakref.ref(table["aisle"]), weakref.ref(before)
    del table, before
    gc.collect()
    assert column() is None and finding() is None
