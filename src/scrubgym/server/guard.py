"""Who may call, and with how large a body. Every route and socket is behind this."""

import base64
import hmac
import ipaddress
import re

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scrubgym.server.settings import MAX_MESSAGE_BYTES, Settings

_HEALTH = re.compile(r"(/envs/[\w-]+)?/health")
_AUTHORITY = re.compile(r"(?:\[(?P<v6>[^]]+)\]|(?P<name>[^:]+))(?::\d+)?")


class Guard:
    """A route that takes larger bodies sets `request.state.body_limit` before it reads one."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings
        self.named = {name.lower() for name in settings.allowed_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        if reason := self._foreign(headers):
            return await JSONResponse({"detail": reason}, 403)(scope, receive, send)
        if not self._authorised(headers) and not _HEALTH.fullmatch(scope["path"]):
            detail = "this server needs its token: send 'Authorization: Bearer TOKEN'"
            refusal = JSONResponse({"detail": detail}, 401)
            # Basic makes a browser ask for the token, as the password. Each challenge needs a
            # header of its own: Chromium ignores a header that holds two.
            for scheme in ("Basic", "Bearer"):
                refusal.headers.append("WWW-Authenticate", f'{scheme} realm="scrubgym"')
            return await refusal(scope, receive, send)
        if scope["type"] == "http":
            receive = _bounded(scope, headers, receive)
        return await self.app(scope, receive, send)

    def _foreign(self, headers: Headers) -> str | None:
        """Why this may be another site's page at work, if it may."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        browser = origin is not None or headers.get("user-agent", "").startswith("Mozilla")
        # Under DNS rebinding a page shares our origin, and only the name gives it away.
        if (browser or self.settings.is_local) and not self._is_ours(_hostname(host)):
            return f"this server does not answer to the name {host[:100]!r}; see --allow-host"
        if origin is not None:
            authority = origin.lower().partition("://")[2]
            if authority != host and _hostname(authority) not in self.named:
                return "a page from another origin may not use this server"
        embedded = headers.get("sec-fetch-dest") != "document"
        elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if self.settings.is_local and embedded and elsewhere:
            return "a page from another origin may not embed this server"
        return None

    def _is_ours(self, name: str) -> bool:
        try:
            ipaddress.ip_address(name)  # An address cannot be rebound.
        except ValueError:
            return name in {"localhost", self.settings.host.lower(), *self.named}
        return True

    def _authorised(self, headers: Headers) -> bool:
        if not self.settings.token:
            return True
        scheme, _, credentials = headers.get("authorization", "").partition(" ")
        match scheme.lower():
            case "bearer":
                offered = credentials.strip().encode()
            case "basic":
                try:
                    offered = base64.b64decode(credentials).partition(b":")[2]
                except ValueError:
                    return False
            case _:
                return False
        return hmac.compare_digest(offered, self.settings.token.encode())


def _hostname(authority: str) -> str:
    parts = _AUTHORITY.fullmatch(authority)
    return parts["v6"] or parts["name"] if parts else ""


def _bounded(scope: Scope, headers: Headers, receive: Receive) -> Receive:
    declared, received = int(headers.get("content-length", 0)), 0

    def check(size: int) -> None:
        limit = scope.get("state", {}).get("body_limit", MAX_MESSAGE_BYTES)
        if size > limit:
            raise HTTPException(413, f"the body is over the limit of {limit:,} bytes")

    async def bounded() -> Message:
        nonlocal received
        check(declared)
        event = await receive()
        received += len(event.get("body", b""))
        check(received)
        return event

    return bounded
