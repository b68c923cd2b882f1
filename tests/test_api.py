import inspect
import os
import pickle
import pydoc
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import assaystat
from assaystat.analyses.definition import Listing, analysis
from assaystat.commands import command_names, load
from assaystat.core.options import Data
from assaystat.core.result import Result, Table


@analysis(Listing("Toys", 1, {}))
def toy(data: Data, *, cutoffs: Data | None = None) -> Result:
    """Count to one."""
    return Result("Toy", (), (Table("summary", "", lambda: {"n": [1]}),))


def python(script, **settings):
    subprocess.run([sys.executable, "-c", script], check=True, **settings)


def test_the_signature_and_docstring_are_kept():
    assert toy.__doc__ == "Count to one."
    assert list(inspect.signature(toy).parameters) == ["data", "cutoffs"]
    assert inspect.signature(toy).return_annotation == "Report"


def test_tables_are_of_the_kind_that_was_given():
    assert isinstance(toy(data=pd.DataFrame())["summary"], pd.DataFrame)
    assert isinstance(toy(pl.DataFrame())["summary"], pl.DataFrame)
    assert isinstance(toy("file.csv")["summary"], pl.DataFrame)


@pytest.mark.parametrize("name", ["data.csv", "cutoffs.csv"])
def test_any_path_is_an_input_even_after_a_change_of_directory(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).touch()
    report = toy("data.csv", cutoffs=Path("cutoffs.csv"))
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(assaystat.InputError, match="is an input"):
        report.save(tmp_path / name)


def test_a_star_import_gives_the_public_names_and_no_folder():
    names = {}
    exec("from assaystat import *", names)
    assert names["trend"] is assaystat.trend
    assert {"outbreak", "simulate", "Report", "InputError", "__version__"} <= names.keys()
    assert not {"report", "core", "analyses"} & names.keys()


@pytest.mark.parametrize("command", command_names())
def test_each_function_is_listed_documented_and_pickled(command):
    function = load(command)
    family = sys.modules[".".join(["assaystat", *command.split()[:-1]])]
    assert function.__name__ in dir(family)
    assert function.__doc__.splitlines()[0] in pydoc.render_doc(family)
    assert pickle.loads(pickle.dumps(function)) is function


def test_importing_the_package_and_listing_its_commands_loads_no_library():
    python(
        "import sys, assaystat.outbreak, assaystat.simulate, assaystat.commands as commands\n"
        "assert 'outbreak predict' in commands.command_names() and 'trend' in dir(assaystat)\n"
        "assert not {'numpy', 'polars', 'assaystat.analyses'} & set(sys.modules)"
    )


NEW_ANALYSIS = '''
from assaystat.analyses.definition import Listing, analysis
from assaystat.core.result import Note, Result

@analysis(Listing("Novelties", 1, {"plates": ["3"]}))
def novel(*, plates: int = 1) -> Result:
    """How many wells?"""
    return Result("Wells", (Note("answer", f"{96 * plates} wells."),), ())
'''


@pytest.mark.parametrize(
    ("file", "command"), [("__init__", "novel"), ("simulate", "simulate novel")]
)
def test_a_new_analysis_needs_its_folder_and_one_line(file, command, tmp_path):
    package = shutil.copytree(Path(assaystat.__file__).parent, tmp_path / "assaystat")
    (package / "analyses/novel").mkdir()
    (package / "analyses/novel/__init__.py").write_text(NEW_ANALYSIS)
    exports = package / f"{file}.py"
    line = "lazy from assaystat.analyses.novel import novel as novel\n"
    exports.write_text(exports.read_text().replace("lazy from", f"{line}lazy from", 1))
    python(
        "import assaystat, assaystat.cli, assaystat.web.pages as pages\n"
        f"assert assaystat.{command.replace(' ', '.')}(plates=2).answer == '192 wells.'\n"
        f"assert assaystat.cli.main('{command} --plates 2'.split()) == 0\n"
        "assert b'How many wells?' in pages.home([]).body",
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
    )
