import numpy as np
import polars as pl
import pytest

import assaystat


def isolates(second, resistant=(0.1,) * 8, seed=0):
    """A wild type at 0.016 mg/L, a second peak at 0.25 and resistant isolates at 8."""
    random = np.random.default_rng(seed)
    year = np.repeat(np.arange(8), 200)
    peak = np.where(random.random(len(year)) < np.array(second)[year], -2.5, -6.5)
    peak = np.where(random.random(len(year)) < np.array(resistant)[year], 2.5, peak)
    return pl.DataFrame({"year": 2010 + year, "mic": 2 ** np.ceil(random.normal(peak, 0.55))})


def moved(report):
    return report["parts"].filter(pl.col("p_value") < 0.05)["part"].to_list()


def test_a_growing_second_peak_is_not_creep():
    report = assaystat.trend(isolates(np.linspace(0.02, 0.4, 8)), ecoff=1)
    assert moved(report) == ["second peak"]
    assert "second peak" in report.answer


def test_a_rising_share_does_not_move_the_second_peak():
    report = assaystat.trend(isolates([0.2] * 8, np.linspace(0.05, 0.6, 8)), ecoff=1)
    assert "second peak" in report["parts"]["part"]
    assert moved(report) == ["resistant share"]


@pytest.mark.parametrize("analysis", [assaystat.trend, assaystat.screen])
def test_a_hidden_wild_type_is_cut_in_the_gap(analysis):
    rows = [
        (2010 + at, mic, count)
        for at in range(8)
        for mic, count in {"<=16": 160, "32": 25, "64": 3, ">256": 6 + 6 * at}.items()
    ]
    report = analysis(pl.DataFrame(rows, ["year", "mic", "count"], orient="row"))
    summary = report["summary"].row(0, named=True)
    assert summary["ecoff"] == 256
    assert summary["p_value"] < 0.05
    assert "in the gap between the peaks" in " ".join(report.to_html().split())
