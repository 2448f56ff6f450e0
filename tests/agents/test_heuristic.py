from random import Random

import pytest

from scrubgym.agents.heuristic import heuristic
from scrubgym.workbench import FindingView, WorkbenchObservation


def choice(brief, *suspects, confidence=0.9):
    finding = FindingView(
        number=1,
        kind="typo",
        columns=("a",),
        rows=3,
        confidence=confidence,
        evidence="",
        suspects=suspects,
    )
    observation = WorkbenchObservation(
        brief=brief,
        result="",
        row_count=9,
        columns=("a",),
        budget_remaining=5,
        findings=(finding,),
        findings_total=1,
    )
    return heuristic(observation, Random(0))


@pytest.mark.parametrize(("confidence", "command"), [(0.8, "apply 1"), (0.79, "submit")])
def test_it_stops_at_the_first_doubtful_finding(confidence, command):
    assert choice("Visits.", "Lisbno", confidence=confidence) == command


def test_it_rejects_a_finding_whose_values_the_brief_names():
    assert choice("NA is Namibia.", "NA") == "reject 1"


def test_it_spares_the_named_value_and_applies_the_rest():
    assert choice("Acme moved to The Hague.", "The Hague", "Lyon") == 'apply 1 except "The Hague"'


@pytest.mark.parametrize("value", ["Nam", "na", " Namibia", ".", "1", "30", None])
def test_a_chance_match_is_not_a_mention(value):
    assert choice("NA is Namibia. Rain -1 or 30.5.", value) == "apply 1"
