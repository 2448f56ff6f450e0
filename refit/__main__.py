"""Fits the scorer and writes its weights: `python -m refit CORPUS PAIRS`.

CORPUS and PAIRS are what `scrubgym corpus fetch` and `scrubgym pairs fetch` fill. Only the train
tables are read. The figures that it prints come from cross-validation by table.
"""

import argparse
import csv
import json
import tempfile
import zlib
from collections import Counter
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit

from benchmarks.corpus import DRASTIC, effect_of
from refit.examples import SOURCES, Example, load
from scrubgym.detect import SURE
from scrubgym.detect.scorer import WEIGHTS, among_readings

VERDICTS = Path(__file__).with_name("verdicts.csv")
FOLDS = 3
TREES = {
    "objective": "cross_entropy",
    "min_data_in_leaf": 8,
    "min_sum_hessian_in_leaf": 1.0,
    "lambda_l2": 3.0,
    # From even odds, so that a generator whose few examples are all right does not reach certainty.
    "boost_from_average": False,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}
FEW = 500
"""So few examples would fit any feature by chance, so they get only those of a known direction."""
SIZES = {
    FEW: {"num_iterations": 30, "learning_rate": 0.3, "max_depth": 2},
    1_000: {"num_iterations": 40, "learning_rate": 0.25, "max_depth": 3},
    20_000: {"num_iterations": 90, "learning_rate": 0.16, "max_depth": 5},
    np.inf: {"num_iterations": 200, "learning_rate": 0.11, "max_depth": 6, "num_leaves": 32},
}
"""An ensemble's size, by the most examples that its generator may have."""
SOURCE_WEIGHTS = {
    "published": 3.0,
    "paired": 2.0,
    "injected": 1.0,
    "invented": 1.5,
    "generated": 0.5,
}
"""Published tables count most: they are what users have, and where harm is done."""
JUDGED_WEIGHT = 4.0
CALIBRATION_PRIOR, SHIFT_PRIOR = 300.0, 8.0
TIDY = "table_typo_rate", 0.001
"""The feature that tells a tidy table, and the most that it may be."""

RISING = (
    *("strength", "votes", "vote_share", "keys_for_new", "row_for_new", "all_for_new", "belief"),
    *("sums_for_new", "siblings_agree", "key_backed", "key_determines", "old_is_stray"),
    *("table_typo_rate", "table_typo_columns", "table_typos", "column_typo_rate", "column_typos"),
    *("count_ratio", "value_choice", "word_choice", "pattern_choice", "word_support"),
    *("word_sides", "surprisal_drop", "out_of_class", "new_typical", "same_key", "lone_violations"),
    *("old_in_other_column", "significance", "lookalike", "word_length"),
    *("repeats_a_run", "point_moved", "capitals_share", "new_family", "column_listed_words"),
    *("width", "gap", "other_sign", "fits_range", "usual_style"),
)
FALLING = (
    *("ambiguous", "keys_for_old", "keys_against", "row_for_old", "row_against", "all_against"),
    *("sums_for_old", "siblings_differ", "key_disputed", "key_of_measures", "key_is_copied"),
    *("old_frequency", "row_as_extreme", "correlation", "gaps_explained", "condition", "row_gaps"),
    *("entry_share", "at_group_end", "is_habit", "old_typical", "value_crowding", "rivals"),
    *("dispersion", "adjacency", "split_by_chance", "domain_overlap", "moved_alone"),
    *("value_tail", "value_tail_share", "old_is_derived", "old_word_uses", "pattern_tail"),
    *("gaps_are_small", "gaps_are_smallest", "short_of_a_digit"),
)
"""Monotonic constraints: evidence may count for nothing, but never for its opposite."""


class Data(NamedTuple):
    """Every array has an entry for each example."""

    examples: list[Example]
    features: list[str]
    matrix: np.ndarray
    source: np.ndarray
    is_style: np.ndarray
    label: np.ndarray
    weight: np.ndarray


def _key(table, column, old, new):
    return table, column or "", (old or "").strip(), (new or "").strip()


def read_verdicts(path: Path) -> list[tuple[tuple[str, ...], str]]:
    """Each verdict on a train table, after its table, column, old text and new text."""
    with path.open(encoding="utf-8", newline="") as file:
        return [
            (_key(line["table"], line["column"], line["old"], line["new"]), line["verdict"])
            for line in csv.DictReader(file)
            if line.get("split", "train") == "train"
        ]


