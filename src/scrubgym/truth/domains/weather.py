"""Daily readings of weather stations."""

from scrubgym.truth.decoys import Lookalike, Oddity
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Day, Formula, Lookup, Number, Serial

DOMAIN = Domain(
    brief="Station readings; high = low + swing.",
    fields=(
        Serial("reading", "R"),
        Day("day", "%d.%m.%Y"),
        Lookup(
            "station|region",
            """Tromsø|Arctic; Kiruna|Arctic; Málaga|Coastal; Valencia|Coastal; Davos|Alpine;
            Innsbruck|Alpine; Debrecen|Plains; Poznań|Plains""",
        ),
        Number("low", -9, 16, decimals=1),
        Number("swing", 3, 14, decimals=1),
        Formula("high", "low", "+", "swing", decimals=1),
        Lookup("cloud", "Cirrostratus; Altocumulus; Stratus; Cumulonimbus; Nimbostratus"),
        Lookup("wind", "Northeast; Southwest; Northerly; Westerly"),
        Lookup("warning", "Frost; Flood; Thunderstorm; Avalanche"),
        Number("humidity", 25, 98, limits=(0, 100)),
        Number("rain", 0.4, 9, decimals=1, blank=0.03),
    ),
    decoys=(
        Lookalike("wind", "Northeast|Northwest; Southwest|Southeast; Westerly|Easterly"),
        Lookalike("cloud", "Altocumulus|Altostratus; Stratus|Fractus"),
        Oddity("warning", "None", "Warning None means all clear."),
        Oddity("rain", "310.5|422.0|508.4", "A cyclone's rain can pass 300."),
        Oddity("cloud", "Nil", "Cloud Nil is a clear sky."),
        Oddity("rain", "-1", "Rain -1 is the code for a trace."),
    ),
    units={"rain": ("{} mm", "{}mm"), "humidity": ("{}%",), "high": ("{} °C",)},
    aliases={"Northeast": "NE", "Southwest": "SW", "Thunderstorm": "T-storm"},
    obligatory=("wind",),
)
