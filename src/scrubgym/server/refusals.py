"""Errors as HTTP answers: always JSON, with one line in `detail`."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from scrubgym.envs.environment import OutOfTurn
from scrubgym.errors import ScrubgymError, explain
from scrubgym.server.session import Failure

_STATUS = {OutOfTurn: 409, ScrubgymError: 400, ClientDisconnect: 400, Failure: 500}


def install(app: FastAPI) -> None:
    for kind in _STATUS:
        app.add_exception_handler(kind, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse_invalid)


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
    return _answer(str(error), status)


async def _refuse_invalid(_: Request, error: Exception) -> JSONResponse:
    # FastAPI's own answer repeats the input, and fails on one that JSON cannot hold.
    return _answer(explain(error), 422)  # type: ignore[arg-type]


def _answer(detail: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)
