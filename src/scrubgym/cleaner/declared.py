"""What the user knows about the table, from a file or an object."""

import json
import math
import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
from pydantic import ValidationError

from scrubgym.errors import ScrubgymError, explain
from scrubgym.files import limits
from scrubgym.files.decode import decode
from scrubgym.files.document import plain_name
from scrubgym.table import Rules, Table
from scrubgym.table.column import Indices
from scrubgym.table.groups import repeats
from scrubgym.wording import listed, quote

RulesSource = Rules | Mapping[str, Any] | str | os.PathLike[str] | None


def read_settings_file(path: Path, what: str) -> Any:
    """The content of a TOML or JSON file."""
    language = "TOML" if path.suffix.lower() == ".toml" else "JSON"
    try:
        limits.FILE_BYTES.check(path.stat().st_size)
        text = decode(path.read_bytes()).text
        if text.strip():
            return tomllib.loads(text) if language == "TOML" else json.loads(text)
        fault = "it is empty"
    except OSError as error:
        fault = str(error.strerror)
    except (ValueError, RecursionError) as error:
        fault = f"it is not valid {language} ({error})"
    except ScrubgymError:
        fault = "it is not a text file of a usable size"
    raise ScrubgymError(f"cannot read the {what} {path}: {fault}")


def load_rules(source: RulesSource) -> Rules:
    if isinstance(source, str | os.PathLike):
        source = read_settings_file(Path(source), "rules")
    try:
        rules = Rules.model_validate({} if source is None else source)
    except ValidationError as error:
        raise ScrubgymError(f"the rules are not valid: {explain(error)}") from None
    for name, rule in rules.columns.items():
        bounds = [bound for bound in (rule.min, rule.max) if bound is not None]
        if not all(map(math.isfinite, bounds)) or bounds != sorted(bounds):
            raise ScrubgymError(
                f"the rules are not valid: the min and max of {quote(name)} must be finite, "
                "and in that order"
            )
    return rules


def fitted(rules: Rules, table: Table) -> Rules:
    """The rules in the table's own spelling, where the two look the same on a screen."""
    keys = tuple(tuple(map(plain_name, key)) for key in rules.keys)
    columns = {plain_name(name): rule for name, rule in rules.columns.items()}
    table.require(*columns, *(name for key in keys for name in key))
    for name, rule in columns.items():
        if rule.allowed:
            column = table[name]
            by_count = (column.values[at] for at in column.counts.argsort().tolist())
            spelt = {normalize("NFC", value): value for value in by_count}
            allowed = tuple(spelt.get(normalize("NFC", value), value) for value in rule.allowed)
            columns[name] = rule.model_copy(update={"allowed": allowed})
    return Rules(columns=columns, keys=keys)


def broken_keys(rules: Rules, table: Table, places: Indices) -> Iterator[str]:
    """Rows that share a key but differ. Nothing says which is right, so no finding repairs them."""
    for key in filter(None, rules.keys):
        shared = np.setdiff1d(repeats(table[name] for name in key), repeats(table.columns.values()))
        if len(shared):
            rows = listed(places[table.ids[shared]])
            yield f"the key {'+'.join(map(quote, key))} repeats that of another row in row {rows}"
