from pathlib import Path

import numpy as np
import polars as pl
import pytest

import assaystat

CASE = Path(__file__).parents[2] / "cases/trend/changing_serovar_mix.csv"


def mixes(report):
    return report["events"].filter(kind="changed mix")["part"].to_list()


def isolates(seed=0, rise=0.0, effect=0.0, shift=0.0):
    """Eight years in which `second` goes from 15% to 85% of the isolates."""
    random = np.random.default_rng(seed)
    year = np.repeat(np.arange(8), 200)
    second = random.random(len(year)) < 0.15 + 0.1 * year
    resistant = random.logistic(-2.2 + rise * year + effect * second) > 0
    true = random.normal(np.where(resistant, -1, -6 + shift * second), 0.6)
    table = pl.DataFrame({"year": 2015 + year, "mic": 2 ** np.ceil(true)})
    return table, second, resistant, year


def analysed(table, **columns):
    table = table.with_columns(**{k: pl.Series(v) for k, v in columns.items()})
    # A call in unknown words looks like a second species, which would stop the run.
    return assaystat.trend(table, ecoff=0.125, pool_species=True)


def test_the_answer_leads_with_the_serovars():
    report = assaystat.trend(CASE, ecoff=0.06)
    lead = report.notes[0].text
    assert "Salmonella Typhi went from 10% of 100 in 2018 to 80% of 100 in 2023" in lead
    assert "adjust='organism'" in lead
    assert mixes(report) == ["resistant share"]
    held = assaystat.trend(CASE, ecoff=0.06, adjust=["organism"])
    assert held["summary"]["p_value"][0] > 0.05
    assert not mixes(held)


def test_a_screen_does_not_say_that_it_rose():
    cutoffs = pl.DataFrame({"drug": ["CIP"], "value": [0.06]})
    data = pl.read_csv(CASE.read_bytes().replace(b"Typhi", b"Kentucky"))
    report = assaystat.screen(data, cutoffs=cutoffs)
    assert report["summary"]["finding"].to_list() == ["changed mix"]
    assert "Salmonella Kentucky went from 10%" in report["summary"]["what_moved"][0]
    assert mixes(report) == ["resistant share"]
    held = assaystat.screen(data, cutoffs=cutoffs, adjust=["organism"])
    assert held["summary"]["finding"].to_list() == ["no clear change"]


def test_a_column_needs_no_known_header():
    table, second, *_ = isolates(effect=2)
    assert mixes(analysed(table, Tierart=np.where(second, "Pute", "Rind"))) == ["resistant share"]


def test_labs_that_read_differently_move_the_wild_type():
    table, second, *_ = isolates(shift=1)
    assert mixes(analysed(table, lab=1 + second)) == ["wild type"]


def test_each_group_has_its_own_answer():
    tables = [
        table.with_columns(source=pl.Series(np.where(second, "pig", "cow")), area=pl.lit(area))
        for area, (table, second, *_) in {"a": isolates(rise=0.3), "b": isolates(effect=2)}.items()
    ]
    events = assaystat.trend(pl.concat(tables), ecoff=0.125, by=["area"])["events"]
    assert events.filter(kind="changed mix")["area"].to_list() == ["b"]


@pytest.mark.parametrize("seed", range(8))
def test_a_real_trend_is_not_explained_away(seed):
    table, second, resistant, year = isolates(seed, rise=0.25)
    random = np.random.default_rng(seed + 100)
    carrier = resistant & (random.random(len(year)) < 0.1 + 0.12 * year)
    report = analysed(
        table,
        source=np.where(second, "pig", "cow"),
        lab=np.where(year < 4, "old", "new"),
        verdict=np.where(resistant ^ (random.random(len(year)) < 0.01), "bad", "good"),
        marker=np.where(carrier, "alpha", "beta"),
        site=np.where(year < 3, "", np.where(carrier, "a", "b")),
    )
    assert report["summary"]["p_value"][0] < 0.05
    assert not mixes(report)
