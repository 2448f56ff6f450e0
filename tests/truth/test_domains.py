from dataclasses import replace
from random import Random

import pytest

from scrubgym.detect import detect
from scrubgym.truth.decoys import Lookalike, Oddity, Relocation, Repeat
from scrubgym.truth.domains import BY_SPLIT
from scrubgym.truth.structure import ExactDependency, ExactEquation, Structure

DOMAINS = BY_SPLIT["test"]
every_domain = pytest.mark.parametrize("domain", DOMAINS.values(), ids=DOMAINS)


def test_two_domains_are_kept_for_the_test_split():
    assert len(BY_SPLIT["train"]) >= 8
    assert set(DOMAINS) - set(BY_SPLIT["train"]) == {"books", "rentals"}


@every_domain
def test_a_clean_table_has_dependencies_and_obeys_its_rules(domain):
    original = domain.draw(200, len(domain.decoys), Random(1))
    assert Structure(domain.draw(200, 0, Random(1)).table).dependencies
    for name, rule in original.rules.columns.items():
        if rule.max is not None:
            assert all(rule.min <= float(v) <= rule.max for v in original.table[name].values)
    for key in original.rules.keys:
        assert len(set(zip(*(original.table[name].cells() for name in key), strict=True))) == 200


@every_domain
def test_a_domain_speaks_only_of_its_own_columns(domain):
    named = {*domain.units, *domain.obligatory, *(decoy.column for decoy in domain.decoys)}
    assert named <= set(domain.draw(20, 0, Random(1)).table.names)


@pytest.mark.parametrize("kind", [Lookalike, Oddity, Relocation, Repeat])
def test_most_decoys_of_each_kind_draw_a_finding(kind):
    drew = []
    for domain in DOMAINS.values():
        for decoy in (decoy for decoy in domain.decoys if isinstance(decoy, kind)):
            original = replace(domain, decoys=(decoy,)).draw(200, 1, Random(len(drew)))
            suspected = {row for f in detect(original.table, original.rules) for row in f.rows}
            drew.append(not suspected.isdisjoint(original.decoys))
    assert sum(drew) > len(drew) / 2


def test_the_brief_vouches_for_an_oddity_only_where_it_is_planted():
    domain = replace(DOMAINS["exports"], decoys=(Oddity("to", "NA", "NA is Namibia."),))
    plain, odd = (domain.draw(100, decoys, Random(1)) for decoys in (0, 1))
    assert "Namibia" not in plain.brief and "NA" not in plain.table["to"].values
    assert "Namibia" in odd.brief and {odd.table["to"][row] for row in odd.decoys} == {"NA"}


def test_the_structure_of_a_table_is_read_from_its_cells():
    structure = Structure(DOMAINS["fares"].draw(400, 0, Random(1)).table)
    assert ExactDependency(("route",), "depot") in structure.dependencies
    assert ExactDependency(("zone", "ticket"), "fare") in structure.dependencies
    assert structure.equations == [ExactEquation("paid", ("fare", "riders"))]
    assert structure.dates == {"day": "%Y-%m-%d", "time": "%H:%M"}
    assert {"stop", "pass", "km"} <= set(structure.independent)
