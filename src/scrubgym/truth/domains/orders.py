"""A web shop's orders."""

from scrubgym.truth.decoys import Lookalike, Oddity, Relocation
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Day, Formula, Lookup, Number, Serial

DOMAIN = Domain(
    brief="Shop orders; total = price * qty.",
    fields=(
        Serial("order", "SO-"),
        Day("placed"),
        Lookup(
            "product|aisle|price",
            """Desk lamp|Lighting|24.50; Floor lamp|Lighting|89.00; Café table|Furniture|149.90;
            Bookcase|Furniture|210.00; Crêpe pan|Kitchen|31.75; Kettle|Kitchen|42.20;
            Wool blanket|Bedding|64.95; Pillow|Bedding|18.40; Watering can|Garden|12.80;
            Hammock|Garden|75.25; Bath towel|Bathroom|15.60; Mirror|Bathroom|54.30""",
        ),
        Number("qty", 1, 9),
        Formula("total", "price", "*", "qty", decimals=2),
        Lookup(
            "country",
            "Australia; Iceland; Slovakia; Zambia; Nigeria; Germany; United Kingdom; Netherlands",
        ),
        Lookup("finish", "Steel; Brass; Linen; Maple; Crème; Black"),
        Lookup("coupon", "Spring; Welcome; Student; Loyalty"),
        Number("weight", 0.6, 14, decimals=1, limits=(0, 30)),
    ),
    decoys=(
        Lookalike(
            "country",
            "Australia|Austria; Iceland|Ireland; Slovakia|Slovenia; Zambia|Gambia; Nigeria|Niger",
        ),
        Lookalike("finish", "Brass|Glass; Linen|Linden; Maple|Marble"),
        Oddity("coupon", "None", "Coupon None means full price."),
        Oddity("qty", "600|1200|2500", "Hotels order a qty of thousands."),
        Oddity("total", "0.00", "A replacement has total 0.00."),
        Relocation("price", "product", "placed", "{key} now costs {value}."),
    ),
    units={"total": ("${}", "{} USD"), "price": ("${}",), "weight": ("{} kg", "{}kg")},
    aliases={"United Kingdom": "UK", "Netherlands": "Holland", "Germany": "Deutschland"},
    obligatory=("country",),
)
