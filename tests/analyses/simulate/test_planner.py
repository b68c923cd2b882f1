import numpy as np
import polars as pl
import pytest

from assaystat import InputError, simulate
from assaystat.analyses.simulate.threshold.designs import parse_design
from assaystat.models.dose.simulation import Bioassay, TrueCurve

QUICK = {"design": "0,1,2,4,8,16:10", "method": "log-logistic", "replicates": 100}
YOUNG = {"endpoint": "count", "control": 60, "ec50": 4, "slope": 2}


def factor(**options):
    return simulate.threshold(**QUICK | options)["designs"]["within_factor"][0]


@pytest.mark.parametrize(
    ("text", "doses"),
    [
        ("0,5,10,20", (0, 5, 10, 20)),
        ("0,100,50,12.5", (0, 12.5, 50, 100)),
        ("0, 4, 1, 2", (0, 1, 2, 4)),
        ("0;0,5;1;2", (0, 0.5, 1, 2)),
        ("0 0,125 1,25 12,5", (0, 0.125, 1.25, 12.5)),
        ("0; 0.5; 10; 1000", (0, 0.5, 10, 1000)),
    ],
)
def test_a_design_is_read_as_meant(text, doses):
    assert parse_design(text, 1, 10, 1)[0] == doses


@pytest.mark.parametrize(
    "text",
    [
        "0,0,5,1,2",
        "0,5,1,2,4",
        "0,10,100,1,000",
        "0, 0,5, 1, 2",
        "0, 10, 100, 1,000",
        "0;10;100;1,000",
        "0;0,5;10;1.000",
    ],
)
def test_a_comma_with_two_readings_is_refused(text):
    with pytest.raises(InputError, match="more than one way"):
        parse_design(text, 1, 10, 1)


@pytest.mark.parametrize(
    ("family", "control", "variance"), [("poisson", 20, 3 * 20), ("binomial", 0.5, 5 * 19 / 4)]
)
def test_vessels_have_the_dispersion_asked_for(family, control, variance):
    # Survival: a correlation of 2/9 in vessels of 10 gives 19 organisms a dispersion of 5.
    bioassay = Bioassay("", (0, 1), family, 0, 19, 0).overdispersed(3, 10)
    series, _ = bioassay.draw(TrueCurve("nec", 1, 5, control), np.random.default_rng(0), 10_000)
    assert series.response.var() == pytest.approx(variance, rel=0.05)


def test_a_pilot_of_scattered_young_promises_less_than_poisson_counts():
    dose = np.repeat([0, 1, 2, 4, 8, 16], 30)
    young = np.random.default_rng(0).negative_binomial(60 / (1 + (dose / 4) ** 2) / 5, 1 / 6)
    pilot = factor(pilot=pl.DataFrame({"conc": dose, "young": young}), truth="log-logistic")
    assert np.log(pilot) == pytest.approx(np.log(factor(**YOUNG, dispersion=6)), rel=0.35)
    assert np.log(pilot) > 1.7 * np.log(factor(**YOUNG))


def test_a_growth_pilot_gives_the_truth(validation):
    report = simulate.threshold(pilot=validation / "data/dose/ryegrass.csv", **QUICK)
    assert report["true_values"]["EC50"][0] == pytest.approx(3.2, rel=0.05)


def test_a_resumed_study_takes_no_cell_of_another_dispersion(tmp_path):
    plain = factor(**YOUNG, resume=str(tmp_path))
    assert factor(**YOUNG, dispersion=6, resume=str(tmp_path)) > plain
    assert factor(**YOUNG, resume=str(tmp_path)) == plain
    assert len(list(tmp_path.iterdir())) == 2


def test_a_dispersion_that_cannot_be_is_refused():
    with pytest.raises(InputError, match="less than their number"):
        factor(ec50=4, slope=2, dispersion=10)
