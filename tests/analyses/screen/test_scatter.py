from pathlib import Path

import numpy as np
import polars as pl
import pytest

import assaystat

CASES = Path(__file__).parents[2] / "cases/trend"
YEARS = np.arange(2015, 2023)


def screened(shares, n=300, **options):
    """Of drugs that have these resistant shares, year by year."""
    random = np.random.default_rng(0)
    cells = [
        (drug, year, mic, count)
        for drug, own in shares.items()
        for year, resistant in zip(YEARS.tolist(), random.binomial(n, own).tolist(), strict=True)
        for mic, count in (("<=1", n - resistant), (">8", resistant))
    ]
    data = pl.DataFrame(cells, schema=["drug", "year", "mic", "count"], orient="row")
    cutoffs = pl.DataFrame({"drug": list(shares), "value": 2})
    return assaystat.screen(data, cutoffs=cutoffs, **options)


def others(sd, drugs=9):
    odds = np.exp(np.random.default_rng(1).normal(-1.5, sd, (drugs, len(YEARS))))
    return {f"Other{at}": each / (1 + each) for at, each in enumerate(odds)}


def row(report, drug):
    return report["summary"].filter(drug=drug).row(0, named=True)


def test_drugs_whose_years_only_scatter_are_not_flagged():
    def changed(**options):
        summary = assaystat.screen(CASES / "ten_drugs_no_trend.csv", **options)["summary"]
        return (summary["finding"] != "no clear change").sum()

    assert changed() == 0
    assert changed(scatter="none") >= 8


def test_planted_trends_are_found_among_drugs_that_scatter():
    rising = np.linspace(0.08, 0.4, 8)
    summary = screened({"Up": rising, "Down": rising[::-1], **others(0.3)})["summary"]
    flagged = summary.filter(pl.col("adjusted_p_value") < 0.05)
    assert dict(flagged.select("drug", "finding").rows()) == {"Up": "rose", "Down": "fell"}
    assert all((size > 0) == (way == "rose") for size, way in flagged["change", "finding"].rows())


def test_erratic_companions_make_the_same_rise_less_sure():
    rising = {"Up": np.linspace(0.1, 0.25, 8)}
    calm, erratic = (row(screened(rising | others(sd)), "Up")["p_value"] for sd in (0, 1.2))
    assert erratic > 1.5 * calm


def test_a_step_and_an_unusual_latest_period_are_in_the_overview():
    shares = {"Stepped": np.repeat([0.1, 0.45], 4), "Struck": np.append([0.05] * 7, 0.5)}
    report = screened(shares | others(0.1, 3))
    assert "Rose: Stepped, share above 2 mg/L up in one step, in 2019" in report.answer
    assert "Unusual latest period: Struck, 2022 stands out" in report.answer
    assert set(report["events"].select("drug", "kind", "period").rows()) == {
        ("Stepped", "step", "2019"),
        ("Struck", "unusual period", "2022"),
    }


def test_a_section_says_when_the_screen_rejects_its_change():
    report = screened(
        {"Stepped": np.repeat([0.1, 0.3], 4), **others(0.1)}, false_discovery_rate=1e-4
    )
    stepped = row(report, "Stepped")
    assert stepped["p_value"] < 0.05
    assert stepped["finding"] == "no clear change"
    assert "among this many tests, chance can explain it" in report.to_html()
    assert "step" not in report["events"]["kind"]


def test_a_screen_of_one_drug_is_its_trend_analysis():
    data = pl.read_csv(CASES / "ten_drugs_no_trend.csv", infer_schema=False).filter(drug="D0")
    alone = assaystat.trend(data)["summary"].row(0, named=True)
    assert {name: row(assaystat.screen(data), "D0")[name] for name in alone} == pytest.approx(alone)


def test_a_changed_mix_leads_the_overview():
    random = np.random.default_rng(0)
    year = np.repeat(YEARS, 200)
    travelled = random.random(len(year)) < 0.1 + 0.1 * (year - YEARS[0])
    shares = {"Mixed": 0.05 + 0.5 * travelled, "Rising": 0.05 + 0.05 * (year - YEARS[0])}
    results = {d: np.where(random.random(len(year)) < s, ">8", "<=1") for d, s in shares.items()}
    data = pl.DataFrame({"year": year, "source": np.where(travelled, "travel", "home"), **results})
    report = assaystat.screen(data, cutoffs=pl.DataFrame({"drug": list(shares), "value": 2}))
    assert "Changed mix: Mixed, share above 2 mg/L up" in report.answer
    assert 'but the mix of "source" accounts for the resistant share' in report.answer
    assert row(report, "Mixed")["finding"] == "changed mix"
    assert "Rose: Rising" in report.answer
    assert report["events"].filter(kind="changed mix")["drug"].to_list() == ["Mixed"]


def test_serovars_in_the_column_of_species_are_a_mix(tmp_path):
    path = tmp_path / "nontyphoidal.csv"
    path.write_text((CASES / "changing_serovar_mix.csv").read_text().replace("Typhi", "Kentucky"))
    report = assaystat.screen(path)
    assert "changed mix" in report["events"]["kind"]
