"""A cell that has run into its neighbour, and left its own place empty: `York PA`, no state."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np

from scrubgym.detect.across.characters import shape_shares, shapes
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.omissions import gaps
from scrubgym.detect.across.proposals import BANDS, CEILING, band_of, changes
from scrubgym.detect.across.sample import shuffled
from scrubgym.detect.finding import Finding, Kind
from scrubgym.ops.fields import Split
from scrubgym.table import Cell, Column, Table
from scrubgym.table.nulls import may_be_null, missing
from scrubgym.table.texts import skeleton_of

_JOINT = re.compile(r"\s*[,;|]\s*|\s+[-/]\s+|\s+")
_ROWS = 200
_LONGEST = 200


def merged(table: Table, left: str, right: str) -> Iterator[Finding]:
    if len(gaps(table.columns[right])):
        yield from _merged(table, (left, right), True)
    if len(gaps(table.columns[left])):
        yield from _merged(table, (right, left), False)


class _Splitter:
    """Finds the end of a text, or its start, that could be a value of the column `home`."""

    def __init__(self, home: Column, at_end: bool) -> None:
        self.home, self.at_end = home, at_end
        # Postcodes and telephone numbers seldom repeat, but their pattern of digits does.
        sample = home.values[:_ROWS]
        forms = Counter(skeleton_of(value) for value in sample)
        self.forms = {f for f, n in forms.items() if f.count("9") > 3 and n > 0.3 * len(sample) > 2}

    def __call__(self, text: str) -> tuple[str, str] | None:
        """What stays and what moves: the longest part that fits."""
        joints = list(_JOINT.finditer(text)) if len(text) <= _LONGEST else []
        for joint in joints if self.at_end else reversed(joints):
            before, after = text[: joint.start()], text[joint.end() :]
            stay, move = (before, after) if self.at_end else (after, before)
            fits = skeleton_of(move) in self.forms or move in self.home.index
            if fits and stay and not may_be_null(move):
                return stay, move
        return None


@per_part
def _merged(part: Table, at_end: bool) -> list[Finding]:
    (name, other), (host, home) = part.names, part.columns.values()
    empty = gaps(home)
    probe = set(host.cells_at(empty[:: len(empty) // 2000 + 1]))
    if not any(text and _JOINT.search(text) for text in probe):
        return []
    split = _Splitter(home, at_end)
    if not any(text and split(text) for text in probe):
        return []
    beside_gap = np.bincount(host.codes[empty] + 1, minlength=len(host.values) + 1)[1:]
    # A text that also stands beside a filled cell, as `West Virginia` does, is whole.
    codes = np.flatnonzero(beside_gap == host.counts).tolist()
    parts = {host.values[code]: found for code in codes if (found := split(host.values[code]))}
    stays = Column.of(stay for stay, _ in parts.values())
    usual = shape_shares(host)[shapes(stays)][stays.codes] > 0.05
    parts = dict(compress(parts.items(), usual))
    if not parts:
        return []
    rows = shuffled(len(part))[: 2 * _ROWS]
    others = {text for text in host.cells_at(rows[~missing(home)[rows]]) if text}
    # As many would split by chance as do among the texts whose neighbour is filled.
    rate = (sum(bool(split(text)) for text in others) + 0.3) / (len(others) + 1)
    known = np.array([stay in host.index for stay, _ in parts.values()])
    real = max(1 - rate * len(codes) / len(parts), 0)
    chance = real * np.where(known | (known.sum() > 2), 1, len(parts) / (len(parts) + 0.7))
    chance = np.where(known, 1 - (1 - chance) * max(min(4 * rate, 1), 0.1), chance)
    bands, findings = band_of(chance), []
    for level in sorted(set(bands.tolist()) - {len(BANDS)}):
        chosen = {text: parts[text] for text, b in zip(parts, bands, strict=True) if b == level}
        tallied: Counter[tuple[Cell, Cell]] = Counter(
            {(text, stay): int(host.counts[host.index[text]]) for text, (stay, _) in chosen.items()}
        )
        findings.append(
            Finding(
                Kind.MISPLACED,
                part.names,
                part.ids[host.holds(chosen)],
                Split(column=name, other=other, parts=chosen),
                min(float(chance[bands == level].mean()), CEILING),
                changes(tallied, {}),
                "merged",
            )
        )
    return findings
