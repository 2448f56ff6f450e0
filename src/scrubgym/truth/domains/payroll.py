"""A week's wages at an invented firm."""

from scrubgym.truth.decoys import Lookalike, Oddity, Relocation
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Day, Formula, Lookup, Number, Serial

DOMAIN = Domain(
    brief="Weekly wages; pay = rate * hours.",
    fields=(
        Serial("slip", "P-"),
        Day("week"),
        Lookup(
            "team|office",
            """Billing|Bogotá; Support|Bogotá; Logistics|Hamburg; Research|Hamburg;
            Marketing|Québec; Legal|Québec; Security|Nairobi; Catering|Nairobi""",
        ),
        Lookup("role", "Printer; Auditor; Welder; Packer; Driver; Manager; Vice President"),
        Lookup("manager", "Anderson; Johnson; Petersen; Meyer; Hoffman; Núñez"),
        Number("rate", 16, 64, decimals=2),
        Number("hours", 12, 48),
        Formula("pay", "rate", "*", "hours", decimals=2),
        Lookup("union", "Transport; General; Clerical"),
        Number("age", 19, 66, limits=(16, 80)),
        Number("bonus", 40, 600, blank=0.05),
    ),
    decoys=(
        Lookalike("role", "Printer|Painter; Packer|Picker; Driver|Diver"),
        Oddity("union", "None", "Union None means not a member."),
        Oddity("bonus", "45000|90000|120000", "A yearly bonus can pass 40000."),
        Oddity("manager", "Null", "Ms Null is a manager."),
        Relocation("office", "team", "week", "{key} moved to {value}."),
    ),
    units={"pay": ("${}", "{} USD"), "hours": ("{} h", "{} hrs")},
    aliases={"Vice President": "VP", "Manager": "Mgr", "Driver": "Chauffeur"},
    obligatory=("role",),
)
