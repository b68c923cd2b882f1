import io
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Literal

import pytest

import assaystat
from assaystat.cli import main
from assaystat.core.options import Data
from assaystat.core.result import Note, Result, Table


def toy(
    data: Data,
    *,
    ecoff: float | str | None = None,
    mic: str | None = None,
    where: Sequence[str] = (),
    criterion: Literal["bic", "aic"] = "bic",
    day_first: bool | None = None,
    cutoffs: Data | None = None,
) -> assaystat.Report:
    """Echo the options.

    Args:
        data: The isolates.
        ecoff: The cut-off in mg/L.
    """
    options = dict(locals())
    if data == "bad":
        raise assaystat.InputError("Row 3 holds \x1b[2J.", "day_first")
    if data == "interrupted":
        raise KeyboardInterrupt
    table = Table("summary", "Summary", lambda: {"n": [7]}, main=True)
    return assaystat.Report(
        Result("Toy", (Note("answer", "It rose."),), (table,), provenance=options)
    )


def predict(*, fever: float) -> assaystat.Report:
    """Take no file."""
    return toy("", ecoff=fever)


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    family = ModuleType("family")
    vars(family).update(predict=predict, __all__=["predict"])
    for name, value in {"toy": toy, "family": family, "__all__": ["toy", "family"]}.items():
        monkeypatch.setattr(assaystat, name, value, raising=False)
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def test_the_answer_comes_first(run):
    assert run("toy", "file") == (0, "It rose.\n\nSummary\nN\n-\n7\n", "")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--ecoff", "0,06"], "0,06"),
        (["--ecoff", "-4"], -4),
        (["--mic", "2019"], "2019"),
        (["--mic", "None"], "None"),
        (["--cutoffs", "a.csv"], "a.csv"),
        (["--where", "Age=<=18", "--where=(x t, sign t2)/0"], ["Age=<=18", "(x t, sign t2)/0"]),
        (["--where", "[1]"], ["[1]"]),
        (["--no-day-first"], False),
    ],
)
def test_values_arrive_as_typed(run, arguments, expected):
    option = arguments[0].removeprefix("--").removeprefix("no-").replace("-", "_")
    assert json.loads(run("toy", "file", "--json", *arguments)[1])["provenance"][option] == expected


def test_a_nested_command_without_a_file(run):
    output = run("family", "predict", "--fever", "12", "--json")[1]
    assert json.loads(output)["provenance"]["ecoff"] == 12


def test_json_and_files_together(run):
    status, output, _ = run("toy", "file", "--json", "--out", "a.json", "--out", "a.csv")
    assert (status, output) == (0, Path("a.json").read_text() + "\n")
    assert Path("a.csv").read_text() == "n\n7\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["toy", "bad"], r"Row 3 holds \x1b[2J. (See --day-first.)"),
        (["toy", "bad", "--out", "a.doc"], "Cannot write a.doc"),
        (["toy", "in.csv", "--out", "./in.csv"], "is an input"),
        (["toy", "file", "--cutoffs", "in.csv", "--out", "in.csv"], "is an input"),
        (["toy"], "FILE"),
        (["toy", "file", "--ecof", "1"], "--ecoff"),
        (["toy", "file", "--criterion", "x"], "bic"),
        (["toy", "file", "extra"], "extra"),
        (["tyo"], "tyo"),
    ],
)
def test_mistakes_give_one_message_and_status_2(run, arguments, message):
    Path("in.csv").touch()
    status, output, errors = run(*arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


def test_an_interrupt_is_quiet(run):
    assert run("toy", "interrupted") == (130, "", "")


def test_help_comes_from_the_docstring(run):
    assert "Echo the options." in run("--help")[1]
    output = run("toy", "--help")[1]
    assert all(part in output for part in ["The isolates.", "The cut-off in mg/L.", "--out"])
    assert run("--version")[1].strip() == assaystat.__version__


@pytest.fixture
def trend(examples):
    return ["trend", str(examples / "salmonella_ciprofloxacin.csv"), "--ecoff", "0.06"]


def test_the_output_may_be_held_in_memory(trend):
    with redirect_stdout(io.StringIO()) as output:
        assert main([*trend, "--json"]) == 0
    assert json.loads(output.getvalue())["provenance"]["options"]["ecoff"] == 0.06


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from assaystat.cli import main; assert main(['--help']) == 0; "
        "assert not {'numpy', 'polars', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_closed_pipe_is_quiet(trend):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "assaystat", *trend]
    finished = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (finished.returncode, finished.stderr) == (141, b"")


def test_a_plain_run_loads_no_library_that_it_does_not_use(trend):
    script = (
        "import sys; from assaystat.cli import main; assert main() == 0; "
        "assert not {'matplotlib', 'jinja2', 'xlsxwriter', 'rich', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *trend], check=True)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_a_terminated_run_leaves_no_draft(tmp_path, examples):
    script = (
        "import os, signal; from assaystat.cli import main;"
        "os.fsync = lambda _: signal.raise_signal(signal.SIGTERM); main()"
    )
    words = ["ecoff", examples / "salmonella_ceftiofur.csv", "--out", tmp_path / "a.json"]
    assert subprocess.run([sys.executable, "-c", script, *words]).returncode == 143
    assert list(tmp_path.iterdir()) == []
