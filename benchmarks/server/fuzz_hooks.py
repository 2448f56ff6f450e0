"""Loaded by Schemathesis, so that its requests get past "not found" and "reset first"."""

from itertools import count

import httpx
import schemathesis

_http = httpx.Client(timeout=120, trust_env=False)
_turn = count()


@schemathesis.hook
def before_call(context, case, kwargs):
    if "env_name" in (case.path_parameters or {}):
        case.path_parameters["env_name"] = "scrubgym"
    if case.path in ("/step", "/auto"):
        url, session = case.operation.base_url.rstrip("/"), {"X-Session-Id": "fuzz"}
        case.headers.update(session)
        state = _http.get(f"{url}/state", headers=session).json()
        if state["done"] or state["task_id"] is None:
            # One task of each environment, in turn.
            tasks = list(
                {t["env"]: t["id"] for t in _http.get(f"{url}/tasks").json()[::-1]}.values()
            )
            arguments = {"task_id": tasks[next(_turn) % len(tasks)], "seed": 0}
            _http.post(f"{url}/reset", headers=session, json=arguments).raise_for_status()
