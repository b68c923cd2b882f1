import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assaystat
from assaystat.analyses.simulate.censoring.cells import Pair
from assaystat.numerics import sums

simulate = assaystat.simulate
SMALL = {"replicates": 450, "pair": ["-2,3", "0,2"]}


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
