from random import Random

import polars as pl

from refit.invented import amount, day, draw, word
from scrubgym.cleaner import Cleaning
from scrubgym.detect import SURE, Kind
from scrubgym.table import Table
from tests.detect.planted import found, put, repaired, sure


def addresses(rng, row, rows):
    area = rng.randrange(rows // 12)
    return {
        "id": row,
        "seen": day(rng.randrange(300), "%d.%m.%Y"),
        "zip": 10000 + 173 * area,
        "city": word("city", area // 2),
        "state": word("state", area // 6),
        "rooms": rng.randint(1, 5),
    }


def tariffs(rng, row, rows):
    zone, ticket = rng.randrange(4), rng.randrange(3)
    return {"zone": word(zone), "ticket": word("t", ticket), "fare": amount(1, 9, zone, ticket)}


CLEAN = draw(addresses, 480)


def another(table, column, row):
    return next(value for value in table[column].values if value != table[column][row])


def test_a_row_takes_the_city_of_its_zip():
    dirty = put(CLEAN, "city", {row: another(CLEAN, "city", row) for row in (40, 170, 333)})
    (finding,) = sure(dirty)
    assert (finding.kind, finding.columns, finding.reason) == (Kind.DEPENDENCY, ("city",), "by zip")
    assert repaired(dirty) == CLEAN


def test_a_misspelling_is_mended_in_a_group_of_three():
    firms = [word(n) for n in range(40) for _ in range(3)]
    clean = Table.of({"firm": firms, "street": [f"{word('s', firm)} Road" for firm in firms]})
    assert repaired(put(clean, "street", {7: clean["street"][7].replace("Road", "Raod")})) == clean


def test_where_the_rest_of_the_row_speaks_against_the_key_the_values_stay():
    row = 200
    far = next(r for r in range(480) if CLEAN["state"][r] != CLEAN["state"][row])
    dirty = put(CLEAN, "zip", {row: CLEAN["zip"][far]})
    assert repaired(dirty).row(row) == dirty.row(row)


def test_two_columns_can_be_the_key():
    clean = draw(tariffs, 240)
    dirty = put(clean, "fare", {130: None})
    assert {frozenset(finding.op.by) for finding in sure(dirty)} == {frozenset({"zone", "ticket"})}
    assert repaired(dirty) == clean


def test_the_latest_rows_of_a_key_are_a_move_and_only_offered():
    key = CLEAN["zip"].values[int(CLEAN["zip"].counts.argmax())]
    rows = [row for row in range(480) if CLEAN["zip"][row] == key]
    latest = sorted(rows, key=lambda row: CLEAN["seen"][row].split(".")[::-1])[-2:]
    moved = put(CLEAN, "city", dict.fromkeys(latest, "Newtown"))
    finding = found(moved)[0]
    assert sorted(finding.rows) == sorted(latest)
    assert finding.confidence < SURE


def test_gaps_and_null_tokens_are_filled_from_the_key():
    dirty = put(put(CLEAN, "city", {3: None, 77: "N/A"}), "state", {99: "", 400: None})
    assert {finding.kind for finding in sure(dirty)} == {Kind.DERIVABLE, Kind.DISGUISED_NULL}
    assert repaired(dirty) == CLEAN


def test_a_gap_that_nothing_determines_stays():
    dirty = put(put(CLEAN, "rooms", {5: None, 99: None}), "zip", {8: None})
    assert repaired(dirty) == dirty


def test_a_key_in_the_first_column_reaches_across_a_wide_table():
    def wide(rng, row, rows):
        key = rng.randrange(20)
        noise = {f"n{n}": rng.randrange(1000) for n in range(150)}
        return {"key": word(key), **noise, "far": word("far", key)}

    clean = draw(wide, 200)
    assert repaired(put(clean, "far", {11: None})) == clean


def test_in_a_tidy_table_a_number_that_differs_from_its_group_is_only_offered():
    (finding,) = found(put(draw(tariffs, 240), "fare", {90: "0.55"}))
    assert finding.changes[0].old == "0.55" and finding.confidence < 0.5


def test_frequent_violations_are_likely_errors_where_a_keys_other_names_have_them():
    def journals(rng, row, rows):
        key = rng.randrange(30)
        return {name: word(name, key) for name in ("code", "title", "editor", "address")}

    dirty = clean = draw(journals, 900)
    for place, name in enumerate(clean.names):
        rows = Random(place).sample(range(900), 60)
        dirty = put(dirty, name, {row: clean[name][row - 1] for row in rows})
    mended = dirty
    for finding in found(dirty):
        if finding.confidence > 0.5:
            mended = mended.apply(finding.op.run(mended).patch)
    assert sum(mended[name].differs(clean[name]).sum() for name in clean.names) < 240 / 4


def test_a_wide_table_with_a_gap_in_every_column_takes_few_surveys():
    def wide(rng, row, rows):
        key = rng.randrange(12)
        return {"key": word(key), **{f"c{n}": word(n, key % (4 + n % 5)) for n in range(90)}}

    dirty = clean = draw(wide, 150)
    for row, name in enumerate(clean.names[1:]):
        dirty = put(dirty, name, {row: None})
    cleaning, rounds = Cleaning(pl.DataFrame(dirty.to_dict())), []
    cleaning.repair("thorough", lambda done, known: rounds.append(done))
    assert cleaning.frame().to_dict(as_series=False) == clean.to_dict()
    assert len(rounds) < 45
