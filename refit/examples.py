"""Candidates with their features and labels, from five sources of errors."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from benchmarks.corpus import effect_of
from refit.injection import (
    CHECKED,
    SPECIFIC,
    excerpt,
    from_another_row,
    inject,
    letter_for_digit,
    misreport,
    misspelt,
    mistyped,
    some_size,
    with_copies,
    with_slips,
)
from refit.invented import REGULAR, TIDY, draw
from scrubgym.detect import Kind, Phase
from scrubgym.detect.candidates import Candidates
from scrubgym.detect.evidence import Relations, error_rates, features_of, relations
from scrubgym.detect.grouping import findings_of
from scrubgym.detect.scorer import feature_matrix
from scrubgym.detect.survey import generate
from scrubgym.envs.repair.presets import varied_preset
from scrubgym.files import read_table
from scrubgym.seeds import Draw
from scrubgym.table import Cell, Patch, Rules, Table
from scrubgym.truth.grading.pairs import pair_reading
from scrubgym.truth.pairs import load_pair

_PER_BATCH = 25
"""The most candidates that one generator contributes for one column with a known truth."""
_INJECTIONS = 8
_INVENTED = 40
_INSTANCES = {
    "repair_easy": (170, 40, 100),
    "repair_medium": (130, 100, 350),
    "repair_hard": (12, 500, 1200),
}
"""The count, and the fewest and most rows: a fixed size would give the task away."""


class Example(NamedTuple):
    table: str
    generator: str
    column: str | None
    row: int
    old: Cell
    new: Cell
    reason: str
    cells: int
    peers: int
    """The examples from the same generator and column."""
    label: float | None
    """The share of its cells that come out right; None in a published table."""


class Examples(NamedTuple):
    """A source's examples, with a row of the matrix for each."""

    examples: list[Example]
    features: list[str]
    matrix: np.ndarray


class Case(NamedTuple):
    """A table to take examples from. Rows that its truth lacks are duplicates."""

    name: str
    table: Table
    truth: Table | None = None
    rules: Rules = Rules()
    strict: bool = False
    """Whether any departure from the truth is wrong, even of style, as it is in scoring a pair."""
    only_errors: bool = False
    """Whether each error stands for the only one of a tidy table. Then the error rate is that of
    the truth, and candidates for right cells are left out, as the published table has them."""


def published(corpus: Path, pairs: Path) -> Iterator[Case]:
    for path in sorted((corpus / "train").glob("*.csv")):
        yield Case(path.stem, read_table(path)[0])


def paired(corpus: Path, pairs: Path) -> Iterator[Case]:
    for path in sorted([*corpus.glob("pairs/train/*/dirty.csv"), *pairs.glob("*/dirty.csv")]):
        dirty, clean = load_pair(path.parent)
        yield Case(path.parent.name, dirty, clean, strict=True)


def injected(corpus: Path, pairs: Path) -> Iterator[Case]:
    for name, table, *_ in published(corpus, pairs):
        for seed in range(_INJECTIONS):
            rng = Random(f"{name} {seed}")
            yield Case(name, *inject(excerpt(table, rng), rng, pervasive=seed % 3 == 0))
        rng = Random(name)
        for fault in (misspelt, misspelt, misspelt, letter_for_digit):
            part = excerpt(table, rng, fewest_rows=200)
            yield Case(name, with_slips(part, rng, fault), part, only_errors=True)
        yield Case(name, with_copies(part, rng), part, only_errors=True)


