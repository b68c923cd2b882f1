import inspect
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from assaystat.api import exported, public

import assaystat
from assaystat.core.result import Result, Table


def toy(data, *, cutoffs=None) -> Result:
    """Count to one."""
    return Result("Toy", (), (Table("summary", "", lambda: {"n": [1]}),))


def test_the_signature_and_docstring_are_kept():
    function = public(toy)
    assert function.__doc__ == "Count to one."
    assert inspect.signature(function) == inspect.signature(toy).replace(
        return_annotation=assaystat.Report
    )


def test_tables_are_of_the_kind_that_was_given():
    assert isinstance(public(toy)(data=pd.DataFrame())["summary"], pd.DataFrame)
    assert isinstance(public(toy)(pl.DataFrame())["summary"], pl.DataFrame)
    assert isinstance(public(toy)("file.csv")["summary"], pl.DataFrame)


@pytest.mark.parametrize("name", ["data.csv", "cutoffs.csv"])
def test_any_path_is_an_input_even_after_a_change_of_directory(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).touch()
    report = public(toy)("data.csv", cutoffs=[Path("cutoffs.csv")])
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(assaystat.InputError, match="is an input"):
        report.save(tmp_path / name)


def test_commands_of_two_words_form_a_family(monkeypatch):
    monkeypatch.setitem(sys.modules, "toys", sys.modules[__name__])
    monkeypatch.setitem(assaystat.ANALYSES, "simulate toy", "toys")
    assert isinstance(exported("simulate").toy(None), assaystat.Report)


def test_every_analysis_is_spelled_out_for_type_checkers():
    source = Path(assaystat.__file__).read_text()
    assert all(f"from {module} import" in source for module in assaystat.ANALYSES.values())


def test_importing_the_package_loads_no_library():
    script = "import sys, assaystat; assert not {'numpy', 'polars'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
