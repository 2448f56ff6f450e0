"""The dashboard: static files, and the routes that they use beside the episodes' own."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from scrubgym.server.dashboard import board, files, runs

_STATIC = Path(__file__).with_name("static")
# Should a user's text ever reach the page as markup, it could neither run nor call out.
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'"
_FRESH = {"Cache-Control": "no-cache"}


class _Revalidated(StaticFiles):
    """After an upgrade, a browser must not mix the scripts that it has cached with new ones."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(_FRESH)
        return response


def mount(app: FastAPI) -> None:
    app.state.uploads = files.new_store(app.state.settings)
    for part in (board, files, runs):
        app.include_router(part.router)
    app.get("/", include_in_schema=False)(_page)
    app.mount("/static", _Revalidated(directory=_STATIC))


async def _page() -> FileResponse:
    return FileResponse(
        _STATIC / "index.html", headers={"Content-Security-Policy": _POLICY, **_FRESH}
    )
