"""Short seeded simulations. The full-size ones are in benchmarks/accuracy."""

import numpy as np
import polars as pl

import assaystat

MICS = np.array(["<=2", "4", "8", "16", "32", "64", ">64"])
SHARES = np.array([0.03, 0.65, 0.16, 0.02, 0.02, 0.03, 0.09])


def test_a_panel_change_raises_no_false_alarms():
    random = np.random.default_rng(0)
    alarms = 0
    for _ in range(300):
        year, well = random.integers(2010, 2020, 1000), random.choice(7, 1000, p=SHARES)
        mic = np.where((year < 2014) & (well <= 4), "<=32", MICS[well])
        data = pl.DataFrame({"year": year, "mic": mic})
        report = assaystat.trend(data, ecoff=32, scatter="none")
        alarms += report["summary"]["p_value"][0] < 0.05
    assert 6 <= alarms <= 26  # 99% of binomial(300, 0.05)


def test_cluster_intervals_cover_when_labs_have_trends_of_their_own():
    random = np.random.default_rng(0)
    lab, year = np.divmod(np.arange(80), 10)
    covered = 0
    for _ in range(200):
        logit = -1 + random.normal(0, 0.15, 8)[lab] * (year - 4.5)
        resistant = random.binomial(40, 1 / (1 + np.exp(-logit)))
        data = pl.DataFrame(
            {"lab": lab, "year": 2010 + year, "<=1": 40 - resistant, ">1": resistant}
        )
        data = data.unpivot(index=["lab", "year"], variable_name="mic", value_name="count")
        slope = assaystat.trend(data, ecoff=1, cluster="lab", model="0/sign")["estimates"][0]
        covered += slope["lower"][0] < 0 < slope["upper"][0]
    assert 181 <= covered <= 198
