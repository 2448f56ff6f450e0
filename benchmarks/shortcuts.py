"""Whether single cells give away the incidents of `sql` that span columns.

Boosted trees see one cell at a time, beside summaries of its own column. They are fitted on train
instances, and must find the cells hit in test instances, even told which column was hit. The same
is done for incidents of form, which they should find, to show that they could.

    python -m benchmarks.shortcuts CORPUS [SEEDS [SPLIT]]
"""

import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import precision_recall_curve, roc_auc_score

from scrubgym.envs.episode import Preset
from scrubgym.envs.sql.presets import sql_preset
from scrubgym.seeds import SPLITS, Draw, Split
from scrubgym.table import Column
from scrubgym.table.column import Floats, Mask
from scrubgym.table.numbers import numbers
from scrubgym.truth.corruptions.incidents import ACROSS_COLUMNS, form


class Sample(NamedTuple):
    """The cells of one column that an incident hit."""

    kind: str
    features: Floats
    hit: Mask


def surface_features(column: Column) -> Floats:
    """For each cell: its characters, digits, size, frequency and place, as they are and against
    the rest of the column."""
    texts = [cell or "" for cell in column.cells()]
    shapes = [re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", re.sub(r"\d+", "9", t))) for t in texts]
    digits = [re.sub(r"\D", "", text) for text in texts]
    values = numbers(column)
    counts = [Counter(texts), Counter(shapes)]
    plain = np.array(
        [
            [len(text) for text in texts],
            [len(each.lstrip("0")) for each in digits],
            [len(each) - len(each.rstrip("0")) for each in digits],
            [len(text.partition(".")[2]) for text in texts],
            [int(each.lstrip("0")[:1] or 0) for each in digits],
            [int(each[-1:] or 0) for each in digits],
            [sum(map(str.isupper, text)) for text in texts],
            [sum(not character.isalnum() for character in text) for text in texts],
            [counts[0][text] / len(texts) for text in texts],
            [counts[1][shape] / len(texts) for shape in shapes],
            np.nan_to_num(np.sign(values) * np.log1p(np.abs(values))),
        ]
    )
    spread = plain.std(axis=1, keepdims=True) + 1e-9
    against = (plain - np.median(plain, axis=1, keepdims=True)) / spread
    return np.vstack([plain, against, np.linspace(0, 1, len(texts))]).T


def samples(preset: Preset, split: Split, seeds: range) -> Iterator[Sample]:
    for seed in seeds:
        task, truth = preset.build(Draw(preset.id, preset.version, split, seed))
        copies = [fault.row for fault in truth.faults if fault.column is None]
        kept = ~np.isin(task.table.ids, copies)
        for incident in truth.incidents:
            for name in incident.columns:
                rows = [fault.row for fault in truth.faults if fault.column == name]
                hit = np.isin(task.table.ids, rows)
                yield Sample(incident.kind, surface_features(task.table[name])[kept], hit[kept])


def report(title: str, kinds: Collection[str], fitted: list[Sample], held: list[Sample]) -> None:
    fitted, held = ([each for each in part if each.kind in kinds] for part in (fitted, held))
    trees = HistGradientBoostingClassifier(random_state=0)
    trees.fit(np.vstack([each.features for each in fitted]), np.hstack([e.hit for e in fitted]))
    scores = [trees.predict_proba(each.features)[:, 1] for each in held]
    areas = np.array([roc_auc_score(e.hit, score) for e, score in zip(held, scores, strict=True)])
    hit = np.hstack([each.hit for each in held])
    precision, recall, _ = precision_recall_curve(hit, np.hstack(scores))
    best = np.max(2 * precision * recall / (precision + recall + 1e-12))
    print(
        f"{title}: {len(held)} columns, AUC within a column {areas.mean():.2f} "
        f"± {1.96 * areas.std() / len(areas) ** 0.5:.2f}, best F1 {best:.2f} "
        f"(marking every cell: {2 * hit.mean() / (1 + hit.mean()):.2f})"
    )
    for kind in kinds:
        if len(own := areas[[each.kind == kind for each in held]]):
            print(f"  {kind}: {own.mean():.2f} on {len(own)}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    medium = sql_preset("sql_medium", corpus=Path(sys.argv[1]))
    count = int(sys.argv[2]) if sys.argv[2:] else 200
    judged = SPLITS[SPLITS.index(sys.argv[3])] if sys.argv[3:] else "test"
    train = list(samples(medium, "train", range(count, 4 * count)))
    test = list(samples(medium, judged, range(count)))
    report("across columns", ACROSS_COLUMNS, train, test)
    report("of form", form.KINDS, train, test)
