"""A model behind any OpenAI-compatible endpoint, as an agent."""

import asyncio
import logging
import os
import re
import threading
import weakref
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import httpx2
import openai
from pydantic import ValidationError

from scrubgym.agents import completions
from scrubgym.agents.base import Turn
from scrubgym.agents.conversation import Conversation, Reply
from scrubgym.agents.endpoint import Endpoint

# A shorter key is the placeholder of a local server. Hiding it in a reply could spoil an action.
_SHORTEST_SECRET = 8
_FAILURE_CHARS = 300
_CHECK = "(check the model's name, and API_BASE_URL, which usually ends in /v1)"
_WITHOUT = {
    "temperature": "it is left out, so the model samples at its own default",
    "seed": "it is left out, so samples will not repeat",
    "max_tokens": "max_completion_tokens is sent instead",
}
"""The parameters that some models refuse, and what then happens."""

_log = logging.getLogger("scrubgym")


class RemoteModel:
    """A reply with no action in it costs a step. No reply at all, after retries, is a failure.

    Nothing is assumed from a model's name: a request is changed only when the endpoint refuses it.
    """

    def __init__(self, model: str, endpoint: Endpoint, temperature: float = 0.0) -> None:
        self._model, self._endpoint, self._temperature = model, endpoint, temperature
        self._key = endpoint.key.get_secret_value() if endpoint.key else ""
        self._refused: set[str] = set()
        self.batch_size = endpoint.concurrency
        self._in_flight = asyncio.Semaphore(endpoint.concurrency)
        self._client = _client(endpoint, self._key)
        # Only an asynchronous request can be stopped at a deadline. Its loop has a thread of its
        # own, so that `act` works from any thread, and inside a notebook's loop.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=_serve, args=(self._loop, self._client), daemon=True).start()
        weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop).atexit = False

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        asked = [asyncio.run_coroutine_threadsafe(self._ask(turn), self._loop) for turn in turns]
        try:
            return [self._without_key(future.result()) for future in asked]
        finally:
            for future in asked:  # After Ctrl-C, no request goes on.
                future.cancel()

    async def _ask(self, turn: Turn) -> Reply:
        async with self._in_flight:
            try:
                return await self._negotiate(turn.conversation, turn.seed)
            except openai.APITimeoutError:
                return self._failure(f"no answer within {self._endpoint.timeout:g} s (API_TIMEOUT)")
            except openai.APIConnectionError as error:
                return self._failure(f"no connection: {error.__cause__}")
            except openai.APIStatusError as error:
                hint = _CHECK if error.status_code == 404 else ""
                reason = completions.error_message(error.body)
                return self._failure(f"status {error.status_code} {hint} {reason}")
            except openai.APIError as error:
                return self._failure(error.message)
            except ValidationError:
                return self._failure(f"the answer is not a chat completion {_CHECK}")

    async def _negotiate(self, conversation: Conversation, seed: int) -> Reply:
        """Asks again, with a shorter history or a parameter fewer, while a refusal calls for it."""
        refused = set(self._refused)
        while True:
            request = self._request(seed, refused)
            try:
                answer = await self._client.chat.completions.with_raw_response.create(
                    model=self._model,
                    messages=conversation.messages(),  # type: ignore[arg-type]
                    extra_body=request,
                )
            except openai.APIStatusError as error:
                body = error.body if error.status_code in (400, 413, 422) else None
                if reason := completions.incomplete_by_error(body):
                    reply = Reply("", finish_reason=reason)
                    break
                if completions.is_overflow(body):
                    if not (shorter := conversation.shortened()):
                        raise
                    conversation = shorter
                    continue
                ours = (request.keys() & _WITHOUT.keys()) - self._endpoint.extra_body.keys()
                if not (named := completions.refused_parameters(body, ours)):
                    raise
                refused |= named
            else:
                reply = completions.read_reply(answer.content)
                self._remember(refused)  # Only now is it sure that they were the cause.
                break
        if reply.failure:
            return self._failure(reply.failure)
        sent = {"model": self._model, **request}
        return replace(reply, omitted=conversation.omitted, request=sent)

    def _request(self, seed: int, refused: set[str]) -> dict[str, Any]:
        """The fields beside the model and the messages. The user's win, and a null removes one."""
        extra = self._endpoint.extra_body
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        fields = {
            "temperature": self._temperature,
            "seed": seed % 2**31 if self._temperature else None,
            limit: None if "max_completion_tokens" in extra else self._endpoint.max_tokens,
        }
        fields = {name: value for name, value in fields.items() if name not in refused} | extra
        return {name: value for name, value in fields.items() if value is not None}

    def _remember(self, refused: set[str]) -> None:
        for name in sorted(refused - self._refused):
            where = f"{self._model} at {self._endpoint.host}"
            _log.warning("%s refuses `%s`: %s.", where, name, _WITHOUT[name])
        self._refused |= refused

    def _without_key(self, reply: Reply) -> Reply:
        if len(self._key) < _SHORTEST_SECRET:
            return reply
        texts = {name: getattr(reply, name) for name in ("action", "partial", "reasoning")}
        hidden = {name: text and text.replace(self._key, "[key]") for name, text in texts.items()}
        return replace(reply, **hidden)

    def _failure(self, cause: str) -> Reply:
        if self._key:  # Some servers quote the key that they refuse.
            edge = "" if len(self._key) >= _SHORTEST_SECRET else r"\b"
            cause = re.sub(edge + re.escape(self._key) + edge, "[key]", cause)
        cause = " ".join(cause.split())[:_FAILURE_CHARS]
        return Reply("", failure=f"{self._endpoint.host}: {cause}")


class _DeadlineClient(openai.DefaultAsyncHttpxClient):
    """Its time-out bounds a whole request. The usual one bounds each wait for more bytes."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            async with asyncio.timeout(self.timeout.read):
                return await super().send(request, **options)
        except TimeoutError:
            raise httpx2.ReadTimeout("past the deadline", request=request) from None


def _client(endpoint: Endpoint, key: str) -> openai.AsyncOpenAI:
    key = key or "unset"  # Given none, the library would send OPENAI_API_KEY.
    headers: dict[str, Any] = {}
    if not endpoint.is_openai:
        custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
        names = [line.partition(":")[0].strip() for line in custom if ":" in line]
        names = [name for name in names if name.lower() != "authorization"]
        headers = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *names], openai.omit)
        headers["Authorization"] = f"Bearer {key}"
    return openai.AsyncOpenAI(
        base_url=endpoint.url,
        api_key=key,
        timeout=endpoint.timeout,
        max_retries=endpoint.retries,
        default_headers=headers,
        http_client=_DeadlineClient(timeout=endpoint.timeout),
    )


def _serve(loop: asyncio.AbstractEventLoop, client: openai.AsyncOpenAI) -> None:
    loop.run_forever()
    loop.run_until_complete(client.close())
    loop.close()
