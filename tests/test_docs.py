"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from itertools import pairwise
from pathlib import Path

import mypy.api
import pytest

from assaystat import __version__
from assaystat.cli import main
from assaystat.commands import command_names

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(page):
    lines = re.findall(r"^    assaystat (.*)", page.read_text("utf-8").replace("\\\n", ""), re.M)
    # The server never returns, and has tests of its own.
    return [shlex.split(line, comments=True) for line in lines if not line.startswith("serve")]


def programs(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def each_page(having):
    return pytest.mark.parametrize("page", list(filter(having, PAGES)), ids=lambda page: page.name)


@pytest.fixture
def clone(tmp_path, monkeypatch, examples):
    (tmp_path / "examples").symlink_to(examples)
    monkeypatch.chdir(tmp_path)


@each_page(commands)
def test_commands_run_and_write_what_they_name(page, clone, capsys):
    for words in commands(page):
        assert main(words) == 0, capsys.readouterr().err
        assert capsys.readouterr().out.strip()
        for flag, path in pairwise(words):
            assert flag not in ("--out", "--save") or Path(path).stat().st_size


@each_page(programs)
def test_programs_run(page, clone):
    for program in programs(page):
        names = {}
        exec(program, names)
        assert "report" not in names or names["report"].answer


def test_programs_pass_the_type_checker(tmp_path, monkeypatch):
    for page in PAGES:
        for number, program in enumerate(programs(page), 1):
            (tmp_path / f"{page.stem}_{number}.py").write_text(program, "utf-8")
    monkeypatch.chdir(ROOT)  # for the project's settings and mypy's cache
    monkeypatch.setenv("MYPYPATH", "src")
    output, errors, status = mypy.api.run(["--follow-imports=silent", str(tmp_path)])
    assert status == 0, output + errors


def test_every_analysis_has_an_example():
    shown = [" ".join(words) for page in PAGES for words in commands(page)]
    for name in command_names():
        assert any(line.startswith(name) for line in shown), name


@each_page(Path.exists)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_citation_names_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
