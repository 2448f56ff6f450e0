"""Faults that are repaired without asking, each among the right values of its column."""

import pytest

from scrubgym.detect import Kind
from scrubgym.table import Table
from tests.detect.columns import cells, findings, repaired, survey

CITIES = cells("Lisbon|Zürich|New York|San Francisco", 10)
WEIGHTS = cells("12.5|13.1|9.8|11.0|10.4|14.2|8.9|12.2|10.9|13.7", 3)
PRICES = cells("1200.50|980.00|15000.00|-45.10|2300.75|610.20", 5)
DOLLARS = cells("$1,200.50|$980.00|$15,000.00|$45.10|$2,300.75", 8)
DAYS = cells("2021-03-01|2021-04-17|2021-05-22|2021-06-09|2021-07-30", 12)
DAY_FIRST = cells("25/03/2021|17/04/2021|02/05/2021|09/06/2021", 8)
BIRTHS = [f"07/23/{year}" for year in range(1940, 1999, 2)]
TIMES = cells("7:10 a.m.|9:40 p.m.|11:05 a.m.", 10)
PHONES = [f"(555) 010-{1000 + 37 * n}" for n in range(12)]
ZIPS = cells("02139|10001|94110|02134|60601|73301", 3)
INVOICES = [f"INV-{1000 + 7 * n}" for n in range(40)]
NAMES = cells("Ann Lee|Bob Ray|Cy Young|Di Prince|Ed Wood|Flo Hart|Gus Kahn|Hal Berg|Jo March")
MAIL = [f"user{n}@gmail.com" for n in range(60)]
STREETS = [f"{13 * n} {s} Street" for n, s in enumerate(cells("Oak|Elm|Main|High|Mill", 4), 1)]

FAULTS = {
    Kind.DISGUISED_NULL: [
        (CITIES, {"N/A": None, "null": None}),
        (WEIGHTS, {"NA": None, "?": None, "-": None, "-999": None}),
        (DAYS, {"0000-00-00": None, "none": None}),
    ],
    Kind.ENCODING: [
        (CITIES, {"ZÃ¼rich": "Zürich"}),
        (CITIES, {"Zu\u0308rich": "Zürich"}),
        (CITIES, {"Ｌｉｓｂｏｎ": "Lisbon"}),
        (WEIGHTS, {"１０．５": "10.5"}),
        (NAMES, {"Sam O''Neil": "Sam O'Neil", "Jo D\\'Arcy": "Jo D'Arcy"}),
        (cells("Bed & Bath|Toys|Garden", 4), {"Food &amp; Drink": "Food & Drink"}),
    ],
    Kind.TEXT_FORM: [
        (CITIES, {" Lisbon": "Lisbon", "New  York": "New York", "LISBON\u00a0": "Lisbon"}),
        (CITIES, {"new york": "New York", "Zurich": "Zürich", "San-Francisco": "San Francisco"}),
        (CITIES, {"Lisbon.": "Lisbon", "Zürich**": "Zürich"}),
        (NAMES, {"KIM PARK": "Kim Park", "lee marvin": "Lee Marvin"}),
        (cells("CA|NY|TX", 10), {"ca": "CA", "N.Y.": "NY"}),
        (WEIGHTS, {"11.5***": "11.5"}),
        (cells("Yes|No", 10), {"Y": "Yes", "FALSE": "No"}),
        (PHONES, {"555.010.8888": "(555) 010-8888", "5550107777": "(555) 010-7777"}),
        (ZIPS, {"2134": "02134"}),
    ],
    Kind.NUMBER_FORM: [
        (PRICES, {"1.204,75": "1204.75", "($40.10)": "-40.10", "$1,204.75": "1204.75"}),
        (WEIGHTS, {"12,5": "12.5", "11.5 kg": "11.5", "11.2kg": "11.2"}),
        (DOLLARS, {"$1204.75": "$1,204.75", "40.10 USD": "$40.10"}),
        (cells("$4.10|-$3.20|$17.00", 4), {"$(9.75)": "-$9.75"}),
        (cells("0.12|0.5|0.33|0.81", 5), {"45%": "0.45"}),
        (cells("12%|50%|33%|81%", 8), {"12 percent": "12%", "45": "45%"}),
    ],
    Kind.UNIT_MIX: [
        (WEIGHTS, {"10400": "10.4", "12700": "12.7"}),
        (cells("1200|1350|980|1100|1425|1010", 3), {"1.428": "1428"}),
        (cells("1.2 kg|0.8 kg|2.5 kg|1.9 kg", 6), {"900 g": "0.9 kg"}),
    ],
    Kind.DATE_FORM: [
        (DAYS, {"March 4, 2021": "2021-03-04", "2021/3/5": "2021-03-05"}),
        (DAYS, {"13/04/2021": "2021-04-13", "06/04/2021": "2021-04-06"}),
        (DAYS, {"04/13/2021": "2021-04-13", "06/04/2021": "2021-06-04"}),
        (DAYS, {"44260": "2021-03-05", "Mon, 8 Mar 2021": "2021-03-08"}),
        (DAY_FIRST, {"2021-03-04": "04/03/2021", "25.03.21": "25/03/2021"}),
        (TIMES, {"19:33": "7:33 p.m.", "7:12am": "7:12 a.m.", "Fri 7:15 a.m.": "7:15 a.m."}),
        (BIRTHS, {"03/15/42": "03/15/1942", "03/15/01": "03/15/2001"}),
    ],
    Kind.TYPO: [
        (CITIES, {"Lisbno": "Lisbon"}),
        (CITIES, {"Lisbn": "Lisbon", "Z\ufffdrich": "Zürich", "San Fransisco": "San Francisco"}),
        (cells("acute care|critical access", 20), {"xcute cxre": "acute care"}),
        (STREETS, {"12 Oak Stret": "12 Oak Street", "9 Mian Street": "9 Main Street"}),
        (STREETS, {"77 MainStreet": "77 Main Street", "5 MillS treet": "5 Mill Street"}),
        (INVOICES, {"INV2002": "INV-2002", "INV-20O5": "INV-2005", "IVN-2004": "INV-2004"}),
        (MAIL, {"ann@gmial.com": "ann@gmail.com"}),
        (DAY_FIRST, {"24/08/e2021": "24/08/2021"}),
    ],
}


