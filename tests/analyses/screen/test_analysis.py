import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import assaystat
from assaystat import InputError
from assaystat.analyses.screen import charts
from assaystat.numerics.tails import false_discovery_adjusted

CASES = Path(__file__).parents[2] / "cases/trend"


def reported(true, lowest=-8):
    well = np.ceil(true)
    sign = np.where(well <= lowest, "<=", "")
    return [f"{s}{2.0**w:g}" for s, w in zip(sign, np.maximum(well, lowest), strict=True)]


@pytest.fixture(scope="module")
def export():
    random = np.random.default_rng(0)
    year = np.repeat(np.arange(2015, 2023), 150)
    t, size = year - 2015, len(year)

    def true(share=0.1, drift=0.0):
        return random.normal(-5 + drift * t, 0.7) + 6 * (random.random(size) < share)

    return pl.DataFrame(
        {
            "year": year,
            "Rising": reported(true(share=0.05 + 0.04 * t)),
            "Creeping": reported(true(drift=0.06)),
            "Falling": reported(true(share=0.3 - 0.03 * t)),
            "Repanelled": reported(true(), np.where(t < 4, -3, -8)),
            "Hidden": reported(true(), -2),
            "Disk zone": np.round(
                random.normal(26 - 0.3 * t, 2) - 14 * (random.random(size) < 0.1)
            ),
        }
    )


@pytest.fixture(scope="module")
def report(export):
    return assaystat.screen(export)


def rows(report):
    return {row["drug"].split()[0]: row for row in report["summary"].iter_rows(named=True)}


def test_what_rose_and_what_fell(report):
    assert {drug: row["finding"] for drug, row in rows(report).items()} == {
        "Rising": "rose",
        "Creeping": "rose",
        "Falling": "fell",
        "Repanelled": "no clear change",
        "Hidden": "no clear change",
        "Disk": "rose",
    }


def test_ranked_by_the_change_of_the_mean(report):
    found = rows(report)
    assert set(list(found)[:2]) == {"Rising", "Falling"}
    assert found["Rising"]["change"] == pytest.approx(0.28 * 6, abs=0.45)
    assert found["Creeping"]["change"] == pytest.approx(0.06 * 7, abs=0.35)


def test_a_hidden_wild_type_is_cut_in_the_gap(report):
    row = rows(report)["Hidden"]
    assert (row["ecoff"], row["cutoff_source"], row["mic50"]) == (0.5, "gap", "<=0.25")


def test_without_scatter_each_drug_has_the_result_of_its_own_trend_analysis(export):
    cutoffs = pl.DataFrame({"drug": ["rising", "Absent"], "value": ["0,25", "1"]})
    screened = assaystat.screen(export, cutoffs=cutoffs, scatter="none")
    trend = assaystat.trend(export, drug="Rising", ecoff=0.25, scatter="none")
    alone = trend["summary"].row(0, named=True)
    assert {name: rows(screened)["Rising"][name] for name in alone} == alone
    assert 'matched no results: "Absent"' in str(screened)


def test_workers_change_nothing(export, report):
    spread = assaystat.screen(export, jobs=2)
    assert json.loads(spread.to_json())["tables"] == json.loads(report.to_json())["tables"]
    assert "panel change" in spread.to_html()


def test_without_time_there_are_distributions_and_a_reason(export):
    report = assaystat.screen(export.drop("year"))
    assert "no trend" in report.answer
    assert report["summary"]["p_value"].null_count() == 6
    assert rows(report)["Rising"]["cutoff_source"] == "local"


def test_false_discovery_adjustment_matches_scipy():
    p_values = np.random.default_rng(0).random(30) ** 3
    adjusted = false_discovery_adjusted(np.append(np.nan, p_values))
    assert np.isnan(adjusted[0])
    assert adjusted[1:] == pytest.approx(stats.false_discovery_control(p_values))


def test_drugs_rounded_to_zero_get_a_reason(validation):
    found = rows(assaystat.screen(validation / "data/mic/narms_fda_retail_beef_long.csv"))
    assert all("rounded" in found[drug]["reason"] for drug in ("CIP", "COT", "GEN"))
    assert found["TET"]["reason"] is None


