"""Episodes over plain HTTP. OpenEnv's own routes forget everything between two calls."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from scrubgym.client.wire import Listing, Reset
from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import parameter_value
from scrubgym.seeds import Split
from scrubgym.server.messages import bare_action, read_json
from scrubgym.server.session import PublicState, Session
from scrubgym.server.store import Store

R = TypeVar("R")
router = APIRouter(tags=["Episodes"])
auto_router = APIRouter(tags=["Episodes"])


class Answer(BaseModel):
    observation: dict[str, Any] = Field(description="As `/schema` describes it.")
    reward: float
    done: bool


class AutoAnswer(Answer):
    action: dict[str, Any]


@dataclass(frozen=True)
class _Caller:
    store: Store[Session]
    key: tuple[str, str | None]
    tasks: dict[str, Preset]

    async def run(self, work: Callable[[Session], R], *, keep: bool = False) -> R:
        """Does blocking work on this caller's session, in its turn and off the event loop."""
        fresh = partial(Session, self.tasks, self.store.settings.protocol_only)
        return await self.store.run(self.key, work, fresh, keep=keep)


async def _caller(
    request: Request,
    x_session_id: Annotated[
        str | None,
        Header(max_length=255, description="Any text. Without it, callers share one episode."),
    ] = None,
) -> _Caller:
    app = request.app
    return _Caller(app.state.sessions, (app.title, x_session_id or None), app.state.tasks)


Caller = Annotated[_Caller, Depends(_caller)]


def _json(answer: dict[str, Any]) -> Response:
    return Response(to_json(answer, inf_nan_mode="null"), media_type="application/json")


@router.post("/reset", response_model=Answer)
async def reset(
    request: Request,
    caller: Caller,
    task_id: Annotated[str | None, Query()] = None,
    task_name: Annotated[str | None, Query(include_in_schema=False)] = None,
    task: Annotated[str | None, Query(include_in_schema=False)] = None,
    seed: Annotated[int | None, Query()] = None,
    split: Annotated[Split | None, Query()] = None,
    reward: Annotated[str | None, Query()] = None,
    rows: Annotated[int | None, Query()] = None,
    columns: Annotated[int | None, Query()] = None,
    incidents: Annotated[int | None, Query()] = None,
    kinds: Annotated[str | None, Query(description="A number, or names joined by `+`.")] = None,
    rate: Annotated[float | None, Query()] = None,
    domain: Annotated[str | None, Query()] = None,
    steps: Annotated[int | None, Query()] = None,
    clean: Annotated[float | None, Query()] = None,
) -> Response:
    """Begins an episode. `task` and `task_name` stand for `task_id`; the body beats the query."""
    raw = (await request.body()).strip()
    body = read_json(raw) if raw else None
    in_body = Reset.read({} if body is None else body)
    named = {"task_id": task_id, "task_name": task_name, "task": task}
    sizes = {"rows": rows, "columns": columns, "incidents": incidents, "steps": steps}
    shares = {"rate": rate, "clean": clean}
    # In a query, an unescaped `+` arrives as a space.
    listed = parameter_value(kinds.replace(" ", "+")) if kinds else None
    others = {"seed": seed, "split": split, "reward": reward, "kinds": listed, "domain": domain}
    in_query = Reset.read(named | sizes | shares | others)
    asked = in_query.model_copy(update=in_body.model_dump(exclude_unset=True, exclude_none=True))
    return _json(await caller.run(lambda session: session.reset(asked), keep=True))


@router.post("/step", response_model=Answer)
async def step(request: Request, caller: Caller) -> Response:
    """Takes an action as `/schema` describes it, or a model's text, bare or as `{"action": ...}`.

    A malformed action costs a step, and comes back as an observation.
    """
    action = bare_action(read_json(await request.body()))
    return _json(await caller.run(lambda session: session.step(action)))


@auto_router.post("/auto", response_model=AutoAnswer)
async def auto(caller: Caller) -> Response:
    """The heuristic takes one step."""
    return _json(await caller.run(Session.auto))


@router.get("/state")
async def state(caller: Caller) -> PublicState:
    """Where the episode stands."""
    return await caller.run(lambda session: session.state)


@router.get("/tasks")
async def tasks(request: Request) -> list[Listing]:
    """The tasks on offer. The first is the default."""
    return [Listing(**preset.describe()) for preset in request.app.state.tasks.values()]
