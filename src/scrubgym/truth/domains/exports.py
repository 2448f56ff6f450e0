"""Customs declarations."""

from scrubgym.truth.decoys import Lookalike, Oddity, Relocation
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Day, Formula, Lookup, Number, Serial

DOMAIN = Domain(
    brief="Export declarations; due = duty + fee.",
    fields=(
        Serial("entry", "EX"),
        Day("cleared"),
        Lookup(
            "shipper|port",
            """Kestrel Foods|Antwerp; Larkspur|Antwerp; Marlin Trade|Gdańsk; Nettlefold|Gdańsk;
            Osprey Lines|Valparaíso; Pinecrest|Valparaíso; Quarrystone|Durban; Redfern|Durban""",
        ),
        Lookup("to", "BR; JP; KE; CA; NZ; IN; MX; SE"),
        Lookup("goods", "Batter; Copper; Lemons; Wheat; Currants; Maize; Aubergines; Paper"),
        Lookup("origin", "Australia; Iceland; Nigeria; Zambia; Guinea; Ivory Coast; Myanmar"),
        Number("duty", 300, 5200, decimals=2),
        Number("fee", 15, 90, decimals=2),
        Formula("due", "duty", "+", "fee", decimals=2),
        Lookup("hazard", "Flammable; Corrosive; Perishable"),
        Number("tonnes", 2, 26, decimals=1, limits=(0, 40)),
        Number("boxes", 4, 90),
    ),
    decoys=(
        Lookalike("goods", "Batter|Butter; Lemons|Melons; Paper|Pepper"),
        Lookalike("origin", "Australia|Austria; Iceland|Ireland; Nigeria|Niger; Zambia|Gambia"),
        Oddity("to", "NA", "NA is Namibia."),
        Oddity("hazard", "None", "Hazard None means safe."),
        Oddity("boxes", "9999|14000|22000", "A full ship holds thousands of boxes."),
        Relocation("port", "shipper", "cleared", "{key} now ships from {value}."),
    ),
    units={"due": ("€{}", "{} EUR"), "tonnes": ("{} t", "{} tonnes")},
    aliases={"Maize": "Corn", "Aubergines": "Eggplants", "Myanmar": "Burma"},
    obligatory=("goods", "origin"),
)
