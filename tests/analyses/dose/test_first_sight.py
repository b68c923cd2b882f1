"""What a reader meets first: the opening of the answer, and the first chart."""

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat.core.result import Points, Segments

QUICK = {"model": ["log-logistic"], "ec": [50]}
STEEP = pl.DataFrame({"conc": [0.0, 6.25, 12.5, 25, 50, 100], "n": 7, "dead": [0, 0, 0, 0, 7, 7]})


def marks(report, kind):
    chart = next(each for each in report.result.charts if each.name == "reported")
    return [each for each in chart.panels()[0].marks if isinstance(each, kind)]


def opening(report):
    return [note.text for note in report.notes if note.level == "answer" and not note.group]


@pytest.mark.parametrize(("absolute", "level"), [(False, 0.4), (True, 0.5)])
def test_the_bar_of_a_step_stands_at_its_effect(absolute, level):
    sheet = STEEP.with_columns(n=10, dead=pl.Series([2, 2, 2, 2, 10, 10]))
    [bar] = marks(assaystat.dose(sheet, **QUICK, absolute=absolute), Segments)
    assert bar.y0 == pytest.approx(level, abs=0.005)


def test_the_bar_of_a_rising_response_stands_halfway_to_its_ceiling():
    conc = np.repeat([0, 1, 2, 4, 8, 16], 2)
    inhibition = 10 + 90 * conc**2 / (conc**2 + 16) + np.tile([-1, 1], 6)
    report = assaystat.dose(pl.DataFrame({"conc": conc, "inhibition (%)": inhibition}), **QUICK)
    assert marks(report, Segments)[0].y0 == pytest.approx(55, abs=0.5)


def test_a_threshold_below_a_harmless_dose_is_explained():
    assert (
        "(95% limits), since a test of this size could miss some harm at 25."
        in assaystat.dose(STEEP).answer
    )


def test_organisms_kept_singly_are_drawn_as_means():
    alive = [*[1] * kept + [0] * (4 - kept) for kept in (4, 3, 2, 1)]
    sheet = pl.DataFrame({"conc": np.repeat([0, 1, 2, 4], 4), "n": 1, "alive": alive})
    [points] = marks(assaystat.dose(sheet, **QUICK), Points)
    assert points.y == pytest.approx([1, 0.75, 0.5, 0.25])


def test_the_opening_has_the_last_figures_and_the_fate_of_the_solvent_control():
    doses = ["Control", "Solvent control", "1", "2", "4", "8"]
    dead = {"dead 24 h": [0, 0, 0, 2, 6, 12], "dead 48 h": [0, 1, 2, 7, 14, 19]}
    report = assaystat.dose(pl.DataFrame({"conc": doses, "n": 20, **dead}), **QUICK)
    assert opening(report)[0].startswith("time 48 h: Report LC50 = ")
    assert "solvent and plain controls were pooled" in opening(report)[-1]
    assert "solvent control" in report.result.methods


def test_the_opening_has_the_figures_of_each_endpoint():
    sheet = STEEP.with_columns(weight=pl.Series([10.0, 9.6, 8.1, 5.2, 2.4, 1.1]))
    _, dead, weight = opening(assaystat.dose(sheet, **QUICK))
    assert dead.startswith('results for "dead": Report LC50')
    assert weight.startswith('results for "weight": Report EC50')


def test_a_large_effect_at_the_noec_is_warned_of_also_among_many_tests():
    sound, weak = [10] * 8 + [3, 2, 3, 2] + [0] * 4, [10] * 8 + [10, 3, 4, 5] + [0] * 4
    sheet = pl.DataFrame(
        {
            "sample": np.repeat(np.arange(30), 16),
            "conc": np.tile(np.repeat([0, 25, 50, 100], 4), 30),
            "n": 10,
            "alive": sound * 29 + weak,
        }
    )
    options = {**QUICK, "noec": "steel"}
    [warning] = (
        note.text
        for note in assaystat.dose(sheet, by=["sample"], **options).notes
        if note.level == "warning" and not note.group
    )
    assert warning.endswith('observed there, in "sample 29".')
    alone = assaystat.dose(sheet.tail(16), **options)
    assert any("an effect of 45% was observed there" in note.text for note in alone.notes)
