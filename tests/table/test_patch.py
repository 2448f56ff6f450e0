import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.errors import Mistake
from scrubgym.files.document import text_column, to_series
from scrubgym.table import Column, Patch, Retag, Table, per_column
from scrubgym.table.groups import repeats

cells = st.none() | st.sampled_from(["", "a", "A", "00501", "é", " "]) | st.text(max_size=3)


@st.composite
def tables(draw):
    height = draw(st.integers(1, 8))
    names = draw(st.lists(st.sampled_from("abcd"), min_size=1, unique=True))
    return Table.of({n: draw(st.lists(cells, min_size=height, max_size=height)) for n in names})


@st.composite
def patches(draw, table):
    """Edits, removals, additions and a new tag, all at once."""
    positions = st.sets(st.sampled_from(range(len(table)))) if len(table) else st.just(set())
    gone = draw(positions)
    edits = []
    for name in table.names:
        at = np.array(sorted(draw(positions) - gone), dtype=int)
        edits.append(table.edit(name, at, [draw(cells) for _ in at]))
    count = draw(st.integers(0, 2))
    new = [Column.of([draw(cells) for _ in range(count)]) for _ in table.names]
    first = table.names[0]
    return Patch(
        edits=tuple(edits),
        added=table.addition(new).added,
        removed=table.removal(np.array(sorted(gone), dtype=int)).removed,
        retags=(Retag(first, table[first].tag, draw(st.sampled_from(["number", "date"]))),),
    )


@given(st.data())
def test_patches_and_their_inverses_cancel(data):
    states, applied = [data.draw(tables())], []
    for _ in range(3):
        applied.append(data.draw(patches(states[-1])))
        states.append(states[-1].apply(applied[-1]))
    table = states.pop()
    for patch, before in zip(reversed(applied), reversed(states), strict=True):
        table = table.apply(patch.inverse())
        assert table == before
        assert table.to_dict() == before.to_dict()


@given(st.data())
def test_equal_cells_give_an_equal_digest_whatever_edits_led_to_them(data):
    table = data.draw(tables())
    patched = table.apply(data.draw(patches(table)))
    tags = {name: column.tag for name, column in patched.columns.items()}
    assert Table.of(patched.to_dict(), tags).digest == patched.digest


@given(tables())
def test_a_table_survives_a_trip_through_polars(table):
    for name, column in table.columns.items():
        assert text_column(to_series(name, column)).digest == column.map(lambda v: v or None).digest


@given(tables())
def test_repeats_are_the_rows_seen_before(table):
    rows = list(zip(*table.to_dict().values(), strict=True))
    expected = [position for position, row in enumerate(rows) if row in rows[:position]]
    assert repeats(table.columns.values()).tolist() == expected


def test_repeats_stay_exact_when_the_columns_outnumber_a_64_bit_key():
    wide = [Column.of(["a", "b", "a", "a"]) for _ in range(70)]
    assert repeats([Column.of(["x", "x", "y", "x"]), *wide]).tolist() == [3]


def test_a_row_id_is_never_reused():
    table = Table.of({"a": ["x", "y"]})
    added = table.addition([Column.of(["z"])])
    table = table.apply(added).apply(added.inverse())
    assert table.apply(table.addition([Column.of(["w"])])).ids.tolist() == [0, 1, 3]


def test_a_patch_keeps_what_is_cached_on_the_columns_that_it_does_not_touch():
    seen = []
    note = per_column(lambda column: seen.append(column.values))
    table = Table.of({"a": ["x"], "b": ["y"]})
    for state in (table, table.apply(Patch.of(table.edit("a", np.array([0]), ["z"])))):
        for column in state.columns.values():
            note(column)
    assert seen == [("x",), ("y",), ("z",)]


def test_a_diff_lists_the_cells_that_changed_in_the_rows_that_remain():
    before = Table.of({"a": ["x", "y", None]})
    after = before.apply(before.removal(np.array([0])))
    after = after.apply(Patch.of(after.edit("a", np.array([0, 1]), ["y", ""])))
    assert list(before.diff(after).changes()) == [(2, "a", None, "")]


@pytest.mark.parametrize("row", [2, -1, 10**30])
def test_an_unknown_row_is_named(row):
    with pytest.raises(Mistake, match="unknown row"):
        Table.of({"a": ["x", "y"]}).positions([row])


@given(st.data())
def test_the_patch_to_any_later_state_leads_there_and_back(data):
    before = data.draw(tables())
    edited = before.apply(data.draw(patches(before)))
    stay = [name for name in edited.names if data.draw(st.booleans())]
    # New names may be those of dropped columns, or be exchanged.
    fresh = data.draw(st.permutations("abcdef"))
    renames = dict(zip(stay, fresh, strict=False))
    columns = [(new, edited[old]) for old, new in renames.items()]
    for name in ("x", "y")[: data.draw(st.integers(0 if stay else 1, 2))]:
        added = Column.of(data.draw(cells) for _ in range(len(edited)))
        columns.insert(data.draw(st.integers(0, len(columns))), (name, added))
    after = Table(dict(columns), edited.ids, edited.next_id)

    patch = before.changes_to(after, renames)
    assert before.apply(patch) == after
    assert after.apply(patch.inverse()) == before
    assert patch.origins({name: name for name in before.names}) == {
        new: old for old, new in renames.items()
    }


def test_a_patch_names_the_columns_that_it_touches_as_they_were_called():
    before = Table.of({"a": ["1"], "b": ["2"], "c": ["3"], "d": ["4"]})
    patch = before.changes_to(Table.of({"z": ["9"], "c": ["3"], "d": ["5"], "e": [""]}), {"a": "z"})
    assert patch.touched == {"a", "b", "d"}
    assert patch.summary() == "2 cells changed, 1 column added, 1 column dropped, 1 column renamed"
