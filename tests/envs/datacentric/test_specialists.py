import numpy as np
import pytest

from scrubgym.envs.datacentric.dataset import Dataset
from scrubgym.envs.datacentric.specialists import REPAIR_ACTIONS
from scrubgym.envs.datacentric.specialists.analyst import diagnose
from scrubgym.table import Table
from scrubgym.truth.labelled.encoder import Encoder, Feature
from scrubgym.truth.labelled.injection import inject_faults
from scrubgym.truth.labelled.population import Population


def case(affected, huddled=None, seed=0):
    """A table with these faults, the same before the cell faults, and held-out rows."""
    rng = np.random.default_rng(seed)
    parts = Population(600, 8, 3, 3.0)(rng, huddled)
    draft = inject_faults(parts, 600, affected, rng)
    return Dataset(draft.table(), parts.encoder), draft.clean, parts.test


def gain(cure, affected, huddled=None, first=()):
    """The mean change in held-out accuracy."""
    gains = []
    for seed in range(5):
        data, _, test = case(affected, huddled, seed)
        treated = data
        for name in (*first, cure):
            treated = treated.after(REPAIR_ACTIONS[name])
        gains.append(treated.accuracy(test) - data.accuracy(test))
    return np.mean(gains)


@pytest.mark.parametrize(
    ("fault", "cure"),
    [
        ("type errors", "cast"),
        ("units", "rescale"),
        ("duplicates", "dedupe"),
        ("inconsistencies", "unswap"),
    ],
)
def test_a_lossless_fault_is_reversed_from_the_visible_table(fault, cure):
    data, clean, _ = case({fault: 1})
    assert not np.array_equal(data.sample.columns, clean.columns)
    assert np.array_equal(data.after(REPAIR_ACTIONS[cure]).sample.columns, clean.columns)


def test_a_sound_table_draws_no_advice():
    data, *_ = case({})
    assert [name for name, cure in REPAIR_ACTIONS.items() if data.finding(cure)] in (
        [],
        ["relabel"],
    )
    assert diagnose(data) == ((), ())


def test_gaps_are_filled_with_the_mean_the_median_or_the_mode_by_the_columns_shape():
    cells = {
        "even": ["1", "2", "3", "6", "8", None],
        "tailed": ["1", "2", "3", "4", "90", None],
        "coat": ["red", "tan", "tan", "red", "tan", None],
        "label": ["a", "b"] * 3,
    }
    features = Feature("even"), Feature("tailed"), Feature("coat", levels=("red", "tan"))
    data = Dataset(Table.of(cells), Encoder(features, Feature("label", levels=("a", "b"))))
    filled = data.after(REPAIR_ACTIONS["fill"]).table.row(5)
    assert filled == {"even": "4", "tailed": "3", "coat": "tan", "label": "b"}


@pytest.mark.parametrize(("cure", "width"), [("augment", 0.6), ("jitter", 0.2)])
def test_new_rows_are_old_ones_plus_gaussian_noise(cure, width):
    data, clean, _ = case({"imbalance": 0})
    grown = data.after(REPAIR_ACTIONS[cure])
    new = grown.sample.columns[:, len(clean) :]
    sources = np.resize(np.flatnonzero(clean.labels == 0), new.shape[1])
    noise = (new - clean.columns[:, sources]) / clean.columns.std(axis=1, keepdims=True) / width
    assert grown.counts[0] == data.counts.max()
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.06)
    assert (np.abs(noise) < 1).mean() == pytest.approx(0.683, abs=0.03)


@pytest.mark.parametrize(("cure", "size"), [("oversample", max), ("undersample", min)])
def test_the_balancer_evens_the_classes_with_rows_that_were_there(cure, size):
    data, clean, _ = case({"imbalance": 0})
    balanced = data.after(REPAIR_ACTIONS[cure])
    assert balanced.counts[0] == size(data.counts) <= balanced.counts.min() + 1
    assert np.isin(balanced.sample.columns[0], clean.columns[0]).all()


def test_outliers_are_overwritten_and_little_else():
    data, clean, _ = case({"outliers": None})
    wild = data.sample.columns != clean.columns
    assert np.array_equal(
        data.after(REPAIR_ACTIONS["outliers"]).sample.columns != data.sample.columns, wild
    )


def test_values_under_a_declared_minimum_are_raised_to_it():
    data, *_ = case({"outliers": None})
    assert (
        len(data.finding(REPAIR_ACTIONS["clip"]).rows)
        == (data.sample.columns < 0).any(axis=0).sum()
        > 0
    )
    assert data.after(REPAIR_ACTIONS["clip"]).sample.columns.min() == 0


def test_suspect_labels_are_mostly_the_wrong_ones():
    data, clean, _ = case({"labels": 1})
    labels = data.after(REPAIR_ACTIONS["relabel"]).sample.labels
    changed = labels != data.sample.labels
    assert (labels[changed] == clean.labels[changed]).mean() > 0.75
    assert gain("relabel", {"labels": 1}) > 0.03


def test_wide_noise_is_the_best_cure_for_imbalance_except_in_long_tails():
    thin = {"imbalance": 0}
    assert gain("augment", thin) > gain("undersample", thin) + 0.02
    assert gain("augment", thin, huddled=0) < gain("undersample", thin, huddled=0) - 0.02
    plain, tailed = (
        case(thin, huddled)[0].finding(REPAIR_ACTIONS["augment"]) for huddled in (None, 0)
    )
    assert tailed.confidence < 0.5 < plain.confidence


def test_filling_rescues_rows_with_one_gap_but_spoils_hollow_ones():
    assert gain("fill", {"missing": 0}) > 0.1
    assert gain("augment", {"hollow": 0}, first=["fill"]) < gain("augment", {"hollow": 0}) - 0.05
    finding = case({"hollow": 0})[0].finding(REPAIR_ACTIONS["fill"])
    assert finding.impact > 0.05 and finding.confidence < 0.5


@pytest.mark.parametrize(
    ("affected", "huddled", "faults", "plan"),
    [
        ({"missing": 0}, None, ("gaps",), ("cleaner",)),
        ({"hollow": 0}, None, ("hollow", "imbalance"), ("augmenter",)),
        ({"imbalance": 0}, 0, ("imbalance", "skew"), ("balancer",)),
        ({"labels": 0}, None, ("labels", "imbalance"), ("validator", "augmenter")),
        (
            {"inconsistencies": 0, "type errors": 1},
            None,
            ("swaps", "types"),
            ("validator", "cleaner"),
        ),
    ],
)
def test_the_analyst_names_the_faults_and_whom_to_ask(affected, huddled, faults, plan):
    assert diagnose(case(affected, huddled)[0]) == (faults, plan)
