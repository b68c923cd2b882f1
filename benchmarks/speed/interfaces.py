"""Every analysis through every interface, by the clock, at a usual size and at ten times that."""

import inspect
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

import assaystat
from assaystat.commands import command_names
from assaystat.web import catalogue
from assaystat.web.pages import address
from benchmarks import measure
from benchmarks.sizes import MAKERS, Entries, Job

HEADER = ("Analysis", "Input", "Function", "Command", "With HTML", "Web page", "Page over command")
BOUNDARY = "part-of-the-form"


def run() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as name, _server() as host:
        folder = Path(name)
        for command in command_names():
            title = f"`{command}`"
            if command not in MAKERS:
                example = dict(catalogue.listing(command).example)
                yield title, "The page's example", *_times(command, None, example, folder, host)
                continue
            for size, axes in _sizes(MAKERS[command]):
                table, entries = MAKERS[command](np.random.default_rng(7), **axes)
                table.write_csv(path := folder / "table.csv")
                yield title, size, *_times(command, path, entries, folder, host)
                title = ""


def _sizes(maker: Callable[..., Job]) -> Iterator[tuple[str, dict[str, int]]]:
    """The usual size, then ten times that along one axis at a time."""
    _, *axes = inspect.signature(maker).parameters.values()
    yield ", ".join(f"{axis.default:,} {axis.name}" for axis in axes if axis.default > 1), {}
    for axis in axes:
        yield f"{10 * axis.default:,} {axis.name}", {axis.name: 10 * axis.default}


def _times(
    command: str, path: Path | None, entries: Entries, folder: Path, host: str
) -> tuple[str, ...]:
    data = [path] if path else []
    function = reduce(getattr, command.split(), assaystat)
    options = catalogue.form(command).options(entries)
    words = [measure.COMMAND, *command.split(), *data]
    words += [f"--{name.replace('_', '-')}={text}" for name in entries for text in entries[name]]
    form = _form(entries, path)
    launch = partial(subprocess.run, check=True, capture_output=True)
    times = [
        _seconds(lambda: str(function(*data, **options))),
        _seconds(lambda: launch(words)),
        _seconds(lambda: launch([*words, "--out", folder / "report.html"])),
        _seconds(lambda: _report(host, command, form)),
    ]
    return *map(measure.duration, times), f"{times[3] / times[2]:.2f}x"


@contextmanager
def _server() -> Iterator[str]:
    serve = [measure.COMMAND, "serve", "--no-browser"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield urlsplit(server.stdout.readline().split()[-1]).netloc
        finally:
            server.terminate()


def _form(entries: Entries, path: Path | None) -> bytes:
    """As a browser sends it."""
    parts = [(f'"{name}"', text) for name in entries for text in entries[name]] + [('"-run"', "")]
    if path:
        parts.append((f'"data"; filename="{path.name}"', path.read_text()))
    start = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
    body = "".join(f"{start}{name}\r\n\r\n{text}\r\n" for name, text in parts)
    return f"{body}--{BOUNDARY}--\r\n".encode()


def _report(host: str, command: str, form: bytes) -> None:
    """The requests that the page makes."""
    connection = HTTPConnection(host)

    def get(path: str) -> bytes:
        connection.request("GET", path)
        response = connection.getresponse()
        if response.status != 200:
            raise SystemExit(f"The page gave no report for {command}.")
        return response.read()

    kind = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
    connection.request("POST", address(command), form, kind)
    with connection.getresponse() as response:
        response.read()
        run = response.headers["Location"]
    while b'"running":true' in get(f"{run}/progress"):
        pass
    get(run)
    get(f"{run}/report")


def _seconds(work: Callable[[], object]) -> float:
    """The better of two runs, since the first pays for imports."""
    times = []
    for _ in range(2):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
