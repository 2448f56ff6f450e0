"""The connection to a server: its task list over HTTP, and one WebSocket session at a time."""

import json
import urllib.request
from contextlib import ExitStack
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from scrubgym.client.wire import Listing
from scrubgym.errors import ScrubgymError

_OPENING_SECONDS = 30
_LISTINGS = TypeAdapter(list[Listing])


class Dropped(ScrubgymError):
    """The session is gone or could not begin. A later one may do better."""


class Full(Dropped):
    """The server holds as many sessions as it may."""


class Link:
    def __init__(self, url: str, token: str | None) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            scheme = {"ws": "http", "wss": "https"}.get(parts.scheme, parts.scheme)
            sound = scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound or parts.username is not None:
            raise ScrubgymError("a server's address looks like http://127.0.0.1:8000")
        if token and not (token.isascii() and token.isprintable()):
            raise ScrubgymError("the token must be printable ASCII")
        self.url = f"{scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/ws')}"
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        # A proxy named in the environment cannot reach this machine's loopback.
        self._direct = parts.hostname in ("localhost", "127.0.0.1", "::1")
        self._socket: ClientConnection | None = None
        self._opened = ExitStack()

    @property
    def is_open(self) -> bool:
        return self._socket is not None

    def listings(self) -> list[Listing]:
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({} if self._direct else None)
        )
        request = urllib.request.Request(f"{self.url}/tasks")
        for name, value in self._headers.items():
            request.add_unredirected_header(name, value)
        try:
            with opener.open(request, timeout=_OPENING_SECONDS) as response:
                return _LISTINGS.validate_json(response.read())
        except HTTPError as error:
            raise self._refusal(error.code, error.read()) from None
        except (OSError, HTTPException) as error:
            raise Dropped(
                f"no server answers at {self.url} ({getattr(error, 'reason', error)}); "
                "`scrubgym serve` starts one"
            ) from None
        except ValidationError:
            raise ScrubgymError(f"{self.url} is not a scrubgym server") from None

    def ask(self, kind: str, data: dict[str, Any]) -> dict[str, Any]:
        """Sends one message, in a new session if there is none, and gives the answer's data."""
        try:
            socket = self._socket or self._open()
            socket.send(json.dumps({"type": kind, "data": data}, ensure_ascii=False))
            answer = json.loads(socket.recv())
        except InvalidStatus as error:
            raise self._refusal(error.response.status_code, error.response.body) from None
        except BaseException as error:
            # After an interrupt too: the answer may yet come, and would be taken for the next.
            self.close()
            if isinstance(error, OSError | EOFError | WebSocketException):
                raise Dropped(str(error) or type(error).__name__) from None
            raise
        found: dict[str, Any] = answer["data"]
        if answer["type"] != "error":
            return found
        if found["code"] == "CAPACITY_REACHED":
            self.close()
            raise Full(found["message"])
        raise ScrubgymError(found["message"])

    def close(self) -> None:
        self._socket = None
        self._opened.close()

    def _open(self) -> ClientConnection:
        opening = connect(
            f"ws{self.url.removeprefix('http')}/ws",
            additional_headers=self._headers,
            proxy=None if self._direct else True,
            compression=None,
            max_size=None,
            open_timeout=_OPENING_SECONDS,
            close_timeout=1,
        )
        self._socket = self._opened.enter_context(opening)
        return self._socket

    def _refusal(self, status: int, body: bytes | bytearray) -> ScrubgymError:
        try:
            detail = json.loads(body)["detail"]
        except (ValueError, TypeError, KeyError):
            detail = "is it a scrubgym server?"
        # A 5xx is what a reverse proxy says while the server behind it restarts.
        kind = Dropped if status >= 500 else ScrubgymError
        return kind(f"{self.url} answered {status}: {detail}")
