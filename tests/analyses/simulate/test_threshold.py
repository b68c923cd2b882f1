import pytest
from scipy import stats

import assaystat
from assaystat import InputError, simulate
from assaystat.analyses.simulate.threshold.plans import given_truths


def test_table_1_of_the_threshold_publication():
    table = {
        ("nec", 3): (21.71, 23.51, 43.10),
        ("nec", 5): (21.02, 22.10, 33.86),
        ("nec", 10): (20.50, 21.06, 26.93),
        ("log-logistic", 3): (16.15, 20.72, 43.10),
        ("log-logistic", 5): (18.79, 21.82, 33.86),
        ("log-logistic", 10): (20.06, 21.61, 26.93),
    }
    for truth in given_truths([], [3, 5, 10], [0.9], None, None, apparent_ec5=False):
        ours = [100 * value for value in truth.values.values()]
        assert ours == pytest.approx([*table[truth.shape, truth.slope], 20], abs=0.015)


def test_the_planner_prefers_doses_around_the_effect():
    near, far = "0,2,3,4.5,7,10", "0,0.01,0.1,1,10,100"
    report = simulate.threshold(
        design=[far, near], ec50=5, slope=3, replicates=60, method="log-logistic"
    )
    assert report["designs"]["design"].to_list() == [near, far]


def test_tests_are_rejected_at_the_binomial_rate():
    options = {"truth": "nec", "slope": 5, "control": 0.85, "design": "categorical"}
    row = simulate.threshold(replicates=500, method="log-logistic", **options)["rejected"].row(
        0, named=True
    )
    assert row["rejected"] == pytest.approx(
        stats.binom.cdf(23, 30, 0.85), abs=3 * row["rejected_mc_error"]
    )


@pytest.mark.parametrize("options", [{"endpoint": "count"}, {"endpoint": "measurement", "sd": 3}])
def test_counts_and_measurements(options):
    curve = {"design": "0,1,2,4,8,16,32", "ec50": 4, "slope": 2, "control": 30}
    row = simulate.threshold(replicates=60, **curve, **options)["accuracy"].filter(quantity="EC50")
    assert row["hdi_lower"][0] < 4 < row["hdi_upper"][0] < 6
    assert row["coverage"][0] > 0.85


def test_a_pilot_gives_the_truth(examples):
    pilot = examples / "effluent.csv"
    report = simulate.threshold(pilot=pilot, design="categorical", replicates=10)
    fitted = assaystat.dose(pilot, model="log-logistic", ec=50)["estimates"]["estimate"][0]
    assert report["true_values"]["EC50"][0] == pytest.approx(fitted)
    assert report.to_html().count("<svg") >= 6


def test_an_own_design_needs_a_curve():
    with pytest.raises(InputError, match="needs a curve"):
        simulate.threshold(design="0,1,2,4")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"slope": [3, -1]}, "slope= must be from"),
        ({"control": [0.9, 90]}, "control= must be from"),
        ({"endpoint": "measurement", "control": 30}, "its sd="),
        ({"endpoint": "count", "control": 30, "method": "piecewise"}, "That method= cannot"),
    ],
)
def test_a_refusal_names_its_option(options, message):
    with pytest.raises(InputError, match=message):
        simulate.threshold(**options)


def test_the_ec5_that_stands_in_for_a_threshold_says_so():
    report = simulate.threshold(
        design=["0,5,10,20,40"], ec50=15, slope=[3], method=["nec"], replicates=10, jobs=1
    )
    assert report["summary"].filter(quantity="NEC")["method"].to_list() == ["EC5", "nec"]
    assert any(note.text.startswith('"EC5" takes') for note in report.notes)
