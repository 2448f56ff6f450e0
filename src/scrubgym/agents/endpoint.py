"""Where a remote model is, from the environment or a `.env` file in the working folder."""

import os
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from dotenv import dotenv_values
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from scrubgym.errors import ScrubgymError, invalid

_OPENAI = "https://api.openai.com/v1"


def settings() -> dict[str, str]:
    """The environment wins over the file. A blank value counts as unset."""
    try:
        stored = dotenv_values(Path(".env"), encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ScrubgymError(".env is not UTF-8 text") from None
    pairs = [*stored.items(), *os.environ.items()]
    return {name: value.strip() for name, value in pairs if value and value.strip()}


class Endpoint(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    url: str = Field(alias="API_BASE_URL")
    key: SecretStr | None = Field(None, alias="API_KEY")
    timeout: float = Field(120.0, alias="API_TIMEOUT", gt=0)
    retries: int = Field(3, alias="API_RETRIES", ge=0)
    concurrency: int = Field(8, alias="API_CONCURRENCY", ge=1, le=512)
    max_tokens: int | None = Field(None, alias="API_MAX_TOKENS", ge=1)

    @classmethod
    def from_environment(cls) -> Self:
        """A provider's own key goes only with the address that it is meant for."""
        given = settings()
        if not given.keys() & {"API_BASE_URL", "OPENAI_BASE_URL", "OPENAI_API_KEY"}:
            raise ScrubgymError(
                "set API_BASE_URL to the model's endpoint, such as http://127.0.0.1:8080/v1, "
                "in the environment or in .env"
            )
        theirs = given.get("OPENAI_BASE_URL", _OPENAI)
        url = given.get("API_BASE_URL", theirs)
        key = given.get("HF_TOKEN") if "API_BASE_URL" in given else None
        if url.rstrip("/") == theirs.rstrip("/"):
            key = given.get("OPENAI_API_KEY", key)
        try:
            return cls.model_validate({"API_BASE_URL": url, "API_KEY": key} | given)
        except ValidationError as error:
            raise invalid(error) from None

    @property
    def host(self) -> str:
        """For messages: the rest of an address may hold a secret."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @field_validator("url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("must look like http://127.0.0.1:8080/v1")
        return url

    @field_validator("key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not all("!" <= letter <= "~" for letter in key.get_secret_value()):
            raise ValueError("must be printable ASCII, with no spaces")
        return key
