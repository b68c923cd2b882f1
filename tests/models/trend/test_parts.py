"""Small tables whose answers follow by hand or from a textbook test."""

import numpy as np
import pytest
from scipy import stats

from assaystat.core.counts import Counts
from assaystat.models.trend.candidates import parse_all
from assaystat.models.trend.coefficients import log_odds_ratios
from assaystat.models.trend.finding import contributions
from assaystat.models.trend.fitted import goodness_of_fit, resistant_share
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.study import TrendStudy
from assaystat.models.trend.timeline import Timeline


def study(table, results, model, step=1.0):
    """`table` is [years, results], and the cut-off is at 0."""
    table = np.array(table, float)
    time, result = np.nonzero(table)
    years = step * np.arange(len(table))
    timeline = Timeline.of_dates("year", years, list(map(str, years)))
    counts = Counts(*np.array(results, float)[result].T, table[time, result])
    return TrendStudy(
        TrendSample.of(counts, timeline, time), 0, parse_all([model], 2), scatter=None
    )


def test_the_fit_of_no_change_is_pearsons_test_of_independence():
    table = [[30, 50, 20], [25, 45, 30], [20, 40, 45]]
    ours = goodness_of_fit(study(table, [(-2, -1), (-1, 0), (0, 1)], "none"))
    theirs = stats.chi2_contingency(table)
    assert (ours.statistic, ours.df, ours.p_value) == pytest.approx((theirs[0], 4, theirs[1]))


def test_a_change_in_the_share_moves_the_mean_by_the_gap_between_the_sides():
    fitted = study([[80, 20], [50, 50]], [(-2, -1), (1, 2)], "0/sign")
    assert contributions(fitted) == pytest.approx({"resistant share": 0.3 * 3})


def test_the_odds_ratio_of_resistance_is_for_one_year():
    rows, logs = log_odds_ratios(study([[80, 20], [50, 50]], [(-1, 0), (0, 1)], "0/sign", step=2))
    assert rows[-1][1:] == ("resistant", "susceptible", "a year")
    woolf = np.sqrt(1 / 80 + 1 / 20 + 2 / 50)
    assert (logs.estimate[-1], logs.se[-1]) == pytest.approx((np.log(2), woolf / 2), rel=1e-4)


def test_a_cutoff_that_no_panel_shows_has_no_fitted_share():
    fitted = study([[50, 5], [45, 9]], [(-np.inf, 2), (2, 3)], "none")
    assert np.isnan(resistant_share(fitted)).all()