def assemble(corpus: Path, pairs: Path, cache: Path) -> Data:
    """All sources in one matrix. A change to a published table is wrong unless it is judged."""
    parts = {source: load(source, corpus, pairs, cache) for source in SOURCES}
    features = sorted({name for part in parts.values() for name in part.features})
    examples = [example for part in parts.values() for example in part.examples]
    source = np.repeat(list(parts), [len(part.examples) for part in parts.values()])
    matrix = np.zeros((len(examples), len(features)), dtype=np.float32)
    for name, part in parts.items():
        matrix[np.ix_(source == name, list(map(features.index, part.features)))] = part.matrix
    verdicts = dict(read_verdicts(VERDICTS))
    verdict = np.array([verdicts.get(_key(e.table, e.column, e.old, e.new), "") for e in examples])
    # An excerpt passes for the truth of its injected errors, but it has its publisher's typos too.
    is_right = (verdict == "right") | ((verdict == "style") & (source != "paired"))
    label = np.where(is_right, 1.0, [example.label or 0.0 for example in examples])
    verdict[source != "published"] = ""
    # A column's candidates are much alike, so many of them are not so many more observations.
    weight = np.array([min(1, (4 / example.peers) ** 0.5) for example in examples])
    weight *= 1 + np.log10([example.cells for example in examples])
    weight *= [SOURCE_WEIGHTS[name] for name in source]
    # A pair's clean table keeps its publisher's mixed letter case, which is no reason to keep it.
    is_case = np.array([e.generator in ("case_variant", "lone_case") for e in examples])
    weight[is_case & (source == "paired")] = 0
    judged = Counter((e.table, e.column, v) for e, v in zip(examples, verdict, strict=True) if v)
    for at in np.flatnonzero(verdict).tolist():
        alike = judged[examples[at].table, examples[at].column, verdict[at]]
        weight[at] = (
            JUDGED_WEIGHT * min(1, (4 / alike) ** 0.5) / (2 if verdict[at] == "style" else 1)
        )
    is_style = np.array([effect_of(example.old, example.new) == "style" for example in examples])
    return Data(examples, features, matrix, source, is_style, label, weight)


def parameters(features: list[str], examples: int) -> dict:
    """LightGBM's settings for so many examples, with a constraint for each feature."""
    signs = [(name in RISING) - (name in FALLING) for name in features]
    size = next(size for most, size in SIZES.items() if examples <= most)
    sampled = 1.0 if examples <= FEW else 0.4
    return {**TREES, **size, "feature_fraction_bynode": sampled, "monotone_constraints": signs}


class Fit(NamedTuple):
    ensemble: dict
    """As `scorer.json` holds it."""
    probability: np.ndarray
    """For each of the generator's examples, from trees that saw nothing of its table."""


def fit(data: Data, chosen: np.ndarray) -> Fit:
    """The trees for one generator's examples, on the features that vary among those."""
    matrix, label, weight = data.matrix[chosen], data.label[chosen], data.weight[chosen]
    varied = np.ptp(matrix, axis=0) > 0
    if len(matrix) <= FEW:
        varied &= np.isin(data.features, (*RISING, *FALLING, "column_of_dates"))
    features, matrix = list(compress(data.features, varied)), matrix[:, varied]
    settings = parameters(features, len(matrix))
    dataset = lightgbm.Dataset(matrix, label, weight=weight, params=settings).construct()
    # A pair and the table that it was made from have names that begin alike.
    tables = (example.table[:16] for example in compress(data.examples, chosen))
    fold = np.array([zlib.crc32(table.encode()) % FOLDS for table in tables])
    log_odds = np.zeros(len(fold))
    for held in range(FOLDS):
        model = lightgbm.train(settings, dataset.subset(np.flatnonzero(fold != held).tolist()))
        log_odds[fold == held] = model.predict(matrix[fold == held], raw_score=True)
    ambiguous, rate = (data.matrix[chosen, data.features.index(n)] for n in ("ambiguous", TIDY[0]))
    # Only the others can be applied.
    slope, intercept = calibration(log_odds, label, weight * (ambiguous == 0))
    log_odds = log_odds * slope + intercept
    is_tidy = rate <= np.float32(TIDY[1])
    real = is_tidy & (ambiguous == 0) & ((data.source == "published") & ~data.is_style)[chosen]
    shift = prior_shift(log_odds[real], label[real], weight[real])
    ensemble = exported(lightgbm.train(settings, dataset), features, slope, intercept, shift)
    return Fit(ensemble, among_readings(expit(log_odds + shift * is_tidy), ambiguous))


def _log_loss(log_odds: np.ndarray, label: np.ndarray, weight: np.ndarray) -> float:
    return float(weight @ (np.logaddexp(0, log_odds) - label * log_odds))


