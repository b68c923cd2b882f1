"""Which address does what."""

import asyncio
import secrets
from dataclasses import asdict
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from assaystat.commands import command_names
from assaystat.core.errors import InputError
from assaystat.web import pages, tasks
from assaystat.web.runs import Runs
from assaystat.web.store import MOST_UPLOAD_BYTES, Submission

_GONE = "This page is not here. Tables and reports are kept only for a while, and never after "
_GONE += "assaystat stops."
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
_STATIC = Path(__file__).with_name("static")
# Python would ask Windows's registry, which often calls a script plain text.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_BROWSER_COOKIE = "assaystat-browser"


def application(runs: Runs) -> Starlette:
    routes: list[BaseRoute] = [
        Route("/", _home),
        Route("/suggestions", _any_file, methods=["POST"]),
        Route("/suggestions/{token}", _suggestions),
        *(Route(f"/static/{file.name}", partial(_static, file)) for file in _STATIC.iterdir()),
        Route("/runs/{token}", _state),
        Route("/runs/{token}/form", _form),
        Route("/runs/{token}/progress", _progress),
        Route("/runs/{token}/cancel", _cancel, methods=["POST"]),
        Route("/runs/{token}/report", _report),
        Route("/runs/{token}/input/{name}", _input),
        Route("/runs/{token}/download/{name}", _download),
    ]
    for command in command_names():
        address = pages.address(command)
        routes += [
            Route(address, partial(_blank_form, command)),
            Route(address, partial(_submit, command), methods=["POST"]),
            Route(f"{address}/preview", partial(_preview, command), methods=["POST"]),
            Route(f"{address}/example", partial(_example, command), methods=["POST"]),
        ]
    app = Starlette(routes=routes, exception_handlers={404: _missing, InputError: _refused})
    app.state.runs = runs
    return app


async def _static(file: Path, request: Request) -> Response:
    return FileResponse(file, media_type=_MEDIA_TYPES[file.suffix])


async def _home(request: Request) -> Response:
    return _naming_the_browser(request, pages.home(_under_way(request)))


async def _blank_form(command: str, request: Request) -> Response:
    page = pages.form(Submission(command), _runs(request).store, _under_way(request))
    return _naming_the_browser(request, page)


async def _submit(command: str, request: Request) -> Response:
    async with request.form(max_fields=20_000, max_part_size=MOST_UPLOAD_BYTES) as sent:
        submission = await _runs(request).receive(command, sent)
        if "-run" in sent:
            submission = _runs(request).start(submission, _browser(request))
    return _go_to(submission)


async def _preview(command: str, request: Request) -> Response:
    """The form as it now stands. It is not kept, or typing would push reports out of the store."""
    runs = _runs(request)
    async with request.form(max_fields=20_000) as sent:
        submission = await runs.receive(command, sent)
    runs.store.forget(submission)
    await runs.look_at(submission)
    return pages.form(submission, runs.store, [])


async def _any_file(request: Request) -> Response:
    async with request.form() as sent:
        if not isinstance(file := sent.get("data"), UploadFile) or not file.filename:
            raise InputError("Choose a file.")
        holder = await _runs(request).hold(file)
    return RedirectResponse(f"/suggestions/{holder.token}", 303)


async def _suggestions(request: Request) -> Response:
    if not (upload := _submission(request).uploads.get("data")):
        raise HTTPException(404)
    return pages.suggestions(upload.name, await _runs(request).suggest(upload))


async def _example(command: str, request: Request) -> Response:
    submission = _runs(request).example(command)
    return _go_to(_runs(request).start(submission, _browser(request)))


async def _state(request: Request) -> Response:
    submission = await _after_a_moment(request)
    if submission.running:
        return pages.running(submission)
    return pages.report(submission) if submission.downloads else await _form(request)


async def _form(request: Request) -> Response:
    submission = _submission(request)
    await _runs(request).look_at(submission)
    return pages.form(submission, _runs(request).store, _under_way(request))


async def _progress(request: Request) -> Response:
    submission = await _after_a_moment(request)
    return JSONResponse({"running": submission.running, **asdict(submission.progress)})


async def _cancel(request: Request) -> Response:
    submission = _submission(request)
    if submission.run:
        if not submission.run.cancelling():
            submission.run.cancel()
        await asyncio.wait([submission.run])
    return _go_to(submission)


async def _report(request: Request) -> Response:
    if not (results := _submission(request).results):
        raise HTTPException(404)
    headers = {"Content-Security-Policy": _REPORT_POLICY}
    return FileResponse(results.path / tasks.REPORT, media_type="text/html", headers=headers)


async def _input(request: Request) -> Response:
    if not (upload := _submission(request).uploads.get(request.path_params["name"])):
        raise HTTPException(404)
    return FileResponse(upload.path, filename=upload.name, media_type="application/octet-stream")


async def _download(request: Request) -> Response:
    submission, name = _submission(request), request.path_params["name"]
    if name not in submission.downloads:
        raise HTTPException(404)
    path = await _runs(request).download(submission, name)
    return FileResponse(path, filename=tasks.download_name(path))


async def _missing(request: Request, error: Exception) -> Response:
    return pages.problem(404, _GONE)


async def _refused(request: Request, error: Exception) -> Response:
    return pages.problem(422, _runs(request).store.without_paths(str(error)))


async def _after_a_moment(request: Request) -> Submission:
    """Answering when the run ends, if that is soon, shows its report without a poll's delay."""
    submission = _submission(request)
    if submission.run:
        await asyncio.wait([submission.run], timeout=0.3)
    return submission


def _naming_the_browser(request: Request, page: Response) -> Response:
    if not _browser(request):
        page.set_cookie(_BROWSER_COOKIE, secrets.token_urlsafe(16), httponly=True)
    return page


def _browser(request: Request) -> str:
    return request.cookies.get(_BROWSER_COOKIE, "")


def _under_way(request: Request) -> list[Submission]:
    return _runs(request).under_way(_browser(request))


def _go_to(submission: Submission) -> Response:
    return RedirectResponse(f"/runs/{submission.token}", 303)


def _submission(request: Request) -> Submission:
    if not (submission := _runs(request).store.find(request.path_params["token"])):
        raise HTTPException(404)
    return submission


def _runs(request: Request) -> Runs:
    return request.app.state.runs
