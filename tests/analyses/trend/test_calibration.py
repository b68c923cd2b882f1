"""Short seeded simulations. The full-size ones are in benchmarks/accuracy."""

import numpy as np
import polars as pl
import pytest

import assaystat

MICS = np.array(["<=2", "4", "8", "16", "32", "64", ">64"])
SHARES = np.array([0.03, 0.65, 0.16, 0.02, 0.02, 0.03, 0.09])


def test_a_panel_change_raises_no_false_alarms():
    random = np.random.default_rng(0)
    alarms = {"auto": 0, "none": 0}
    for _ in range(60):
        year, well = random.integers(2010, 2020, 1000), random.choice(7, 1000, p=SHARES)
        mic = np.where((year < 2014) & (well <= 4), "<=32", MICS[well])
        data = pl.DataFrame({"year": year, "mic": mic})
        for scatter in alarms:
            alarms[scatter] += found(assaystat.trend(data, ecoff=32, scatter=scatter))
    assert max(alarms.values()) <= 8  # 99% of binomial(60, 0.05)


def test_cluster_intervals_cover_when_labs_have_trends_of_their_own():
    random = np.random.default_rng(0)
    lab, year = np.divmod(np.arange(80), 10)
    covered = 0
    for _ in range(60):
        logit = -1 + random.normal(0, 0.15, 8)[lab] * (year - 4.5)
        resistant = random.binomial(40, 1 / (1 + np.exp(-logit)))
        data = pl.DataFrame(
            {"lab": lab, "year": 2010 + year, "<=1": 40 - resistant, ">1": resistant}
        )
        data = data.unpivot(index=["lab", "year"], variable_name="mic", value_name="count")
        slope = assaystat.trend(data, ecoff=1, cluster="lab", model="0/sign")["estimates"][0]
        covered += slope["lower"][0] < 0 < slope["upper"][0]
    assert covered >= 52  # 99% of binomial(60, 0.95)


def surveillance(random, years, drift=0.0, scatter=0.0, clones=0.0):
    """100 isolates a year: a wild type with sd 0.7 and 10% resistant, cut at 0.125 mg/L."""
    time = np.arange(years)[:, None]
    shift, log_odds = random.normal(0, scatter, (2, years, 1))
    resistant = random.logistic(size=(years, 100)) < 3 * log_odds - 2.2
    true = random.normal(np.where(resistant, -1, drift * time + shift - 6), 0.7)
    for year in np.flatnonzero(random.random(years) < clones):
        true[year, : random.integers(10, 41)] = random.choice([true[year, -1], 0.5])
    return pl.DataFrame({"year": np.repeat(2010 + time, 100), "mic": 2 ** np.ceil(true.ravel())})


def reports(runs, years, **population):
    random = np.random.default_rng(0)
    drawn = (surveillance(random, years, **population) for _ in range(runs))
    return [assaystat.trend(data, ecoff=0.125) for data in drawn]


def found(report):
    return report["summary"]["p_value"][0] < 0.05


@pytest.mark.parametrize(
    ("years", "population"), [(3, {"scatter": 0.13}), (5, {"clones": 0.3}), (12, {"scatter": 0.25})]
)
def test_years_that_differ_are_no_trend(years, population):
    runs = reports(50, years, **population)
    assert sum(map(found, runs)) <= 8  # 99% of binomial(50, 0.07)
    parts = pl.concat(report["parts"] for report in runs)
    missed = parts.group_by("part").agg(((pl.col("lower") > 0) | (pl.col("upper") < 0)).sum())
    assert missed["lower"].max() <= 8


def test_a_drift_is_found_among_years_that_scatter():
    runs = reports(50, 10, drift=0.08, scatter=0.15)
    assert sum(report["summary"]["finding"][0] == "rose" for report in runs) >= 36  # aim: 85%
    drifts = [report["parts"].row(0, named=True) for report in runs]
    assert sum(drift["lower"] < 0.08 < drift["upper"] for drift in drifts) >= 43


def test_a_screen_of_years_that_differ_seldom_flags_a_drug():
    random = np.random.default_rng(0)
    flagged = 0
    for _ in range(12):
        drugs = (surveillance(random, 5, scatter=0.13, clones=0.3) for _ in range(5))
        export = pl.concat(d.with_columns(drug=pl.lit(f"drug {at}")) for at, d in enumerate(drugs))
        flagged += assaystat.screen(export, jobs=1)["summary"]["adjusted_p_value"].min() < 0.05
    assert flagged <= 3  # 98% of binomial(12, 0.08)


def test_real_years_in_random_order_are_no_trend(validation):
    export = pl.read_csv(validation / "data/mic/narms_now_ecoli_ccby.csv", infer_schema=False)
    random = np.random.default_rng(0)
    ours = publication = 0
    for drug, ecoff in {"AMP": 8, "CHL": 16, "GEN": 2, "NAL": 8}.items():
        mic = pl.col(f"{drug} Equiv") + pl.col(f"{drug} Rslt")
        counts = export.group_by(year="Data Year", mic=mic).len("count").sort("year", "mic")
        for _ in range(10):
            drawn = random.choice(counts["year"].unique().sort(), 5, replace=False).tolist()
            year = pl.col("year").replace_strict(drawn, range(2010, 2015), default=None)
            data = counts.with_columns(year).drop_nulls()
            ours += found(assaystat.trend(data, ecoff=ecoff))
            publication += found(assaystat.trend(data, ecoff=ecoff, scatter="none"))
    assert ours <= 7  # 99% of binomial(40, 0.07)
    assert publication >= 15
