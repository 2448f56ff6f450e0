"""The tasks of `validation`."""

from scrubgym.envs.classic import preset
from scrubgym.envs.validation.episode import ValidationEpisode
from scrubgym.truth.classic.validation import Ledger, employees, orders, products

_TASKS = {
    "easy_missing_values": Ledger(employees, 10, "Fill 3 empty cells in a table of employees."),
    "medium_mixed_errors": Ledger(products, 15, "Fix 6 errors in a table of products."),
    "hard_multi_constraint": Ledger(
        orders, 20, "Fix 10 errors, some linked, in a table of orders."
    ),
}

PRESETS = tuple(
    preset(name, ValidationEpisode, task.goal, task.budget, task) for name, task in _TASKS.items()
)
