"""The manual's examples run, what it quotes is true, and its links lead somewhere."""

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


def examples_with_output(page):
    """Each command, with the output that the page quotes straight after it, if any."""
    text = page.read_text("utf-8").replace("\\\n", "")
    found = re.findall(r"^    assaystat (.*)(?:\n\n```text\n([^`]*)```)?", text, re.M)
    # The server never returns, and has tests of its own.
    return [
        (shlex.split(line, comments=True), quoted)
        for line, quoted in found
        if not line.startswith("serve")
    ]


def unwrapped(text):
    return " ".join(text.split())


def programs(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def anchors(page):
    return set(map(anchor, re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)))


def each_page(having):
    return pytest.mark.parametrize("page", list(filter(having, PAGES)), ids=lambda page: page.name)


@pytest.fixture
def clone(tmp_path, monkeypatch, examples):
    (tmp_path / "examples").symlink_to(examples)
    monkeypatch.chdir(tmp_path)


@each_page(examples_with_output)
def test_commands_print_what_is_quoted_and_write_what_they_name(page, clone, capsys):
    for words, quoted in examples_with_output(page):
        assert main(words) == 0, capsys.readouterr().err
        printed = unwrapped(capsys.readouterr().out)
        assert printed
        pieces = map(unwrapped, quoted.split("..."))  # three dots mark what the page left out
        assert re.search(".*".join(map(re.escape, pieces)), printed), printed
        for flag, path in pairwise(words):
            assert flag not in ("--out", "--save") or Path(path).stat().st_size


@each_page(lambda page: page.name.startswith("tutorial"))
def test_a_tutorial_shows_the_head_of_its_file_and_the_output_of_each_command(page, clone):
    text = page.read_text("utf-8")
    (head,) = re.findall(r"^```csv\n([^`]+)```", text, re.M)
    shown = examples_with_output(page)
    assert len(shown) == text.count("```text") > 0
    for words, quoted in shown:
        (table,) = (Path(word) for word in words if word.startswith("examples/"))
        assert table.read_text("utf-8").startswith(head)
        assert quoted


def test_the_readme_takes_its_figures_from_the_tables_that_it_links():
    validation = (ROOT / "docs" / "validation.md").read_text("utf-8")
    sections = {anchor(each.split("\n")[0]): each for each in re.split(r"\n#+ ", validation)}
    readme = (ROOT / "README.md").read_text("utf-8")
    rows = re.findall(r"^\| .*\(docs/validation.md#(.*?)\).*?\|(.*)", readme, re.M)
    assert rows
    for section, cells in rows:
        figures = re.findall(r"[\d.]+%", cells)
        assert figures
        assert all(f"| {figure} |" in sections[section] for figure in figures), cells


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
    shown = [" ".join(words) for page in PAGES for words, _ in examples_with_output(page)]
    for name in command_names():
        assert any(line.startswith(name) for line in shown), name


@each_page(Path.exists)
def test_links_lead_somewhere(page):
    for path, place in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not place or place in anchors(target), f"{path}#{place}"


def test_the_citation_names_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
