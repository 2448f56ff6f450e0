"""The recipe: how a file was read, and the ops that repaired it."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from scrubgym.cleaner.declared import read_settings_file
from scrubgym.errors import ScrubgymError, explain
from scrubgym.files import ReadSettings
from scrubgym.ops import AnyOp
from scrubgym.table import Column
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import is_amount

VERSION = 1
Content = Literal["numbers", "dates", "text", "mixed"]

_SAMPLED = 200


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal["scrubgym-recipe"] = "scrubgym-recipe"
    version: int = VERSION
    read: ReadSettings
    """Only what the user gave. What was found is found afresh, as the next file may differ."""
    table: str
    """The hash of the table that it was made on. Ops that name rows fit no other."""
    columns: dict[str, Content]
    ops: tuple[AnyOp, ...]

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Recipe":
        stored = read_settings_file(Path(path), "recipe")
        if not isinstance(stored, dict) or stored.get("format") != "scrubgym-recipe":
            raise ScrubgymError(f"{path} is not a recipe; `scrubgym clean` writes one")
        if stored.get("version") != VERSION:
            raise ScrubgymError(
                f"{path} has recipe version {stored.get('version')!r}, "
                f"and this scrubgym reads version {VERSION}"
            )
        try:
            return cls.model_validate(stored)
        except (ValidationError, ScrubgymError) as error:
            fault = explain(error) if isinstance(error, ValidationError) else error
            raise ScrubgymError(f"the recipe {path} is not valid: {fault}") from None

    def to_json(self) -> str:
        stored = self.model_dump(mode="json")
        stored["read"] = self.read.model_dump(exclude_defaults=True)
        return json.dumps(stored, indent=2, ensure_ascii=False) + "\n"


def content_of(column: Column) -> Content:
    """What most of a column holds, in whatever form, judged from evenly spaced cells."""
    filled = np.flatnonzero(~column.nulls)
    cells = (column[at] or "" for at in filled[:: len(filled) // _SAMPLED + 1].tolist())
    kinds = Counter(_content(cell.strip()) for cell in cells if not may_be_null(cell))
    return next((kind for kind, n in kinds.items() if 3 * n > 2 * kinds.total()), "mixed")


def _content(text: str) -> Content:
    if is_amount(text):
        return "numbers"
    return "dates" if readings(text) else "text"
