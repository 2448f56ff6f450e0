"""A model behind any OpenAI-compatible endpoint, as an agent."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import openai
from pydantic import BaseModel, Field, ValidationError

from scrubgym.agents.base import Reply, Turn
from scrubgym.agents.endpoint import Endpoint

# A shorter key is the placeholder of a local server. Hiding it in a reply could spoil an action.
_SHORTEST_SECRET = 8
_FAILURE_CHARS = 300
_CHECK = "(check the model's name, and API_BASE_URL, which usually ends in /v1)"


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    """Some servers send a list, with the thinking in parts that have no `text`."""

    @property
    def text(self) -> str:
        content = self.content or ""
        return content if isinstance(content, str) else "".join(part.text for part in content)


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
        self._key = endpoint.key.get_secret_value() if endpoint.key else ""
        self.batch_size = endpoint.concurrency
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=self._key or "unset",  # Given none, the library would send OPENAI_API_KEY.
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
        )

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        if len(turns) == 1:
            return [self._ask(turns[0])]  # In this thread, Ctrl-C need not wait for the answer.
        with ThreadPoolExecutor(self.batch_size) as requests:
            return list(requests.map(self._ask, turns))

    def _ask(self, turn: Turn) -> Reply:
        try:
            answer = self._client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=turn.conversation.messages(),  # type: ignore[arg-type]
                temperature=self._temperature,
                seed=turn.seed % 2**31 if self._temperature else openai.omit,
                max_tokens=self._endpoint.max_tokens or openai.omit,
            )
            completion = _Completion.model_validate_json(answer.content)
        except openai.APITimeoutError:
            return self._failure(f"no answer within {self._endpoint.timeout:g} s (API_TIMEOUT)")
        except openai.APIConnectionError as error:
            return self._failure(f"no connection: {error.__cause__}")
        except openai.APIStatusError as error:
            # The library's own message drops the reason of a server that words it otherwise.
            said = error.body.get("message") if isinstance(error.body, dict) else None
            hint = _CHECK if error.status_code == 404 else ""
            return self._failure(f"status {error.status_code} {hint} {said or error.body or ''}")
        except openai.APIError as error:
            return self._failure(error.message)
        except ValidationError:
            return self._failure(f"the answer is not a chat completion {_CHECK}")
        usage, text = completion.usage or _Usage(), completion.choices[0].message.text
        if len(self._key) >= _SHORTEST_SECRET:
            text = text.replace(self._key, "[key]")
        return Reply(text, usage.prompt_tokens, usage.completion_tokens)

    def _failure(self, cause: str) -> Reply:
        if self._key:  # Some servers quote the key that they refuse.
            edge = "" if len(self._key) >= _SHORTEST_SECRET else r"\b"
            cause = re.sub(edge + re.escape(self._key) + edge, "[key]", cause)
        cause = " ".join(cause.split())[:_FAILURE_CHARS]
        return Reply("", failure=f"{self._endpoint.host}: {cause}")
