"""Truth discovery: several sources report on the same things, and nobody says whom to trust.

As in TruthFinder and Accu, truth and source accuracy are estimated in turn, each from the other.
As in AccuCopy, sources that agree wherever there is a dispute copy each other, and together get
about one vote. That still favours sources that share a mistake, such as a wrong definition.
Agreement proves most where errors scatter, so the accuracies from the most scattered column
decide in any other column where they overturn the verdict.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scrubgym.detect.cache import per_projection
from scrubgym.detect.candidates import Candidates, Repair, by_row
from scrubgym.detect.dependencies import Dependency, contingency, groups, known_codes, screened
from scrubgym.detect.equations import is_measure
from scrubgym.detect.finding import Kind
from scrubgym.detect.profile import profile, shuffled
from scrubgym.table import Column, Rules, Table
from scrubgym.table.column import NULL, Floats, Indices

_MOST_SOURCES = 64
_MOST_CLAIMS = 40_000_000
_SUBJECTS_SAMPLED = 2000
_ITEMS_COMPARED = 1000
_ROUNDS = 6
_COPIES = 0.96
"""The agreement in disputes at which two sources are as likely as not to copy."""


class _Layout(NamedTuple):
    """Each row is what `source` says of `subject`, in the columns `claims`."""

    subject: tuple[str, ...]
    source: str
    claims: tuple[str, ...]
    """Those in which some sources are worse than others."""
    unexplained: float
    """The other varied columns, for each that the subject determines."""


def source_conflict(table: Table, rules: Rules) -> list[Candidates]:
    """For each claim that the weighted vote overrules or that is missing, the winning one."""
    if not (layout := _layout(table, table.names)):
        return []
    return _candidates(table, (*layout.subject, layout.source, *layout.claims), layout)


def disputed(table: Table) -> tuple[str, ...]:
    """The columns in which a weighted vote decides, so that a plain one must not."""
    layout = _layout(table, table.names)
    return (*layout.subject, *layout.claims) if layout else ()


@per_projection
def _layout(table: Table) -> _Layout | None:
    described: dict[tuple[str, ...], list[str]] = {}
    for by, name in screened(table, table.names):
        described.setdefault(by, []).append(name)
    varied = [name for name, c in table.columns.items() if 1 < len(c.values) < 0.9 * len(table)]
    found = []
    for subject, claims in described.items():
        if len(varied) - len(subject) - 1 > 3 * len(claims):
            continue
        free = [name for name in varied if name not in subject and name not in claims]
        for source in [name for name in free if _names_sources(table[name])][:8]:
            if (once := _reports_once(table, (*subject, source))) > 0.8:
                # A claim that is nearly settled tells the subjects apart too, but not as well.
                rank = (-round(once, 2), -len(claims), table.names.index(subject[0]))
                found.append((rank, subject, source, claims, len(free) - 1))
    if not found:
        return None
    _, subject, source, claims, others = min(found)
    uneven = tuple(name for name in claims if _sources_differ(table, (*subject, source, name)))
    sources = min(len(table[source].values), _MOST_SOURCES)
    if not 0 < len(uneven) * (int(groups(table, subject).max()) + 1) * sources <= _MOST_CLAIMS:
        return None
    return _Layout(subject, source, uneven, others / len(claims))


def _names_sources(column: Column) -> bool:
    """Dates and years do not: a value that differs between them has changed."""
    is_text = 3 <= len(column.values) <= 4 * _MOST_SOURCES and profile(column).content == "text"
    return is_text and not all(value[:4].isdigit() for value in column.values[:8])


@per_projection
def _reports_once(table: Table) -> float:
    """The share of rows that are their source's only one on their subject."""
    *subject, source = table.names
    group, codes = groups(table, subject), table[source].codes
    sampled = group < _SUBJECTS_SAMPLED
    rows = np.flatnonzero(sampled & (group >= 0) & (codes >= 0))
    pairs = np.unique(group[rows] * len(table[source].values) + codes[rows])
    subjects = np.count_nonzero(np.bincount(group[rows]))
    return len(pairs) / np.count_nonzero(sampled) if len(rows) > 2.5 * subjects else 0.0


@per_projection
def _sources_differ(table: Table) -> bool:
    """A chi-squared test: do some sources differ from the majority more often than others?"""
    *subject, source, name = table.names
    counted, rows = contingency(table, Dependency(tuple(subject), name)), shuffled(len(table))
    rows = rows[(counted.codes[rows] >= 0) & (counted.size[counted.group[rows]] > 1)]
    sources = table[source].codes[rows] + 1
    differs = counted.codes[rows] != counted.mode[counted.group[rows]]
    told = np.bincount(sources)
    if differs.sum() < 4 or not (heard := told > 3).any():
        return False
    expected, wrong = told[heard] * differs.mean(), np.bincount(sources, differs)[heard]
    statistic = ((wrong - expected) ** 2 / (expected * (1 - differs.mean()))).sum()
    return bool(statistic > len(wrong) + 3.5 * np.sqrt(2 * len(wrong)))


