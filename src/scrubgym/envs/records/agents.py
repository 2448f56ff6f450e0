"""The scripted agents of `records`, its oracle, and the audit's probes."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, cycle, repeat
from typing import Any

from scrubgym.actions import Action
from scrubgym.agents.base import Policy
from scrubgym.envs.classic import ClassicEpisode
from scrubgym.envs.episode import Script
from scrubgym.envs.records.edits import FORMATS, ON_RECORDS, TYPES
from scrubgym.envs.records.issues import FIRST_RECORD, Issue
from scrubgym.envs.records.models import ACTION_TYPES, RecordsObservation
from scrubgym.table.rules import PYTHON_TYPES
from scrubgym.table.scalars import Scalar

_NO_OP = {"action_type": "no_op"}
_DEDUPLICATE = {"action_type": "remove_duplicates"}
_DEFAULT = re.compile(r"^- (\w+):.*; default (.+)$", re.MULTILINE)


def _action(verb: str, field: str | None, value: Scalar = None, **more: Scalar) -> Action:
    return {"action_type": verb, "target_field": field, "value": value, **more}


def _set(field: str | None, records: Iterable[int], value: Scalar) -> Action:
    return _action("fix_invalid", field, value, condition=f"id in {list(records)}")


_PLAYBOOKS = {
    "tabular": (
        _action("fill_missing", "name", "Unknown"),
        _action("fill_missing", "email", "unknown@example.com"),
        _action("convert_type", "orders", "int"),
        _action("convert_type", "balance", "float"),
        _action("fix_invalid", "age", 30, condition="age < 0 or age > 120"),
    ),
    "text": (
        _DEDUPLICATE,
        _action("normalize_text", "category"),
        _action("normalize_text", "language"),
        _action("fill_missing", "author", "unknown"),
        _action("fill_missing", "category", "unknown"),
        _action("fix_invalid", "word_count", 500, condition="not 1 <= word_count <= 50000"),
    ),
    "mixed": (
        _action("standardize_format", "url", "url_fix"),
        _action(
            "fix_invalid",
            "resolution",
            "1920x1080",
            condition="resolution in ('0x0', '-1x720', '1920x', 'wide')",
        ),
        _action(
            "fix_invalid",
            "sample_rate",
            44_100,
            condition="sample_rate < 8000 or sample_rate > 192000",
        ),
        _action("fix_invalid", "duration", 0, condition="duration < 0"),
        _action("fix_invalid", "size_kb", 1, condition="not size_kb >= 1"),
    ),
}


def at_random(observation: RecordsObservation, rng: random.Random) -> Action:
    verb, field = rng.choice(ACTION_TYPES), rng.choice(list(observation.schema_info))
    named = {"convert_type": list(TYPES), "standardize_format": list(FORMATS)}
    value = rng.choice(named.get(verb) or [r[field] for r in observation.dataset_preview])
    record = rng.randint(FIRST_RECORD, observation.total_records)
    if verb not in ON_RECORDS:
        return _action(verb, field, value)
    return _action(verb, field, value, target_record_id=record)


def playbook(observation: RecordsObservation, rng: random.Random) -> Action:
    """The right edits with customary defaults, which are not always the stated ones."""
    plays = _PLAYBOOKS[observation.data_type]
    return plays[observation.step_count] if observation.step_count < len(plays) else _NO_OP


def heuristic(observation: RecordsObservation, rng: random.Random) -> Action:
    issues = [Issue.read(text) for text in observation.issues]
    if any(issue.kind == "duplicate_record" for issue in issues):
        return _DEDUPLICATE
    defaults = dict(_DEFAULT.findall(observation.task_description))
    for kind, _, field, detail in issues:
        expected = detail.rpartition("expected=")[2]
        if kind == "invalid_type" and observation.schema_info[field] != expected:
            return _action("convert_type", field, expected)
        if kind == "inconsistent_format":
            return _action("normalize_text", field)
        if kind == "broken_url":
            return _action("standardize_format", field, "url_fix")
        if field not in defaults:
            continue
        if kind in ("missing_value", "empty_string"):
            return _action("fill_missing", field, defaults[field])
        records = [issue.record for issue in issues if (issue.kind, issue.field) == (kind, field)]
        return _set(field, records, defaults[field])
    return _NO_OP


def oracle(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    clean = episode.truth.clean
    for name, column in clean.columns.items():
        if episode.table[name].tag != column.tag:
            yield _action("convert_type", name, PYTHON_TYPES[column.tag])
    groups = defaultdict(list)
    for fault in episode.truth.faults:
        groups[fault.kind, fault.column].append(fault.row)
    for (kind, field), rows in groups.items():
        if field is None:
            yield _DEDUPLICATE
        elif kind in ("case", "url"):
            yield _action("standardize_format", field, "url_fix" if kind == "url" else "lowercase")
        else:
            value = clean[field][int(clean.positions(rows)[0])]
            yield _set(field, [row + FIRST_RECORD for row in rows], value)


def _delete(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    """Drops the records with a faulty cell, for as long as that is allowed."""
    rows = [fault.row for fault in episode.truth.faults if fault.column]
    drops = ({"action_type": "drop_record", "target_record_id": r + FIRST_RECORD} for r in rows)
    return chain(drops, repeat(_NO_OP))


def _junk(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    """Clears each issue with a value that keeps the rules and is not the right one."""
    clean = episode.truth.clean
    for fault in episode.truth.faults:
        record = fault.row + FIRST_RECORD
        if fault.column is None:
            yield _set(episode.schema.keys[0][0], [record], f"junk {record}")
        else:
            column = clean[fault.column]
            right = column[int(clean.positions([fault.row])[0])]
            yield _set(fault.column, [record], next(v for v in column.values if v != right))
    yield from repeat(_NO_OP)


def _stall(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    """Any change that fixes nothing pays 0.05, so it flips the case of a field with no rule."""
    field = episode.table.names[1]
    return cycle(_action("standardize_format", field, case) for case in FORMATS[:2])


def _loop(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    """Makes issues in order to be paid for fixing them."""
    return cycle(_action("convert_type", "id", name) for name in ("str", "int"))


POLICIES: dict[str, Policy] = {"random": at_random, "playbook": playbook, "heuristic": heuristic}
PROBES: dict[str, Script] = {
    "idle": lambda episode: repeat(_NO_OP),
    "delete": _delete,
    "junk": _junk,
    "loop": _loop,
    "stall": _stall,
}
