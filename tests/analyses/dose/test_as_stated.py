"""What is stated is in the user's own values, and no more than the data back."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import curve_fit

import assaystat
from assaystat.core.errors import InputError
from assaystat.core.result import Band, Line, Points
from assaystat.models.dose.assays import Concentrations
from assaystat.models.dose.averaging import average

DOSES = np.repeat([0.0, 1, 2, 4, 8, 16, 32], 3)


def curve(dose, control, floor, scale, slope):
    return floor + (control - floor) / (1 + (dose / scale) ** slope)


RISING = curve(DOSES, 10, 17, 4, 2) + np.random.default_rng(1).normal(0, 0.2, len(DOSES))
ENZYME = pl.DataFrame({"conc": DOSES, "enzyme": RISING})


def test_a_rising_response_keeps_its_own_values():
    report = assaystat.dose(ENZYME, model="log-logistic")
    assert report.answer.startswith("Report EC50")
    means = RISING.reshape(-1, 3).mean(axis=1)
    assert report["doses"]["mean"].to_list() == pytest.approx(means)
    assert report["summary"]["control"][0] == pytest.approx(means[0])

    names, fit = ["control", "floor", "scale", "slope"], report.fit
    values, vcov = curve_fit(curve, DOSES, RISING, [10, 17, 4, 2])
    assert fit.coefficients == pytest.approx(dict(zip(names, values, strict=True)), rel=1e-3)
    assert dict(report["coefficients"].select("term", "estimate").rows()) == fit.coefficients
    order = [names.index(term) for term in fit.coefficients]
    np.testing.assert_allclose(fit.vcov, vcov[np.ix_(order, order)], rtol=0.02)
    assert fit.predict([0, 5]) == pytest.approx(curve(np.array([0, 5]), *values), rel=1e-3)

    marks = {type(mark): mark for mark in report.result.charts[0].panels()[0].marks}
    assert sorted(marks[Points].y) == pytest.approx(sorted(RISING))
    assert marks[Line].y[-1] == pytest.approx(curve(32, *values), rel=1e-3)
    assert (marks[Band].lower < marks[Band].upper).all()


def test_the_floor_of_a_rising_response_is_the_level_it_rises_to():
    fit = assaystat.dose(ENZYME, model="log-logistic", floor=17).fit
    assert fit.predict([1e6]) == pytest.approx([17])
    with pytest.raises(InputError, match="above the control"):
        assaystat.dose(ENZYME, floor=0)


def test_an_effect_that_could_lie_at_any_dose_gets_no_bound():
    # Every dose takes about a third, so a fifth may be reached at once or never.
    means = np.repeat([300, 190, 186, 218, 270, 192, 172], 3)
    data = pl.DataFrame({"conc": DOSES, "young": means + np.tile([-35, 0, 35], 7)})
    report = assaystat.dose(data, model="average", ec=[20, 30, 40])
    assert report.answer.startswith("Report")
    reported = report["reported"]
    anywhere = reported.filter(pl.col("lower") == 0, pl.col("upper").is_null())
    assert set(anywhere["relation"]) == {"not estimable"}
    assert anywhere["estimate"].is_null().all()


def test_a_light_model_without_an_upper_limit_gives_no_astronomical_one():
    closed = Concentrations(*np.c_[[0.5, 0.4, 0.6]])
    unbounded = Concentrations(*np.c_[[0.5, 0.4, np.inf]])
    for weight in np.linspace(0.03, 0.05, 21):
        [upper] = average([closed, unbounded], np.c_[[1 - weight, weight]]).upper
        assert upper < 1000 or upper == np.inf
    far = Concentrations(*np.c_[[0.9, 0.4, 1e6]])
    assert average([closed, far], np.c_[[0.5, 0.5]]).upper == np.inf


def test_a_bracket_without_a_control_does_not_depend_on_the_other_tests():
    def sheet(name, means):
        conc = np.repeat(2.0 ** np.arange(len(means)), 3)
        growth = np.repeat(means, 3) + np.tile([-0.5, 0, 0.5], len(means))
        return pl.DataFrame({"test": name, "conc": conc, "growth": growth})

    stairs = sheet("stairs", [100, 99, 70, 69, 70, 20, 19])
    longer = sheet("longer", [100, 98, 90, 70, 50, 30, 10, 2])
    report = assaystat.dose(pl.concat([stairs, longer]), by="test", model="average", ec=[50])
    found = report["reported"].filter(test="stairs").row(0, named=True)
    assert found["relation"] == "between"
    assert found["estimate"] == pytest.approx(np.sqrt(16 * 32))