@pytest.mark.parametrize(
    ("kind", "usual", "repairs"),
    [
        pytest.param(kind, usual, repairs, id=f"{kind}-{next(iter(repairs))}")
        for kind, cases in FAULTS.items()
        for usual, repairs in cases
    ],
)
def test_a_fault_is_named_and_repaired_and_nothing_else_changes(kind, usual, repairs):
    column = [*usual, *repairs]
    assert kind in {finding.kind for finding in findings(column)}
    assert repaired(column) == [*usual, *repairs.values()]


def test_a_unit_spelt_in_many_ways_goes_and_is_named():
    column = cells("12 oz|12 oz.|16 ounce|12 OZ.", 3)
    assert findings(column)[0].reason == "unit: oz"
    assert repaired(column) == cells("12|12|16|12", 3)


def test_only_what_cannot_lose_information_is_lossless():
    def lossless(usual, odd):
        return findings([*usual, odd])[0].lossless

    assert lossless(CITIES, " Lisbon")
    assert lossless(PRICES, "1,204.75")
    assert lossless(DAYS, "4 Mar 2021")
    assert not lossless(CITIES, "Lisbno")
    assert not lossless(WEIGHTS, "11.5 kg")
    assert not lossless(WEIGHTS, "-999")
    assert not lossless(DAYS, "2021-03-09 (est.)")
    assert not lossless(PRICES, "€720.50")
    assert not lossless(cells("25/03/21|17/04/21", 8), "25/03/2022")
    assert not lossless(cells("EGFR|KRAS|PTEN", 10), "Egfr")


def test_careless_padding_is_no_indentation():
    assert repaired([*NAMES, "  Kim Park", "  Lee Roy", "Al Fox ", " Bo Cho"])[-4:] == cells(
        "Kim Park|Lee Roy|Al Fox|Bo Cho"
    )
    assert repaired(cells("  5| 12|130|  7", 3)) == cells("5|12|130|7", 3)


def test_a_stray_date_in_the_other_order_does_not_come_to_decide_the_order():
    odd = cells("25/03/2021|26/03/2021|27/03/2021|28/03/2021|03/29/2021|04/05/2021")
    table = Table.of({"a": [*DAYS, *odd]})
    while safe := [finding for finding in survey(table) if finding.lossless]:
        table = table.apply(safe[0].op.run(table).patch)
    assert table["a"].cells()[-3:] == ["2021-03-28", "2021-03-29", "04/05/2021"]


def test_declared_rules_settle_what_the_column_cannot():
    assert repaired(["Opne", "closed", "Gone"], allowed=("Open", "Closed")) == cells(
        "Open|Closed|Gone"
    )
    assert repaired(cells("$3|$4|none"), type="number") == ["3", "4", None]
    assert repaired([*DAYS, "05/06/2021"], date_order="month_first")[-1] == "2021-05-06"
    assert repaired([*CITIES, "Lisbno"], allowed=(*CITIES, "Lisbno"))[-1] == "Lisbno"


@pytest.mark.parametrize(
    ("odd", "rule"), [("412", {"max": 120}), ("many", {"type": "number"}), ("7", {"allowed": "34"})]
)
def test_a_value_against_the_rules_is_nulled_and_never_guessed(odd, rule):
    rule = {name: tuple(limit) if name == "allowed" else limit for name, limit in rule.items()}
    (finding,) = findings(["3", "4", odd], **rule)
    assert (finding.kind, finding.changes[0][:2]) == (Kind.IMPOSSIBLE, (odd, None))
