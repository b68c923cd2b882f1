import json
import sys
from datetime import date

import pandas as pd
import polars as pl
import pytest

from assaystat import Report
from assaystat.core.result import Note, Result, Table

COLUMNS = {"term": ["a", None], "n": [1, 2], "x": [0.5, None], "day": [date(2019, 1, 2), None]}
NOTES = (Note("info", "A remark."), Note("answer", "It rose."), Note("answer", "Not here.", "B"))


@pytest.fixture
def report():
    return Report(Result("Title", NOTES, (Table("estimates", "", lambda: COLUMNS, main=True),)))


def test_tables_are_built_only_when_read():
    report = Report(Result("Title", NOTES, (Table("costly", "", lambda: 1 / 0),)))
    assert list(report.tables) == ["costly"]
    assert "costly" in report.tables
    assert report.answer == "It rose.\nB: Not here."
    assert str(report).startswith("It rose.")


def test_tables_come_as_either_kind_without_pyarrow(report, monkeypatch):
    monkeypatch.setattr(pl.DataFrame, "to_pandas", None)
    monkeypatch.setitem(sys.modules, "pyarrow.compute", None)
    frame = report.as_pandas()["estimates"]
    assert isinstance(frame, pd.DataFrame)
    assert frame.iloc[0].tolist() == ["a", 1, 0.5, pd.Timestamp(2019, 1, 2)]
    assert frame.iloc[1].isna().tolist() == [True, False, True, True]
    assert report.as_pandas().as_polars()["estimates"].to_dict(as_series=False) == COLUMNS


def test_changing_a_frame_leaves_the_report_as_it_was(report):
    report["estimates"][0, "n"] = 99
    frame = report.as_pandas()["estimates"]
    frame.loc[0, "n"] = 99
    assert json.loads(report.to_json())["tables"]["estimates"][0]["n"] == 1


def test_an_unknown_table_lists_the_known_ones(report):
    with pytest.raises(KeyError, match="The tables are: estimates"):
        report["estimate"]


def test_saving_and_notebook_display(report, tmp_path):
    [path] = report.save(tmp_path / "report.html")
    assert path.read_text() == report.to_html()
    assert "It rose." in report._repr_html_()
    assert "<style" not in report._repr_html_()
