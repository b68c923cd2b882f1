import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import assaystat
from assaystat import InputError
from assaystat.analyses.simulate.censoring.cells import Pair
from assaystat.analyses.simulate.threshold.plans import given_truths
from assaystat.numerics import sums

simulate = assaystat.simulate
SMALL = {"replicates": 450, "pair": ["-2,3", "0,2"]}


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


def test_censored_regression_is_unbiased_and_the_shortcuts_are_not():
    cells = simulate.censoring(replicates=1_000, pair="0,2")["cells"]
    right = cells.filter(method="censored regression")
    assert right["bias"].abs().max() < 0.05
    assert 0.93 < right["coverage"].min() <= right["coverage"].max() < 0.98
    assert cells.filter(method="exclude", term="age=41-60")["bias"][0] < -0.8


def test_limits_without_the_half_step_bias_the_intercept():
    cells = simulate.censoring(replicates=50, pair="2,3", limit_offset=0)["cells"]
    assert cells["bias"][0] < -0.4


def test_workers_change_nothing():
    alone = simulate.censoring(jobs=1, **SMALL)["cells"]
    assert simulate.censoring(jobs=2, **SMALL)["cells"].equals(alone)
    assert not simulate.censoring(seed=1, **SMALL)["cells"].equals(alone)


def test_a_dask_cluster_changes_nothing():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        spread = simulate.censoring(scheduler=cluster.scheduler_address, **SMALL)
    assert spread["cells"].equals(simulate.censoring(jobs=1, **SMALL)["cells"])


def test_an_interrupted_run_resumes_from_its_finished_cells(tmp_path, monkeypatch):
    expected, run, seen = simulate.censoring(jobs=1, **SMALL)["cells"], Pair.run, []

    def interrupted(pair, *arguments):
        seen.append(pair.low)
        if len(seen) == 5:
            raise KeyboardInterrupt
        return run(pair, *arguments)

    monkeypatch.setattr(Pair, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        simulate.censoring(jobs=1, resume=str(tmp_path), **SMALL)
    assert simulate.censoring(jobs=1, resume=str(tmp_path), **SMALL)["cells"].equals(expected)
    assert seen[5:] == [0, 0, 0]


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


def test_a_panel_change_fools_the_mean_but_not_the_trend_analysis():
    report = simulate.trend(panel=["0.06-8", "5:0.002-8"], replicates=200)
    trend, _, mean = report["summary"]["false_alarms"]
    assert (trend < 0.1, mean > 0.9) == (True, True)
    assert report["sample_size"]["power"][0] == pytest.approx(0.8, abs=0.09)


@given(st.lists(st.floats(0.01, 100), min_size=20, max_size=200), st.integers(1, 19))
def test_sums_of_chunks_give_the_figures_of_the_whole(values, cut):
    values = np.array(values)
    mean = sums.mean(sums.moments(values[:cut]) + sums.moments(values[cut:]))
    assert mean == pytest.approx((values.mean(), values.std(ddof=1) / len(values) ** 0.5), abs=1e-5)
    median = sums.quantile(sums.histogram(values[:cut]) + sums.histogram(values[cut:]), 0.5).value
    assert median == pytest.approx(np.quantile(values, 0.5, method="inverted_cdf"), rel=0.004)
