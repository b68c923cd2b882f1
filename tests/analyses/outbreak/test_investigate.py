import numpy as np
import pandas as pd
import polars as pl
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable

from assaystat import InputError
from assaystat.analyses.outbreak.investigate import investigate


def table(result, name):
    return result.as_polars()[name]


def first(result, name):
    return table(result, name).row(0, named=True)


def said(result):
    return " ".join(note.text for note in result.notes)


def counts(*cells):
    columns = {"ill": ["y", "n", "y", "n"], "egg": ["y", "y", "n", "n"], "count": cells}
    return pl.DataFrame(columns)


def timed(**columns):
    return pl.DataFrame(columns).with_columns(ill=pl.lit("yes"))


@pytest.fixture(scope="module")
def picnic(examples):
    return pd.read_csv(examples / "picnic.csv")


@pytest.mark.parametrize(
    ("name", "dish", "ratio"),
    [
        ("oswego", "vanilla.ice.cream", (5.57, 1.94, 16.03)),
        ("stegen_tiramisu", "tira", (18.31, 8.81, 38.04)),
    ],
)
def test_published_risk_ratios(validation, name, dish, ratio):
    top = first(investigate(validation / f"data/outbreak/{name}.csv"), "exposures")
    assert top["exposure"] == dish
    assert (top["risk_ratio"], top["lower"], top["upper"]) == pytest.approx(ratio, abs=0.005)


def test_codes_are_named_until_declared(validation):
    path = validation / "data/outbreak/stegen_tiramisu.csv"
    bare, declared = investigate(path), investigate(path, missing=["9"])
    assert '"9" in "salmon" (4 people, first in row 5)' in said(bare)
    assert "Undeclared" not in said(declared)
    assert table(bare, "exposures").equals(table(declared, "exposures"))


def test_copenhagen(validation):
    result = investigate(validation / "data/outbreak/copenhagen.csv", missing=["9"])
    assert table(result, "outliers").rows() == [(256, 1, 210)]
    assert first(result, "incubation")["n"] == 217  # the times of 9 h are not codes
    assert table(result, "exposures")["exposure"][:2].to_list() == ["pasta", "veal"]
    assert "11 who did not attend" in said(result)
    assert "No column says who was ill" in said(result)


def test_thai_portions(validation):
    result = investigate(validation / "data/outbreak/thai_eclair.csv")
    assert first(result, "exposures")["exposure"] == "eclair"
    assert '"80", "90" in "eclair"' in said(result)
    assert first(result, "exposure_window")["earliest"] == "1990-08-25 11:00"


def test_the_example_against_pandas(picnic):
    result = investigate(picnic)
    came = picnic[picnic.attended == "yes"]
    cases = came[came.ill == "yes"]
    risks = (came.ill == "yes").groupby(came.egg_salad).mean()
    hours = (pd.to_datetime(cases.onset) - pd.to_datetime(cases.meal_time)) / pd.Timedelta("1h")
    assert first(result, "exposures")["risk_ratio"] == pytest.approx(risks["yes"] / risks["no"])
    assert first(result, "summary")["n"] == len(came) < len(picnic)
    assert first(result, "incubation")["mean"] == pytest.approx(hours.mean())
    assert first(result, "symptoms")["percent"] == pytest.approx(
        100 * (cases.vomiting == "yes").mean()
    )
    assert table(result, "epidemic_curve")["cases"].sum() == len(cases)
    assert first(result, "ranking")["agent"] == "Staphylococcus aureus"
    assert 'link of "bread_rolls" to illness is explained by "egg_salad"' in said(result)
    assert all(chart.panels() for chart in result.result.charts)


def test_stratify(picnic):
    came = picnic[picnic.attended == "yes"]
    tables = [
        pd.crosstab(each.egg_salad, each.ill).to_numpy() for _, each in came.groupby("age_group")
    ]
    found = first(investigate(picnic, stratify=["age_group"]), "stratified")
    assert found["odds_ratio"] == pytest.approx(StratifiedTable(tables).oddsratio_pooled)


def test_cases_from_onset_match_the_ill_column(picnic):
    found = table(investigate(picnic.drop(columns="ill")), "exposures")
    assert found.equals(table(investigate(picnic), "exposures"))


