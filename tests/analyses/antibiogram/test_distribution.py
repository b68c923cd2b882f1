"""The distribution tables, against hand counts and against plain pandas on real exports."""

import csv
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

import assaystat


def isolates(column="mic", **results):
    rows = [(drug, cell) for drug, own in results.items() for cell in own]
    return pl.DataFrame(rows, ["drug", column], orient="row")


def cutoffs(**values):
    return pl.DataFrame({"drug": [*values], "value": [*values.values()]})


def marked(report, name, row, wanted):
    table = next(each for each in report.result.tables if each.name == name)
    return [column for column, cells in table.style().cells.items() if wanted(cells[row])]


@pytest.fixture(scope="module", params=[assaystat.antibiogram, assaystat.screen])
def report(request):
    data = isolates(
        ampicillin=["<=1"] * 10 + ["2"] * 5 + ["<=4"] * 2 + ["4"] + [">8"] * 2,
        gentamicin=["0.25"] * 19 + ["32"],
    )
    return request.param(data, cutoffs=cutoffs(ampicillin=2, gentamicin=2))


def test_censored_results_stay_at_the_end_of_their_panel(report):
    row = report["distribution"].row(0, named=True)
    dilutions = ["0.25", "0.5", "1", "2", "4", "8", "16", "32"]
    assert [row[name] for name in dilutions] == pytest.approx([0, 0, 50, 25, 15, 0, 10, 0])
    assert (row["n"], row["mic50"], row["mic90"]) == (20, "<=1", "4")
    reported = report["distribution_counts"].filter(drug="ampicillin").select("result", "count")
    assert dict(reported.rows()) == {"<=1": 10, "2": 5, "<=4": 2, "4": 1, ">8": 2}


def test_undetermined_results_widen_the_interval(report):
    row = report["distribution"].row(0, named=True)
    assert (row["percent_resistant"], row["percent_undetermined"]) == pytest.approx((15, 10))
    # R: prop.test(3, 20, correct = FALSE) and prop.test(5, 20, correct = FALSE).
    assert (row["lower"], row["upper"]) == pytest.approx((5.236875, 46.87009))


def test_only_what_the_results_show_is_shaded_and_marked(report):
    assert marked(report, "distribution", 0, lambda c: c.shaded) == ["0.25", "0.5", "16", "32"]
    assert marked(report, "distribution", 0, lambda c: c.before) == ["1", "4"]
    assert marked(report, "distribution", 0, lambda c: c.after == "▸") == ["16"]
    assert marked(report, "distribution", 0, lambda c: c.bar) == ["2"]
    assert marked(report, "distribution", 1, lambda c: c.shaded or c.before or c.after) == [
        "percent_resistant"  # of only 20 isolates
    ]


def test_a_pickled_report_keeps_its_look(report):
    assert pickle.loads(pickle.dumps(report)).to_html() == report.to_html()


def test_zones_ascend_with_the_bar_below_the_smallest_wild_type():
    data = isolates("zone", ampicillin=["6"] * 2 + ["13"] + ["14"] * 3 + [">=16"] * 4)
    report = assaystat.antibiogram(data, cutoffs=cutoffs(ampicillin=14))
    row = report["zone_distribution"].row(0, named=True)
    shares = [row[str(mm)] for mm in range(6, 17)]
    assert shares == pytest.approx([20, 0, 0, 0, 0, 0, 0, 10, 30, 0, 40])
    assert (row["zone50"], row["zone90"], row["percent_resistant"]) == ("14", "<=6", 30)
    assert marked(report, "zone_distribution", 0, lambda c: c.bar) == ["13"]
    assert marked(report, "zone_distribution", 0, lambda c: c.before or c.after == "▸") == ["16"]


def test_each_group_has_a_row():
    data = isolates(ampicillin=["1", "1", "2", ">8"]).with_columns(year=pl.Series([2020, 2021] * 2))
    table = assaystat.antibiogram(data, by="year", cutoffs=cutoffs(ampicillin=8))["distribution"]
    assert table.select("year", "1", "2", "16").rows() == [("2020", 50, 50, 0), ("2021", 50, 0, 50)]


