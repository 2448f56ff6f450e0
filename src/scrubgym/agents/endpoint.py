"""The model agents' settings, from the environment or a `.env` file in the working folder."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from dotenv import dotenv_values
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from scrubgym.errors import ScrubgymError, invalid

_OPENAI = "https://api.openai.com/v1"
_HUGGING_FACE = (".huggingface.co", ".huggingface.cloud", ".hf.co")


def settings() -> dict[str, str]:
    """The environment wins over the file. A blank value counts as unset."""
    try:
        stored = dotenv_values(Path(".env"), encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ScrubgymError(".env is not UTF-8 text") from None
    pairs = [*stored.items(), *os.environ.items()]
    return {name: value.strip() for name, value in pairs if value and value.strip()}


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    max_tokens: int | None = Field(None, alias="API_MAX_TOKENS", ge=1)

    @classmethod
    def _read(cls, given: Mapping[str, Any], overrides: Mapping[str, Any]) -> Self:
        chosen = {name: value for name, value in overrides.items() if value is not None}
        try:
            return cls.model_validate({**given, **chosen})
        except ValidationError as error:
            raise invalid(error) from None


class LocalSettings(_Settings):
    """How an `hf:` agent runs."""

    prefix_tree: bool = Field(False, alias="SCRUBGYM_PREFIX_TREE")

    @classmethod
    def from_environment(cls, **overrides: Any) -> Self:
        return cls._read(settings(), overrides)


class Endpoint(_Settings):
    """Where an `openai:` agent's model is, and how to call it."""

    url: str = Field(alias="API_BASE_URL")
    key: SecretStr | None = Field(None, alias="API_KEY")
    timeout: float = Field(120.0, alias="API_TIMEOUT", gt=0)
    retries: int = Field(3, alias="API_RETRIES", ge=0)
    concurrency: int = Field(8, alias="API_CONCURRENCY", ge=1, le=512)
    extra_body: dict[str, Any] = Field({}, alias="API_EXTRA_BODY")
    is_openai: bool = False
    """Whether this is the address that the `OPENAI_` settings are meant for."""
    uses_hf_token: bool = False

    @classmethod
    def from_environment(cls, **overrides: Any) -> Self:
        """A provider's own key goes only with the address that it is meant for.

        `overrides` are settings by name. One that is None leaves the environment's in force.
        """
        given = settings()
        if not given.keys() & {"API_BASE_URL", "OPENAI_BASE_URL", "OPENAI_API_KEY"}:
            raise ScrubgymError(
                "set API_BASE_URL to the model's endpoint, such as http://127.0.0.1:8080/v1, "
                "in the environment or in .env"
            )
        theirs = given.get("OPENAI_BASE_URL", _OPENAI)
        url = given.get("API_BASE_URL", theirs)
        is_openai = url.rstrip("/") == theirs.rstrip("/")
        names = ["API_KEY"]
        names += ["OPENAI_API_KEY"] if is_openai else []
        names += ["HF_TOKEN"] if "API_BASE_URL" in given else []
        source = next((name for name in names if name in given), "API_KEY")
        derived = {
            "API_BASE_URL": url,
            "API_KEY": given.get(source),
            "is_openai": is_openai,
            "uses_hf_token": source == "HF_TOKEN",
        }
        return cls._read({**given, **derived}, overrides)

    @property
    def host(self) -> str:
        """For messages: the rest of an address may hold a secret."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def exposes_hf_token(self) -> bool:
        """Whether `HF_TOKEN` is the key, for a host that is not Hugging Face's."""
        return self.uses_hf_token and not f".{urlsplit(self.url).hostname}".endswith(_HUGGING_FACE)

    @field_validator("extra_body", mode="before")
    @classmethod
    def _is_further_fields(cls, given: Any) -> Any:
        try:
            fields = json.loads(given) if isinstance(given, str) else given
            json.dumps(fields, allow_nan=False)
        except (TypeError, ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise ValueError('must be a JSON object, such as {"reasoning_effort": "low"}')
        if taken := fields.keys() & {"model", "messages", "stream"}:
            raise ValueError(f"cannot set {', '.join(sorted(taken))}")
        return fields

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
