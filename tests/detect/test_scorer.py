"""The scorer's shipped weights."""

import json

from scrubgym.detect import VERSION, Phase
from scrubgym.detect.generators import generators
from scrubgym.detect.scorer import WEIGHTS, weights_hash

SHIPPED = json.loads(WEIGHTS.read_text("utf-8"))


def test_the_weights_are_plain_data_and_part_of_the_version():
    assert all(set(ensemble) == {"features", "bias", "trees"} for ensemble in SHIPPED.values())
    assert VERSION.endswith(weights_hash())


def test_every_generator_that_estimates_has_its_trees():
    only_declared = {"near_allowed", "rule_violation"}
    assert {each.__name__ for each in generators(Phase.DEDUPLICATE)} == {*SHIPPED, *only_declared}
