"""The SQL command loop over a table, with no truth and no reward.

Beside a truth it is the `sql` environment; without one it is `scrubgym clean --sql`.
"""

from scrubgym.workbench.sql.bench import SqlBench
from scrubgym.workbench.sql.observation import SqlObservation, TableOverview
from scrubgym.workbench.sql.profile import ColumnProfile, profile

__all__ = ["ColumnProfile", "SqlBench", "SqlObservation", "TableOverview", "profile"]
