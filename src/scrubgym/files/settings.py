"""How a file is to be read."""

import codecs

from pydantic import BaseModel, ConfigDict, Field, field_validator

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}


class ReadSettings(BaseModel):
    """Each field is a flag of `scrubgym clean`. What is left as `None` is found from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = Field(default=None, ge=0, le=10_000)
    """Counted from 1, as a spreadsheet does. 0 says that there is no header."""
    footer_rows: int = Field(default=0, ge=0)
    sheet: str | None = None
    ragged: bool = False
    """Whether rows may lack their last fields, or end in spare separators."""
    no_quotes: bool = False
    """Whether a quote mark is an ordinary character."""
    header_rows: int | None = Field(default=None, ge=1, le=10)
    """How many rows the header has, from `header_row` down."""

    @field_validator("encoding")
    @classmethod
    def _known(cls, given: str | None) -> str | None:
        if not given:
            return None
        try:
            "".encode(given)  # Unlike the lookup, it refuses such codecs as `hex`.
        except LookupError:
            raise ValueError(f"{given} is unknown; try utf-8, cp1250 or shift_jis") from None
        return codecs.lookup(given).name.removesuffix("-sig")

    @field_validator("separator")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        if given is None:
            return None
        separator = {**SEPARATORS, "\\t": "\t", "space": " "}.get(given, given)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise ValueError(f"give one ASCII character, or one of {', '.join(SEPARATORS)}")
        return separator
