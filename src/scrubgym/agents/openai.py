"""A model behind any OpenAI-compatible endpoint, as an agent."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import openai
from pydantic import BaseModel, Field, ValidationError

from scrubgym.agents.base import Reply, Turn
from scrubgym.agents.endpoint import Endpoint
from scrubgym.agents.models import chat

# Shorter keys are the placeholders of local servers, and would match ordinary text.
_SHORTEST_SECRET = 8
_FAILURE_CHARS = 300


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """The library checks nothing of an answer, and a wrong address answers with anything."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class RemoteModel:
    """A reply with no action in it costs a step. No reply at all, after retries, is a failure."""

    def __init__(self, model: str, endpoint: Endpoint, temperature: float = 0.0) -> None:
        self._model, self._endpoint, self._temperature = model, endpoint, temperature
        self._key = endpoint.key.get_secret_value() if endpoint.key else "unset"
        self.batch_size = endpoint.concurrency
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=self._key,
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
        )

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        with ThreadPoolExecutor(self.batch_size) as requests:
            return list(requests.map(self._ask, turns))

    def _ask(self, turn: Turn) -> Reply:
        try:
            answer = self._client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=chat(turn.instructions, turn.text),  # type: ignore[arg-type]
                temperature=self._temperature,
                seed=turn.seed % 2**31 if self._temperature else openai.omit,
                max_tokens=self._endpoint.max_tokens or openai.omit,
            )
            completion = _Completion.model_validate_json(answer.content)
        except openai.APIError as error:
            return self._failure(error.message)
        except ValidationError:
            return self._failure("the answer is not a chat completion")
        usage = completion.usage or _Usage()
        text = self._without_key(completion.choices[0].message.content or "")
        return Reply(text, usage.prompt_tokens, usage.completion_tokens)

    def _failure(self, cause: str) -> Reply:
        cause = " ".join(self._without_key(cause).split())[:_FAILURE_CHARS]
        return Reply("", failure=f"{self._endpoint.host}: {cause}")

    def _without_key(self, text: str) -> str:
        """Some servers quote the key that they refuse."""
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text
