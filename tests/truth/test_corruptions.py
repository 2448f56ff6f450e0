"""Each kind of fault, from its corruption through its detector to its op."""

import json
from collections import Counter
from functools import cache

import pytest

import scrubgym
from scrubgym.detect import Kind
from scrubgym.seeds import Draw
from scrubgym.truth.corruptions import OFFERED, UNOFFERED
from scrubgym.truth.grading.cells import find_wrong
from scrubgym.workbench import Workbench, word

RATE = 0.004
"""What one kind has of the medium level."""


@cache
def instances(kind, level="repair_medium"):
    preset = scrubgym.make(level, kinds=[kind], rate=RATE).preset
    drawn = (preset.build(Draw(preset.id, 1, "train", seed)) for seed in range(7))
    return [(task, truth) for task, truth in drawn if truth.faults]


def repaired_share(drawn, kinds=None):
    """Applies the findings of these kinds that do no harm, as a perfect judge would."""
    left = 0
    for task, truth in drawn:
        bench = Workbench(task.table, task.rules)
        while finding := next((f for f in bench.findings if not kinds or f.kind in kinds), None):
            after = bench.table.apply(finding.op.run(bench.table).patch)
            harmless = find_wrong(truth, after).total <= find_wrong(truth, bench.table).total
            (bench.apply if harmless else bench.reject)(finding)
        left += find_wrong(truth, bench.table).total
    return 1 - left / sum(len(truth.faults) for _, truth in drawn)


def test_every_kind_has_a_corruption():
    assert set(OFFERED) == set(Kind)


@pytest.mark.parametrize("kind", [*OFFERED, *UNOFFERED])
def test_a_corruption_spoils_exactly_what_it_records(kind):
    for task, truth in instances(kind):
        assert {fault.kind for fault in truth.faults} == {kind}
        assert find_wrong(truth, task.table).total == len(truth.faults)


@pytest.mark.parametrize("kind", OFFERED)
def test_findings_of_the_same_kind_repair_most_of_a_fault(kind):
    # A mark after a number may be found as a typo.
    kinds = {kind, Kind.TYPO} if kind == Kind.TEXT_FORM else {kind}
    assert repaired_share(instances(kind), kinds) >= 0.8


@pytest.mark.parametrize("kind", UNOFFERED)
def test_no_finding_repairs_an_unoffered_fault(kind):
    assert repaired_share(instances(kind)) == 0


@pytest.mark.parametrize("kind", UNOFFERED)
def test_an_unoffered_fault_is_repaired_by_value_without_knowing_its_rows(kind):
    for task, truth in instances(kind):
        bench, commands = Workbench(task.table, task.rules), set()
        for _, row, name, *_ in truth.faults:
            old, new = task.table[name][row], truth.clean[name][truth.clean.positions([row])[0]]
            if old is None:
                assert f"A blank {name} means {json.dumps(new, ensure_ascii=False)}." in task.brief
                commands.add(f"run fill column={word(name)} value={word(new)}")
            else:
                commands.add(f"replace {word(name)} {word(old)} {word(new)}")
        for command in commands:
            bench.do(command)
        assert find_wrong(truth, bench.table).total == 0


@pytest.mark.parametrize("kind", [*OFFERED, *UNOFFERED])
def test_only_a_lost_value_is_beyond_recovery(kind):
    lost = kind in (Kind.DISGUISED_NULL, Kind.IMPOSSIBLE)
    assert all(f.recoverable != lost for _, truth in instances(kind) for f in truth.faults)


def test_the_right_spelling_outnumbers_its_typos_two_to_one():
    for task, truth in instances(Kind.TYPO):
        spoiled = Counter((f.column, truth.clean[f.column][f.row]) for f in truth.faults)
        for (name, value), count in spoiled.items():
            assert task.table[name].holds([value]).sum() >= 2 * count


def test_on_the_hard_level_a_gap_can_hide_behind_a_disguised_null():
    task, truth = instances(Kind.DERIVABLE, level="repair_hard")[0]
    assert {task.table[f.column][f.row] for f in truth.faults} == {None, "N/A"}
