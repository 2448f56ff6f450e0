"""Downloading the public pairs of dirty and clean tables, pinned by commit and by hash."""

import hashlib
import json
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

from scrubgym.errors import ScrubgymError
from scrubgym.files.atomic import atomic_path

_MOST_BYTES = 50_000_000
_TIMEOUT_SECONDS = 30


class PublicPair(NamedTuple):
    repository: str
    commit: str
    license: str
    credit: str
    files: dict[str, dict[str, str]]
    """For `dirty.csv` and `clean.csv`, the `path` in the repository and the `sha256`."""


def public_pairs() -> dict[str, PublicPair]:
    stored = json.loads((files("scrubgym.cleaner") / "public_pairs.json").read_bytes())
    return {name: PublicPair(**facts) for name, facts in stored["pairs"].items()}


def fetch_pair(pair: PublicPair, folder: Path, host: str) -> bool:
    """Downloads what the folder lacks, and says if it lacked anything. A fault saves no file."""
    if urlsplit(host).scheme not in ("http", "https"):
        raise ScrubgymError(f"{host} is not an http or https address")
    fetched = {}
    for name, facts in pair.files.items():
        if (folder / name).exists():
            if _sha256((folder / name).read_bytes()) != facts["sha256"]:
                raise ScrubgymError(f"{folder / name} is not the published file; move it away")
            continue
        url = f"{host.rstrip('/')}/{pair.repository}/{pair.commit}/{quote(facts['path'])}"
        fetched[name] = _download(url)
        if _sha256(fetched[name]) != facts["sha256"]:
            raise ScrubgymError(f"{url} does not have the published hash, so it was not saved")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in fetched.items():
        with atomic_path(folder / name) as draft:
            draft.write_bytes(content)
    return bool(fetched)


def _download(url: str) -> bytes:
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            return bytes(response.read(_MOST_BYTES))
    except (OSError, HTTPException, ValueError) as error:
        raise ScrubgymError(f"cannot download {url}: {getattr(error, 'reason', error)}") from None


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
