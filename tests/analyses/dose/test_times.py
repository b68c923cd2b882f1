"""Records over time give what the tables that one would make from them by hand give."""

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat import InputError

QUICK = {"model": ["log-logistic"], "ec": [10, 50]}
DAYS = (0, 1, 4, 7, 10)
FIGURES = ["estimate", "lower", "upper"]


def records(seed=1):
    """Nothing dies on day 1, and the top dose is empty well before the end."""
    random, rows = np.random.default_rng(seed), []
    for conc in (0, 1, 2, 4, 8, 32):
        for jar, exposed in zip("ABC", (10, 9, 11), strict=True):
            alive = exposed
            for day in DAYS:
                if day > 1:
                    alive = random.binomial(alive, 1 / (1 + (conc / 6) ** 3))
                young = random.poisson(8 * alive / (1 + conc**2 / 4)) * (day > 1)
                rows.append((conc, jar, day, exposed, alive, young))
    return pl.DataFrame(rows, ["conc", "jar", "day", "n", "alive", "young"], orient="row")


RECORDS = records()
SURVIVAL = RECORDS.drop("young")


def figures(data, **options):
    return assaystat.dose(data, **QUICK, **options)["reported"]


def alike(one, other):
    assert len(one) == len(other) > 0
    np.testing.assert_allclose(one[FIGURES].to_numpy(), other[FIGURES].to_numpy(), rtol=1e-5)


def answer(report):
    return [note.text for note in report.notes if note.level == "answer"]


@pytest.fixture(scope="module")
def by_hand():
    return figures(SURVIVAL.filter(pl.col("day") > 0), by=["day"])


def across(column, header):
    table = SURVIVAL.with_columns(dead=pl.col("n") - pl.col("alive"))
    wide = table.pivot("day", index=["conc", "jar", "n"], values=column)
    return wide.rename({str(day): header.format(day) for day in DAYS})


EMPTY_BEFORE = (pl.col("alive").shift().over("conc", "jar") == 0).fill_null(False)
SHEETS = {
    "a total": SURVIVAL,
    "day 0, shuffled": SURVIVAL.drop("n").sample(fraction=1, shuffle=True, seed=1),
    "no names of vessels": SURVIVAL.drop("n", "jar"),
    "deaths": SURVIVAL.with_columns(dead=pl.col("n") - pl.col("alive")).drop("alive"),
    "an unnamed count": SURVIVAL.rename({"alive": "number"}),
    "records that end": SURVIVAL.filter(~EMPTY_BEFORE).drop("n"),
    "records left blank": SURVIVAL.with_columns(alive=pl.when(~EMPTY_BEFORE).then("alive")),
    "survivors across": across("alive", "day {}").drop("n"),
    "deaths across": across("dead", "{} d"),
    "named across": across("dead", "Dead_day_{}"),
    "named across from day 0": across("alive", "alive d{}").drop("n"),
}


@pytest.mark.parametrize("name", SHEETS)
def test_every_layout_gives_each_days_figures(name, by_hand):
    assert SURVIVAL.select(EMPTY_BEFORE.any()).item()
    alike(figures(SHEETS[name]), by_hand)


def test_one_chosen_day_has_its_total_and_its_emptied_vessels(by_hand):
    alike(figures(SHEETS["records that end"], where=["day=10"]), by_hand.filter(day="10"))


def test_the_answer_is_the_last_days_and_the_table_has_them_all(by_hand):
    report = assaystat.dose(SURVIVAL.drop("n"), **QUICK)
    assert {note.group for note in report.notes} == {""}
    assert answer(report)[0].startswith("day 10: Report LC50")
    assert "At day 1, the LC50 was above the highest concentration." in answer(report)
    assert report["over_time"]["day"].to_list() == ["10", "7", "4", "1"]
    alike(report["over_time"], by_hand.filter(quantity="EC50").reverse())