def invented(corpus: Path, pairs: Path) -> Iterator[Case]:
    for name, maker in TIDY.items():
        for seed in range(100, 100 + _INVENTED // 3):
            table = draw(maker, some_size(Random(f"{name} {seed}"), 60, 1000), seed)
            yield Case(f"{seed} {name}", table, table)
    for name, maker in REGULAR.items():
        for seed in range(100, 100 + _INVENTED):
            rng = Random(f"{name} {seed}")
            table = draw(maker, some_size(rng, 15, 500), seed)
            if name == "reports":
                table = draw(maker, some_size(rng, 100, 900), seed)
                yield Case(f"{seed} {name}", misreport(table, rng), table)
                continue
            yield Case(f"{seed} {name}", *inject(table, rng, pervasive=seed % 5 == 0))
            if seed % 2:
                yield Case(f"{seed} {name}", with_copies(table, rng), table)
            if name == "goods":
                codes = Table.of({column: table[column] for column in ("sku", "ref")})
                dirty = with_slips(codes, rng, letter_for_digit, 0.03)
                yield Case(f"{seed} {name}", dirty, codes, only_errors=True)
            if name == "aliases":
                fault, rate = rng.choice((from_another_row, mistyped)), rng.uniform(0.02, 0.12)
                yield Case(f"{seed} {name}", with_slips(table, rng, fault, rate), table)
            if name in CHECKED:
                for _ in range(2):
                    yield Case(f"{seed} {name}", *inject(table, rng, False, CHECKED[name], 0.6))
            for column in rng.sample(table.names, 1):
                yield Case(f"{seed} {name}", *inject(Table.of({column: table[column]}), rng, False))
    drawn = {name: draw(maker, 500, 100) for name, maker in REGULAR.items()}
    for (maker, column), faults in SPECIFIC.items():
        for seed in range(100, 100 + _INVENTED * len(faults)):
            rng = Random(f"{column} {seed}")
            table = drawn[maker].take(np.array(rng.sample(range(500), some_size(rng, 7, 120))))
            table = Table.of({column: table[column]})
            yield Case(f"{seed} {column}", *inject(table, rng, False, faults))


def generated(corpus: Path, pairs: Path) -> Iterator[Case]:
    for task, (seeds, *sizes) in _INSTANCES.items():
        for seed in range(seeds):
            preset = varied_preset(task, rows=some_size(Random(seed), *sizes))
            posed, truth = preset.build(Draw(preset.id, preset.version, "train", seed))
            yield Case(f"{seed} {task}", posed.table, truth.clean, posed.rules)


SOURCES: dict[str, Callable[[Path, Path], Iterator[Case]]] = {
    source.__name__: source for source in (published, paired, injected, invented, generated)
}


def load(source: str, corpus: Path, pairs: Path, cache: Path) -> Examples:
    """A source's examples, from the cache folder if they are there."""
    listing, numbers = cache / f"{source}.json", cache / f"{source}.npy"
    if not listing.is_file():
        examples, features, matrix = collect(SOURCES[source](corpus, pairs))
        cache.mkdir(parents=True, exist_ok=True)
        np.save(numbers, matrix)
        listing.write_text(json.dumps([features, examples]), "utf-8")
    features, examples = json.loads(listing.read_text("utf-8"))
    return Examples([Example(*fields) for fields in examples], features, np.load(numbers))


def collect(cases: Iterable[Case]) -> Examples:
    """The candidates of these tables, with their features and labels."""
    examples, blocks, index = [], [], {}
    for case in cases:
        for found, names, block in _examples_of(case):
            examples += found
            blocks.append(([index.setdefault(name, len(index)) for name in names], block))
    matrix, top = np.zeros((len(examples), len(index)), dtype=np.float32), 0
    for places, block in blocks:
        matrix[top : top + len(block), places] = block
        top += len(block)
    return Examples(examples, list(index), matrix)


def _examples_of(case: Case) -> Iterator[tuple[list[Example], list[str], np.ndarray]]:
    """As the cleaner meets them: after the lossless repairs, and again after most right ones."""
    rng, rates = (
        np.random.default_rng(0),
        error_rates(case.truth if case.only_errors else case.table, case.table.names),
    )
    table = _after_lossless(case)
    for _ in range(2):
        repaired = table
        for name, batches in generate(table, case.rules).items():
            related = relations(table, name, batches) if name else Relations()
            for batch in batches:
                chosen = np.flatnonzero([not repair.is_proved for repair in batch.repairs])
                labels = [None] * len(batch)
                if case.truth and len(chosen):
                    labels = _labels(case, table, batch)
                    repaired = _with_right_ones(repaired, batch, labels, rng)
                    chosen = rng.permutation(chosen[np.isfinite(labels[chosen])])
                    chosen = chosen[: _most_examples(case, batch)]
                if len(chosen):
                    features = features_of(table, batch, related, rates)
                    index = {feature: at for at, feature in enumerate(features)}
                    matrix = feature_matrix(features, len(batch), index)[chosen]
                    yield _described(case, table, batch, chosen, labels), list(index), matrix
        if sum(repaired[n].differs(table[n]).sum() for n in table.names) < 30:
            return
        table = repaired


def _most_examples(case: Case, batch: Candidates) -> int:
    if batch.generator == "outlier":
        return 3  # They are never applied, so they should take little of the trees' capacity.
    return _PER_BATCH * (8 if case.strict else 1)


def _after_lossless(case: Case) -> Table:
    table = case.table
    for batch in chain.from_iterable(generate(case.table, case.rules, Phase.LOSSLESS).values()):
        lossless = np.array([repair.lossless for repair in batch.repairs])
        if batch.column is not None and lossless.any():
            for finding in findings_of(case.table, batch, np.ones(len(batch)), lossless):
                table = table.apply(finding.op.run(table).patch)
    return table


def _described(case: Case, table: Table, batch: Candidates, chosen, labels) -> list[Example]:
    rows = table.ids[batch.rows[np.unique(batch.owner, return_index=True)[1]]].tolist()
    cells = np.bincount(batch.owner).tolist()
    return [
        Example(
            *(case.name, batch.generator, batch.column, rows[at], batch.old[at], batch.new[at]),
            *(batch.repairs[at].reason, cells[at], len(chosen), labels[at]),
        )
        for at in chosen.tolist()
    ]


def _labels(case: Case, table: Table, batch: Candidates) -> np.ndarray:
    """For each candidate, the share of its cells that come out right; NaN if that is unknown."""
    ids = table.ids[batch.rows]
    is_real = np.isin(ids, case.truth.ids)
    if batch.column is None:
        # Of a row and its copy, either may be the one that the truth keeps.
        copies = np.mean(~is_real | ~np.isin(table.ids[batch.originals], case.truth.ids))
        # Rows of an excerpt may be equal only for want of the other columns.
        is_unknown = not copies and batch.features.get("same_key") and len(table.names) > 2
        return np.array([np.nan if is_unknown else copies])
    owner = batch.owner[is_real]
    truths = case.truth[batch.column].cells_at(case.truth.positions(ids[is_real]))
    right = []
    for at, truth in zip(owner.tolist(), truths, strict=True):
        old, new = batch.old[at], batch.new[at]
        flags = new is None and (batch.repairs[at].kind == Kind.IMPOSSIBLE or not case.strict)
        if old == truth and case.only_errors:
            right.append(np.nan)
        elif old == truth and not case.strict and effect_of(old, new) == "style" and new:
            right.append(np.nan)  # The table's own style, which verdicts judge.
        elif truth not in (old, new) and _is_partial(old, new, truth):
            right.append(np.nan)
        elif flags:
            right.append(old != truth)
        else:
            right.append(pair_reading(new) == pair_reading(truth))
    with np.errstate(invalid="ignore"):
        return np.bincount(owner, right, len(batch)) / np.bincount(owner, minlength=len(batch))


def _is_partial(old: Cell, new: Cell, truth: Cell) -> bool:
    """Whether a change mends one of a cell's errors, and leaves another."""
    if not (old and new and truth) or pair_reading(new) == pair_reading(truth):
        return False
    return OSA.distance(old, new) + OSA.distance(new, truth) == OSA.distance(old, truth)


def _with_right_ones(table: Table, batch: Candidates, labels, rng) -> Table:
    applied = (labels > 0.9) & (rng.random(len(batch)) < 0.85)
    applied &= [new is not None for new in batch.new]
    if batch.column is None or batch.repairs[0].other or not applied.any():
        return table
    inside = np.flatnonzero(applied[batch.owner])
    rows, first = np.unique(batch.rows[inside], return_index=True)
    new = [batch.new[at] for at in batch.owner[inside[first]].tolist()]
    return table.apply(Patch.of(table.edit(batch.column, rows, new)))
