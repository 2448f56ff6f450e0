"""What the rest of the row, the key, the word list and the error rate change."""

from random import Random

import pytest

from refit.invented import REGULAR, day, draw, word
from scrubgym.detect import SURE, Kind, detect
from scrubgym.table import Table
from tests.detect.columns import cells, repaired
from tests.detect.planted import put, sure
from tests.detect.planted import repaired as mended

VISITS = draw(REGULAR["visits"], 300)


def confidence(table, old, original=None):
    found = [f for f in detect(table, None, original) if f.kind != Kind.IMPOSSIBLE]
    return max((f.confidence for f in found if old in {c.old for c in f.changes}), default=0)


def with_typos(table, name):
    rng, texts = Random(0), table[name].cells()
    rows = rng.sample(range(100, len(table)), 30)
    return put(table, name, {r: texts[r][:3] + rng.choice("qxzjk") + texts[r][3:] for r in rows})


def test_a_tiny_area_stays_where_its_outline_is_tiny_too():
    sides = [300 + 9.173 * n for n in range(80)] + [11.31, 13.77, 12.05]
    table = Table.of(
        {"area": [f"{s * s:.6f}" for s in sides], "outline": [f"{4.1 * s:.6f}" for s in sides]}
    )
    assert sure(table) == []


def test_the_rest_of_the_row_speaks_for_or_against_a_typo():
    def beside(capital):
        countries = [*cells("Iceland|Norway|Portugal", 15), "Iseland"]
        capitals = [*cells("Reykjavik|Oslo|Lisbon", 15), capital]
        return confidence(Table.of({"a": countries, "b": capitals}), "Iseland")

    assert beside("Dublin") < SURE <= beside("Reykjavik")


def test_an_exception_is_likelier_an_error_in_a_table_full_of_typos():
    tidy = put(Table.of({name: VISITS[name] for name in ("town", "region")}), "region", {7: "Kent"})
    assert confidence(tidy, "Kent") < confidence(with_typos(tidy, "town"), "Kent")


def test_the_error_rate_is_that_of_the_table_before_any_repair():
    tidy = put(Table.of({name: VISITS[name] for name in ("town", "region")}), "region", {7: "Kent"})
    assert confidence(tidy, "Kent") < confidence(tidy, "Kent", with_typos(tidy, "town"))


@pytest.mark.parametrize(
    "spoil",
    [lambda text: text[::-1], lambda text: "".join(sorted(text)), lambda _: VISITS["phone"][0]],
)
def test_a_key_gives_back_a_reversed_garbled_or_foreign_text(spoil):
    dirty = put(VISITS, "town", {row: spoil(VISITS["town"][row]) for row in (20, 110, 205)})
    assert mended(dirty) == VISITS


def test_a_stray_suffix_goes_from_a_code():
    states = cells("AK|AL|NY|TX", 10)
    assert repaired([*states, "AK-*", "TX-*"]) == [*states, "AK", "TX"]


def test_a_misspelt_word_is_found_in_text_that_never_repeats():
    notes = cells(
        "repair the stairs|paint every railing|replace broken windows|clear the gutters"
        "|inspect the boiler|trim overgrown hedges|resurface the playground|mend a leaking roof"
    )
    assert repaired([*notes, "improve wheelchair accesibility"])[-1].endswith(" accessibility")


@pytest.mark.parametrize(("usual", "odd"), [("Banking", "Baking"), ("Jamie", "Jaime")])
def test_a_word_or_name_that_exists_is_offered_and_not_applied(usual, odd):
    table = Table.of({"a": [*cells(f"{usual}|Retail|Olivia", 14), odd]})
    assert 0 < confidence(table, odd) < SURE


def test_american_spellings_are_words():
    notes = cells("Harbour View|Neighbourhood Park", 20)
    assert repaired([*notes, "Harbor Street"])[-1] == "Harbor Street"


def test_a_running_number_out_of_step_is_interpolated_only_in_a_table_with_typos():
    clean = Table.of({"no": [str(n + 1) for n in range(300)], "town": VISITS["town"]})
    dirty = put(clean, "no", {row: str(row // 2) for row in range(20, 290, 46)})
    assert mended(dirty) == dirty
    left = mended(with_typos(dirty, "town"))["no"].differs(clean["no"]).sum()
    assert left <= dirty["no"].differs(clean["no"]).sum() / 2


def test_two_rows_that_changed_places_keep_their_numbers():
    clean = Table.of({"no": [str(n + 1) for n in range(300)], "town": VISITS["town"]})
    swapped = put(clean, "no", {27: "29", 28: "28"})
    assert mended(with_typos(swapped, "town"))["no"] == swapped["no"]


def test_a_running_date_fills_its_gap():
    clean = Table.of({"day": [day(n) for n in range(300)], "town": VISITS["town"]})
    assert mended(put(clean, "day", {40: None})) == clean


def test_a_finding_names_its_key_and_rows_that_speak_for_it():
    (finding,) = sure(dirty := put(VISITS, "phone", {9: None}))
    assert finding.witnesses and finding.by
    for row in finding.witnesses:
        assert all(dirty[name][row] == VISITS[name][9] for name in (*finding.by, "phone"))


def test_a_duplicate_names_the_row_that_it_repeats():
    table = Table.of({"id": [f"SO-{n}" for n in range(30)], "who": list(map(word, range(30)))})
    (finding,) = detect(table.take([*range(30), 4]))
    assert finding.originals == {30: 4}
