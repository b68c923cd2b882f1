"""Every analysis counts the same isolates."""

import datetime

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat.core.errors import InputError
from assaystat.tables.surveillance.selection import first_isolates


def hospital(n=400):
    """Two species, returning patients, and a year beside dates that are not in order."""
    rng = np.random.default_rng(1)
    days = [datetime.date(2019, 1, 1) + datetime.timedelta(int(d)) for d in rng.choice(1400, n)]
    return pl.DataFrame(
        {
            "isolate_id": [f"i{each}" for each in range(n)],
            "patient_id": [f"p{each}" for each in rng.choice(60, n)],
            "organism": rng.choice(["Escherichia coli", "Klebsiella pneumoniae"], n),
            "year": [day.year for day in days],
            "collection_date": [day.isoformat() for day in days],
            "CIP": rng.choice(["<=0.25", "0.5", "1", "2", ">4"], n, p=[0.2, 0.4, 0.2, 0.05, 0.15]),
            "GEN": rng.choice(["<=0.25", "0.5", "1", ">4", ""], n),
        }
    )


def by_hand(frame, episode):
    opened, kept = {}, []
    for row in frame.sort("collection_date", maintain_order=True).to_dicts():
        key = row["patient_id"], row["organism"], None if episode else row["year"]
        day = datetime.date.fromisoformat(row["collection_date"])
        if key not in opened or (episode and (day - opened[key]).days >= episode):
            opened[key] = day
            kept.append(row)
    return pl.DataFrame(kept)


def used(report):
    return next(note.used for note in report.result.notes if hasattr(note, "used"))


def long(frame):
    cells = frame.unpivot(["CIP", "GEN"], index=frame.columns[:5], variable_name="drug")
    return cells.rename({"value": "MIC"}).filter(pl.col("MIC") != "")


@pytest.mark.parametrize("shape", [lambda frame: frame, long])
@pytest.mark.parametrize("episode", [None, 90])
def test_every_analysis_keeps_the_same_first_isolates(shape, episode):
    frame = hospital()
    wanted = by_hand(frame, episode).filter(pl.col("GEN") != "", organism="Escherichia coli")
    data = shape(pl.concat([frame, frame.head(50)]))
    options = {"first_isolate": True, "episode": episode, "drug": "GEN"}
    one = options | {"where": "organism=Escherichia coli"}
    assert used(assaystat.trend(data, ecoff=1, **one)) == len(wanted)
    assert used(assaystat.regress(data, **one)) == len(wanted)
    assert used(assaystat.ecoff(data, bootstrap=0, **one)) == len(wanted)
    cutoffs = pl.DataFrame({"drug": ["GEN"], "value": [1]})
    for analysis, table in ((assaystat.screen, "summary"), (assaystat.antibiogram, None)):
        found = analysis(data, cutoffs=cutoffs, **options).tables[table or "susceptibility"]
        row = found.filter(species="Escherichia coli").row(0, named=True)
        assert (row["n"], row["resistant"]) == (len(wanted), (wanted["GEN"] == ">4").sum())


def test_only_exact_repeats_with_an_id_count_once():
    frame = hospital(100).drop("patient_id", "organism")
    unnamed = frame.head(3).with_columns(isolate_id=pl.lit(""))
    retested = frame.head(5).with_columns(GEN=pl.lit("2"))
    data = pl.concat([frame, frame.head(20), unnamed, unnamed, retested])
    assert used(assaystat.regress(data, drug="CIP")) == 111
    assert used(assaystat.regress(data, drug="CIP", keep_repeats=True)) == 131
    assert used(assaystat.regress(data.drop("isolate_id"), drug="CIP")) == 131


def test_a_strain_that_is_tested_again_and_again_is_no_repeat():
    data = pl.DataFrame({"strain": ["ATCC 25922"] * 40, "MIC": [0.5, 1, 1, 2] * 10})
    assert used(assaystat.regress(data)) == 40


def test_an_episode_runs_from_its_first_isolate():
    day, ones = np.array([0.0, 20, 29, 30, 59, 60]), np.ones(6, int)
    kept = first_isolates(ones, [], day, np.arange(1, 7), ones, 30)
    assert day[kept].tolist() == [0, 30, 60]


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["2020", "2021"], "needs the day"),
        (["01/02/2020", "03/04/2020"], "day_first"),
        (["2020-01-05", ""], "no readable day"),
    ],
)
def test_an_episode_needs_plain_days(dates, message):
    data = pl.DataFrame({"patient": ["a", "a"], "date": dates, "MIC": ["1", "2"]})
    with pytest.raises(InputError, match=message):
        assaystat.regress(data, episode=30)


@pytest.mark.parametrize("kind", [pl.Int64, pl.Float64])
def test_patients_are_told_apart_in_a_long_frame_whatever_their_numbers_type(kind):
    patients = pl.Series([*range(3000), *range(1000), None, None]).cast(kind)
    frame = pl.DataFrame({"patient": patients, "date": "2020-01-05", "mic": ["1", "2", "4"] * 1334})
    assert used(assaystat.regress(frame, first_isolate=True)) == 3002
