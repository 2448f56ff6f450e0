"""An OpenAI-compatible server on loopback that answers from a script."""

import itertools
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()
"""An answer that never comes."""
TRICKLE = object()
"""An answer whose body comes a byte at a time, without end."""


@dataclass(frozen=True)
class Raw:
    """An answer with any status and body."""

    status: int
    body: str = '{"error": {"message": "scripted failure"}}'


@dataclass
class Scripted:
    url: str
    requests: list = field(default_factory=list)
    """The body of each request, and its `Authorization` header under `authorization`."""
    headers: list = field(default_factory=list)

    @property
    def env(self):
        """The settings that point an `openai:` agent here."""
        return {"API_BASE_URL": self.url, "API_KEY": "a-key-for-tests", "MODEL_NAME": "scripted"}


@contextmanager
def endpoint(*script, refuse=lambda request: None):
    """Gives the answers in turn, and the last one from then on.

    An answer is the model's text, None for a message with no content, a `Raw`, `HANG`,
    `TRICKLE`, or a function from the observation's text to one of these. `refuse` may give a
    `Raw` for a request, which then uses up no answer.
    """
    lock, closing, answered = threading.Lock(), threading.Event(), itertools.count()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                answer = refuse(request) or script[min(next(answered), len(script) - 1)]
                served.headers.append(dict(self.headers))
                served.requests.append(request | {"authorization": self.headers["Authorization"]})
            if callable(answer):
                answer = answer(request["messages"][-1]["content"])
            if answer is HANG:
                closing.wait()
                return
            if answer is TRICKLE:
                self.send_response(200)
                self.end_headers()
                with suppress(OSError):
                    while not closing.wait(0.01):
                        self.wfile.write(b" ")
                return
            raw = answer if isinstance(answer, Raw) else Raw(200, _completion(request, answer))
            self.send_response(raw.status)
            form = "text/event-stream" if request.get("stream") else "application/json"
            self.send_header("Content-Type", form)
            self.send_header("Content-Length", str(len(raw.body.encode())))
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(raw.body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        served = Scripted(f"http://127.0.0.1:{server.server_port}/v1")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield served
        finally:
            closing.set()
            server.shutdown()


def _completion(request, text):
    """It counts a word as a token."""
    prompt = sum(len(message["content"].split()) for message in request["messages"])
    usage = {"prompt_tokens": prompt, "completion_tokens": len((text or "").split())}
    usage["total_tokens"] = sum(usage.values())
    streamed = request.get("stream")
    part, kind = ("delta", "chat.completion.chunk") if streamed else ("message", "chat.completion")
    choice = {"index": 0, part: {"role": "assistant", "content": text}, "finish_reason": "stop"}
    header = {"id": "scripted", "object": kind, "created": 0, "model": request["model"]}
    body = json.dumps(header | {"choices": [choice], "usage": usage})
    return f"data: {body}\n\ndata: [DONE]\n\n" if streamed else body
