"""Flight times, as several invented web sites report them."""

from scrubgym.truth.decoys import Lookalike, Oddity
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Clock, Day, Lookup, Number, Per, Reports

DOMAIN = Domain(
    brief="Flights, each listed by several sites.",
    fields=(
        Reports(
            "flight",
            "ZX",
            "site",
            ("aerolog", "gatewatch", "jetboard", "skyfeed", "tarmac", "wingtip", "runwayz"),
        ),
        Per("flight", Day("day")),
        Per("flight", Clock("departs")),
        Per("flight", Clock("lands")),
        Per("flight", Lookup("origin", "São Paulo; Montréal; Nairobi; Singapore; Denver")),
        Lookup("cabin", "Economy; Business; Premium economy; First class"),
        Lookup("market", "Australia; Iceland; Slovakia; Zambia; United States"),
        Lookup("meal", "Snack; Dinner; Breakfast"),
        Number("price", 240, 1900, decimals=2),
        Number("seats", 1, 60, limits=(0, 400)),
    ),
    decoys=(
        Lookalike("market", "Australia|Austria; Iceland|Ireland; Slovakia|Slovenia; Zambia|Gambia"),
        Oddity("meal", "None", "Meal None means no service."),
        Oddity("price", "88000.00|124000.00|150000.00", "A charter's price can pass 80000."),
        Oddity("market", "NA", "Market NA is Namibia."),
        Oddity("cabin", "Unknown", "Unknown is a mystery-fare cabin."),
    ),
    units={"price": ("${}", "{} USD")},
    aliases={"Economy": "Coach", "United States": "USA", "First class": "1st"},
    obligatory=("cabin", "market"),
)
