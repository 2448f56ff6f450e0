import threading

import numpy as np
import pytest
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier

from scrubgym.files import read_table
from scrubgym.truth.labelled import trees
from scrubgym.truth.labelled.forest import Forest, Sample, out_of_fold
from scrubgym.truth.labelled.own_table import OwnTable
from scrubgym.truth.labelled.population import Population


def mean_difference(splits):
    """Our accuracy less scikit-learn's."""
    differences = []
    for seed, (train, test) in enumerate(splits):
        theirs = RandomForestClassifier(20, random_state=seed).fit(train.columns.T, train.labels)
        ours = Forest.fit(train).accuracy(test)
        differences.append(ours - theirs.score(test.columns.T, test.labels))
    return np.mean(differences)


def halves(sample, count=10):
    for seed in range(count):
        order = np.random.default_rng(seed).permutation(len(sample))
        yield sample.take(order[::2]), sample.take(order[1::2])


def drawn(seed=0):
    return Population(60, 5, 3, 2.5)(np.random.default_rng(seed), None)


@pytest.mark.parametrize("shape", [(50, 4, 2), (170, 7, 3), (225, 10, 4)])
@pytest.mark.parametrize("huddled", [None, 0])
def test_it_is_as_accurate_as_scikit_learns_on_generated_tables(shape, huddled):
    parts = (Population(*shape, 2.5)(np.random.default_rng(seed), huddled) for seed in range(6))
    assert abs(mean_difference((p.pool, p.test) for p in parts)) < 0.02


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_it_is_as_accurate_as_scikit_learns_on_real_tables(name):
    rows, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    assert abs(mean_difference(halves(Sample(rows.T, labels, labels.max() + 1)))) < 0.02


@pytest.mark.parametrize("target", ["Species", "Sex"])
def test_it_is_as_accurate_as_scikit_learns_with_categorical_columns(pairs, target):
    table = read_table(pairs / "penguins" / "penguins_raw.csv")[0]
    assert abs(mean_difference(halves(OwnTable.of(table, target).sample))) < 0.02


def test_a_fit_never_changes():
    index = np.arange(90)
    columns = np.array([index * 37 % 101, index * 53 % 89, index * index % 97], dtype=float)
    sample = Sample(columns, (columns.sum(axis=0) // 40 % 3).astype(int), 3)
    forest = Forest.fit(sample.take(index[:60]))
    assert len(forest.arrays[1]) == 884
    assert forest.hits(sample.take(index[60:])).tolist() == [8, 3, 6]


def test_rows_with_an_unreadable_cell_or_label_do_not_train_it():
    _, pool, _, test = drawn()
    columns, labels = pool.columns.copy(), pool.labels.copy()
    columns[2, :30], labels[-10:] = np.nan, -1
    holed, rest = Sample(columns, labels, 3), pool.take(np.arange(30, len(pool) - 10))
    assert (Forest.fit(holed).probabilities(test) == Forest.fit(rest).probabilities(test)).all()


@pytest.mark.parametrize("rows", [0, 1, 60])
def test_with_no_rows_or_one_class_it_scores_as_a_guess(rows):
    _, pool, _, test = drawn()
    assert Forest.fit(pool.take(np.arange(rows))).accuracy(test) == 1 / 3


def test_rows_that_differ_only_in_label_share_the_vote():
    sample = Sample(np.ones((2, 400)), np.arange(400) % 4 // 3, 2)
    assert Forest.fit(sample).probabilities(sample)[:, 0] == pytest.approx([0.75, 0.25], abs=0.03)


def test_a_row_has_no_say_in_its_own_out_of_fold_vote():
    rng = np.random.default_rng(0)
    noise = Sample(rng.random((4, 300)), rng.integers(2, size=300), 2)
    assert Forest.fit(noise).accuracy(noise) > 0.95
    assert (out_of_fold(noise).argmax(axis=0) == noise.labels).mean() < 0.6


def test_threads_fit_side_by_side_and_agree():
    assert trees.grow.targetoptions["nogil"] and trees.vote.targetoptions["nogil"]
    _, pool, _, test = drawn()
    votes = []
    threads = [
        threading.Thread(target=lambda: votes.append(Forest.fit(pool).probabilities(test)))
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(votes) == 4 and all((vote == votes[0]).all() for vote in votes)
