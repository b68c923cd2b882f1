"""Shifts that run off the end of the panel, against the drift that was simulated."""

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat.models.trend.off_panel import BellCurve
from benchmarks.mics import reported


def drifting(seed, start, drift, sd=0.7, panel=(-6, 2), years=8, size=300):
    year = np.repeat(np.arange(years), size)
    mic = reported(np.random.default_rng(seed).normal(start + drift * year, sd), *panel)
    return pl.DataFrame({"year": 2010 + year, "mic": mic})


def part(report, name="wild type"):
    return report["parts"].filter(part=name).row(0, named=True)


@pytest.mark.parametrize("scatter", ["auto", "none"])
@pytest.mark.parametrize(("start", "drift"), [(-6, -0.2), (-7.5, 0.2), (-4.5, -0.5)])
def test_a_wild_type_that_runs_off_the_panel_has_its_true_drift(start, drift, scatter):
    reports = [
        assaystat.trend(drifting(seed, start, drift), ecoff=0.25, scatter=scatter)
        for seed in range(10)
    ]
    found = [part(report) for report in reports]
    assert np.mean([each["change"] for each in found]) == pytest.approx(drift, rel=0.08)
    assert sum(each["lower"] < drift < each["upper"] for each in found) >= 9
    assert all("A bell curve" in report.answer for report in reports)


def test_the_depth_below_the_panel_is_that_of_a_rounded_bell_curve():
    wells = np.ceil(np.random.default_rng(0).normal(-0.8, 1.1, 400_000))
    depth = BellCurve(1.1, 0).depth(np.array([np.mean(wells <= 0)]))[0]
    assert depth == pytest.approx(wells.clip(0).mean() - wells.mean(), abs=0.005)


def test_a_wild_type_on_the_panel_needs_no_bell_curve():
    report = assaystat.trend(drifting(0, -6, -0.2, panel=(-12, 2)), ecoff=0.25)
    assert part(report)["relation"] == "="
    assert "panel's end" not in report.answer


def test_a_wild_type_whose_peak_is_hidden_gives_a_bound():
    report = assaystat.trend(drifting(0, -6.9, -0.1, size=3000), ecoff=0.25)
    found = part(report)
    assert (found["relation"], found["lower"]) == ("<=", None)
    assert -0.1 < found["change"] < found["upper"] < 0
    assert "moved down by at least" in report.answer


def test_a_tail_that_runs_off_the_panel_gives_a_bound():
    data = pl.concat([drifting(0, -4, 0), drifting(1, 1, 0.3)])
    found = part(assaystat.trend(data, ecoff=0.25), "resistant tail")
    assert (found["relation"], found["upper"]) == (">=", None)
    assert 0 < found["lower"] < found["change"] < 0.3


def test_no_shift_is_said_to_hold_only_within_the_panel():
    report = assaystat.trend(drifting(0, -7.2, 0), ecoff=0.25)
    assert "shows no clear shift within the panel" in report.answer
    assert part(report)["unit"] == "dilutions a year, within the panel"


def test_levels_that_lie_off_the_panel_have_their_true_shifts_or_a_bound():
    shifts = {"a": 0, "b": -1, "c": -2, "d": -6}
    true = np.random.default_rng(0).normal(np.repeat([*shifts.values()], 1000) - 5, 0.7)
    data = pl.DataFrame({"region": np.repeat([*shifts], 1000), "mic": reported(true, -6, 2)})
    report = assaystat.trend(data, ecoff=0.25, time="region")
    _, b, c, d = report["levels"]["shift_lower", "shift_upper"].rows()
    assert b[0] < -1 < b[1] < -0.8
    assert c[0] < -2 < c[1] < -1.7
    assert d[0] is None
    assert "by at least" in report.answer
