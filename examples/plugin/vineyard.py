"""A plug-in that adds a domain, a kind of fault with its detector, and a task made of both."""

from collections.abc import Iterator
from dataclasses import replace

from scrubgym.detect import Change, Finding
from scrubgym.envs.repair.presets import varied_preset
from scrubgym.ops.cells import Replace
from scrubgym.table import Rules, Table
from scrubgym.truth.corruptions import Damage, InjectionState, Site
from scrubgym.truth.decoys import Oddity
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Day, Lookup, Number, Serial

HARVESTS = Domain(
    brief="Loads of grapes at a winery.",
    fields=(
        Serial("load", "L"),
        Day("picked"),
        Lookup("grape|colour", "Merlot|Red; Riesling|White; Syrah|Red; Viognier|White"),
        Lookup("plot", "Hilltop; Orchard; Riverside; Terrace"),
        Number("kilos", 200, 900),
    ),
    decoys=(Oddity("plot", "Walla Walla", "Walla Walla is a plot."),),
)


def double(state: InjectionState, count: int) -> Damage:
    """The corruption: a value that was pasted twice."""
    columns = state.structure.categories
    sites = (Site(name, lambda text: f"{text} {text}", alike=(name,)) for name in columns)
    return state.inject("doubled", sites, count)


def find_doubled(table: Table, rules: Rules) -> Iterator[Finding]:
    """The detector. It is sure only if the half is a value of the column too."""
    for name, column in table.columns.items():
        for value, count in zip(column.values, column.counts, strict=True):
            half = value[: len(value) // 2]
            if half and value == f"{half} {half}":
                yield Finding(
                    kind="doubled",
                    columns=(name,),
                    rows=table.ids[column.holds([value])],
                    op=Replace(column=name, mapping={value: half}),
                    confidence=0.95 if half in column.index else 0.3,
                    changes=(Change(value, half, int(count)),),
                )


_EASY = varied_preset("repair_easy", domain="harvests", kinds=["doubled", "typo"])
TASKS = (replace(_EASY, id="vineyard_easy"),)
