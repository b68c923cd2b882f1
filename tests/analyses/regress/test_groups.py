from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import assaystat
from assaystat.models.regression.groups import share_between

CASE = Path(__file__).parents[2] / "cases/regress/hospitals_no_effect.csv"


@pytest.fixture(scope="module")
def hospitals():
    return pl.read_csv(CASE, infer_schema=False)


def effect(data, on="teaching", **options):
    return (
        assaystat.regress(data, on=on, **options)["estimates"]
        .select(pl.col(pl.Float64))
        .row(1, named=True)
    )


def test_a_factor_of_the_hospital_has_no_clear_effect():
    report = assaystat.regress(CASE, on="teaching")
    assert report.answer.startswith("No factor clearly shifts")
    assert 'Column "hospital" divides the results into 20 groups' in report.answer
    assert effect(CASE) == approx(effect(CASE, cluster="hospital"))
    assert 2 ** effect(CASE, cluster="none")["upper"] == approx(0.945, abs=0.001)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda d: d.with_columns(pl.col("hospital").str.slice(1).cast(int)).rename(
            {"hospital": "v3"}
        ),
        lambda d: d.group_by(pl.all()).len("count").sort("mic"),
        lambda d: d.sample(fraction=1, shuffle=True, seed=0).with_row_index("id"),
        lambda d: d.with_columns(bay=pl.format("{}-{}", "hospital", pl.row_index() % 5)),
        lambda d: d.with_columns(shift=pl.row_index() % 7, copy=pl.col("teaching") + "!"),
    ],
)
def test_the_groups_are_found_by_structure(hospitals, rewrite):
    assert effect(rewrite(hospitals)) == approx(effect(hospitals, cluster="hospital"), rel=1e-4)


def test_groups_are_found_below_the_first_rows(hospitals):
    data = pl.concat([hospitals.filter(hospital="H0")] * 25 + [hospitals])
    assert effect(data) == approx(effect(data, cluster="hospital"))


def test_a_blank_group_loses_no_row(hospitals):
    report = assaystat.regress(
        hospitals.with_columns(pl.col("hospital").replace("H3", "")), on="teaching"
    )
    assert report["summary"]["n"][0] == 1000
    assert "20 groups" in report.answer


def test_a_factor_of_the_patient_needs_no_clusters(hospitals):
    data = hospitals.with_columns(sex=np.random.default_rng(0).choice(["f", "m"], 1000))
    assert effect(data, "sex") == effect(data, "sex", cluster="none")


def test_a_column_that_was_only_looked_at_is_still_unused(hospitals):
    report = assaystat.regress(hospitals.with_columns(copy="teaching"), on="teaching")
    assert 'Columns not used: "copy".' in [note.text for note in report.notes]


def test_lines_of_counts_are_no_groups(hospitals):
    counts = hospitals.group_by("teaching", "mic").len("count").sort("teaching", "mic")
    assert effect(counts.with_columns(page=pl.row_index() // 2)) == approx(effect(counts))


def test_a_gene_is_no_group(hospitals):
    data = hospitals.rename({"hospital": "resistance genes"})
    assert effect(data) == effect(data, cluster="none")


def test_the_share_between_groups_is_an_adjusted_r_squared():
    random = np.random.default_rng(0)
    group = np.arange(60) % 6
    x = 1.0 * (random.random(60) < group / 6)
    f = stats.f_oneway(*(x[group == each] for each in range(6))).statistic
    for levelled in (True, False):
        assert share_between(x, levelled, group, np.ones(60)) == approx(1 - 59 / (5 * f + 54))


def simulated(random, groups, sd, size=40):
    group = np.arange(groups * size) % groups
    y = random.normal(random.normal(0, sd, groups)[group])
    return pl.DataFrame({"g": group, "x": group % 2, "year": 2010 + group, "mic": 2 ** np.ceil(y)})


@pytest.mark.parametrize(("on", "groups", "sd"), [("x", 20, 0.4), ("year", 4, 0.25)])
def test_false_alarms(on, groups, sd):
    random = np.random.default_rng(0)
    tables = [
        simulated(random, groups, sd, 800 // groups).select("g", on, "mic") for _ in range(40)
    ]
    assert sum(effect(each, on)["p_value"] < 0.05 for each in tables) <= 5
    plain = {"cluster": "none", "scatter": "none"}
    assert sum(effect(each, on, **plain)["p_value"] < 0.05 for each in tables[:20]) > 5


def test_scatter_widens_a_trend_and_leaves_its_size():
    random = np.random.default_rng(0)
    year = np.arange(2400) % 12
    data = pl.DataFrame({"year": 2010 + year, "mic": 2 ** np.ceil(random.normal(0.1 * year))})
    report, plain = assaystat.regress(data, on="year"), effect(data, "year", scatter="none")
    found = report["estimates"].select(pl.col(pl.Float64)).row(1, named=True)
    assert found["estimate"] == plain["estimate"]
    assert 0 < found["lower"] < plain["lower"]
    assert report["tests"]["p_value"][0] == approx(found["p_value"])
    assert "Each year: 1.07" in report.answer


def test_an_id_with_a_few_repeats_and_many_blanks_is_no_grouping():
    random, ids = np.random.default_rng(0), np.append(np.arange(300), [0, 1, 2])
    mic = 2.0 ** np.ceil(random.normal(0, 2, 300))
    sequenced = pl.DataFrame({"run": [f"R{i}" for i in ids], "x": ids % 2, "mic": mic[ids]})
    others = pl.DataFrame({"run": "", "x": 0, "mic": random.choice(mic, 400)})
    report = assaystat.regress(pl.concat([sequenced, others], how="vertical_relaxed"), on="x")
    assert "divides the results" not in report.answer


def mean(data, **options):
    return assaystat.regress(data, **options)["estimates"].select("lower", "upper").row(0)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda d: d,
        lambda d: d.rename({"hospital": "v3"}),
        lambda d: d.with_columns(pl.col("hospital").str.slice(1).cast(int)),
        lambda d: d.group_by(pl.all()).len("count").sort("mic"),
    ],
)
def test_a_mean_without_factors_allows_for_hospitals(hospitals, rewrite):
    assert mean(rewrite(hospitals)) == approx(mean(hospitals, cluster="hospital"), rel=1e-4)
    assert np.ptp(mean(hospitals)) > 2 * np.ptp(mean(hospitals, cluster="none"))


@pytest.mark.parametrize(("header", "label"), [("age", "{}"), ("type", "ST{}"), ("year", "y{}")])
def test_what_describes_the_isolates_leaves_their_mean_alone(hospitals, header, label):
    data = hospitals.select("mic", pl.format(label, pl.col("hospital").str.slice(1)).alias(header))
    assert mean(data) == mean(data, cluster="none")
