"""The script that fits the scorer."""

import json

import lightgbm
import numpy as np
import pytest
from scipy.special import expit

from refit.__main__ import FALLING, RISING, TIDY, calibration, exported, parameters, prior_shift
from refit.examples import Case, collect
from scrubgym.detect.scorer import WEIGHTS, Ensemble, shipped_ensemble
from scrubgym.table import Table

SHIPPED = json.loads(WEIGHTS.read_text("utf-8"))


def test_exported_trees_give_what_the_library_gives():
    rng, names = np.random.default_rng(0), ["votes", "unused", "old_frequency", "table_typo_rate"]
    matrix = rng.normal(size=(600, 4)).astype(np.float32) * [1, 0, 1, 1]
    labels = expit(2 * matrix[:, 0] - matrix[:, 2])
    model = lightgbm.train(parameters(names, len(matrix)), lightgbm.Dataset(matrix, labels))
    ensemble = Ensemble(**json.loads(json.dumps(exported(model, names, 0.9, -0.3, -0.7))))
    assert "unused" not in ensemble.index
    read = matrix[:, [names.index(name) for name in ensemble.index]].astype(np.float32)
    log_odds = 0.9 * model.predict(matrix, raw_score=True) - 0.3 - 0.7 * (matrix[:, 3] <= TIDY[1])
    assert ensemble.probabilities(read) == pytest.approx(expit(log_odds), abs=0.002)


def test_calibration_recovers_overconfident_odds_and_a_rarer_truth():
    true = np.linspace(-4, 4, 400)
    label, weight = expit(true), np.full(400, 1e4)
    assert calibration(2 * true + 1, label, weight) == pytest.approx([0.5, -0.5], abs=0.01)
    assert prior_shift(true + 0.6, label, weight) == pytest.approx(-0.6, abs=0.01)


@pytest.mark.parametrize("generator", SHIPPED)
def test_evidence_never_counts_for_its_opposite(generator):
    ensemble = shipped_ensemble(generator)
    matrix = np.random.default_rng(0).choice([0, 0, 0.4, 1, 9], (30, len(ensemble.index)))
    before = ensemble.probabilities(matrix.astype(np.float32))
    for name in ensemble.index.keys() & {*RISING, *FALLING}:
        more = matrix.astype(np.float32)
        more[:, ensemble.index[name]] += 0.5
        change = ensemble.probabilities(more) - before
        assert (change >= -1e-9).all() if name in RISING else (change <= 1e-9).all(), name


def test_examples_are_labelled_by_the_truth():
    towns = ["Lisbon", "Iceland"] * 12
    dirty, clean = (Table.of({"a": [*towns, typed, "Ireland"]}) for typed in ("Lisbno", "Lisbon"))
    examples, features, matrix = collect([Case("towns", dirty, clean)])
    assert {e.old: e.label for e in examples} == {"Lisbno": 1, "Ireland": 0}
    listed = dict(
        zip((e.old for e in examples), matrix[:, features.index("old_frequency")], strict=True)
    )
    assert listed["Lisbno"] == 0 < listed["Ireland"]
