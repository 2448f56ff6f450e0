"""What stands between a WebSocket and OpenEnv's loop: limits, and a check of each message.

That loop ends the session on a message that it does not expect, counts sessions for each mounted
app apart, and leaves an idle socket open.
"""

import asyncio
import json
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from scrubgym.client.wire import Reset
from scrubgym.errors import ScrubgymError
from scrubgym.server.messages import bare_action, read_json
from scrubgym.server.settings import Settings

_GOING_AWAY, _TRY_LATER = 1001, 1013


class SocketScreen:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings
        self.open = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            await self.app(scope, receive, send)
        elif not scope["path"].endswith("/ws"):
            await WebSocket(scope, receive, send).close()
        elif self.open >= self.settings.max_sessions:
            await self._turn_away(WebSocket(scope, receive, send))
        else:
            self.open += 1
            try:
                connection = _Connection(receive, send, self.settings.idle_seconds)
                await self.app(scope, connection.receive, connection.send)
            finally:
                self.open -= 1

    async def _turn_away(self, socket: WebSocket) -> None:
        message = (
            f"the server is at its limit of {self.settings.max_sessions} sessions: "
            "close one, or raise --max-sessions"
        )
        with suppress(WebSocketDisconnect):
            await socket.accept()
            await socket.send_text(_error("CAPACITY_REACHED", message))
            # A client reads only after it has asked, and would miss the reason on a closed socket.
            with suppress(TimeoutError):
                await asyncio.wait_for(socket.receive(), 5)
            with suppress(RuntimeError):
                await socket.close(_TRY_LATER, "too many sessions")


class _Connection:
    """One socket as OpenEnv sees it: only sound messages, and a plain disconnect at any end."""

    def __init__(self, receive: Receive, send: Send, idle_seconds: float) -> None:
        self._receive, self._send, self._idle_seconds = receive, send, idle_seconds
        self._gone = False

    async def receive(self) -> Message:
        """The next message that OpenEnv can take. The others are answered here."""
        while not self._gone:
            try:
                async with asyncio.timeout(self._idle_seconds):
                    event = await self._receive()
            except TimeoutError:
                reason = f"idle for over {self._idle_seconds:g} s"
                await self.send({"type": "websocket.close", "code": _GOING_AWAY, "reason": reason})
                self._gone = True
                break
            if event["type"] != "websocket.receive":
                self._gone = event["type"] == "websocket.disconnect"
                return event
            sound, text = _screen(event.get("bytes") or (event.get("text") or "").encode())
            if sound:
                return {"type": "websocket.receive", "text": text}
            await self.send({"type": "websocket.send", "text": text})
        return {"type": "websocket.disconnect", "code": _GOING_AWAY}

    async def send(self, message: Message) -> None:
        """A client that has left, or has not read for the idle limit, is sent nothing more."""
        if self._gone:
            return
        try:
            async with asyncio.timeout(self._idle_seconds):
                await self._send(message)
        except OSError:  # ASGI's error for a closed connection is one, and so is a time-out.
            self._gone = True


def _screen(raw: bytes) -> tuple[bool, str]:
    """The message in the form that OpenEnv expects, or else the error to answer it with."""
    try:
        message = read_json(raw)
    except ScrubgymError as error:
        return False, _error("INVALID_JSON", str(error))
    match message:
        case {"type": "step"}:
            data = {"action": bare_action(message.get("data"))}
        case {"type": "reset"}:
            try:
                given = message.get("data")
                data = Reset.read({} if given is None else given).model_dump(exclude_none=True)
            except ScrubgymError as error:
                return False, _error("VALIDATION_ERROR", str(error))
        case {"type": "state" | "close" as kind}:
            return True, json.dumps({"type": kind})
        case _:
            expected = "a message is an object whose type is reset, step, state or close"
            return False, _error("UNKNOWN_TYPE", expected)
    return True, json.dumps({"type": message["type"], "data": data})


def _error(code: str, message: str) -> str:
    return json.dumps({"type": "error", "data": {"message": message, "code": code}})
