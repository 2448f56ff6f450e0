"""Right values that look wrong."""

from random import Random

import pytest

from scrubgym.detect import SURE
from tests.detect.columns import cells, findings, repaired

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
    "chart of accounts": "Assets|  Cash|  Receivables|    Trade|Liabilities|  Loans",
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


SIZES = [f"{20 + 7 * n}.{10 + n}" for n in range(60)]
WHOLE = [str(20 + 7 * n) for n in range(60)]
DOLLARS = [f"${size}" for size in SIZES]
SURNAMES = cells(
    "Smith|Jones|Brown|Miller|Davis|Garcia|Wilson|Moore|Taylor|Clark|White|Young|King|Wright"
    "|Green|Baker|Johnson|McDonald|DeLuca",
    18,
)
CLOCK = cells("9:30 AM|10:15 AM|2:20 PM|8:05 PM", 9)


def each(pattern, values=WHOLE):
    return list(map(pattern.format, values))


RIGHT = {
    "magnitudes": (DOLLARS, "$70k|$300M|$200 million"),
    "a magnitude among bare numbers": (SIZES, "$70k"),
    "millions or metres": (WHOLE, "50m|140m|300m"),
    "decades": ([str(year) for year in range(1950, 2020)], "1970s|1980s|1990s"),
    "credit": (DOLLARS, "$140.10 CR"),
    "another currency": (DOLLARS, "£27.11|₩400.00"),
    "millimolar": (each("{} mM"), "140 mm"),
    "megagrams": (each("{} mg"), "300 Mg"),
    "moles": (each("{} mmol/L", SIZES), "20.10 mol/L"),
    "a remark on a dose": (each("{} mg"), "200 mg twice daily"),
    "a remark in capitals": (WHOLE, "200 mg Per Day|250 mg At Night"),
    "a state in capitals": (each("Lake {}", SURNAMES[:15]), "RENO, NV"),
    "a proper name": (
        each("friends of {}", cells("art|golf|jazz|rail|tea|chess")),
        "Town Band|RSPB",
    ),
    "a guess in brackets": (cells("Leeds|York", 9), "[Leeds?]|(York)"),
    "a minus before the currency": (DOLLARS, "-$27.11"),
    "a rare town in a constant column": (["Basel"] * 40, "Genève"),
    "inches": (each("{} ft", cells("4|5|6|7", 15)), "70 in|65 in"),
    "a small percentage": (each("0.{}", range(10, 90)), "0.5%"),
    "exponents": (each("{}.5e-03", range(1, 10)) * 7, "1.5e+03|2.5e03"),
    "square ångströms": (cells("nm|K|Pa", 9), "Å²"),
    "grades": (cells("1|2|3|4", 15), "2-|1-"),
    "thousands or thousandths": (each("{0}0.{0:03}", range(90, 150)), "2,345"),
    "a code among grouped numbers": (cells("1,200|3,400|15,000", 9), "01234"),
    "a year in either century": (each("{}-03-25", range(1850, 2010, 3)), "25/03/72"),
    "a year in front": (DAYS, "21-03-15"),
    "a century with no place": (each("03/15/{}", range(40, 99)), "03/15/2042"),
    "morning or afternoon": (CLOCK, "3:15"),
    "minutes and seconds": (each("1:{0}:{0}", range(10, 59)), "18:20"),
    "a time zone": (CLOCK, "3:15 PM (EST)"),
    "a remark on a date": (DAYS, "2021-03-04 (cancelled)|2021-03-05?"),
    "a date among codes": (each("{}", range(73000001, 73000060)), "2021-03-04"),
    "names like nulls": (SURNAMES, "Null|Nat|Blank"),
    "nil": (WHOLE, "nil"),
    "surnames": (SURNAMES, "Johnston|Smyth|Muller|Browne|Davies|Barker|MacDonald|Wilton|Moor"),
    "capitals in surnames": (SURNAMES, "Deluca|De Luca"),
    "people": (cells("John Smith|Mary Jones|Henry Ford II", 20), "Joan Smith|Henry Ford III"),
    "jobs": (cells("Waiter|Baker|Painter|Nurse", 30), "Banker|Banker|Banker|Writer|Printer"),
    "towns": (cells("Newcastle|Hamburg|Boston", 20), "New Castle|Homburg|Bolton"),
    "mail hosts": (each("user{}@gmail.com"), "kate@mail.com|bo@ymail.com"),
    "mail users": (cells("jsmith@acme.com|adavis@acme.com", 20), "jrsmith@acme.com"),
    "paths": (cells("/login|/logout", 20), "/Login"),
    "genotypes": (["AA"] * 80 + ["Aa"] * 18, "aa|aa"),
    "mostly hybrids": (["Aa"] * 50 + ["AA"] * 12, "|".join(["aa"] * 12)),
    "milliwatts": (cells("MW|kW", 20), "mW"),
    "ratings": (cells("AAA|BBB", 20), "Aaa"),
    "cobalt": (cells("CO|H2O|NH3", 9), "Co"),
    "doubt and denial": (cells("Approved|Pending", 20), "Approved?|!Approved"),
    "a comma in another place": (cells("11,50|18,50|12,50|14,50", 9), "1,250"),
    "a list in another order": (cells("oak, ash|elm|fir", 20), "ash, oak"),
    "a safer address": (cells("http://a.org/b|http://a.org/c", 20), "https://a.org/b"),
    "a word broken in two": (each("{} wintering birds"), "9 wi ntering birds"),
    "a total's label": (SURNAMES, "|".join(["EVERYBODY"] * 12)),
    "sub-items": (cells("Assets|Cash|Land|Loans|Equity"), "  of which trade|  of which other"),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_value_that_may_say_another_thing_is_not_made_like_the_rest(name):
    usual, odd = RIGHT[name]
    column = [*usual, *cells(odd)]
    assert repaired(column) == column


def test_a_number_that_recurs_is_no_outlier():
    spent = each("-{}", SIZES) * 3
    assert [f.changes[0].old for f in findings([*spent, "2450.00"])] == ["2450.00"]
    assert findings([*spent, *["2450.00"] * 15]) == []


def test_numbers_that_run_on_through_zero_are_hardly_suspect():
    (frost,) = findings([*each("{}.5", range(25)) * 4, "-0.4"])
    assert frost.confidence < 0.5


def test_a_count_from_zero_has_lost_no_leading_zeros():
    assert findings([str(number) for number in range(9000)]) == []


def test_plurals_and_variant_names_do_not_pass_for_typos():
    rng = Random(0)
    stems = ["".join(rng.choices(cells("ba|ri|to|mel|an|dor|su|ke"), k=3)) for _ in range(150)]
    names = [stem.title() for stem in stems for _ in range(rng.randint(1, 20))]
    names += [stem.title() + rng.choice("sea") for stem in stems[:40]]
    assert [f.evidence() for f in findings(names) if f.confidence >= SURE] == []
