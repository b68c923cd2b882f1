"""What differs on Windows. The quoting is written out by hand from each shell's rules."""

import asyncio
import mimetypes
from concurrent.futures import ThreadPoolExecutor

import pytest

from assaystat.web.app import application
from assaystat.web.repeat import command_lines


@pytest.mark.parametrize(
    ("word", "powershell", "command_prompt"),
    [
        ("my file.csv", "'my file.csv'", '"my file.csv"'),
        ("Mary's $HOME", "'Mary''s $HOME'", '"Mary\'s $HOME"'),
        ("d\u2019eau", "'d\u2019\u2019eau'", '"d\u2019eau"'),
        ("%PATH% >5", "'%PATH% >5'", '^%"PATH"^%" >5"'),
        ("10,50", "'10,50'", '"10,50"'),
        ('3" a\\', "'3\" a\\'", '"3"" a\\\\"'),
    ],
)
def test_each_shell_gets_its_own_quotes(word, powershell, command_prompt):
    assert command_lines("dose", {"data": word}, windows=True) == {
        "PowerShell": f"assaystat dose {powershell} --out report.html",
        "Command Prompt": f"assaystat dose {command_prompt} --out report.html",
    }


def test_a_command_without_quotes_is_given_once():
    assert command_lines("dose", {"data": "a.csv", "total": 10}, windows=True) == {
        "Command": "assaystat dose a.csv --total 10 --out report.html"
    }


@pytest.mark.parametrize(
    ("name", "media_type"),
    [("page.js", "text/javascript"), ("page.css", "text/css"), ("icon.svg", "image/svg+xml")],
)
def test_static_files_ignore_the_types_in_the_registry(name, media_type, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, name[name.index(".") :], "text/plain")
    [route] = [route for route in application(None).routes if route.path == f"/static/{name}"]
    # Playwright may hold this thread's event loop.
    with ThreadPoolExecutor() as thread:
        assert thread.submit(asyncio.run, route.endpoint(None)).result().media_type == media_type
