import json
import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assaystat
from assaystat import InputError
from assaystat.core.counts import Counts
from assaystat.models.ecoff import iterative
from assaystat.models.ecoff.histogram import Histogram

BY = ["Antimicrobial", "Bacterium"]


def summary(data, **options):
    return assaystat.ecoff(data, **options)["summary"].row(0, named=True)


def mics(counts, first=-4):
    return pl.DataFrame({"mic": 2.0 ** np.arange(first, first + len(counts)), "count": counts})


def test_the_iterative_method_on_ceftiofur(examples):
    report = assaystat.ecoff(examples / "salmonella_ceftiofur.csv", method="iterative")
    points = report["iterative"]
    assert (points["mean"][0], points["sd"][0]) == pytest.approx((-0.790, 0.692), abs=5e-4)
    assert points["ecoff"].to_list() == [2, 2, 2, 4]
    assert report["summary"]["estimate"][0] == pytest.approx(2 ** (-0.790 + 2.3263 * 0.692), 2e-3)


def test_the_iterative_gradient(check_derivatives):
    from scipy.special import ndtr

    edges = np.arange(6.0)
    target = 1.1 * ndtr((edges - 2.2) / 0.8)  # Gauss-Newton curvature is exact at a perfect fit
    at = np.array([np.log(1.1), 2.2, np.log(0.8)])
    check_derivatives(lambda p: iterative.derivatives(edges, target, edges < 5, p), at)


def test_a_narrow_panel_is_divided_as_the_wide_one_suggests():
    low, high = np.array([[-np.inf, 1], [-1, 0], [0, 1], [1, 2]]).T
    histogram = Histogram.of(Counts(low, high, np.array([40.0, 30, 10, 5])))
    assert histogram.counts[0] == pytest.approx([60, 20, 5])


@given(st.integers(-5, 3), st.sampled_from(["auto", "iterative"]))
def test_the_cutoff_moves_with_the_dilutions(shift, method):
    counts = [3, 60, 240, 110, 9, 1, 0, 4, 30, 12, 2]
    moved, fixed = (summary(mics(counts, first), method=method) for first in (shift - 4, -4))
    for column in ("estimate", "lower", "upper"):
        assert moved[column] == pytest.approx(fixed[column] * 2.0**shift, rel=1e-4)


@pytest.mark.parametrize("method", ["auto", "iterative", "t-mixture"])
def test_a_normal_wild_type_ends_near_its_first_percentile(method):
    random = np.random.default_rng(0)
    zones = np.concatenate([random.normal(25, 2.2, 3000), random.normal(11, 1.5, 400), [6] * 600])
    row = summary(pl.DataFrame({"zone": zones.round().clip(6)}), method=method)
    assert row["ecoff"] == pytest.approx(25 - 2.326 * 2.2, abs=1.2)
    assert row["lower"] <= row["estimate"] <= row["upper"]
    assert row["wild_type_share"] == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        ({"<=0.25": 120, "0.5": 60, "1": 10, "8": 5}, "cut off"),
        ({"1": 2, "2": 10, "4": 60, "8": 90, ">8": 40}, "past the end"),
        ({"0.5": 3, "1": 9, "2": 4}, "too few"),
        ({"<=1": 80, ">1": 40}, "every result is censored"),
    ],
)
def test_a_reason_and_no_number(counts, reason):
    row = summary(pl.DataFrame({"mic": list(counts), "count": list(counts.values())}))
    assert (row["ecoff"], row["estimate"], row["lower"]) == (None, None, None)
    assert reason in row["reason"]


@pytest.mark.parametrize(("labs", "status"), [(2, "local"), (4, "tentative"), (5, "ECOFF")])
def test_laboratories_count_once_each(labs, status):
    frames = [
        mics(np.array([2, 30, 90, 40, 3]) * (100 if lab == 0 else 1), first=-3 if lab == 0 else -4)
        for lab in range(labs)
    ]
    data = pl.concat(frame.with_columns(lab=lab) for lab, frame in enumerate(frames))
    report = assaystat.ecoff(data, lab="lab")
    assert report["summary"]["status"][0] == status
    mean = 2 ** np.log2(report["labs"]["estimate"].to_numpy()).mean()
    assert report["summary"]["estimate"][0] == pytest.approx(mean)


label = st.sampled_from(["<=0.25", "<=2", "0.5", "1", "2", "4", "16", ">1", ">8"])


