"""Visits to a clinic. No patient is real."""

from scrubgym.truth.decoys import Lookalike, Oddity, Relocation
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Day, Lookup, Number, Serial

DOMAIN = Domain(
    brief="Clinic visits.",
    fields=(
        Serial("visit", "V"),
        Day("seen"),
        Lookup(
            "doctor|ward",
            """Dr Okafor|Cardiology; Dr Müller|Cardiology; Dr Tanaka|Neurology; Dr Peña|Neurology;
            Dr Lindqvist|Oncology; Dr Haddad|Oncology; Dr Novak|Geriatrics; Dr Rossi|Geriatrics""",
        ),
        Lookup(
            "diagnosis",
            """Hypertension; Hyperglycemia; Arthritis; Dysphagia; Hypothyroidism; Influenza;
            Heart attack""",
        ),
        Lookup("drug", "Prednisone; Clonidine; Hydroxyzine; Citalopram; Paracetamol; Aspirin"),
        Lookup("pain", "Mild; Moderate; Severe"),
        Number("age", 18, 92, limits=(0, 120)),
        Number("weight", 46, 118, decimals=1, limits=(1, 400), blank=0.03),
        Number("nights", 1, 9),
    ),
    decoys=(
        Lookalike(
            "diagnosis",
            """Hypertension|Hypotension; Hyperglycemia|Hypoglycemia; Arthritis|Arteritis;
            Dysphagia|Dysphasia; Hypothyroidism|Hyperthyroidism""",
        ),
        Lookalike("drug", "Prednisone|Prednisolone; Citalopram|Escitalopram; Clonidine|Quinidine"),
        Oddity("pain", "None", "Pain None means pain-free."),
        Oddity("nights", "412|655|730", "Some stay hundreds of nights."),
        Oddity("diagnosis", "Unknown", "Unknown is a valid diagnosis."),
        Relocation("ward", "doctor", "seen", "{key} moved to {value}."),
    ),
    units={"weight": ("{} kg", "{}kg"), "age": ("{} years",)},
    aliases={"Influenza": "Flu", "Paracetamol": "Acetaminophen", "Hypertension": "High BP"},
    obligatory=("diagnosis",),
)
