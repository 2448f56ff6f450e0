"""The dashboard: static files, and the routes that they use beside the episodes' own."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from scrubgym.server.dashboard import board, files, runs

_STATIC = Path(__file__).with_name("static")
# Should a user's text ever reach the page as markup, it could neither run nor call out.
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'"


def install(app: FastAPI) -> None:
    app.state.uploads = files.new_store(app.state.settings)
    for part in (board, files, runs):
        app.include_router(part.router)
    app.get("/", include_in_schema=False)(_page)
    app.mount("/static", StaticFiles(directory=_STATIC))


async def _page() -> FileResponse:
    return FileResponse(_STATIC / "index.html", headers={"Content-Security-Policy": _POLICY})
