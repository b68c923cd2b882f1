import pytest

import assaystat

simulate = assaystat.simulate


def test_a_panel_change_fools_the_mean_but_not_the_trend_analysis():
    report = simulate.trend(panel=["0.06-8", "5:0.002-8"], replicates=200)
    trend, _, mean = report["summary"]["false_alarms"]
    assert (trend < 0.1, mean > 0.9) == (True, True)
    assert report["sample_size"]["power"][0] == pytest.approx(0.8, abs=0.09)
