import assaystat

simulate = assaystat.simulate


def test_censored_regression_is_unbiased_and_the_shortcuts_are_not():
    cells = simulate.censoring(replicates=1_000, pair="0,2")["cells"]
    right = cells.filter(method="censored regression")
    assert right["bias"].abs().max() < 0.05
    assert 0.93 < right["coverage"].min() <= right["coverage"].max() < 0.98
    assert cells.filter(method="exclude", term="age=41-60")["bias"][0] < -0.8


def test_limits_without_the_half_step_bias_the_intercept():
    cells = simulate.censoring(replicates=50, pair="2,3", limit_offset=0)["cells"]
    assert cells["bias"][0] < -0.4
