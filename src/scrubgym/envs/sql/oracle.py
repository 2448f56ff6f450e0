"""The oracle: it shows each incident's evidence, and then repairs it in legal SQL."""

from collections.abc import Iterator
from typing import Any

from scrubgym.envs.episode import Episode
from scrubgym.sql import literal
from scrubgym.truth.instance import Incident


def oracle(episode: Episode[Any]) -> Iterator[str]:
    """Takes the incidents from the last to the first, since a later one may cover an earlier one.

    A step that repairs one also queries the evidence of the next, unless the first observation
    has shown it. A real pair has no incidents, so there the oracle only submits.
    """
    first = episode.observe().render()
    statements: list[str] = []
    for incident in reversed(episode.truth.incidents):
        if not _is_shown(incident, first):
            statements.append(incident.evidence)
        if statements:
            yield ";\n".join(statements)
        statements = [incident.repair]
    yield from statements
    yield "submit"


def _is_shown(incident: Incident, text: str) -> bool:
    if not incident.columns:
        return any(sign in text for sign in incident.signs)
    return any(literal(sign) in text for sign in incident.signs)
