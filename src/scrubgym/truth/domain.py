"""A kind of table that a business might keep, and the drawing of a clean one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random

from scrubgym.table import Rules, Table
from scrubgym.truth.decoys import Decoy
from scrubgym.truth.fields import Cells, Field, Reports, Serial


@dataclass(frozen=True)
class Original:
    """A clean table, and what is known of it beyond its cells."""

    table: Table
    brief: str
    rules: Rules
    decoys: tuple[int, ...] = ()
    """The rows that hold a decoy. No corruption touches them, or takes them for evidence."""
    units: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    obligatory: tuple[str, ...] = ()
    name: str | None = None


@dataclass(frozen=True)
class Domain:
    brief: str
    fields: tuple[Field, ...]
    decoys: tuple[Decoy, ...] = ()
    units: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By column, how people write its numbers with their unit: `("${}", "{} USD")`."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other well-known names for some of the values."""
    obligatory: tuple[str, ...] = ()
    """Categories that every row has, so that `None` is a gap there unless the brief says not."""

    @property
    def rules(self) -> Rules:
        keys: list[tuple[str, ...]] = [(f.name,) for f in self.fields if isinstance(f, Serial)]
        keys += [(f.name, f.source) for f in self.fields if isinstance(f, Reports)]
        return Rules(columns={f.name: rule for f in self.fields if (rule := f.rule)}, keys=(*keys,))

    def draw(self, rows: int, decoys: int, rng: Random) -> Original:
        chosen = rng.sample(self.decoys, min(decoys, len(self.decoys)))
        cells: Cells = {}
        taken: set[int] = set()
        brief = [self.brief]
        for part in self.fields:
            cells |= (drawn := part.draw(rows, rng, cells))
            for decoy in chosen:
                if decoy.column in drawn and (free := sorted(set(range(rows)) - taken)):
                    planted = decoy.plant(cells, free, rng)
                    taken.update(planted.rows)
                    brief += [planted.note] if planted.rows and planted.note else []
        known = self.units, self.aliases, self.obligatory
        return Original(Table.of(cells), " ".join(brief), self.rules, (*sorted(taken),), *known)
