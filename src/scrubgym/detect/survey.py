"""Detection in three stages: generate candidates, score them, and settle who gets each cell."""

from collections.abc import Iterator, Sequence

import numpy as np

from scrubgym import plugins
from scrubgym.detect.cache import per_projection
from scrubgym.detect.candidates import Candidates
from scrubgym.detect.evidence import ErrorRates, Relations, error_rates, features_of, relations
from scrubgym.detect.finding import SURE, Finding, Kind
from scrubgym.detect.generators import generators
from scrubgym.detect.grouping import findings_of
from scrubgym.detect.phases import Phase, phase_of
from scrubgym.detect.scorer import probabilities, weights_hash
from scrubgym.table import Rules, Table
from scrubgym.table.column import Floats, Indices, Mask

_GENERATORS_VERSION = 5
"""Raised by hand with any change to what is proposed, or to a feature."""

VERSION = f"{_GENERATORS_VERSION}.{weights_hash()}"
"""Changes with the generators and with the scorer's weights."""

OFFERED = 0.05
"""An inferred value that is less likely than this to be right is not worth anyone's look."""
_INFERRED = (Phase.MOVE, Phase.CORRECT, Phase.FILL)
_LEAST = 0.01
CERTAIN = 0.99
"""The confidence of what is proved, and the most that any finding shows."""


def detect(
    table: Table,
    rules: Rules | None = None,
    original: Table | None = None,
    until: Phase = Phase.DEDUPLICATE,
) -> list[Finding]:
    """All findings, the surest first. The same arguments always give the same list.

    `original` is the table before any repair. Its error rate is evidence about what is left, which
    would otherwise look the more trustworthy the more had been repaired. `until` is the last
    phase to look for; the searches of the later ones cost most.
    """
    declared = rules or Rules()
    findings: list[Finding] = []
    if all(table.shape):
        findings += _built_in(table, declared, original or table, until)
    findings.sort(key=lambda finding: phase_of(finding.kind, finding.lossless))
    for detector in plugins.load("detectors").values():
        findings += detector(table, declared)
    due = (finding for finding in findings if phase_of(finding.kind, finding.lossless) <= until)
    return sorted(due, key=lambda finding: -finding.confidence)


def generate(
    table: Table, rules: Rules, until: Phase = Phase.DEDUPLICATE
) -> dict[str | None, list[Candidates]]:
    """Every generator's candidates by column, and under None those for whole rows."""
    by_column: dict[str | None, list[Candidates]] = {}
    for generator in generators(until):
        for batch in generator(table, rules):
            if batch:
                by_column.setdefault(batch.column, []).append(batch)
    return by_column


def _built_in(table: Table, rules: Rules, original: Table, until: Phase) -> Iterator[Finding]:
    rates = error_rates(original, original.names)
    found: list[Finding] = []
    moves: list[Finding] = []
    for name, batches in generate(table, rules, until).items():
        if name is None:
            found += _scored(table, table.names, tuple(batches), Relations(), rates)
            continue
        related = relations(table, name, batches)
        read = [name, *related.names]
        for repair in {repair: None for batch in batches for repair in batch.repairs}:
            read += [*repair.by, *filter(None, [repair.other])]
        for finding in _scored(table, read, tuple(batches), related, rates):
            is_move = finding.kind == Kind.MISPLACED and finding.confidence >= SURE
            (moves if is_move else found).append(finding)
    yield from moves
    yield from (finding for finding in found if not _waits_for(moves, finding))


def _waits_for(moves: Sequence[Finding], finding: Finding) -> bool:
    """Whether a finding would change a cell that a sure move needs, and leave that half done."""
    return not finding.lossless and any(
        move.columns[1] in finding.columns and np.isin(finding.rows, move.rows).any()
        for move in moves
    )


@per_projection
def _scored(
    table: Table, batches: tuple[Candidates, ...], related: Relations, rates: ErrorRates
) -> list[Finding]:
    """The findings of one column."""
    scores = []
    for batch in batches:
        proved = np.array([repair.is_proved for repair in batch.repairs])
        score = np.full(len(batch), CERTAIN)
        if not proved.all():
            features = features_of(table, batch, related, rates)
            estimate = probabilities(batch.generator, features, len(batch))
            score = np.where(proved, CERTAIN, estimate.clip(_LEAST, CERTAIN))
        scores.append(score)
    offered = list(map(_worth_a_look, batches, scores))
    if not any(map(np.any, offered)):
        return []
    kept = _winners(batches, list(map(np.multiply, scores, offered)), len(table))
    return [
        finding
        for batch, score, *masks in zip(batches, scores, kept, offered, strict=True)
        for finding in findings_of(table, batch, score, np.logical_and(*masks))
    ]


def _worth_a_look(batch: Candidates, score: Floats) -> Mask:
    """A value that is odd in itself is always offered; one that others outvote, only if likely."""
    if phase_of(batch.repairs[0].kind, lossless=False) not in _INFERRED:
        return np.ones(len(batch), dtype=bool)
    return np.asarray((score >= OFFERED) | (batch.features.get("notable", 0) > 0))


def _winners(batches: Sequence[Candidates], scores: Sequence[Floats], height: int) -> list[Mask]:
    """For each batch, the candidates that get a cell: by phase if sure, else by probability.

    Where nothing is sure, a cell may have two offers: a new value, and a flag that it is wrong.
    """
    repairs = [repair for batch in batches for repair in batch.repairs]
    phases = {repair: phase_of(repair.kind, repair.lossless) for repair in set(repairs)}
    is_flag = np.array([r.kind == Kind.IMPOSSIBLE and not r.declared for r in repairs])
    score = np.concatenate(scores)
    is_sure = (score >= SURE) & ~is_flag
    phase = np.where(is_sure, [phases[repair] for repair in repairs], len(Phase))
    rank = np.lexsort((-score, phase)).argsort()
    starts = np.cumsum([0, *map(len, batches)])
    rows = np.concatenate([batch.rows for batch in batches])
    owner: Indices = np.concatenate([b.owner + at for b, at in zip(batches, starts, strict=False)])
    taken = np.zeros(height, dtype=bool)
    taken[rows[is_sure[owner]]] = True
    slot = 2 * rows + (is_flag[owner] & ~taken[rows])
    best = np.full(2 * height, len(rank))
    np.minimum.at(best, slot, rank[owner])
    wins = np.zeros(len(rank), dtype=bool)
    wins[owner[best[slot] == rank[owner]]] = True
    return np.split(wins, starts[1:-1])
