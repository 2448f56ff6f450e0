"""What each environment says is wrong, in one form. All of it comes from the visible table."""

from collections.abc import Iterator
from functools import singledispatch
from random import Random
from typing import Any

import numpy as np
from pydantic import BaseModel

from scrubgym.detect import Finding
from scrubgym.detect.remedies import right_value
from scrubgym.envs.classic import ClassicEpisode
from scrubgym.envs.datacentric.episode import DatacentricEpisode
from scrubgym.envs.episode import Episode
from scrubgym.envs.quality.episode import QualityEpisode
from scrubgym.envs.records.episode import RecordsEpisode
from scrubgym.envs.records.issues import Issue
from scrubgym.envs.repair.episode import RepairEpisode
from scrubgym.envs.validation.episode import ValidationEpisode
from scrubgym.server.dashboard.pages import Place
from scrubgym.wording import quote


class Cue(BaseModel):
    """An issue or a recommendation, with the actions for `/step` that answer it."""

    title: str
    detail: str = ""
    confidence: float | None = None
    apply: Any = None
    reject: Any = None


def places(findings: list[Finding]) -> Iterator[Place]:
    return ((name, finding.rows) for finding in findings for name in finding.columns or (None,))


@singledispatch
def suspects(episode: Episode[Any]) -> Iterator[Place]:
    yield from ()


@suspects.register
def _in_findings(episode: RepairEpisode) -> Iterator[Place]:
    return places(episode.bench.findings)


@suspects.register
def _unusable(episode: DatacentricEpisode) -> Iterator[Place]:
    data, ids = episode.data, episode.table.ids
    for feature, values in zip(data.schema.features, data.sample.columns, strict=True):
        yield feature.name, ids[np.isnan(values)]
    yield None, ids[~data.distinct]


@suspects.register(ClassicEpisode)
def _against_the_rules(episode: ClassicEpisode[Any]) -> Iterator[Place]:
    table, inspector = episode.table, episode.inspector
    for name in table.names:
        yield from ((name, table.ids[at]) for at in inspector.column(table, name).values())
    yield from ((name, table.ids) for name in inspector.mistyped(table))
    yield None, table.ids[list(inspector.duplicates(table))]


@singledispatch
def cues(episode: Episode[Any]) -> Iterator[Cue]:
    yield from ()


@cues.register
def _findings(episode: RepairEpisode) -> Iterator[Cue]:
    for seen, finding in zip(episode.observe().findings, episode.bench.findings, strict=False):
        where = f" in {' and '.join(seen.columns)}" if seen.columns else ""
        title = f"{seen.kind.replace('_', ' ')}{where}"
        yield _numbered(seen.number, title, finding.evidence(3), seen.confidence)


@cues.register
def _recommendations(episode: DatacentricEpisode) -> Iterator[Cue]:
    for offer in episode.observe().recommendations:
        detail = f"{offer.detail} ({offer.rows} rows, estimated gain {offer.impact:+z.0%})"
        yield _numbered(offer.number, offer.cure, detail, offer.confidence)


def _numbered(number: int, title: str, detail: str, confidence: float) -> Cue:
    answers = {verb: f"{verb} {number}" for verb in ("apply", "reject")}
    return Cue(title=f"{number}. {title}", detail=detail, confidence=confidence, **answers)


@cues.register
def _column_issues(episode: QualityEpisode) -> Iterator[Cue]:
    for issue in episode.observe().issues_remaining:
        action = _heuristic(episode, issues_remaining=[issue])
        yield Cue(title=issue, apply=action | {"column": issue.rpartition(": ")[0] or None})


@cues.register
def _errors(episode: ValidationEpisode) -> Iterator[Cue]:
    table, inspector = episode.table, episode.inspector
    for cell in inspector.cells(table):
        row, field, breach = cell
        title, old = f"{breach}: row {row}, {field}", quote(table[field][row])
        if (value := right_value(inspector, table, cell)) is None:
            yield Cue(title=title, detail=f"{old}; it follows from a field that is still wrong")
        else:
            target = {"target_row": row, "target_field": field, "new_value": value}
            action = {"action_type": f"fix_{breach}", **target}
            yield Cue(title=title, detail=f"{old} -> {quote(value)}", apply=action)


@cues.register
def _record_issues(episode: RecordsEpisode) -> Iterator[Cue]:
    groups: dict[tuple[str, str], list[Issue]] = {}
    for issue in map(Issue.read, episode.observe().issues):
        groups.setdefault((issue.kind, issue.field), []).append(issue)
    for (kind, field), issues in groups.items():
        action = _heuristic(episode, issues=list(map(str, issues)))
        yield Cue(
            title=f"{kind.replace('_', ' ')}{field and ' in '}{field}",
            detail="records " + ", ".join(issue.grouped()[1] for issue in issues),
            apply=None if action == episode.padding else action,
        )


def _heuristic(episode: Episode[Any], **narrowed: Any) -> Any:
    """What the heuristic would do if it saw only one issue."""
    return episode.policies["heuristic"](episode.observe().model_copy(update=narrowed), Random(0))
