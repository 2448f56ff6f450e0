"""Bus fares: a table with no key, in which equal rows can be real."""

from scrubgym.truth.decoys import Lookalike, Oddity, Relocation, Repeat
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Clock, Day, Formula, Lookup, Number, Per

DOMAIN = Domain(
    brief="Bus fares; paid = fare * riders.",
    fields=(
        Day("day"),
        Clock("time"),
        Lookup(
            "route|depot",
            """Airport|Northgate; Harbour|Northgate; University|Riverside; Château|Riverside;
            Old Town|Eastfield; Stadium|Eastfield""",
        ),
        Lookup("stop", "Mill Road; Park Lane; Bank Street; Kings Cross; Elm Grove; Town Hall"),
        Lookup("zone", "Inner; Middle; Outer"),
        Lookup("ticket", "Adult; Child; Senior"),
        Per("zone|ticket", Number("fare", 1.2, 6.8, decimals=2)),
        Number("riders", 1, 5),
        Formula("paid", "fare", "*", "riders", decimals=2),
        Lookup("pass", "Weekly; Monthly; Annual"),
        Number("km", 1.5, 24, decimals=1, limits=(0, 60)),
    ),
    decoys=(
        Lookalike("stop", "Mill Road|Hill Road; Park Lane|Lark Lane; Elm Grove|Elm Drove"),
        Oddity("pass", "None", "Pass None means a cash rider."),
        Oddity("paid", "0.00", "Staff rides have paid 0.00."),
        Relocation("depot", "route", "day", "{key} now runs from {value}."),
        Repeat("km", "Equal rows are separate rides."),
    ),
    units={"paid": ("£{}", "{} GBP"), "km": ("{} km", "{}km")},
    aliases={"Annual": "Yearly", "Bank Street": "Bank St", "Town Hall": "City Hall"},
    obligatory=("stop",),
)
