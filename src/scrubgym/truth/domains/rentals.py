"""Car hire contracts."""

from scrubgym.truth.decoys import Lookalike, Oddity, Relocation
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Day, Formula, Lookup, Number, Per, Serial

DOMAIN = Domain(
    brief="Car hire; charge = rate * days.",
    fields=(
        Serial("contract", "CH-"),
        Day("start"),
        Lookup(
            "agent|branch",
            """Achterberg|Genève; Bianchi|Genève; Castellanos|Córdoba; Dubois|Córdoba;
            Eriksen|Aarhus; Fitzgerald|Aarhus; Gallagher|Bristol; Horváth|Bristol""",
        ),
        Lookup("size", "Compact; Estate; Minivan"),
        Lookup("season", "Summer; Winter; Shoulder"),
        Per("size|season", Number("rate", 28, 140, decimals=2)),
        Number("days", 1, 14),
        Formula("charge", "rate", "*", "days", decimals=2),
        Lookup("return to", "Hamburg; Nürnberg; Freiburg; Bolton; Valencia; Munich; The Hague"),
        Lookup("cover", "Basic; Theft; Comprehensive"),
        Number("age", 21, 78, limits=(18, 99)),
        Number("km", 120, 1900, decimals=1),
    ),
    decoys=(
        Lookalike(
            "return to", "Hamburg|Homburg; Freiburg|Freiberg; Bolton|Boston; Valencia|Palencia"
        ),
        Oddity("cover", "None", "Cover None means uninsured."),
        Oddity("days", "365|540|730", "A lease runs hundreds of days."),
        Oddity("charge", "0.00", "A courtesy car has charge 0.00."),
        Relocation("branch", "agent", "start", "{key} moved to {value}."),
    ),
    units={"charge": ("€{}", "{} EUR"), "km": ("{} km",)},
    aliases={"Munich": "München", "The Hague": "Den Haag", "Comprehensive": "Full"},
    obligatory=("return to",),
)
