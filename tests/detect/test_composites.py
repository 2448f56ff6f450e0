from refit.invented import draw, word
from scrubgym.table import Table
from tests.detect.planted import found, put, repaired, sure


def places(rng, row, rows):
    lat, lon = f"{rng.uniform(41, 42):.5f}", f"{rng.uniform(-88, -87):.5f}"
    return {"name": word(row), "lat": lat, "lon": lon, "point": f"({lat}, {lon})"}


CLEAN = draw(places, 300)


def test_a_composite_and_its_fields_fill_each_others_gaps():
    dirty = put(put(CLEAN, "point", {4: None}), "lon", {9: None})
    assert {finding.reason for finding in found(dirty)} == {"= ({lat}, {lon})", "as in point"}
    assert repaired(dirty) == CLEAN


def test_a_text_from_another_row_is_likelier_wrong_than_right():
    finding = found(put(CLEAN, "point", {30: CLEAN["point"][2]}))[0]
    assert finding.changes[0].new == CLEAN["point"][30] and finding.confidence > 0.5


def test_rows_that_agree_on_another_template_stay():
    maps = [f"M{50001 + 2 * (row % 9)}" for row in range(300)]
    sources = [f"{name}_{'STUDY' if row % 5 < 2 else 'PLAN'}" for row, name in enumerate(maps)]
    assert sure(Table.of({"map": maps, "source": sources})) == []


def test_the_side_with_the_unusual_text_is_the_wrong_one():
    dirty = put(CLEAN, "point", {5: CLEAN["point"][5].replace("41.", "41x.")})
    assert repaired(put(dirty, "lat", {80: "97.12345"})) == CLEAN


def test_a_text_that_merely_differs_stays():
    assert sure(put(CLEAN, "point", {30: "(41.5, -87.5)"})) == []


def test_fields_that_are_both_absurd_do_not_overwrite_the_composite():
    dirty = put(put(CLEAN, "lat", {7: "97.10000"}), "lon", {7: "2.30000"})
    dirty = put(dirty, "point", {7: CLEAN["point"][8]})
    assert repaired(dirty) == dirty
