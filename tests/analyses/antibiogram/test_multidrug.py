import numpy as np
import pandas as pd
import polars as pl
import pytest

import assaystat

DRUGS = ["Ampicillin", "Ciprofloxacin", "Tetracycline", "Gentamicin", "Streptomycin"]
MICS = {"S": "<=1", "R": ">32", "?": "<=16", "-": None}


def wide(profiles, drugs=DRUGS):
    """A letter for each drug of each isolate."""
    return pl.DataFrame(
        {drug: [MICS[each[at]] for each in profiles] for at, drug in enumerate(drugs)},
        schema=dict.fromkeys(drugs, pl.String),
    )


def long(frame):
    frame = frame.with_columns(pl.format("A{}", pl.int_range(pl.len())).alias("isolate id"))
    index = [each for each in frame.columns if each not in DRUGS]
    return frame.unpivot(index=index, variable_name="drug", value_name="MIC").drop_nulls("MIC")


def report(frame, drugs=DRUGS, **options):
    cutoffs = pl.DataFrame({"drug": drugs, "value": [4] * len(drugs)})
    return assaystat.antibiogram(frame, cutoffs=cutoffs, **options).as_polars()


def counts(found):
    return found["multidrug"].select("n", "isolates", "undetermined").rows()


def said(found):
    return " ".join(note.text for note in found.notes)


MIXED = (
    ["SSSSS"] * 10 + ["RRRSS"] * 4 + ["RSSRR"] * 3 + ["RR?SS", "RR-SS", "SS?SS", "SS-SS", "RR---"]
)


@pytest.mark.parametrize("shape", [lambda frame: frame, long])
def test_classes_are_counted_and_open_ones_make_a_range(shape):
    found = report(shape(wide(MIXED)))
    assert counts(found) == [(21, 4, 2), (21, 10, 2)]
    assert "19% to 29% are non-wild type to 3 or more classes" in found.answer
    assert "48% to 57% are fully wild type" in found.answer
    assert "1 isolate tested for fewer than 3 classes" in said(found)
    assert found["resistance_patterns"].select("pattern", "isolates", "incomplete").rows() == [
        ("penicillins + quinolones + tetracyclines", 4, 0),
        ("aminoglycosides + penicillins", 3, 0),
        ("penicillins + quinolones", 2, 2),
    ]
    pair = found["co_resistance"].filter(drug="ampicillin", other_drug="tetracycline")
    assert pair.select("n", "resistant", "both").rows() == [(17, 7, 4)]


def test_a_count_of_whole_profiles_stands_for_its_isolates():
    frame = wide(["SSSSS", "RRRSS"]).with_columns(count=pl.Series([30, 12]))
    assert counts(report(frame, count="count")) == [(42, 12, 0), (42, 30, 0)]


def test_results_that_cannot_be_tied_to_isolates_give_the_reason():
    unnamed = long(wide(MIXED)).drop("isolate id")
    assert "No column says which rows belong to one isolate" in said(report(unnamed))
    counted = report(unnamed.group_by("drug", "MIC").len("count"))
    assert "Counts for each drug do not say" in said(counted)
    assert "multidrug" not in counted.tables


def test_two_isolates_under_one_id_are_not_added_up():
    frame = long(wide(["RRSSS", "SSRRS", *["SSSSS"] * 5]))
    found = report(frame.with_columns(pl.col("isolate id").replace("A1", "A0")))
    assert counts(found) == [(5, 0, 0), (5, 5, 0)]
    assert "1 id with two different calls" in said(found)


def test_a_drug_of_unknown_class_is_named_and_not_counted():
    drugs = [*DRUGS[:4], "Compound7 MIC"]
    found = report(wide(["RRSSR"] * 3 + ["SSSSS"] * 3, drugs), [*DRUGS[:4], "Compound7"])
    assert counts(found)[0] == (6, 0, 0)
    assert '"Compound7" of unknown class' in said(found)


def test_a_drug_that_a_whole_species_resists_is_left_out_for_it_alone():
    frame = wide(["RSSSS"] * 30 + ["RRRSS"] * 10 + ["SSSSS"] * 30 + ["RRRSS"] * 10)
    species = np.repeat(["Klebsiella pneumoniae", "Escherichia coli"], 40)
    found = report(frame.with_columns(species=species))
    rows = found["multidrug"].sort("species", maintain_order=True)
    assert rows["isolates"].to_list() == [10, 30, 0, 30]
    assert "leaves out ampicillin" in found.answer
    assert "otherwise the first share is 25%" in found.answer


def test_a_link_between_classes_is_named_only_beyond_chance():
    linked = report(wide(["RSRSS"] * 15 + ["RSSSS"] * 5 + ["SSRSS"] * 8 + ["SSSSS"] * 72)).answer
    assert "Of 20 isolates non-wild type to ampicillin, 75% are also" in linked
    assert "to tetracycline, against 10% of the rest" in linked
    assert "No two drugs of different classes" in report(yearly(0)[0].drop(DRUGS[4])).answer


def test_groups_are_counted_apart():
    frame = wide(["RRRSS"] * 2 + ["SSSSS"] * 5).with_columns(ward=pl.Series([*"aaabbbb"]))
    rows = report(frame, by=["ward"])["multidrug"].filter(outcome="multidrug").sort("ward")
    assert rows.select("ward", "n", "isolates").rows() == [("a", 3, 2), ("b", 4, 0)]


