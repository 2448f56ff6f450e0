"""Published tables hold few errors, so `thorough` must change the meaning of little."""

from statistics import fmean

import pytest

from benchmarks.corpus import DRASTIC, applied_changes, effect_of
from scrubgym.cleaner import Cleaning
from scrubgym.truth.grading.pairs import score_pair
from scrubgym.truth.pairs import load_pair


@pytest.mark.parametrize(
    ("old", "new", "effect"),
    [
        ("N/A", None, "style"),
        ("1,200", "1200", "style"),
        ("NEW-YORK", "New York", "style"),
        ("3/4/2021", "2021-03-04", "style"),
        ("Lisbno", "Lisbon", "respelt"),
        ("Against", "For", "unlike"),
        ("0.5", "500", "number"),
        (None, "Ann", "filled"),
        ("999", None, "blanked"),
    ],
)
def test_a_change_is_classed_by_its_two_texts(old, new, effect):
    assert effect_of(old, new) == effect


def test_few_published_tables_are_changed_drastically(corpus):
    paths = [p for p in sorted(corpus.glob("train/*.csv")) if p.stat().st_size < 40_000][::2]
    drastic = set()
    for path in paths:
        cleaning = Cleaning(path)
        cleaning.repair("thorough")
        drastic |= {c.table for c in applied_changes(path.stem, cleaning) if c.effect in DRASTIC}
    assert len(paths) >= 16 and len(drastic) <= len(paths) / 8


def test_the_smaller_train_pairs_reach_their_floors(corpus):
    scores = []
    for path in sorted(corpus.glob("pairs/train/*/dirty.csv")):
        if path.stat().st_size < 20_000:
            cleaning = Cleaning(path)
            cleaning.repair("thorough")
            scores.append(score_pair(*load_pair(path.parent), cleaning.table))
    assert len(scores) >= 8 and fmean(score.f1 for score in scores) >= 0.45
    assert sum(score.repaired for score in scores) >= 0.97 * sum(s.changed for s in scores)
