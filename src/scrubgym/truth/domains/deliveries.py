"""Deliveries from suppliers to a factory."""

from scrubgym.truth.decoys import Lookalike, Oddity, Relocation
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Day, Formula, Lookup, Number, Serial

DOMAIN = Domain(
    brief="Factory deliveries; net = gross - tare.",
    fields=(
        Serial("note", "DN"),
        Day("received"),
        Lookup(
            "supplier|city",
            """Alder Metals|Lisbon; Brightwater|Zürich; Corvid Supply|Malmö; Dunmore|Lisbon;
            Elmstead|Kraków; Foxglove Ltd|Rotterdam; Greyling|Zürich; Harrow Mills|Turin;
            Ironbark|Rotterdam; Juniper Co|Turin""",
        ),
        Lookup(
            "material",
            "Silicon; Ethanol; Sodium nitrate; Zinc sulfate; Propane; Aluminium; Stainless steel",
        ),
        Lookup("packing", "Crate; Pallet; Barrel; Carton"),
        Number("gross", 900, 4800, decimals=1),
        Number("tare", 20, 140, decimals=1),
        Formula("net", "gross", "-", "tare", decimals=1),
        Lookup("damage", "Dented; Scratched; Leaking"),
        Number("humidity", 20, 85, limits=(0, 100)),
        Number("freight", 180, 2400, decimals=2),
    ),
    decoys=(
        Lookalike(
            "material",
            """Silicon|Silicone; Ethanol|Methanol; Sodium nitrate|Sodium nitrite;
            Zinc sulfate|Zinc sulfite; Propane|Propene""",
        ),
        Lookalike("packing", "Pallet|Pellet; Barrel|Parcel"),
        Oddity("damage", "None", "Damage None means intact."),
        Oddity("freight", "94000.00|186500.00|240000.00", "Air freight can pass 90000."),
        Oddity("packing", "Nil", "Packing Nil means loose."),
        Relocation("city", "supplier", "received", "{key} moved to {value}."),
    ),
    units={"freight": ("€{}", "{} EUR"), "gross": ("{} kg",), "humidity": ("{}%",)},
    aliases={"Aluminium": "Al", "Stainless steel": "Inox", "Ethanol": "Ethyl alcohol"},
    obligatory=("material",),
)