@pytest.mark.parametrize("last", [7, 10])
@pytest.mark.parametrize("running", [False, True])
def test_young_are_summed_up_to_the_last_day(last, running):
    sums = RECORDS.filter(pl.col("day") <= last).group_by("conc", "jar").agg(pl.sum("young"))
    so_far = RECORDS.with_columns(pl.col("young").cum_sum().over("conc", "jar"))
    where = ["day=7"] if last == 7 else []
    report = assaystat.dose((so_far if running else RECORDS).drop("n"), where=where, **QUICK)
    alike(report["reported"].filter(outcome="young"), figures(sums))
    assert answer(report)[0].startswith('The most sensitive endpoint is "young"')


def test_a_count_of_young_that_is_no_number_is_not_summed_away():
    young = RECORDS["young"].cast(pl.String).scatter(2, "lots")
    report = assaystat.dose(RECORDS.with_columns(young), **QUICK)
    assert any('"lots" is not a number' in note.text for note in report.notes)


def test_each_chemical_has_its_own_last_day_and_weight_only_that_one(by_hand):
    weighed = pl.when(pl.col("day") == pl.col("day").max()).then(9.5 - pl.col("conc").sqrt())
    both = pl.concat(
        own.with_columns(chemical=pl.lit(name), weight=weighed + pl.col("n") / 10)
        for name, own in (("a", SURVIVAL), ("b", SURVIVAL.filter(pl.col("day") < 10)))
    )
    report = assaystat.dose(both.drop("n"), by=["chemical"], **QUICK)
    weights = report["results"].filter(outcome="weight")
    assert weights.select("chemical", "day").rows() == [("a", "10"), ("b", "7")]
    alike(report["reported"].filter(chemical="a", outcome="alive"), by_hand)
    assert not any("Not analysed" in note.text for note in report.notes)


def test_each_days_new_deaths_are_refused():
    daily = SURVIVAL.with_columns(dead=-pl.col("alive").diff().over("conc", "jar").fill_null(0))
    with pytest.raises(InputError, match="only the new cases"):
        figures(daily.drop("alive"))


def test_cadmium_ends_as_its_final_counts(validation):
    folder = validation / "data/dose"
    daily = figures(folder / "cadmium2.csv").filter(time="56", outcome="Nsurv")
    alike(daily, figures(folder / "cadmium2_final.csv"))


def test_a_total_is_known_by_its_values_but_a_temperature_is_none():
    table = pl.DataFrame({"conc": [0, 1, 2, 4, 8], "dead": [0, 1, 3, 5, 6], "temp": 20})
    alike(figures(table.with_columns(Fish=7)), figures(table, total="7"))
    alike(figures(table.with_columns(Tiere=6)), figures(table, total="6"))
    with pytest.raises(InputError, match="how many organisms"):
        figures(table)


def test_no_bound_on_the_ec10_lies_above_the_ec50(validation):
    report = assaystat.dose(validation / "data/dose/earthworms.csv", alive="number")
    ec10 = report["reported"].row(by_predicate=pl.col("quantity") == "EC10", named=True)
    assert ec10["relation"] == "not estimable"
    assert ec10["lower"] < ec10["extrapolated"] < 0.19 < ec10["upper"]


def test_a_bound_at_its_limit_is_not_called_above_the_highest_concentration():
    dead = {"a": [0, 0, 0, 0], "b": [0, 0, 2, 9], "c": [0, 5, 15, 20], "d": [0, 4, 12, 19]}
    table = pl.concat(
        pl.DataFrame({"test": name, "conc": [0, 1, 2, 4], "dead": own, "n": 20})
        for name, own in dead.items()
    )
    expected = "above the highest concentration in 1 test and known only by a 95% limit in 1 test"
    assert expected in " ".join(answer(assaystat.dose(table, by=["test"], **QUICK)))


def test_potencies_and_distributions_take_the_last_day():
    table = pl.concat(
        SURVIVAL.filter(pl.col("day") <= (10 if times < 3 else 7)).with_columns(
            pl.col("conc") * times, species=pl.lit(f"s{times}")
        )
        for times in range(1, 7)
    )
    two = assaystat.dose(table.filter(pl.col("species") < "s3"), compare="species", **QUICK)
    assert set(two["potency"]["day"]) == {"10"}
    results = assaystat.dose(table, by=["species"], **QUICK)["results"]
    last = results.unique("species", keep="last").drop("day")
    assert answer(assaystat.ssd(results)) == answer(assaystat.ssd(last))
