"""The tasks of `records`."""

from scrubgym.envs.classic import preset
from scrubgym.envs.records.episode import RecordsEpisode
from scrubgym.truth.classic.records import Catalogue, customers, documents, media

_TASKS = {
    "basic_tabular_cleaning": Catalogue(
        customers,
        20,
        "Clean customer records: missing names and emails, invalid ages, numbers held as text.",
        as_text=("orders", "balance"),
    ),
    "structured_text_cleaning": Catalogue(
        documents,
        25,
        "Clean document metadata: mixed case, invalid word counts, nulls, and duplicates "
        "(keep the first of each title).",
    ),
    "realworld_multimodal_cleaning": Catalogue(
        media,
        30,
        "Clean image, audio and video metadata: broken URLs, and invalid or corrupt values.",
    ),
}

PRESETS = tuple(
    preset(name, RecordsEpisode, task.goal, task.budget, task) for name, task in _TASKS.items()
)
