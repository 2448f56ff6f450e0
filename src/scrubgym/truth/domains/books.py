"""Invented books, as several invented shops list them."""

from scrubgym.truth.decoys import Lookalike, Oddity
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Day, Lookup, Number, Per, Reports

DOMAIN = Domain(
    brief="Books, each listed by several shops.",
    fields=(
        Reports(
            "book",
            "BK",
            "shop",
            ("dogear", "foliant", "inkwell", "marginalia", "quarto", "spine", "vellum"),
        ),
        Per("book", Day("issued", "%d/%m/%Y")),
        Per("book", Number("pages", 90, 900)),
        Per("book", Lookup("press", "Éditions Brume; Heron House; Lantern; Søndag; Tidewater")),
        Lookup("shelf", "Astronomy; Microeconomics; Ecology; Psychology; Science fiction; Cookery"),
        Lookup("ships from", "Australia; Iceland; Slovakia; Nigeria; United Kingdom"),
        Lookup("wear", "Creased; Faded; Annotated"),
        Number("price", 8, 70, decimals=2),
        Number("rating", 2, 5, decimals=1, limits=(1, 5), blank=0.04),
        Number("stock", 1, 30),
    ),
    decoys=(
        Lookalike(
            "shelf",
            """Astronomy|Gastronomy; Microeconomics|Macroeconomics; Ecology|Oncology;
            Psychology|Phycology""",
        ),
        Lookalike("ships from", "Australia|Austria; Iceland|Ireland; Slovakia|Slovenia"),
        Oddity("wear", "None", "Wear None means as new."),
        Oddity("price", "4200.00|7800.00|12500.00", "A signed copy's price can pass 4000."),
        Oddity("stock", "-1", "Stock -1 means on back order."),
    ),
    units={"price": ("£{}", "{} GBP"), "pages": ("{} pp",)},
    aliases={"Science fiction": "Sci-fi", "United Kingdom": "UK", "Cookery": "Cookbooks"},
    obligatory=("shelf", "ships from"),
)
