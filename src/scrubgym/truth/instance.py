"""An instance in two halves: the task, which is public, and the truth, which only graders see."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from scrubgym.seeds import Draw
from scrubgym.table import Rules, Table


@dataclass(frozen=True)
class Task:
    """All that is public."""

    draw: Draw
    table: Table
    brief: str
    budget: int
    rules: Rules = field(default_factory=Rules)
    origin: str | None = None
    """The name of the table or domain that the instance was drawn from."""

    @property
    def content_hash(self) -> str:
        """Equal for two tasks that pose the same problem, whichever seeds drew them."""
        parts = (self.table.digest, self.brief, str(self.budget), self.rules.model_dump_json())
        return hashlib.blake2b("\n".join(parts).encode(), digest_size=16).hexdigest()


class Fault(NamedTuple):
    """One corrupted cell, or with no column a row that should not be there."""

    kind: str
    row: int
    column: str | None
    recoverable: bool = True
    original: int | None = None
    """The row that a surplus row copies. Either of the two may be the one that is kept."""


@dataclass(frozen=True)
class Incident:
    """Faults with one cause. They are the instance's faults of this kind."""

    kind: str
    columns: tuple[str, ...]
    """The columns that it changed; none if it added rows."""
    description: str
    evidence: str
    """A query that shows it, once the incidents after it are repaired."""
    repair: str
    """A statement that then takes it back."""
    signs: tuple[str, ...] = ()
    """Texts of which any one, seen in an observation, shows all that the repair relies on."""
    of_form: bool = False
    """Whether it changed how values are written, and not what they are."""


@dataclass(frozen=True)
class Truth:
    """All that is private. `clean` shares its row ids with the task's table."""

    clean: Table
    faults: tuple[Fault, ...] = ()
    incidents: tuple[Incident, ...] = ()
    """In the order in which they happened."""
    quantities: frozenset[str] = frozenset()
    """The columns whose numbers are graded by value, where there are incidents."""
    delivery: Table | None = None
    """Rows that the agent never sees, hit by the same incidents. Only they are graded."""
    clean_delivery: Table | None = None

    def scrambled(self) -> Self:
        """Another truth for the same task. The audit swaps it in to see if anything shown moves."""
        shifted = np.roll(np.arange(len(self.clean)), 1)
        clean = replace(self.clean, columns=self.clean.take(shifted).columns)
        return replace(self, clean=clean, faults=self.faults[::2])
