import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import assaystat

PATIENCE_SECONDS = 120
# From another folder, the server could otherwise find another copy of the package.
TESTED = Path(assaystat.__file__).parents[1]


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    scratch: Path

    def ask(self, path, form=None, headers=()):
        """The status, headers and body of one request, without following a redirect."""
        connection = HTTPConnection(urlsplit(self.address).netloc, timeout=PATIENCE_SECONDS)
        sent = {"Content-Type": "application/x-www-form-urlencoded", **dict(headers)}
        body = None if form is None else urlencode(form, doseq=True)
        connection.request("GET" if form is None else "POST", path, body, sent)
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()

    def run(self, path, form):
        """The page that a form leads to, once its run has ended."""
        run = self.ask(path, {**form, "-run": ""})[1]["Location"]
        while '"running":true' in self.ask(f"{run}/progress")[2]:
            pass
        return self.ask(run)[2]


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    @contextmanager
    def start():
        scratch = tmp_path_factory.mktemp("scratch")
        with subprocess.Popen(
            [sys.executable, "-m", "assaystat", "serve", "--no-browser"],
            env={**os.environ, "TMPDIR": str(scratch), "PYTHONPATH": str(TESTED)},
            cwd=scratch,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                yield Server(process, process.stdout.readline().split()[-1].rstrip("/"), scratch)
            finally:
                process.terminate()

    return start


@pytest.fixture(scope="package")
def server(serving):
    with serving() as running:
        yield running


@pytest.fixture(scope="session")
def program():
    def find(*names):
        if not (path := next(filter(None, map(shutil.which, names)), None)):
            stop = pytest.fail if os.environ.get("ASSAYSTAT_REQUIRE_BROWSER") else pytest.skip
            stop(f"this test of the page needs {names[0]} on the PATH")
        return path

    return find


@pytest.fixture(scope="package")
def browser(program):
    chromium = program("chromium", "chromium-browser")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    """A page that may raise no script error and ask nothing of any other server."""
    context = browser.new_context(base_url=server.address)
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    faults, requests = [], []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda request: requests.append(request.url))
    yield context.new_page()
    context.close()
    assert not faults
    assert [url for url in requests if not url.startswith(server.address)] == []
