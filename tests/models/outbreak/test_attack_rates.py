import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable, Table2x2
from statsmodels.stats.proportion import confint_proportions_2indep

from assaystat.models.outbreak.attack_rates import (
    log_fisher,
    mantel_haenszel,
    odds_ratio,
    risk_ratio,
)

TABLES = np.random.default_rng(1).integers(1, 60, (25, 4)).astype(float)
WITH_A_ZERO = [(12, 5, 0, 9), (0, 7, 6, 8), (9, 0, 4, 11), (3, 8, 5, 0), (10, 0, 0, 10)]


def test_full_tables_match_statsmodels_and_scipy():
    for table in TABLES:
        square = table.reshape(2, 2)
        peer = Table2x2(square)
        assert risk_ratio(table) == pytest.approx((peer.riskratio, *peer.riskratio_confint()))
        assert odds_ratio(table) == pytest.approx((peer.oddsratio, *peer.oddsratio_confint()))
        assert math.exp(log_fisher(table)) == pytest.approx(stats.fisher_exact(square).pvalue)


@pytest.mark.parametrize("cells", WITH_A_ZERO)
def test_an_empty_cell_gives_the_exact_limit_of_the_odds_ratio(cells):
    peer = stats.contingency.odds_ratio(np.reshape(cells, (2, 2)))
    expected = (peer.statistic, *peer.confidence_interval())
    assert odds_ratio(np.array(cells, float)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("cells", "end"), [(WITH_A_ZERO[0], 0), (WITH_A_ZERO[1], 1), (WITH_A_ZERO[2], 0)]
)
def test_an_empty_cell_gives_the_score_limit_of_the_risk_ratio(cells, end):
    a, b, c, d = cells
    peer = confint_proportions_2indep(
        a, a + b, c, c + d, compare="ratio", method="score", correction=False
    )
    found = risk_ratio(np.array(cells, float))
    assert found[1 + end] == pytest.approx(peer[end], rel=1e-4)
    assert found.estimate == (a * (c + d) / (c * (a + b)) if c else math.inf)


@pytest.mark.parametrize("cells", [(5, 5, 0, 0), (0, 0, 5, 5), (0, 5, 0, 5)])
def test_an_empty_margin_says_nothing(cells):
    table = np.array(cells, float)
    assert np.isnan([*risk_ratio(table), *odds_ratio(table), log_fisher(table)]).all()
    assert np.isnan(mantel_haenszel(table[None]).p_value)


def test_fisher_orders_tables_beyond_the_smallest_float():
    strong, stronger = np.array([[9e3, 1e3, 1e3, 9e3], [9.5e3, 5e2, 1e3, 9e3]])
    assert -math.inf < log_fisher(stronger) < log_fisher(strong) < -800


def test_mantel_haenszel_matches_statsmodels():
    for tables in TABLES.reshape(5, 5, 4):
        peer, found = StratifiedTable(list(tables.reshape(-1, 2, 2))), mantel_haenszel(tables)
        odds = peer.oddsratio_pooled, *peer.oddsratio_pooled_confint()
        assert found.odds_ratio == pytest.approx(odds)
        assert found.risk_ratio.estimate == pytest.approx(peer.riskratio_pooled)
        assert found.p_value == pytest.approx(peer.test_null_odds(correction=True).pvalue)


def test_one_stratum_gives_the_crude_ratios():
    found = mantel_haenszel(np.array([TABLES[0], [0, 0, 0, 0], [1, 0, 0, 0]]))
    assert found.risk_ratio == pytest.approx(risk_ratio(TABLES[0]))
    assert found.odds_ratio == pytest.approx(odds_ratio(TABLES[0]))


def test_risk_ratio_limits_cover_the_truth():
    random = np.random.default_rng(2)
    size, risk = np.array([[30, 20], [15, 40]]), np.array([[0.75, 0.25], [0.24, 0.08]])
    ill = random.binomial(size, risk, (1000, 2, 2))
    tables = np.stack([ill, size - ill], axis=3).reshape(-1, 2, 4).astype(float)
    pooled = [mantel_haenszel(each).risk_ratio for each in tables]
    for found in (pooled, [risk_ratio(each[1]) for each in tables]):
        assert 0.93 < np.mean([each.lower < 3 < each.upper for each in found]) < 0.985
