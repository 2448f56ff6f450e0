"""The application: every task at the root, and each environment again under `/envs/<name>`."""

from functools import partial
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from openenv.core.env_server.http_server import HTTPEnvServer

import scrubgym
from scrubgym.envs.episode import Preset
from scrubgym.server import dashboard, plain, refusals, schemas
from scrubgym.server.description import describe_bodies
from scrubgym.server.guard import Guard
from scrubgym.server.openenv_env import OpenEnvEnvironment
from scrubgym.server.session import PublicState, Session
from scrubgym.server.settings import Settings
from scrubgym.server.sockets import SocketScreen
from scrubgym.server.store import Store


def create_app(settings: Settings | None = None, tasks: dict[str, Preset] | None = None) -> FastAPI:
    """Serves `tasks`, by default the registered ones and the settings' sources."""
    settings = settings or Settings()
    tasks = tasks or settings.tasks()
    sessions = Store[Session](settings, lambda session: session.in_play, Session.close)
    app = _serving("scrubgym", tasks, sessions)
    if not settings.protocol_only:
        dashboard.mount(app)
    for name in dict.fromkeys(preset.env for preset in tasks.values()):
        own = {task: preset for task, preset in tasks.items() if preset.env == name}
        app.mount(f"/envs/{name}", _serving(name, own, sessions))
    app.add_middleware(SocketScreen, settings)
    app.add_middleware(Guard, settings)
    return app


def _serving(name: str, tasks: dict[str, Preset], sessions: Store[Session]) -> FastAPI:
    app = FastAPIOffline(
        title=name,
        version=scrubgym.__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.settings, app.state.tasks, app.state.sessions = sessions.settings, tasks, sessions
    refusals.install(app)
    episodes = list(dict.fromkeys(preset.episode for preset in tasks.values()))
    actions, observations = schemas.action_type(episodes), schemas.observation_type(episodes)
    instructions = schemas.instructions(episodes)
    framework = HTTPEnvServer(
        partial(OpenEnvEnvironment, tasks, name, sessions.settings.protocol_only),
        schemas.publishing(schemas.WireAction, actions, "validation", instructions),
        schemas.publishing(schemas.WireObservation, observations, "serialization"),
        max_concurrent_envs=sessions.settings.max_sessions,
        env_name=name,
        state_cls=PublicState,
    )
    # Production mode leaves out OpenEnv's /reset, /step and /state, which keep no state.
    framework.register_routes(app, mode="production")
    # Its /mcp has no tools to offer here, yet would open sessions that nothing closes.
    app.router.routes[:] = [r for r in app.router.routes if getattr(r, "path", "") != "/mcp"]
    app.post("/mcp", tags=["Environment Info"])(mcp)
    app.include_router(plain.router)
    if not sessions.settings.protocol_only:
        app.include_router(plain.auto_router)
    describe_bodies(app, tasks, actions)
    return app


async def mcp() -> dict[str, Any]:
    """Offers no tools. The protocol wants the route; `scrubgym mcp` is the MCP server."""
    error = {"code": -32601, "message": "no MCP here: run `scrubgym mcp`"}
    return {"jsonrpc": "2.0", "id": None, "error": error}
