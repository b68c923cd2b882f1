"""Daily young give the same totals in every layout, with a guideline and without."""

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat import InputError

DOSES, DAYS = np.repeat([0, 1, 3, 10], 5), [9, 12, 15]
DAILY = np.random.default_rng(1).poisson(20 / (1 + DOSES[:, None] / 3), (len(DOSES), len(DAYS)))
RUNNING = DAILY.cumsum(axis=1)


def long(counts, header="young"):
    days = enumerate(DAYS)
    keys = {"conc": DOSES, "parent": np.tile(range(1, 6), 4)}
    return pl.concat(
        pl.DataFrame(keys | {header: counts[:, at]}).with_columns(day=day) for at, day in days
    )


def wide(counts, header="young"):
    columns = {f"{header} day {day}": counts[:, at] for at, day in enumerate(DAYS)}
    return pl.DataFrame({"conc": DOSES, "parent": np.tile(range(1, 6), 4)} | columns)


@pytest.mark.parametrize("guideline", [None, "211"])
@pytest.mark.parametrize("layout", [long, wide])
def test_new_young_and_running_totals(layout, guideline):
    def means(sheet, **options):
        report = assaystat.dose(sheet, guideline=guideline, model=["log-logistic"], **options)
        return report["doses"]["mean"].to_list()

    def by_hand(counts):
        return pytest.approx(counts.sum(axis=1).reshape(4, 5).mean(axis=1).tolist())

    assert means(layout(DAILY)) == by_hand(DAILY)
    assert means(layout(RUNNING)) == by_hand(DAILY)
    assert means(layout(RUNNING), cells="response") == by_hand(RUNNING)
    slipped = RUNNING.copy()
    slipped[0, 1] = 4
    with pytest.raises(InputError, match="hardly ever fall"):
        means(layout(slipped))
    assert means(layout(slipped, "cumulative young")) == by_hand(DAILY)


def test_animals_that_are_species_are_not_pooled():
    animals = np.tile(["rat", "mouse", "vole", "shrew", "hare"], 4)
    sheet = pl.DataFrame({"conc": DOSES, "animal": animals, "young": RUNNING[:, -1]})
    with pytest.raises(InputError, match="divides the rows"):
        assaystat.dose(sheet)


def test_a_dose_in_another_unit_than_its_header_is_refused():
    sheet = pl.DataFrame({"conc (mg/L)": ["0", "500 ug/L", "1", "3"], "young": [60, 50, 30, 5]})
    with pytest.raises(InputError, match="mixes units"):
        assaystat.dose(sheet)


def test_a_parents_death_is_refused_with_the_option_that_reads_it():
    data = pl.DataFrame({"conc": [0, 0, 1, 1, 3, 3], "young": ["20", "22", "18", "X", "5", "7"]})
    with pytest.raises(assaystat.InputError, match="parent that died, give guideline="):
        assaystat.dose(data)
