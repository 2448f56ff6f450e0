"""How a server is set up, and its limits."""

import ipaddress
from dataclasses import dataclass, field
from pathlib import Path

from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import Source, by_id, presets, split_id

MAX_MESSAGE_BYTES = 2**20
MAX_NESTING = 32
MAX_UPLOAD_BYTES = 50_000_000
MAX_UPLOADS = 8


@dataclass(frozen=True)
class Settings:
    """Plain values only, since each worker process is sent a copy."""

    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    sources: tuple[Source, ...] = ()
    token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    max_sessions: int = 512
    idle_seconds: float = 1800.0
    runs: tuple[Path, ...] = ()
    protocol_only: bool = False
    """Leaves out what a policy could use to find the answers: the dashboard, `/auto`, the seed."""

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def tasks(self) -> dict[str, Preset]:
        """The user's data first, since the first task is the default one.

        A level on a corpus, even a varied one, takes the place of the generated level.
        """
        own = [(source, source.preset()) for source in self.sources]
        replaced = {split_id(preset.id)[0] for source, preset in own if source.corpus}
        registered = [preset for preset in presets().values() if preset.id not in replaced]
        return by_id([*(preset for _, preset in own), *registered])
