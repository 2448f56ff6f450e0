"""Right values that look wrong."""

from random import Random

import pytest

from scrubgym.detect import SURE
from tests.detect.column.columns import cells, findings

DAYS = cells("2021-03-01|2021-04-17|2021-05-22|2021-06-09|2021-07-30", 6)
AGES = cells("34|45|29|61|52|38|41|27|33|58", 3)

TIDY = {
    "grades": "A|A-|B+|B|A+|C",
    "languages": "C|C++|C#|F#|Go|R",
    "stages": "Stage I|Stage II|Stage III|Stage IIA",
    "opposites": "Paid|Unpaid|Inpatient|Outpatient|Male|Female",
    "near chemicals": "Nitrate|Nitrite|Sulfate|Sulfite",
    "acronyms among words": "Sales|Finance|Legal|Support|Marketing|IT|HR",
    "age bands": "18-24|25-34|35-44|65+",
    "country codes": "ZA|NA|BW|ZM",
    "pain": "Mild|None|Severe|Moderate",
    "stars": "0.12|0.31*|0.45**|0.08|0.11|0.52***|0.02|0.05",
    "tags": "rain|#rain|sun|snow|@sun|wind|fog",
    "zip codes": "00501|10001|02134|94110-1234",
    "long ids": "9007199254740993|9007199254740995",
    "hexadecimal codes": "12E3|12F3|10A4",
    "lists": "1,4|7|2,3,5|2",
    "house numbers": "12|14|16|12A|18|20",
    "versions": "1.2.10|1.2.9|2.10.11|1.10.12",
    "phones abroad": "+48 512 100 628|512 100 629|+48 791 530 930|791 530 931",
    "signed changes": "+2.9%|-1.1%|+0.4%|-3.0%",
    "sign after the currency": "$4.10|$-3.20|$1,200.00",
    "brackets throughout": "5.00|(12.50)|7.75|(3.20)|(9.10)|4.00",
    "lakhs": "1,20,000|45,000|12,50,000|800",
    "groups from five digits": "3182|10,641|43,700|5415|66,806|12,001|99,100",
    "decimal commas": "1.204,75|3,50|12,00",
    "currencies": "$40|€35|£20|$15",
    "singular units": "1 year|2 years|3 years|5 years",
    "minutes and seasons": "90 min|104 min|2 Seasons|88 min|1 Season",
    "unit by size": "250ml|500ml|750ml|1.5L|330ml",
    "exponents": "0.002|1e-05|0.13|2.5e-07|0.04",
    "machine off": "900|905|0|0|898|902|0|901",
    "mostly never": "-1|-1|-1|-1|-1|-1|120|340|85",
    "prices in nines": "199|299|499|999|99",
    "standard hours": "|".join(["37.5"] * 30) + "|12.5|44.0|21.5|52.5|30.0",
    "unpadded dates": "1/5/2021|12/25/2021|3/14/2021|10/2/2021",
    "whole seconds": "2023-05-02T15:23:22.1234|2023-05-02T15:23:23.5|2023-05-02T15:23:24",
    "durations": "3:15|20:21|30:21|12:40|25:53",
    "two spaces": "bistro  the|corner cafe|old mill|blue door|red lion",
}


@pytest.mark.parametrize("times", [1, 8])
@pytest.mark.parametrize("name", TIDY)
def test_nothing_in_a_consistent_column_is_changed(name, times):
    found = findings(cells(TIDY[name], times))
    assert [f.evidence() for f in found if f.confidence >= SURE or f.lossless] == []


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (cells("Austria|Norway", 15), "Australia"),
        (cells("Iceland|Norway", 15), "Ireland"),
        (cells("Iran|Norway", 15), "Iraq"),
        (cells("Nigeria|Norway", 15), "Niger"),
        (cells("Zambia|Norway", 15), "Gambia"),
        (cells("Zurich|Bern", 15), "Zürich"),
        (cells("Spring|Welcome|Student", 15), "None"),
        (AGES, "412"),
        (AGES, "-3"),
        (AGES, "3000"),
        (AGES, "8 months"),
        (cells("12%|50%|33%|81%", 8), "0.45"),
        (cells("02139|10001|94110|60601", 5), "1000l"),
        (DAYS, "05/06/2021"),
        (DAYS, "2021-02-30"),
        (DAYS, "1021-03-04"),
        (DAYS, "before 2021-03-04"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_a_doubtful_value_is_offered_and_not_applied(usual, odd):
    found = findings([*usual, odd])
    assert {change.old for finding in found for change in finding.changes} == {odd}
    assert all(finding.confidence < SURE and not finding.lossless for finding in found)


def test_a_count_from_zero_has_lost_no_leading_zeros():
    assert findings([str(number) for number in range(9000)]) == []


def test_plurals_and_variant_names_do_not_pass_for_typos():
    rng = Random(0)
    stems = ["".join(rng.choices(cells("ba|ri|to|mel|an|dor|su|ke"), k=3)) for _ in range(150)]
    names = [stem.title() for stem in stems for _ in range(rng.randint(1, 20))]
    names += [stem.title() + rng.choice("sea") for stem in stems[:40]]
    assert [f.evidence() for f in findings(names) if f.confidence >= SURE] == []