@settings(max_examples=30)
@given(st.dictionaries(label, st.integers(1, 500), min_size=1))
def test_any_distribution_gives_a_cutoff_or_a_reason(counts):
    data = pl.DataFrame({"mic": list(counts), "count": list(counts.values())})
    for row in json.loads(assaystat.ecoff(data).to_json())["tables"]["methods"]:
        assert (row["ecoff"] is None) != (row["reason"] is None)


@pytest.mark.parametrize(
    ("kind", "by", "least"),
    [("mics", BY, (0.66, 0.95)), ("zones", [*BY, "DiskContent"], (0.76, 0.88))],
)
def test_agreement_with_eucast(validation, kind, by, least):
    path = validation / f"data/ecoff/eucast_{kind}.csv"
    table = pl.read_csv(path, separator=";", infer_schema=False)
    ours = assaystat.ecoff(table.drop("ECOFF"), by=by, bootstrap=0)["summary"].join(table, on=by)
    estimate = ours["ecoff"].to_numpy()
    official = ours["ECOFF"].str.replace(",", ".").cast(float).to_numpy()
    miss = (
        np.abs(estimate - official) - 1 if kind == "zones" else np.abs(np.log2(estimate / official))
    )
    assert len(ours) == len(table)
    assert (miss < 0.2).mean() >= least[0]
    assert (miss < 1.2).mean() >= least[1]


def test_the_publications_piperacillin(validation):
    where = ["Antimicrobial=Piperacillin", "Bacterium=Escherichia coli"]
    row = summary(validation / "data/ecoff/eucast_zones.csv", where=where, method="t-mixture")
    assert (row["components"], row["ecoff"], round(row["estimate"], 1)) == (2, 20, 19.8)


def test_distributions_are_never_pooled(validation):
    with pytest.raises(InputError, match="by="):
        assaystat.ecoff(validation / "data/ecoff/eucast_zones.csv")


@pytest.mark.parametrize(("drug", "laboratory"), [("NA", 20), ("CIP", 26)])
def test_counts_beside_a_column_of_zones(validation, drug, laboratory):
    path = validation / "data/ecoff/zurich_quinolone_zone_counts.csv"
    assert summary(path, drug=drug)["ecoff"] == pytest.approx(laboratory, abs=1)
    with pytest.raises(InputError, match="several drugs"):
        assaystat.ecoff(path)


def test_a_minority_wild_type_that_stands_apart_is_found():
    counts = [5, 30, 40, 6, 1, 0, 0, 0, 0, 0, 50, 400, 600, 200, 20]
    assert summary(mics(counts, first=-7))["ecoff"] <= 0.125


def test_no_zone_is_never_wild_type():
    data = pl.DataFrame({"zone": range(6, 14), "count": [900, 3, 8, 13, 16, 12, 6, 2]})
    assert summary(data)["ecoff"] != 6


def test_an_aberrant_laboratory_is_left_out():
    labs = [
        mics([2, 30, 90, 40, 3], 3 if lab == 4 else -4).with_columns(lab=lab) for lab in range(5)
    ]
    row = summary(pl.concat(labs), lab="lab")
    assert (row["status"], row["estimate"]) == (
        "tentative",
        pytest.approx(summary(labs[0])["estimate"]),
    )
    assert row["lower"] < row["upper"]


def test_the_fit_of_mics_is_in_log2_before_rounding():
    wells = np.ceil(np.random.default_rng(0).normal(-2.3, 0.9, 20_000))
    report = assaystat.ecoff(pl.DataFrame({"mic": 2**wells}), components=1, bootstrap=0)
    fit = pickle.loads(pickle.dumps(report.fit))
    assert [*fit.locations, *fit.scales] == pytest.approx([-2.3, 0.9], abs=0.03)
    assert 2 ** fit.quantile(0.99) == pytest.approx(report["summary"]["estimate"][0])


def test_each_group_of_zones_has_its_fit_in_mm_unless_it_is_too_small():
    zones = np.random.default_rng(0).normal(25, 2, 5_010).round()
    data = pl.DataFrame({"zone": zones, "site": ["a"] * 5_000 + ["b"] * 10})
    fits = assaystat.ecoff(data, by="site", components=1, bootstrap=0).fits
    assert list(fits) == ["site a"]
    assert fits["site a"].quantile([0.16, 0.5]) == pytest.approx([23, 25], abs=0.1)


def test_the_t_mixture_beside_the_default_is_the_one_that_can_be_asked_for(examples):
    path = examples / "salmonella_ceftiofur.csv"
    beside = assaystat.ecoff(path)["methods"].filter(method="t-mixture")["estimate"].item()
    asked = assaystat.ecoff(path, method="t-mixture")["summary"]["estimate"].item()
    assert beside == pytest.approx(asked)
