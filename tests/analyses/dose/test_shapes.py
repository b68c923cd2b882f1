"""Lack of fit, the curves that stand in for the usual ones, and a fixed lower limit."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx

import assaystat
from assaystat.core.errors import InputError

CASES = Path(__file__).parents[2] / "cases/dose"


def row(result, quantity):
    return result["reported"].filter(quantity=quantity).row(0, named=True)


def said(result):
    return " ".join(note.text for note in result.notes)


def growth(means, noise=(-1, 0, 1)):
    doses = [0, 1, 2, 4, 8, 16, 32][: len(means)]
    values = np.add.outer(means, noise).ravel() + 0.5
    return pl.DataFrame({"conc": np.repeat(doses, len(noise)), "growth": values})


def test_mortality_that_levels_off_is_reported_from_a_plateau():
    result = assaystat.dose(CASES / "plateau.csv")
    assert 2 < row(result, "EC50")["lower"] < row(result, "EC50")["upper"] < 4
    assert "levels off" in said(result)
    usual = result["fit"].filter(model="log-logistic").row(0, named=True)
    assert (usual["deviance"], usual["df"]) == (approx(43.1, abs=0.1), 4)
    assert row(result, "NEC")["relation"] == "not estimable"
    # drc 3.0-1, LL.3 on the deaths
    expected = {"control": 1, "slope": 4.99664, "scale": 1.863643, "floor": 1 - 0.594111}
    assert (result.fit.model, result.fit.coefficients) == ("plateau", approx(expected, rel=1e-3))


def test_a_plateau_without_replicates_is_not_taken_for_overdispersion():
    pooled = pl.read_csv(CASES / "plateau.csv").group_by("conc").sum()
    result = assaystat.dose(pooled)
    assert 2 < row(result, "EC50")["lower"] < row(result, "EC50")["upper"] < 4
    assert "overdispersed" not in said(result)


def test_effects_under_hormesis_are_from_the_control():
    result = assaystat.dose(CASES / "hormesis.csv")
    assert row(result, "EC10")["lower"] < 5.5 < row(result, "EC10")["upper"] < 7
    assert 9 < row(result, "EC50")["estimate"] < 10
    assert "(hormesis)" in said(result)


def test_a_named_curve_that_does_not_fit_says_so():
    assert "does not fit" in said(assaystat.dose(CASES / "plateau.csv", model=["weibull"]))


def test_where_no_curve_fits_the_doses_bracket_the_effect():
    result = assaystat.dose(growth([100, 99, 70, 69, 70, 20, 19]))
    assert "No curve fits" in said(result)
    for quantity, (start, end) in {"EC10": (1, 2), "EC50": (8, 16)}.items():
        found = row(result, quantity)
        assert found["relation"] == "between"
        assert found["lower"] <= start < found["estimate"] < end <= found["upper"]


@pytest.mark.parametrize(
    ("name", "model", "floor", "loglik", "slope"),
    [  # drc 3.0-1: BC.5, BC.4, CRS.5b on the dose over the lowest, W2.4, LN.4 and LL.3
        ("lettuce", "brain-cousens", None, 13.51797, 1.502065),
        ("lettuce", "brain-cousens", 0, 13.16575, 1.282812),
        ("lettuce", "cedergreen", None, 12.58864, 0.847973),
        ("ryegrass", "weibull-2", None, -15.91352, 1.967914),
        ("ryegrass", "log-normal", None, -16.29214, 1.791973),
        ("ryegrass", "log-logistic", 0, -18.60413, 2.470327),
    ],
)
def test_the_curves_match_drc(validation, name, model, floor, loglik, slope):
    data = pl.read_csv(validation / f"data/dose/{name}.csv")
    result = assaystat.dose(data, model=[model], floor=floor, ec=[10], interval="delta")
    fit = result.fit
    assert fit.loglik == approx(loglik, abs=2e-3)
    assert fit.coefficients["slope"] == approx(slope, rel=0.02)
    control, at_effect = fit.predict([0, row(result, "EC10")["estimate"]])
    assert at_effect == approx(0.9 * control)


def test_the_test_of_fit_matches_drc(validation):
    data = validation / "data/dose/lettuce.csv"
    result = assaystat.dose(data, model=["brain-cousens"], floor=0, ec=[50], interval="delta")
    assert result["fit"]["p_value"].item() == approx(0.4582, abs=1e-3)  # modelFit
    assert row(result, "EC50")["estimate"] == approx(35.02256, rel=2e-3)


def test_the_floor_is_negative_only_where_the_response_is():
    def floor(means):
        result = assaystat.dose(growth(means), model=["log-logistic"], interval="delta")
        return result.fit.coefficients["floor"]

    assert floor([100, 92, 80, 60, 35, 5]) == approx(0, abs=1e-6)
    assert floor([100, 92, 80, 60, 30, -5]) < -5


def test_a_fixed_floor_holds_in_every_curve_of_the_average():
    result = assaystat.dose(growth([100, 92, 80, 60, 35, 25]), floor=10, ec=[50])
    floors = result["coefficients"].filter(term="floor")
    assert dict(floors.select("model", "estimate").rows()) == approx(
        {"log-logistic": 10, "weibull": 10}
    )


@pytest.mark.parametrize(
    ("case", "options", "message"),
    [
        ("plateau", {"floor": 0}, "not for survival"),
        ("plateau", {"model": ["cedergreen"]}, "cannot rise"),
        ("hormesis", {"floor": 70}, "below the control"),
        ("hormesis", {"floor": -1}, "cannot be negative"),
        ("hormesis", {"floor": 0, "model": ["nec"]}, "its own lower limit"),
    ],
)
def test_what_makes_no_sense_is_refused(case, options, message):
    with pytest.raises(InputError, match=message):
        assaystat.dose(CASES / f"{case}.csv", **options)
