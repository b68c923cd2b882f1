import json

import numpy as np
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

import assaystat

COMPARISON = {"methods", "models", "components"}


@pytest.mark.parametrize(
    ("groups", "method", "shown"),
    [(10, "auto", True), (11, "auto", False), (11, "t-mixture", True)],
)
def test_readers_of_many_groups_do_not_wait_for_a_mere_comparison(tmp_path, groups, method, shown):
    mics = 2 ** np.ceil(np.random.default_rng(0).normal(size=100 * groups))
    table = pl.DataFrame({"mic": mics, "ward": np.arange(len(mics)) % groups})
    report = assaystat.ecoff(table, by="ward", method=method, bootstrap=0)
    (book,) = report.save(tmp_path / "report.xlsx")
    sheets = set(CalamineWorkbook.from_path(book).sheet_names)
    assert sheets & COMPARISON == (COMPARISON if shown else set())
    assert ("t-mixtures compared" in report.to_html()) == shown
    assert any("leaves out the slow comparison" in note.text for note in report.notes) != shown
    assert json.loads(report.to_json())["tables"].keys() >= COMPARISON
    assert len(report["methods"]) == 3 * groups