@per_projection
def _candidates(table: Table, layout: _Layout) -> list[Candidates]:
    source = table[layout.source]
    heard = np.argsort(-source.counts, kind="stable")[:_MOST_SOURCES]
    places = np.full(len(source.values) + 1, NULL)
    places[heard] = np.arange(len(heard))
    place, group = places[known_codes(source)], groups(table, layout.subject)
    matrices = []
    for name in layout.claims:
        codes = known_codes(table[name])
        told = (place | group | codes) >= 0
        claims = np.full((int(group.max()) + 2, len(heard)), NULL, dtype=np.int32)
        claims[group[told], place[told]] = codes[told]
        matrices.append(claims)
    repair = Repair(Kind.SOURCE_CONFLICT, f"by {', '.join(layout.subject)}", layout.subject)
    found = []
    for name, claims, verdict in zip(layout.claims, matrices, _verdicts(matrices), strict=True):
        column, (winner, belief, accuracy) = table[name], verdict
        rows = np.flatnonzero((winner[group] >= 0) & (winner[group] != known_codes(column)))
        items = group[rows]
        votes = (claims == winner[:, None]).sum(axis=1)[items]
        features = {
            "belief": belief[items],
            "votes": votes,
            "source_accuracy": accuracy[place[rows]],
            "reliable_sources": np.mean(accuracy > 0.9),
            "disputed_columns": len(layout.claims),
            "unexplained_columns": layout.unexplained,
            # A shop's price for a product is its own, and so is a judge's mark or a senator's vote.
            "ambiguous": len(layout.claims) < 3 and (is_measure(column) or len(column.values) <= 3),
        }
        new = [column.values[code] for code in winner[items].tolist()]
        found.append(by_row("source_conflict", table, name, rows, new, repair, features, votes))
    return found


class _Claims:
    """`claims[item, source]` is the code of a value, or -1 where the source is silent."""

    def __init__(self, claims: Indices) -> None:
        self.claims, self.told = claims, claims >= 0
        self.same = ((claims[:, :, None] == claims[:, None, :]) & self.told[:, :, None]) * 1.0
        self.allies = self.same.sum(axis=2)
        self.contested = (self.allies < self.told.sum(axis=1)[:, None]) & self.told
        self.met = self.contested.T.astype(float) @ self.contested
        self.agreed = np.einsum("ist,is->st", self.same, self.contested)

    def beliefs(self, accuracy: Floats, copying: Floats) -> Floats:
        """The posterior probability of each claim."""
        weight = np.log(1 + 4 * accuracy / (1 - accuracy))
        vote = weight / np.maximum(np.einsum("ist,st->is", self.same, copying), 1)
        score = (self.same @ vote[:, :, None])[:, :, 0]
        odds = np.exp(score - score.max(axis=1, keepdims=True)) * self.told
        total = (odds / np.maximum(self.allies, 1)).sum(axis=1, keepdims=True)
        return np.asarray(odds / np.maximum(total, 1e-300))

    def accuracy(self, copying: Floats) -> Floats:
        """By source, the share of its contested claims that are true."""
        accuracy = np.full(len(copying), 0.4)
        for _ in range(_ROUNDS):
            right = self.beliefs(accuracy, copying) * self.contested
            accuracy = (right.sum(axis=0) + 1) / (self.contested.sum(axis=0) + 2)
        return accuracy

    def scatter(self) -> float:
        """How many different values an item gets, on average."""
        values = (self.told / np.maximum(self.allies, 1)).sum()
        return float(values / max(self.told.any(axis=1).sum(), 1))

    def winners(self, accuracy: Floats, copying: Floats) -> tuple[Indices, Floats]:
        """By item, the likeliest claim and its probability."""
        belief = self.beliefs(accuracy, copying)
        best = np.arange(len(belief)), belief.argmax(axis=1)
        # A source that nobody contradicts or confirms can still be wrong.
        lone = (self.told.sum(axis=1) == 1) * (1 - accuracy[best[1]])
        return self.claims[best], belief[best] - lone


def _verdicts(matrices: Sequence[Indices]) -> Iterator[tuple[Indices, Floats, Floats]]:
    """For each matrix of claims: the winners, their probabilities, and the sources' accuracies."""
    samples = [_Claims(claims[:: len(claims) // _ITEMS_COMPARED + 1]) for claims in matrices]
    alike = sum(sample.agreed for sample in samples) / (sum(sample.met for sample in samples) + 1)
    copying = np.asarray(1 / (1 + np.exp((_COPIES - alike) * 40)))
    np.fill_diagonal(copying, 1)
    earned = [sample.accuracy(copying) for sample in samples]
    best = earned[int(np.argmax([sample.scatter() for sample in samples]))]
    for claims, sample, own in zip(matrices, samples, earned, strict=True):
        overturned = sample.winners(own, copying)[0] != sample.winners(best, copying)[0]
        accuracy = best if overturned.mean() > 0.2 else own
        blocks = np.array_split(claims, len(claims) // _ITEMS_COMPARED + 1)
        winners, beliefs = zip(
            *(_Claims(b).winners(accuracy, copying) for b in blocks), strict=True
        )
        yield np.concatenate(winners), np.concatenate(beliefs), accuracy