def test_a_wrong_date_does_not_reach_the_prediction(picnic):
    at = picnic.onset.first_valid_index()
    wrong, without = picnic.copy(), picnic.copy()
    wrong.loc[at, "onset"], without.loc[at, "onset"] = "2025-06-15 22:00", None
    result = investigate(wrong)
    assert f"(row {at + 1})" in said(result)
    for name in ("ranking", "epidemic_curve"):
        assert table(result, name).equals(table(investigate(without), name))


def test_ordinary_incubation_times_are_seldom_flagged():
    hours = 20 * np.exp(np.log(1.7) * np.random.default_rng(0).normal(size=600))
    result = investigate(timed(incubation_h=hours, outbreak=np.arange(600) // 20), by=["outbreak"])
    assert len(table(result, "outliers")) <= 6


@pytest.mark.parametrize(
    ("columns", "options", "mean"),
    [
        ({"meal": ["22:00", "23:30"], "onset": ["1:00", "4:30"]}, {}, 4),
        ({"meal": ["31 Dec 22:00"] * 2, "onset": ["31 Dec 23:00", "1 Jan 3:00"]}, {}, 3),
        ({"onset": ["2024-06-17 6:00", "2024-06-17 8:00"]}, {"served": "2024-06-15 19:00"}, 36),
        ({"meal": ["19:00"] * 2, "onset": ["2024-06-17 7:00"] * 2}, {"served": "2024-06-15"}, 36),
        (
            {"onset": ["2024-06-18", "2024-06-19"]},
            {"served": "2024-06-15"},
            pytest.approx(84, abs=1),
        ),
        ({"onset": ["2024-06-15", "2024-06-16"]}, {"served": "2024-06-15"}, None),
        ({"onset": ["2024-06-17 1:00", "2024-06-17 13:00"]}, {"served": "19:00"}, None),
        ({"meal": [45458.75] * 2, "onset": [45458.875, 45459.0]}, {}, 4.5),
        ({"Incubation (days)": [2, 3]}, {}, 60),
        ({"incubation": [2, 3]}, {"incubation_unit": "days"}, 60),
        ({"incubation": ["90 min", "2.5h"]}, {}, 2),
    ],
)
def test_incubation(columns, options, mean):
    assert first(investigate(timed(**columns), **options), "summary")["mean_incubation"] == mean


def test_the_window_is_counted_back_from_the_onsets():
    result = investigate(timed(onset=["2024-06-17 11:00", "2024-06-17 13:00"]))
    # 36.9 h, give or take 1.96 x 5.6 h, before noon.
    norovirus = ("if Norovirus", "2024-06-15 12:00", "2024-06-16 11:00")
    assert norovirus in table(result, "exposure_window").rows()


def test_an_empty_cell_gives_a_bound():
    result = investigate(counts(12, 5, 0, 9))
    top = first(result, "exposures")
    assert (top["relation"], top["risk_ratio"], top["upper"]) == ("+inf", None, None)
    assert f"risk ratio infinite (at least {top['lower']:.2f})" in said(result)


def test_a_protective_food_is_not_blamed():
    assert "No dish stands out" in investigate(counts(2, 20, 20, 2)).notes[0].text


def test_case_control_gives_odds_and_no_risks():
    named = counts(20, 10, 5, 30).with_columns(ill=pl.Series(["Case", "Control"] * 2))
    for result in (investigate(named), investigate(counts(20, 10, 5, 30), design="case-control")):
        found = table(result, "exposures")
        assert (found.columns[5], found[0, 5], found[0, "risk_ratio"]) == ("odds_ratio", 12, None)
        assert "odds ratio 12.00" in result.notes[0].text


def test_a_coding_of_one_and_two_must_be_declared(picnic):
    coded = picnic.replace({"yes": "1", "no": "2"})
    with pytest.raises(InputError, match='"2" is neither yes nor no'):
        investigate(coded)
    expected = table(investigate(picnic), "exposures")
    assert table(investigate(coded, no=["2"]), "exposures").equals(expected)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (pl.DataFrame({"egg": ["y", "n"]}), {}, "ill="),
        (counts(0, 5, 0, 5), {}, "no cases"),
        (counts(10**7, 5, 1, 5), {}, "1,000,000 people"),
        (counts(1, 1, 1, 1), {"served": "lunch"}, "served="),
        (counts(1, 1, 1, 1), {"stratify": ["sex"]}, "stratify="),
        (timed(incubation=[2, 3]), {}, "incubation_unit="),
        (timed(fever=["x", ""], vomiting=["x", "x"]), {}, "no='blank'"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(InputError, match=message):
        investigate(data, **options)
