"""The tasks of `quality`."""

from scrubgym.envs.classic import preset
from scrubgym.envs.quality.episode import QualityEpisode
from scrubgym.truth.classic.quality import Employees

_TASKS = {
    "null_hunter": Employees(
        rows=100, columns=5, budget=15, brief="Fill the missing values in a table of employees."
    ),
    "full_cleanup": Employees(
        rows=200,
        columns=7,
        budget=25,
        brief="Clean a table of employees: missing values, duplicate rows and mistyped columns.",
        duplicates=30,
        mistyped=2,
    ),
    "master_audit": Employees(
        rows=300,
        columns=10,
        budget=40,
        brief="Clean a table of employees: missing values, duplicate rows, mistyped columns, "
        "outliers beyond 3 standard deviations, and dates that are not YYYY-MM-DD.",
        duplicates=45,
        mistyped=2,
        outlier_columns=3,
    ),
}

PRESETS = tuple(
    preset(name, QualityEpisode, task.brief, task.budget, task) for name, task in _TASKS.items()
)