def test_a_screen_leads_from_its_overview_to_each_drug(examples):
    page = assaystat.screen(examples / "surveillance.csv", drug=["ciprofloxacin"]).to_html()
    sections = dict(re.findall(r'<article id="([^"]+)">\s*<h3>([^<]+)', page))
    assert sections
    assert dict(re.findall(r'<td[^>]*><a href="#([^"]+)">([^<]+)', page)) == sections
    assert {*re.findall(r'<a href="#([^"]+)"><text', page)} == {*sections}


def narms(path):
    wide = pd.read_csv(path, dtype=str)
    drugs = [name.removesuffix(" Rslt") for name in wide if name.endswith(" Rslt")]
    return {drug: wide[f"{drug} Equiv"].fillna("") + wide[f"{drug} Rslt"] for drug in drugs}


def sensititre(path):
    rows = [row[40:] for row in csv.reader(path.read_text().splitlines())]
    long = pd.DataFrame([(r[at], r[at + 1]) for r in rows for at in range(0, len(r) - 2, 3)])
    return dict(list(long[long[0] != ""].groupby(0)[1]))


def phoenix(path):
    wide = pd.read_excel(path, header=None, dtype=str, engine="openpyxl")
    named = wide.iloc[1].dropna()
    return {drug.strip(): wide.iloc[2:, at + 1] for at, drug in named.items()}


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("narms_now_ecoli_ccby.csv", narms),
        ("sensititre_saureus.csv", sensititre),
        ("phoenix_mills2022_ast.xlsx", phoenix),
    ],
)
def test_real_mics_agree_with_pandas(validation, name, read):
    path = validation / "data/mic" / name
    table, cells = assaystat.antibiogram(path, keep_repeats=True)["distribution"], read(path)
    assert table.height >= 16
    for row in table.iter_rows(named=True):
        parts = cells[row["drug"]].str.extract(r"^\s*([<>=≤]*)\s*([\d.]+)").dropna()
        steps = np.log2(parts[1].astype(float)).round() + (parts[0] == ">")
        found = {round(np.log2(float(k))): v for k, v in row.items() if k[0].isdigit() and v}
        assert row["n"] == len(steps)
        assert found == pytest.approx((100 * steps.value_counts(normalize=True)).to_dict())


def test_real_zones_agree_with_pandas(validation):
    path = validation / "data/mic/whonet_sample.txt"
    table = assaystat.antibiogram(path, keep_repeats=True)["zone_distribution"]
    wide = pd.read_csv(path, sep="|")
    long = wide.melt("ORGANISM", [name for name in wide if "_ND" in name]).dropna()
    expected = long.groupby([long["variable"].str[:3], "ORGANISM"])["value"]
    assert table.height == expected.ngroups
    for row in table.iter_rows(named=True):
        zones = expected.get_group((row["drug"], row["species"])).astype(float).clip(lower=6)
        found = {int(k): v for k, v in row.items() if k.isdigit() and v}
        assert found == pytest.approx((100 * zones.value_counts(normalize=True)).to_dict())


def test_an_export_s_own_calls_give_the_bars(validation):
    path = validation / "data/mic/narms_now_ecoli_ccby.csv"
    report = assaystat.antibiogram(path, drug=["AMP"])
    # In this file, ampicillin is called S up to 8, I at 16 and R from 32.
    assert marked(report, "distribution", 0, lambda c: c.bar == "single") == ["8"]
    assert marked(report, "distribution", 0, lambda c: c.bar == "double") == ["16"]


def test_a_result_that_cannot_be_resistant_does_not_widen_the_share():
    data = isolates(ampicillin=["<=8"] * 5 + ["<=32"] * 2 + [">32"] * 3)
    breakpoints = pl.DataFrame({"drug": ["ampicillin"], "susceptible": [4], "resistant": [16]})
    report = assaystat.antibiogram(data, breakpoints=breakpoints)
    shares = report["distribution"].select("percent_resistant", "percent_undetermined").row(0)
    assert shares == pytest.approx((30, 20))
    assert marked(report, "distribution", 0, lambda c: c.bar) == ["4", "16"]
