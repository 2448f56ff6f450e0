from random import Random

from scrubgym.detect import Kind
from scrubgym.table import Table
from tests.detect.planted import found, repaired

ITEMS = 80
TRUE = {"leaves": 0, "lands": 1, "gate": 2}


def reports(claim, sources, first="site"):
    """`claim(column, source, item, rng)` says by how much a source is off, or None for silence."""
    rng, cells = Random(0), {"flight": [], "site": [], **{name: [] for name in TRUE}}
    for item in range(ITEMS):
        for source in range(sources):
            cells["flight"].append(f"ZX{item}")
            cells["site"].append(f"{first}{source}" if first else str(2010 + source))
            for name, offset in TRUE.items():
                off = claim(name, source, item, rng)
                cells[name].append(None if off is None else f"T{1000 * item + 300 * offset + off}")
    return Table.of(cells)


def share_right(table, sources):
    truth = reports(lambda *_: 0, sources)
    return min(1 - table[name].differs(truth[name]).mean() for name in TRUE)


def careless(name, source, item, rng):
    return rng.randint(1, 200) if rng.random() < (0.03 if source < 2 else 0.45) else 0


def test_the_reliable_sources_overrule_the_careless():
    dirty = reports(careless, 7)
    assert found(dirty)[0].kind == Kind.SOURCE_CONFLICT
    assert share_right(dirty, 7) < 0.72 and share_right(repaired(dirty), 7) > 0.94


def test_sources_that_copy_each_other_get_one_vote():
    def copied(name, source, item, rng):
        shared = Random(f"{name}{item}")
        if source >= 4:
            return shared.randint(1, 200) * (shared.random() < 0.5)
        return rng.randint(1, 200) * (rng.random() < 0.1)

    assert share_right(repaired(reports(copied, 9)), 9) > 0.88


def test_a_camp_with_one_wrong_definition_loses_to_sources_proved_elsewhere():
    def camps(name, source, item, rng):
        if rng.random() < (0.1 if source < 4 else 0.6 if name == "lands" else 0.15):
            return rng.randint(10, 200)
        return 5 * (source >= 4 and name == "leaves")

    assert share_right(repaired(reports(camps, 10)), 10) > 0.8


def test_a_silent_source_gets_the_verdict_too():
    dirty = reports(
        lambda n, s, i, rng: None if s == 3 and i % 4 == 0 else careless(n, s, i, rng), 7
    )
    assert sum(repaired(dirty)[name].nulls.sum() for name in TRUE) <= 3


def test_years_are_not_sources():
    assert Kind.SOURCE_CONFLICT not in {f.kind for f in found(reports(careless, 7, first=""))}
