from pathlib import Path

import numpy as np
import polars as pl
import pytest

import assaystat

CASES = Path(__file__).parents[2] / "cases/ecoff"


def mics(counts, first=-4):
    return pl.DataFrame({"mic": 2.0 ** np.arange(first, first + len(counts)), "count": counts})


def said(data, **options):
    return " ".join(str(assaystat.ecoff(data, **options)).split())


def test_one_peak_cannot_show_that_it_is_the_wild_type():
    assert "one peak alone cannot show" in said(CASES / "all_resistant.csv")


def test_two_peaks_well_apart_leave_no_doubt():
    text = said(mics([3, 60, 240, 110, 9, 1, 0, 4, 30, 12, 2]))
    assert "one peak" not in text
    assert "anywhere from" not in text


def test_disks_without_a_zone_are_a_second_peak():
    zones = np.random.default_rng(0).normal(25, 2, 500).round()
    assert "one peak alone" in said(pl.DataFrame({"zone": zones}))
    assert "one peak alone" not in said(pl.DataFrame({"zone": [*zones, *[6.0] * 50]}))


def test_a_second_peak_inside_the_wild_type_gives_a_range():
    data = mics([5, 100, 200, 60, 4, 0, 50, 300, 600, 200, 10])
    options = {"method": "t-mixture", "wild_type_weight": 0.9, "bootstrap": 0}
    end = assaystat.ecoff(data, **options)["summary"]["ecoff"][0]
    text = said(data, **options)
    assert f"to {end:g} mg/L, because a second peak, at 16 mg/L, lies inside" in text


def test_methods_that_differ_give_their_range():
    # No dilution of the first peak holds the tenth that the iterative method starts from.
    data = mics([5, 30, 40, 6, 1, 0, 0, 0, 0, 0, 50, 400, 600, 200, 20], first=-7)
    auto, _, iterative = assaystat.ecoff(data)["methods"]["ecoff"]
    assert f"from {auto:g} to {iterative:g} mg/L, because the methods differ" in said(data)


@pytest.mark.parametrize("method", ["auto", "iterative", "t-mixture"])
@pytest.mark.parametrize(
    "counts",
    [
        {"<=1": 2000, "0.06": 3, "0.125": 12, "0.25": 6, "0.5": 1, "2": 5, ">8": 40},
        {"<=0.5": 900, "1": 8, "2": 14, "4": 5},
        {"0.5": 2, "1": 6, "2": 3, ">8": 900},
        {"<=0.5": 600, "2": 4, "4": 12, "8": 5, ">16": 300},
        {"<=1": 1000, "<=2": 1000, "0.06": 8, "0.125": 20, "0.25": 9},
    ],
)
def test_a_few_resolved_isolates_among_many_censored_give_no_cutoff(counts, method):
    data = pl.DataFrame({"mic": list(counts), "count": list(counts.values())})
    assert assaystat.ecoff(data, method=method)["summary"]["ecoff"][0] is None