def yearly(slope):
    """Streptomycin joins its class halfway."""
    random, year = np.random.default_rng(0), np.repeat(np.arange(2010, 2020), 300)
    chance = 1 / (1 + np.exp(1 - slope * (year - 2015)))
    letters = np.where(random.random((len(year), 5)) < chance[:, None], "R", "S")
    letters[:, 4] = np.where(year < 2015, "-", np.where(random.random(len(year)) < 0.8, "R", "S"))
    return wide(letters).with_columns(year=year), (letters[:, :4] == "R").sum(axis=1), year


def test_a_drug_added_to_the_panel_fakes_no_trend():
    frame, classes, year = yearly(0)
    found = report(frame)
    assert found["multidrug_trend"]["p_value"].min() > 0.2
    assert "streptomycin" not in found["multidrug_trend"]["drugs"][0]
    periods = found["multidrug_periods"]
    assert periods["multidrug"].to_list() == np.bincount(year - 2010, classes >= 3).tolist()
    assert periods["fully_susceptible"].to_list() == np.bincount(year - 2010, classes == 0).tolist()


def test_one_year_without_a_drug_costs_the_year_and_not_the_drug():
    gap = pl.when(pl.col("year") != 2013).then("Tetracycline")
    found = report(yearly(0)[0].with_columns(gap))
    assert "tetracycline" in found["multidrug_trend"]["drugs"][0]
    assert {*map(str, range(2010, 2020))} - {*found["multidrug_periods"]["period"]} == {"2013"}


def test_a_revised_breakpoint_fakes_no_trend():
    frame = yearly(0)[0].with_columns(Streptomycin=pl.Series(["8", "<=1"] * 1500))
    strict = (pl.col("year") >= 2015) & (pl.col("Streptomycin") == "8")
    resistant = {drug: pl.col(drug) == ">32" for drug in DRUGS[:4]} | {"Streptomycin": strict}
    calls = {
        f"{drug} interpretation": pl.when(chosen).then(pl.lit("R")).otherwise(pl.lit("S"))
        for drug, chosen in resistant.items()
    }
    found = assaystat.antibiogram(frame.with_columns(**calls)).as_polars()
    assert "seems to have been revised" in said(found)
    assert found["multidrug_trend"]["p_value"].min() > 0.2


def test_a_true_trend_has_the_slope_of_the_log_odds():
    found = report(yearly(0.15)[0])
    periods, trend = found["multidrug_periods"], found["multidrug_trend"]
    for row, name in enumerate(["multidrug", "fully_susceptible"]):
        x = periods[name].to_numpy()
        slope = np.polyfit(range(10), np.log(x / (300 - x)), 1, w=np.sqrt(x * (300 - x)))[0]
        assert np.log(trend["odds_ratio"][row]) == pytest.approx(slope, abs=0.03)
    assert "3 or more classes rose" in found.answer
    assert "fully wild type fell" in found.answer
    assert "Multidrug resistance over time" in found.to_html()


def test_a_report_with_no_resistance_is_written():
    found = report(wide(["SSSSS"] * 40).with_columns(year=np.repeat([2020, 2021], 20)))
    assert "stayed at 0%" in found.answer
    assert "Multidrug resistance" in found.to_html()


def test_a_long_narms_table_matches_a_count_by_id(validation):
    path = validation / "data/mic/narms_fda_retail_beef_long.csv"
    cutoffs = {"AMP": 8, "CHL": 16, "TET": 8, "NAL": 16}
    table = pd.read_csv(path).query("Drugcode in @cutoffs").dropna(subset="MIC")
    edge = table.Drugcode.map(cutoffs)
    table["over"] = table.MIC.gt(edge) | (table.MIC.eq(edge) & (table.MIC_SIGN == ">"))
    by_class = table.groupby(["ID", "Year", "Drugcode"])
    resisted = by_class.over.any().groupby(["ID", "Year"]).sum()
    given = pl.DataFrame({"drug": [*cutoffs], "value": [*map(float, cutoffs.values())]})
    found = assaystat.antibiogram(path, cutoffs=given, drug=[*cutoffs]).as_polars()
    (n, multidrug, _), (_, susceptible, undetermined) = counts(found)
    assert (n, multidrug) == (len(resisted), (resisted >= 3).sum())
    assert susceptible + undetermined == (resisted == 0).sum()


def test_narms_matches_a_count_of_its_own_calls(validation):
    path = validation / "data/mic/narms_now_ecoli_ccby.csv"
    classes = {
        "aminoglycosides": "AMI GEN KAN STR",
        "penicillins": "AMP",
        "monobactams": "ATM",
        "inhibitors": "AUG PTZ",
        "cephalosporins": "AXO CAZ CEP CEQ CTX FEP FOX TIO",
        "macrolides": "AZM",
        "phenicols": "CHL",
        "quinolones": "CIP NAL",
        "polymyxins": "COL",
        "folate": "COT FIS SMX",
        "carbapenems": "IMI MER",
        "tetracyclines": "TET",
    }
    table = pd.read_csv(path, dtype=str)
    resisted = sum(
        (table[[f"{code} Concl" for code in codes.split()]] == "R").any(axis=1)
        for codes in classes.values()
    )
    found = assaystat.antibiogram(path).as_polars()
    (n, multidrug, _), (_, susceptible, undetermined) = counts(found)
    assert multidrug == (resisted >= 3).sum()
    assert n - susceptible - undetermined == (resisted > 0).sum()
    assert "are resistant to 3 or more classes" in found.answer
