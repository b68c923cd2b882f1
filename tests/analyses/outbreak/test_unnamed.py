"""Each question about a column under an unknown header can be answered either way."""

import polars as pl
import pytest

from assaystat import InputError, outbreak, screen


def asked(command, *data, **options):
    with pytest.raises(InputError) as refusal:
        command(*data, **options)
    return refusal.value.option


def test_an_unknown_column_of_shares_is_a_symptom_or_is_waived(examples):
    clean = pl.read_csv(examples / "outbreaks_simulated.csv").head(3)
    table = clean.rename({"fever": "Fieber"})
    assert asked(outbreak.predict, table) == asked(outbreak.train, table) == "fever"
    named, waived = (outbreak.predict(table, fever=each)["ranking"] for each in ("Fieber", "none"))
    assert named.equals(outbreak.predict(clean)["ranking"])
    assert waived.equals(outbreak.predict(clean.rename({"fever": "nausea"}))["ranking"])


def test_an_unknown_column_of_times_is_the_onset_or_is_ignored(examples):
    clean = pl.read_csv(examples / "picnic.csv")
    table = clean.rename({"onset": "Beginn"})
    assert asked(outbreak.investigate, table) == "onset"
    assert outbreak.investigate(table, onset="Beginn").answer == outbreak.investigate(clean).answer
    ignored = outbreak.investigate(table, ignore="Beginn")
    assert ignored.answer == outbreak.investigate(clean.drop("onset")).answer


def test_numbers_beside_the_ill_alone_may_be_incubation_times():
    table = pl.DataFrame(
        {"ill": [1] * 5 + [0] * 5, "ham": [1] * 6 + [0] * 4, "Std": [2, 3, 4, 6, 9] + [None] * 5}
    )
    assert asked(outbreak.investigate, table) == "incubation"


def test_a_screen_can_pool_the_years_under_an_unknown_header():
    table = pl.DataFrame({"Rok": [2020, 2021] * 20, "Gentamicin": ["0.5", "1", "1", "2"] * 10})
    assert asked(screen, table) == "time"
    assert screen(table, time="none")["summary"].equals(screen(table.drop("Rok"))["summary"])
