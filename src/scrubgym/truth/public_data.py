"""Downloading the public pairs and the corpus, pinned by commit and by hash."""

import hashlib
import json
from collections.abc import Callable
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

from scrubgym.errors import ScrubgymError
from scrubgym.files.atomic import atomic_path

_MOST_BYTES = 50_000_000
_TIMEOUT_SECONDS = 30


class PublicData(NamedTuple):
    """Files at one commit of a public repository."""

    repository: str
    commit: str
    license: str
    credit: str
    files: dict[str, dict[str, str]]
    """By the name under which it is saved, a file's `path` in the repository and its `sha256`."""

    @property
    def attribution(self) -> str:
        return f"Credit: {self.credit} ({self.repository}, {self.license})"


def public_pairs() -> dict[str, PublicData]:
    """By name, each pair's `dirty.csv` and `clean.csv`."""
    return {name: PublicData(**facts) for name, facts in _listed("pairs")["pairs"].items()}


def public_corpus() -> PublicData:
    """Tables as published, in `train/` and `test/`, and more pairs in `pairs/`."""
    listed = _listed("corpus")
    return PublicData(*(listed[field] for field in PublicData._fields))


def fetch(
    data: PublicData, folder: Path, host: str, progress: Callable[[int, int], None] | None = None
) -> int:
    """Downloads the files that the folder lacks, and returns how many those were.

    A file is saved only with its published hash, and never over another. After a failure, what
    was saved stays, so the next call goes on from there.
    """
    if urlsplit(host).scheme not in ("http", "https"):
        raise ScrubgymError(f"{host} is not an http or https address")
    missing = []
    for name, facts in data.files.items():
        if not (folder / name).exists():
            missing.append(name)
        elif _sha256((folder / name).read_bytes()) != facts["sha256"]:
            raise ScrubgymError(f"{folder / name} is not the published file; move it away")
    for done, name in enumerate(missing, 1):
        facts = data.files[name]
        url = f"{host.rstrip('/')}/{data.repository}/{data.commit}/{quote(facts['path'])}"
        content = _download(url)
        if _sha256(content) != facts["sha256"]:
            raise ScrubgymError(f"{url} does not have the published hash, so it was not saved")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(folder / name) as draft:
            draft.write_bytes(content)
        if progress:
            progress(done, len(missing))
    return len(missing)


def _listed(name: str) -> Any:
    return json.loads((files("scrubgym.truth") / f"public_{name}.json").read_bytes())


def _download(url: str) -> bytes:
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            return bytes(response.read(_MOST_BYTES))
    except (OSError, HTTPException, ValueError) as error:
        raise ScrubgymError(f"cannot download {url}: {getattr(error, 'reason', error)}") from None


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
