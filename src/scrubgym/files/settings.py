"""How a file is to be read."""

from pydantic import BaseModel, ConfigDict


class ReadSettings(BaseModel):
    """What is left as `None` is found from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    sheet: str | None = None
