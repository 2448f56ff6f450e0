"""What an agent sees."""

import json
from abc import abstractmethod

from pydantic import BaseModel, ConfigDict


class Observation(BaseModel):
    """Complete without the history: a policy needs nothing else to choose its next action."""

    model_config = ConfigDict(frozen=True)

    @abstractmethod
    def render(self) -> str:
        """The compact text that a language model reads, made from the fields alone."""


def quote(cell: str | None, limit: int = 40) -> str:
    """A cell as observations and messages show it: quoted, on one line, and cut if long."""
    if cell is None:
        return "null"
    return json.dumps(cell if len(cell) <= limit else cell[: limit - 1] + "…", ensure_ascii=False)
