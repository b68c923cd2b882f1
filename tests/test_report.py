import json
import pickle
import sys
from datetime import date
from io import BytesIO

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.image import imread
from matplotlib.text import Text

from assaystat import Report
from assaystat.core.result import Axis, Chart, Deferred, Line, Note, Panel, Result, Table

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


def charted(*groups):
    def panels():
        return [Panel(Axis("Year"), Axis("Share"), [Line([0, 1], [0, 1])])]

    charts = tuple(Chart("share", "Shares", panels, group=group) for group in groups)
    return Report(Result("Title", NOTES, (), charts))


def pixels(figure):
    output = BytesIO()
    figure.savefig(output, format="png", dpi=72)
    output.seek(0)
    return imread(output)


def test_a_chart_shows_in_a_notebook_and_gives_a_figure():
    chart = charted("").charts["share"]
    assert chart._repr_html_().count("<svg") == 1
    assert "Shares" in [text.get_text() for text in chart.figure().findobj(Text)]
    with pytest.raises(KeyError, match="The charts are: share"):
        charted("").charts["shares"]


def test_the_charts_of_groups_come_together_or_singly():
    chart = charted("lab A", "<b>").charts["share"]
    assert chart.groups == ["lab A", "<b>"]
    assert chart._repr_html_().count("<svg") == 2
    assert "<b>" not in chart._repr_html_()
    both, single = pixels(chart.figure()), pixels(chart["<b>"].figure())
    assert abs(len(both) - 2 * len(single)) <= 1
    assert single.min() < 0.5
    np.testing.assert_allclose(both[-len(single) : -1], single[:-1], atol=0.05)
    with pytest.raises(KeyError, match='groups are: "lab A"'):
        chart["lab C"]


def test_a_notebook_is_told_of_the_groups_that_it_does_not_show():
    shown = charted(*map(str, range(21))).charts["share"]._repr_html_()
    assert shown.count("<svg") == 20
    assert "first 20 of 21 groups" in shown


def test_a_fit_is_made_only_for_the_group_that_is_read():
    fits = {"A": Deferred(lambda: "fitted"), "B": Deferred(lambda: 1 / 0)}
    report = Report(Result("Title", NOTES, (), fits=fits))
    assert (list(report.fits), report.fits["A"]) == (["A", "B"], "fitted")
    with pytest.raises(AttributeError, match="one for each group"):
        _ = report.fit


def test_a_report_is_pickled_with_its_tables_and_charts(report):
    assert pickle.loads(pickle.dumps(report))["estimates"].equals(report["estimates"])
    assert "Year" in pickle.loads(pickle.dumps(charted(""))).charts["share"]._repr_html_()


def test_saving_and_notebook_display(report, tmp_path):
    [path] = report.save(tmp_path / "report.html")
    assert path.read_text() == report.to_html()
    assert "It rose." in report._repr_html_()
    assert "<style" not in report._repr_html_()
