"""Every analysis through every interface, by the clock, on an example and on a large table."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import numpy as np
import polars as pl

import assaystat
from assaystat.analyses.definition import LISTINGS
from assaystat.commands import command_names, load
from assaystat.web import catalogue
from assaystat.web.pages import address
from benchmarks import measure, mics, outbreaks, survival

HEADER = ("Analysis", "Input", "Function", "Command", "With HTML", "Web page", "Page over command")
Entries = dict[str, list[str]]
BOUNDARY = "part-of-the-form"


def run() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as name, _server() as host:
        folder = Path(name)
        large = {command: rest for command, *rest in _large_inputs()}
        for command in filter(lambda name: load(name) in LISTINGS, command_names()):
            example = dict(catalogue.listing(command).example)
            path = measure.EXAMPLES / example.pop("data")[0] if "data" in example else None
            yield f"`{command}`", "Example", *_times(command, path, example, folder, host)
            if command in large:
                size, table, entries = large[command]
                table.write_csv(path := folder / "large.csv")
                yield "", size, *_times(command, path, entries, folder, host)


def _large_inputs() -> Iterator[tuple[str, str, pl.DataFrame, Entries]]:
    random = np.random.default_rng(7)
    yield "trend", "1M isolates", mics.isolates(random, 1_000_000), {"adjust": ["source"]}
    yield "ecoff", "1M isolates", mics.isolates(random, 1_000_000), {"by": ["source"]}
    patients = mics.patients(random, 1_000_000)
    yield "regress", "1M isolates", patients, {"on": ["age", "beds", "stay"]}
    yield "screen", "100,000 x 30 drugs", mics.export(random, 100_000, 30), {}
    many = outbreaks.simulated(random, 20_000)
    yield "outbreak predict", "20,000 outbreaks", many, {}
    picnic = pl.read_csv(measure.EXAMPLES / "picnic.csv", infer_schema=False)
    guests = picnic.sample(20_000, with_replacement=True, seed=7).drop("id").with_row_index("id")
    yield "outbreak investigate", "20,000 people", guests, {}
    yield "outbreak train", "2,000 outbreaks", outbreaks.simulated(random, 2_000), {}
    tests = survival.tests("nec", "continuous", 5, 0.9, 100)
    yield "dose", "100 tests", tests, {"by": ["test"]}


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
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)