def calibration(log_odds: np.ndarray, label: np.ndarray, weight: np.ndarray) -> list[float]:
    """Platt scaling: the slope and the intercept that turn these log odds into true ones.

    A prior holds them near 1 and 0 where there are few examples, or few of one class.
    """

    def loss(line: np.ndarray) -> float:
        prior = CALIBRATION_PRIOR * np.sum((line - (1, 0)) ** 2)
        return _log_loss(line[0] * log_odds + line[1], label, weight) + prior

    return minimize(loss, (1.0, 0.0), method="Nelder-Mead").x.tolist()


def prior_shift(log_odds: np.ndarray, label: np.ndarray, weight: np.ndarray) -> float:
    """What these log odds, of changes to published tables, lack.

    Most right examples are errors that were injected. In a tidy table that nobody has spoilt, the
    same evidence far more often stands beside a real exception. The shift never raises the odds,
    and at most halves them, as a few tables decide it.
    """

    def loss(shift: float) -> float:
        return _log_loss(log_odds + shift, label, weight) + SHIFT_PRIOR * shift**2

    return float(np.clip(minimize_scalar(loss).x, -np.log(2), 0))


def exported(
    model: lightgbm.Booster, features: list[str], slope: float, intercept: float, shift: float
) -> dict:
    """The calibrated trees as plain data, in the layout that `Ensemble` reads."""
    trees, used = [[[0, TIDY[1], 1], [round(shift, 4)], [0]]], {TIDY[0]: 0}
    for dumped in model.dump_model()["tree_info"]:
        queue, tree = [dumped["tree_structure"]], []
        for node in queue:
            if "leaf_value" in node:
                tree.append([round(node["leaf_value"] * slope, 4)])
                continue
            # The largest single-precision number that still goes left.
            threshold = np.float32(node["threshold"])
            if float(threshold) > node["threshold"]:
                threshold = np.nextafter(threshold, np.float32("-inf"))
            feature = used.setdefault(features[node["split_feature"]], len(used))
            tree.append([feature, float(str(threshold)), len(queue)])
            queue += [node["left_child"], node["right_child"]]
        trees.append(tree)
    return {"features": list(used), "bias": round(intercept, 4), "trees": trees}


def report(data: Data, probability: np.ndarray, verdicts: Path) -> None:
    """Prints what would be applied, by source, and how well its confidence is calibrated."""
    applied = (probability >= SURE) & [example.generator != "outlier" for example in data.examples]
    for source in SOURCES:
        inside = (data.source == source) & ~data.is_style
        chosen, right = inside & applied, data.label[inside & applied].sum()
        print(
            f"{source:<10} {chosen.sum():>6} of {inside.sum():>6} changes of meaning applied: "
            f"{right / chosen.sum():.3f} right, {probability[chosen].mean():.3f} stated, "
            f"recall {right / max(data.label[inside].sum(), 1):.2f}"
        )
    drastic = {
        example.table
        for example, is_applied in zip(data.examples, applied, strict=True)
        if is_applied and example.label is None and effect_of(example.old, example.new) in DRASTIC
    }
    print(f"published tables with a blank filled, a number changed or unlike value: {len(drastic)}")
    made = {
        _key(example.table, example.column, example.old, example.new)
        for example in compress(data.examples, applied & (data.source == "published"))
    }
    judged = read_verdicts(verdicts)
    for verdict in ("right", "style", "wrong"):
        keys = [key for key, given in judged if given == verdict]
        print(f"verdicts `{verdict}` applied: {sum(key in made for key in keys)} of {len(keys)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--cache", type=Path, help="keeps the examples; empty it after a change")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument(
        "--check", type=Path, default=VERDICTS, help="verdicts to report on, and not to fit"
    )
    given = parser.parse_args()
    if not (given.corpus / "train").is_dir() or not any(given.pairs.glob("*/dirty.csv")):
        parser.error("the folders must be those of `scrubgym corpus fetch` and `pairs fetch`")
    with tempfile.TemporaryDirectory() as scratch:
        cache = given.cache or Path(scratch)
        data = assemble(given.corpus, given.pairs, cache)
        generators = np.array([example.generator for example in data.examples])
        fits = {name: fit(data, generators == name) for name in np.unique(generators).tolist()}
        probability = np.zeros(len(generators))
        for name, fitted in fits.items():
            probability[generators == name] = fitted.probability
        np.save(cache / "cross-validated.npy", probability)
    report(data, probability, given.check)
    weights = {name: fitted.ensemble for name, fitted in fits.items()}
    given.out.write_text(json.dumps(weights, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
