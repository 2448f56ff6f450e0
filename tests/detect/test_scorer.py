"""The scorer, its weights, and the script that fits them."""

import json

import lightgbm
import numpy as np
import pytest
from scipy.special import expit

from refit.__main__ import FALLING, RISING, exported, parameters
from refit.examples import Case, collect
from scrubgym.detect import VERSION
from scrubgym.detect.scorer import WEIGHTS, Scorer, shipped_scorer, weights_hash
from scrubgym.table import Table


def test_exported_trees_give_what_the_library_gives():
    rng, names = np.random.default_rng(0), ["votes", "unused", "old_frequency"]
    matrix = rng.normal(size=(600, 3)).astype(np.float32) * [1, 0, 1]
    labels = expit(2 * matrix[:, 0] - matrix[:, 2])
    model = lightgbm.train(parameters(names), lightgbm.Dataset(matrix, labels))
    scorer = Scorer(**json.loads(json.dumps(exported(model, names, 0.9, -0.3))))
    assert set(scorer.index) == {"votes", "old_frequency"}
    read = matrix[:, [names.index(name) for name in scorer.index]].astype(np.float32)
    expected = expit(0.9 * model.predict(matrix, raw_score=True) - 0.3)
    assert scorer.probabilities(read) == pytest.approx(expected, abs=0.002)


def test_evidence_never_counts_for_its_opposite():
    scorer = shipped_scorer()
    matrix = np.random.default_rng(0).choice([0, 0, 0.4, 1, 9], (30, len(scorer.index)))
    before = scorer.probabilities(matrix.astype(np.float32))
    for name in scorer.index.keys() & {*RISING, *FALLING}:
        more = matrix.astype(np.float32)
        more[:, scorer.index[name]] += 0.5
        change = scorer.probabilities(more) - before
        assert (change >= -1e-9).all() if name in RISING else (change <= 1e-9).all(), name


def test_the_weights_are_plain_data_and_part_of_the_version():
    assert set(json.loads(WEIGHTS.read_text("utf-8"))) == {"features", "bias", "trees"}
    assert VERSION.endswith(weights_hash())


def test_examples_are_labelled_by_the_truth():
    towns = ["Lisbon", "Iceland"] * 12
    dirty, clean = (Table.of({"a": [*towns, typed, "Ireland"]}) for typed in ("Lisbno", "Lisbon"))
    examples, features, matrix = collect([Case("towns", dirty, clean)])
    assert {e.old: e.label for e in examples} == {"Lisbno": 1, "Ireland": 0}
    listed = dict(
        zip((e.old for e in examples), matrix[:, features.index("old_frequency")], strict=True)
    )
    assert listed["Lisbno"] == 0 < listed["Ireland"]
