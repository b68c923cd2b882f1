"""Relative potency, against drc and against curves whose ratios are known."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.stats import f

import assaystat
from assaystat.core.errors import InputError

DOSES = np.repeat([0, 1, 2, 4, 8, 16, 32], 4)
QUICK = {"model": ["log-logistic"], "ec": [10, 50]}


def survival(name, ec50, slope=2.5, doses=DOSES, total=1000):
    alive = np.round(0.95 * total / (1 + (doses / ec50) ** slope))
    return pl.DataFrame({"chemical": name, "conc": doses * 1.0, "total": total, "alive": alive})


def weights(name, ec50, top=10, seed=0, header="weight"):
    values = np.random.default_rng(seed).normal(top / (1 + (DOSES / ec50) ** 2.5), top / 30)
    return pl.DataFrame({"chemical": name, "conc": DOSES * 1.0, header: values})


def compared(*levels, **options):
    return assaystat.dose(pl.concat(levels), compare="chemical", **QUICK | options)


def row(report, quantity, **where):
    return report["potency"].filter(quantity=quantity, **where).row(0, named=True)


def test_selenium_agrees_with_drc(validation):
    # drm(dead/total ~ conc, type, weights = total, fct = LL.3u(), type = "binomial"), then EDcomp
    report = assaystat.dose(validation / "data/dose/selenium.csv", compare="type", widen=False)
    for level, (estimate, lower, upper) in {
        "2": (0.67155, 0.50866, 0.83444),
        "3": (1.83500, 1.52960, 2.14039),
        "4": (3.13106, 2.57578, 3.68633),
    }.items():
        own = row(report, "EC50", type=level)
        assert own["estimate"] == approx(estimate, rel=0.002)
        # drc's limits are by the delta method.
        assert [own["lower"], own["upper"]] == approx([lower, upper], rel=0.02)
    # Types 1 and 4 alone, with one slope.
    assert row(report, "potency", type="4")["estimate"] == approx(3.0087, rel=1e-3)
    assert report["parallel"]["statistic"][2] == approx(3.0735, rel=1e-3)
    assert report["parallel"]["parallel"].to_list() == [False, False, True]


def test_herbicides_agree_with_drc(validation):
    # drm(DryMatter ~ Dose, Herbicide, fct = LL.3()), which has one variance for both herbicides
    options = {"compare": "Herbicide", "response": "DryMatter", "floor": 0, **QUICK}
    report = assaystat.dose(validation / "data/dose/S.alba.csv", **options)
    assert row(report, "EC50")["estimate"] == approx(0.39269, rel=1e-3)
    assert row(report, "EC10")["estimate"] == approx(0.67735, rel=1e-3)
    assert row(report, "potency")["estimate"] == approx(0.40049, rel=0.01)
    by_likelihood = f.sf(report["parallel"]["statistic"][0], 1, 60)
    assert by_likelihood == approx(0.2105, abs=0.02)
    assert report["parallel"]["p_value"][0] >= by_likelihood


def test_a_dilution_has_one_ratio_whatever_its_doses():
    report = compared(survival("A", 8), survival("B", 800, doses=100 * DOSES))
    assert report["potency"]["estimate"].to_list() == approx([0.01] * 3, rel=1e-3)
    assert report.notes[0].text.startswith("chemical B is 0.0100 times as potent as chemical A")


def test_curves_that_are_not_parallel_have_a_ratio_for_each_effect():
    report = compared(survival("A", 8, 2), survival("B", 4, 4))
    assert row(report, "potency")["relation"] == "not estimable"
    assert row(report, "EC50")["estimate"] == approx(2, rel=0.01)
    assert row(report, "EC10")["estimate"] == approx(2 / 9**0.25, rel=0.01)
    assert "not parallel" in report.notes[0].text


@pytest.mark.parametrize("reference", ["B", "chemical=b"])
def test_another_reference_inverts_the_ratio(reference):
    levels = weights("A", 8), weights("B", 3, top=400, seed=1)
    usual, turned = (row(compared(*levels, reference=r), "potency") for r in (None, reference))
    assert usual["lower"] < 8 / 3 < usual["upper"]
    inverse = [1 / usual[name] for name in ("estimate", "upper", "lower")]
    assert [turned[name] for name in ("estimate", "lower", "upper")] == approx(inverse, rel=2e-3)


def test_an_effect_that_is_not_reached_gives_a_bound_or_nothing():
    levels = survival("A", 8), survival("B", 1e6), survival("C", 60), survival("D", 1e-4)
    report = compared(*levels)
    assert report["potency"].filter(quantity="EC50")["relation"].to_list() == ["<", "<", ">"]
    assert row(report, "EC50", chemical="B")["estimate"] == approx(8 / 32, rel=0.05)
    assert set(report["potency"].filter(quantity="potency")["relation"]) == {"not estimable"}
    assert row(compared(*levels, reference="B"), "EC50", chemical="C")["estimate"] is None


def test_two_steps_give_only_limits():
    steps = (survival(name, at, 100, total=20) for name, at in (("A", 11), ("B", 3)))
    own = row(compared(*steps), "EC50")
    assert own["relation"] == "between"
    assert [own["lower"], own["upper"]] == approx([8 / 4, 16 / 2], rel=0.1)


def test_a_shared_control_counts_once_however_it_is_written():
    a, b = weights("A", 8), weights("B", 4, seed=1).filter(pl.col("conc") > 0)
    control = a.filter(conc=0)
    apart = compared(control.with_columns(chemical=pl.lit("Control")), a[4:], b)
    pasted = compared(a, control.with_columns(chemical=pl.lit("B")), b)
    assert apart["parallel"]["shared_control"][0]
    assert apart["potency"].equals(pasted["potency"])
    # The errors of one control cancel in the ratio, and those of two do not.
    nearly = control.with_columns(pl.col("weight") + 1e-6, chemical=pl.lit("B"))
    one, two = (row(each, "EC10") for each in (apart, compared(a, nearly, b)))
    assert one["upper"] / one["lower"] < two["upper"] / two["lower"]


def test_overdispersion_widens_the_limits():
    noise = np.tile([-25, 25, -10, 10], 7) * (DOSES < 16)
    levels = [survival(n, e).with_columns(pl.col("alive") + noise) for n, e in (("A", 8), ("B", 6))]
    wide, narrow = (row(compared(*levels, widen=widen), "EC50") for widen in (True, False))
    assert np.log(wide["upper"] / wide["lower"]) > 2 * np.log(narrow["upper"] / narrow["lower"])


def test_each_group_and_endpoint_is_compared_apart():
    def level(name, sex, ec50):
        growth = weights(name, ec50**0.5 * 2, seed=int(ec50))["weight"]
        return survival(name, ec50).with_columns(growth, sex=pl.lit(sex))

    levels = [level("A", "f", 8), level("B", "f", 2), level("A", "m", 4), level("B", "m", 16)]
    report = compared(*levels, level("B", "young", 4), by="sex")
    found = report["potency"].filter(quantity="EC50")
    assert found["outcome"].to_list() == ["alive", "weight"] * 2
    assert found["estimate"].to_list() == approx([4, 2, 0.25, 0.5], rel=0.12)
    assert any("Nothing was compared" in n.text and "young" in n.group for n in report.notes)


def test_a_rising_response_is_compared_as_it_rises():
    levels = [weights(n, e, 100, e, "inhibition") for n, e in (("A", 8), ("B", 4))]
    levels = [each.with_columns(inhibition=100 - pl.col("inhibition")) for each in levels]
    own = row(compared(*levels), "EC50")
    assert own["lower"] < 2 < own["upper"] < 2.5


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"reference": "Z"}, 'no level "Z"'),
        ({"absolute": True}, "from each control"),
        ({"where": ["chemical=A"]}, "needs two levels"),
    ],
)
def test_refusals(options, said):
    with pytest.raises(InputError, match=said):
        compared(survival("A", 8), survival("B", 4), **options)


def test_limits_cover_and_parallel_curves_pass():
    runs = [
        weights(name, ec50, seed=2 * run + (name == "B")).with_columns(run=run)
        for run in range(120)
        for name, ec50 in (("A", 8), ("B", 4))
    ]
    report = compared(*runs, by="run", ec=[50])
    rows = report["potency"].filter(quantity="EC50")
    assert 0.89 < ((rows["lower"] < 2) & (rows["upper"] > 2)).mean() < 1
    assert report["parallel"]["parallel"].mean() > 0.89


def simulated(header, draw, runs, names="AB"):
    """B is twice as potent as the others."""
    run, level, dose = (a.ravel() for a in np.meshgrid(range(runs), [*names], DOSES))
    left = 1 / (1 + (dose / np.where(level == "B", 4, 8)) ** 2.5)
    values = draw(np.random.default_rng(2), left)
    return pl.DataFrame({"run": run, "chemical": level, "conc": dose * 1.0, header: values})


@pytest.mark.parametrize("rise", [8, 90])
def test_a_rise_allows_for_the_error_of_what_it_is_a_share_of(rise):
    data = simulated("enzyme", lambda rng, left: rng.normal(10 + rise * (1 - left), rise / 12), 120)
    report = compared(data, by="run", ec=[50])
    rows = report["potency"].filter(quantity="potency", relation="=")
    assert ((rows["lower"] < 2) & (rows["upper"] > 2)).mean() > 0.88
    assert report["parallel"]["parallel"].mean() > 0.88


def test_many_equal_samples_are_seldom_called_different():
    data = simulated("weight", lambda random, left: random.normal(9 * left, 0.7), 30, "ACDEFGH")
    rows = compared(data, by="run", ec=[50])["potency"].filter(quantity="EC50")
    excludes_one = (rows["lower"] > 1) | (rows["upper"] < 1)
    assert excludes_one.to_list() == (rows["p_value"] < 0.05).to_list()
    least = rows.group_by("run").agg(pl.col("p_value", "adjusted_p_value").min())
    assert least["adjusted_p_value"].to_list() == approx(np.minimum(6 * least["p_value"], 1))
    assert (least["adjusted_p_value"] < 0.05).sum() <= 3
    lucky = least.filter(pl.col("p_value") < 0.05, pl.col("adjusted_p_value") > 0.05)["run"][0]
    assert (
        "that could be chance" in compared(data.filter(run=int(lucky)).drop("run"), ec=[50]).answer
    )
