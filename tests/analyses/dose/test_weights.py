"""The answer agrees with the tables that the reader sees."""

import re

import numpy as np
import polars as pl
import pytest
from pytest import approx

import assaystat


@pytest.fixture(scope="module")
def effluent(examples):
    return pl.read_csv(examples / "effluent.csv")


def said(report):
    return " ".join(note.text for note in report.notes)


@pytest.mark.parametrize(
    ("lowest", "models"),
    [(0, []), (1, []), (0, ["log-logistic", "nec"]), (1, ["log-logistic-bayes", "nec-bayes"])],
)
def test_the_answer_cites_the_weights_of_the_table(effluent, lowest, models):
    report = assaystat.dose(effluent.filter(pl.col("conc") >= lowest), model=models)
    table = report["models"]
    own = table.filter(pl.col("model").str.ends_with("from 100%") == bool(lowest))
    cited = re.findall(r"(?:weight|model, and) ([\d.]+%)", said(report))
    assert len(cited) >= 2
    assert {*cited} <= {f"{weight:.1%}" for weight in own["weight"]}
    for (name,), rows in table.group_by("weighed_in"):
        assert rows["weight"].sum() == approx(0 if name.startswith("not averaged") else 1)


def test_a_plateau_has_a_row_only_in_the_tests_where_it_has_weight(effluent):
    alive = (10 / (1 + (pl.col("conc") / 20) ** 4)).round().cast(int)
    steep = effluent.with_columns(alive=alive, test=pl.lit("a"))
    both = pl.concat([steep, effluent.with_columns(test=pl.lit("b"))])
    rows = assaystat.dose(both, by="test")["models"].filter(model="plateau")
    assert rows["test"].to_list() == ["b"]
    alone = assaystat.dose(effluent, model=["plateau"])["models"]
    assert rows["loglik"][0] == approx(alone["loglik"][0])


def test_the_curve_s_effect_at_the_noec_is_given_where_it_differs(effluent):
    report = assaystat.dose(effluent)
    assert report["reported"].filter(quantity="EC20")["estimate"][0] == approx(25, abs=0.2)
    gives = "was 11%, but the reported curve puts it at about 20%"
    assert f"The effect observed at the NOEC {gives}" in said(report)
    doses = np.repeat([0, 1, 2, 4, 8, 16], 3)
    alive = np.round(40 / (1 + (doses / 6) ** 3))
    exact = assaystat.dose(pl.DataFrame({"conc": doses, "total": 40, "alive": alive}))
    assert "observed at the NOEC" in said(exact)
    assert "reported curve puts" not in said(exact)


def test_tables_are_named_by_their_titles(effluent):
    two = pl.concat(effluent.with_columns(test=pl.lit(name)) for name in "ab")
    for report in (
        assaystat.dose(effluent, guideline="epa-acute"),
        assaystat.dose(two, guideline="EPA acute", by="test"),
        assaystat.dose(effluent.filter(pl.col("conc") > 0)),
    ):
        [name] = re.findall(r'table "(.*?)"', said(report))
        assert name in [table.title for table in report.result.tables]
