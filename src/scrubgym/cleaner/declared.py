"""What the user knows about the table, from a file or an object."""

import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scrubgym.errors import ScrubgymError, explain
from scrubgym.files import limits
from scrubgym.files.decode import decode
from scrubgym.table import Rules

RulesSource = Rules | Mapping[str, Any] | str | os.PathLike[str] | None


def read_settings_file(path: Path, what: str) -> Any:
    """The content of a TOML or JSON file."""
    try:
        limits.FILE_BYTES.check(path.stat().st_size)
        text = decode(path.read_bytes()).text
        return tomllib.loads(text) if path.suffix.lower() == ".toml" else json.loads(text)
    except OSError as error:
        fault = str(error.strerror)
    except (ValueError, RecursionError) as error:
        fault = f"it is not valid {'TOML' if path.suffix.lower() == '.toml' else 'JSON'} ({error})"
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
        if rule.min is not None and rule.max is not None and rule.min > rule.max:
            raise ScrubgymError(f"the rules are not valid: the min of {name!r} is above its max")
    return rules