def test_log2_values_are_named_as_the_cause(validation):
    with pytest.raises(InputError, match="log2="):
        assaystat.screen(validation / "data/mic/narms_chicken_ecoli_log2.csv")


@pytest.mark.parametrize("regions", [["north", "south"], [1, 2]])
def test_a_region_called_zone_is_no_result(export, report, regions):
    data = export.drop("Disk zone").with_columns(Zone=np.resize(regions, len(export)))
    assert rows(assaystat.screen(data)).keys() >= rows(report).keys() - {"Disk"}
    assert assaystat.trend(data, drug="Rising")["summary"]["n"][0] == len(export)


@pytest.mark.parametrize(
    ("case", "column", "shown"),
    [("mic90_two_strays", "mic90", ">2"), ("mostly_censored", "mic50", "<=1")],
)
def test_a_few_resolved_results_do_not_place_the_censored_ones(case, column, shown):
    assert assaystat.screen(CASES / f"{case}.csv")["summary"][column].to_list() == [shown]


def test_the_heat_map_gives_n_and_no_share_of_a_handful():
    years = {2019: (163, 37), 2020: (1, 2), 2021: (151, 53)}
    cells = [(y, mic, n) for y, own in years.items() for mic, n in zip((1, 8), own, strict=True)]
    data = pl.DataFrame(cells, schema=["year", "mic", "count"], orient="row")
    cutoffs = pl.DataFrame({"drug": ["A"], "value": [2]})
    page = assaystat.screen(data.with_columns(drug=pl.lit("A")), cutoffs=cutoffs).to_html()
    heat_map = page[page.index("<svg") : page.index("</svg>")]
    assert all(f">{text}<" in heat_map for text in (200, 3, 204, 26))
    assert ">67<" not in heat_map


def test_mostly_censored_results_get_no_cut_off():
    summary = assaystat.screen(CASES / "mostly_censored.csv")["summary"]
    assert summary["ecoff"].fill_nan(None).to_list() == [None]


def test_sulfisoxazole_is_cut_in_the_gap_and_rose(validation):
    narms = validation / "data/mic/narms_now_ecoli_ccby.csv"
    report = assaystat.screen(narms, drug=["FIS", "NAL"], jobs=1)
    found = {row["drug"]: row for row in report["summary"].rows(named=True)}
    assert (found["FIS"]["divided_at"], found["FIS"]["finding"]) == (256, "rose")
    assert all((row["change"] > 0) == (row["finding"] == "rose") for row in found.values())


def test_the_heat_map_gives_no_share_where_the_panel_hides_the_resistant_isolates():
    cells = [(2019, "1", 184), (2019, ">2", 16), (2020, "1", 186), (2020, "16", 18)]
    data = pl.DataFrame(cells, schema=["year", "mic", "count"], orient="row")
    cutoffs = pl.DataFrame({"drug": ["A"], "value": [4]})
    page = assaystat.screen(data.with_columns(drug=pl.lit("A")), cutoffs=cutoffs).to_html()
    heat_map = page[page.index("<svg") : page.index("</svg>")]
    assert all(f">{text}<" in heat_map for text in (200, 204, 9))
    assert ">0<" not in heat_map


@pytest.mark.parametrize("name", ["species_values", "species_tests"])
def test_a_table_of_other_concentrations_is_refused(examples, name):
    with pytest.raises(InputError, match="holds no MICs or zones that can be screened"):
        assaystat.screen(examples / f"{name}.csv")


def test_a_concentration_that_hits_a_dilution_by_chance_makes_no_screen(examples):
    table = pl.read_csv(examples / "species_values.csv")
    table[0, 1] = 8.0
    with pytest.raises(InputError, match="are not dilutions"):
        assaystat.screen(table)


def test_a_heat_map_says_when_it_leaves_drugs_out(export, monkeypatch):
    def titles():
        return [panel.title for panel in assaystat.screen(export).result.charts[0].panels()]

    assert titles() == [""]
    monkeypatch.setattr(charts, "_ROWS_PER_MAP", 2)
    monkeypatch.setattr(charts, "_MOST_MAPS", 1)
    assert titles()[0].startswith("Only 2 of the ")
