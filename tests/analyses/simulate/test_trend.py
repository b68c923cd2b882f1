import math

import pytest

import assaystat
from assaystat.models.trend.power import isolates_for_power

simulate = assaystat.simulate


def test_a_panel_change_fools_the_mean_but_not_the_trend_analysis():
    panels = ["0.06-8", "5:0.002-8"]
    report = simulate.trend(panel=panels, drift=0.08, scatter=0, replicates=50, jobs=1)
    trend, _, mean = report["summary"]["false_alarms"]
    assert (trend < 0.15, mean > 0.9) == (True, True)
    assert report["sample_size"]["power"][0] == pytest.approx(0.8, abs=0.2)


def test_scatter_fools_the_usual_tests_and_no_sample_size_makes_up_for_it():
    report = simulate.trend(
        years=5, isolates=2000, scatter=0.15, share_scatter=0.4, replicates=50, jobs=1
    )
    trend, share, mean = report["summary"]["false_alarms"]
    assert trend < 0.2 < 0.3 < min(share, mean)
    assert report["sample_size"].is_empty()
    assert "5 years of 2,000 isolates" in report.notes[1].text
    assert "by 0.15 dilutions" in report.notes[1].text
    assert "No sample size gives 80% power" in report.answer


def test_a_resumed_plan_with_other_scatter_is_simulated_again(tmp_path):
    def summary(**options):
        return simulate.trend(years=4, drift=0, replicates=20, jobs=1, **options)["summary"]

    calm = summary(share_scatter=0, resume=str(tmp_path))
    rough = summary(share_scatter=2, resume=str(tmp_path))
    assert rough.equals(summary(share_scatter=2))
    assert not rough.equals(calm)


@pytest.mark.parametrize("start", [1, 30, 100, 5000])
def test_the_sample_size_is_found_from_either_side(start):
    needed = isolates_for_power(lambda n: 1 - math.exp(-n / 100), start, 10**7)
    assert needed == pytest.approx(100 * math.log(5), rel=0.1)


def test_the_search_stops_at_one_isolate_and_at_a_ceiling():
    assert isolates_for_power(lambda n: 0.9, 100, 10**7) == 1
    assert isolates_for_power(lambda n: 0.7, 100, 10**7) is None
