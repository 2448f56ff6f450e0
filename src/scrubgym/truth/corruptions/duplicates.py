"""Rows that were entered twice."""

from scrubgym.detect import Kind
from scrubgym.table import Column
from scrubgym.table.groups import repeats
from scrubgym.truth.corruptions.state import Damage, InjectionState
from scrubgym.truth.instance import Fault

_RETYPED = 0.3


def duplicate(state: InjectionState, count: int) -> Damage:
    """Copies of rows, some with a word in capitals. Never where equal rows can be real."""
    table, structure = state.table, state.structure
    if (Kind.DUPLICATE, "") in state.injected or len(repeats(table.columns.values())):
        return Damage()
    state.injected.add((Kind.DUPLICATE, ""))
    originals = state.shuffled(state.intact(*table.names))[: min(count, 1 + len(table) // 10)]
    if not originals:
        return Damage()
    state.keep(originals, table.names)
    copies = [table.row(row) for row in originals]
    for copy in copies:
        if structure.categories and state.rng.random() < _RETYPED:
            name = state.rng.choice(structure.categories)
            copy[name] = (text := copy[name]) and text.upper()
    patch = table.addition([Column.of(copy[name] for copy in copies) for name in table.names])
    faults = tuple(
        Fault(Kind.DUPLICATE, table.next_id + i, None, original=row)
        for i, row in enumerate(originals)
    )
    keyed = state.original.rules.keys or structure.unique
    return Damage(patch, faults, "" if keyed else "No two rows should be equal.")
