"""The calls, against plain pandas on real exports and against hand-made tables."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binomtest

import assaystat
from assaystat import InputError
from assaystat.core.counts import Counts
from assaystat.core.scale import MICS
from assaystat.models.calls import Breakpoint
from assaystat.models.revision import find_revision

CALLS = ["susceptible", "intermediate", "resistant", "undetermined"]
# The last MIC that NARMS's file calls susceptible, and the first that it calls resistant.
NARMS = {
    "AMP": (8, 32),
    "AUG": (8, 32),
    "AXO": (1, 4),
    "AZM": (16, 32),
    "CEP": (8, 32),
    "CHL": (8, 32),
    "CIP": (0.25, 1),
    "COT": (2, 4),
    "FIS": (256, 512),
    "FOX": (8, 32),
    "GEN": (4, 16),
    "KAN": (16, 64),
    "NAL": (16, 32),
    "SMX": (256, 512),
    "STR": (16, 32),
    "TET": (4, 16),
    "TIO": (2, 8),
}


def counts(report, keys=("drug",)):
    rows = report["susceptibility"].select(*keys, *CALLS).rows()
    return {row[0] if len(keys) == 1 else row[: len(keys)]: row[-4:] for row in rows}


def said(report):
    return " ".join(note.text for note in report.result.notes)


def tallied(cells, spellings="SIR"):
    found = [int((cells == each).sum()) for each in spellings]
    return (*found, int(cells.notna().sum()) - sum(found))


def table(**columns):
    return pl.DataFrame({name: np.atleast_1d(cells).astype(str) for name, cells in columns.items()})


def test_narms_own_calls_and_its_revised_breakpoint(validation):
    path = validation / "data/mic/narms_now_ecoli_ccby.csv"
    raw, report = pd.read_csv(path, dtype=str), assaystat.antibiogram(path)
    assert len(counts(report)) == 29
    for drug, found in counts(report).items():
        assert found == tallied(raw[f"{drug} Concl"])
    assert said(report).count("revised") == 1
    assert "32 mg/L was not resistant until 2013, and resistant from 2014" in said(report)


def test_narms_breakpoints_give_its_calls_but_for_streptomycin(validation):
    path = validation / "data/mic/narms_now_ecoli_ccby.csv"
    low, high = zip(*NARMS.values(), strict=True)
    given = table(drug=[*NARMS], susceptible=low, resistant=[f">={each}" for each in high])
    raw, report = pd.read_csv(path, dtype=str), assaystat.antibiogram(path, breakpoints=given)
    for drug in NARMS:
        hidden = (drug == "STR") & (raw["STR Equiv"] == "<=") & (raw["STR Rslt"] == "32")
        assert counts(report)[drug] == tallied(raw[f"{drug} Concl"].mask(hidden, "X"))
    assert "cannot decide, for 3,904 results: streptomycin 3,904." in said(report)
    assert "another call" not in said(report)


def test_phoenix_calls(validation):
    path = validation / "data/mic/phoenix_mills2022_ast.xlsx"
    raw = pd.read_excel(path, header=1, engine="openpyxl")
    drugs = [each for each in raw.columns if not each.startswith("Unnamed")]
    assert counts(assaystat.antibiogram(path)) == {each: tallied(raw[each]) for each in drugs}


def test_sensititre_calls(validation):
    path = validation / "data/mic/sensititre_saureus.csv"
    raw = pd.read_csv(path, header=None, dtype=str).to_numpy()[:, 40:].reshape(-1, 3)
    calls = pd.DataFrame(raw).groupby(0)[2]
    expected = {drug: tallied(own, ["SUSC", "SUSIE", "RESIST"]) for drug, own in calls}
    assert counts(assaystat.antibiogram(path)) == expected


def test_whonet_zones_by_breakpoints(validation):
    path = validation / "data/mic/whonet_sample.txt"
    given = table(drug="gentamicin", species="Enterobacterales", susceptible=18, resistant=15)
    report = assaystat.antibiogram(path, breakpoints=given, drug="GEN")
    raw, found = pd.read_csv(path, sep="|"), counts(report, ("species", "source"))
    for species in ("eco", "kpn"):
        mm = pd.to_numeric(raw["GEN_ND10"][raw["ORGANISM"] == species]).dropna()
        expected = ((mm >= 18).sum(), mm.between(15, 17).sum(), (mm < 15).sum(), 0)
        assert found[species, "breakpoints"] == expected
    assert ("sau", "breakpoints") not in found


def test_an_undecided_result_makes_the_share_a_range():
    data = table(CIP=["<=2"] * 4 + ["<=0.25"] * 10 + ["0.5"] * 2 + [">4"] * 3 + ["<=0.5"])
    given = table(drug="ciprofloxacin", susceptible=0.25, resistant=0.5)
    report = assaystat.antibiogram(data, breakpoints=given)
    row = report["susceptibility"].row(0, named=True)
    assert counts(report) == {"CIP": (10, 2, 3, 5)}
    # <=0.5 is undetermined, but cannot be resistant.
    assert (row["percent_resistant"], row["percent_resistant_most"]) == pytest.approx((15, 35))
    limits = [binomtest(k, 20).proportion_ci(method="wilson") for k in (3, 7)]
    assert row["resistant_lower"] == pytest.approx(100 * limits[0].low)
    assert row["resistant_upper"] == pytest.approx(100 * limits[1].high)
    assert report["antibiogram"]["% resistant"].to_list() == ["15.0\N{EN DASH}35.0*"]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"susceptible": "8", "resistant": "16"}, (2, 1, 2, 0)),
        ({"susceptible": "≤8", "resistant": ">=32"}, (2, 1, 2, 0)),
        ({"susceptible": "<16", "resistant": ">16"}, (2, 1, 2, 0)),
        ({"S ≤": "8", "R ≥": "32"}, (2, 1, 2, 0)),
        ({"susceptible": "8/4", "resistant": "8/4"}, (2, 0, 3, 0)),
        ({"susceptible": "8", "resistant": "-"}, (2, 0, 0, 3)),
        ({"susceptible": "", "resistant": ">=32"}, (0, 3, 2, 0)),
    ],
)
def test_cells_say_what_they_mean(columns, expected):
    data = table(AMP=["<=4", "8", "16", "32", ">32"], **{"AMP call": ["S"] * 5})
    report = assaystat.antibiogram(data, breakpoints=table(drug="Ampicillin", **columns))
    assert counts(report) == {"AMP": expected}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"susceptible": "16", "resistant": "4"}, "row 1|row 2"),
        ({"susceptible": "5", "resistant": "8"}, "not a doubling dilution"),
        ({"susceptible": ">=8", "resistant": "16", "unit": "mg/L"}, "wrong way"),
        ({"value": "8"}, "susceptible and resistant"),
    ],
)
def test_bad_breakpoints_are_refused(columns, message):
    with pytest.raises(InputError, match=message) as error:
        assaystat.antibiogram(table(AMP=["<=4", "8"]), breakpoints=table(drug="AMP", **columns))
    assert error.value.option == "breakpoints"


def test_the_closest_species_row_wins():
    names = ["E. coli", "Klebsiella oxytoca", "Proteus mirabilis", "Staphylococcus aureus"]
    given = table(
        drug=["AMP"] * 4,
        species=["Escherichia coli", "Klebsiella spp.", "Enterobacterales", ""],
        susceptible=[1, 2, 4, 8],
        resistant=[16] * 4,
    )
    report = assaystat.antibiogram(table(species=names, AMP=["<=1"] * 4), breakpoints=given)
    found = dict(report["susceptibility"].select("species", "susceptible_if").rows())
    assert [found[name] for name in names] == ["<=1", "<=2", "<=4", "<=8"]


@pytest.mark.parametrize(
    "columns",
    [
        {"AMP": ["S", "I", "R", "R"]},
        {"AMP_ND10": ["s", "i", "r", "r"]},
        {"antibiotic": ["AMP"] * 4, "result": ["Susceptible", "SDD", "Resistant", "R"]},
        {"drug": ["AMP"] * 4, "MIC": ["<=1", "16", ">32", ""], "SIR": ["S", "I", "R", "R"]},
        {"AMP MIC": ["<=1", "16", ">32", "32"], "Interpretation": ["S", "I", "R", "R"]},
        {"AMP": ["<=1 S", "16 (I)", ">32 R", "R"]},
        {
            "AM-Ampicillin": ["<=1", "16", ">32", "2"],
            "AM-Other-Instrument": ["S", "I", "R", "S"],
            "AM-Other-Expertized": ["S", "I", "R", "R"],
        },
    ],
)
def test_layouts_of_calls(columns):
    report = assaystat.antibiogram(table(year=[2020, 2020, 2021, 2021], **columns))
    assert [*counts(report).values()] == [(1, 1, 2, 0)]
    assert "the file's own calls" in said(report)


def test_a_call_for_an_mic_and_a_zone_counts_once():
    data = table(
        drug=["CIP"] * 3, MIC=["<=1", "", ""], **{"Disk (mm)": ["", "10", ""], "SIR": [*"SRR"]}
    )
    found = counts(assaystat.antibiogram(data, as_written=True), ("drug", "measure"))
    assert found == {("CIP", "MIC"): (1, 0, 1, 0), ("CIP", "zone"): (0, 0, 1, 0)}


def test_eucasts_table_gives_wild_type_calls():
    given = pl.DataFrame(
        {
            "Antimicrobial": ["Ampicillin", "Ciprofloxacin", "Antimicrobial", "Gentamicin"],
            **{each: ["1", "2", each, "3"] for each in ("0.03", "0.06", "0.125", "0.25")},
            "(T)ECOFF": ["8", "(0.06)", "(T)ECOFF", "ID"],
            "Confidence interval": ["4 - 16", "0.03 - 0.125", "Confidence interval", ""],
        }
    )
    data = table(AMP=["<=4", "8", ">32"], CIP=["0.06", "0.125", "<=1"], GEN=["<=1"] * 3)
    report = assaystat.antibiogram(data, cutoffs=given)
    assert counts(report) == {"AMP": (2, 0, 1, 0), "CIP": (1, 0, 1, 1), "GEN": (0, 0, 0, 3)}
    assert "% non-wild type" in report["wild_type"].columns
    assert "most often non-wild type" in said(report)


def test_a_panels_end_gives_no_call():
    report = assaystat.antibiogram(table(MER=["<=0.06"] * 500 + ["0.125"] * 3))
    assert counts(report) == {"MER": (0, 0, 0, 503)}
    assert report["susceptibility"]["percent_resistant"].to_list() == [None]
    assert "No call can be made for meropenem" in said(report)


def test_the_truth_is_always_among_the_allowed_calls():
    rng = np.random.default_rng(0)
    true = rng.integers(-6, 7, 2000)
    low, high = true - rng.choice([1, 2, np.inf], 2000), true + rng.choice([0, 1, np.inf], 2000)
    for edges in (Breakpoint(0, 0), Breakpoint(-1, 2)):
        results = Counts(low, high, np.ones(2000), MICS)
        allowed, calls = edges.allows(results), edges.calls(results)
        truth = (true > edges.susceptible).astype(int) + (true > edges.resistant)
        assert allowed[truth, np.arange(2000)].all()
        assert ((allowed.sum(axis=0) == 1) == (calls == truth)).all()


def test_a_revision_is_found_and_overrides_are_not_taken_for_one():
    rng = np.random.default_rng(0)
    for _ in range(30):
        year, mic = rng.integers(0, 8, 400), rng.integers(-2, 5, 400)
        results, overridden = (
            Counts(mic - 1.0, 1.0 * mic, np.ones(400), MICS),
            rng.random(400) < 0.03,
        )
        assert find_revision(results, 2 * ((mic > 2) | overridden), year) is None
        found = find_revision(results, 2 * ((mic > 2 - (year >= 4)) | overridden), year)
        assert (found.bin, found.into) == (2, True)
        assert abs(found.first_after - 4) <= 1


def test_a_drug_for_selected_isolates_does_not_lead_the_answer():
    report = assaystat.antibiogram(
        table(AMP=["R", "S", "S", "S"] * 100, CTX=["R", *[""] * 9] * 40), as_written=True
    )
    assert report.result.notes[0].text == "The isolates were resistant to ampicillin (25% of 400)."


def test_one_drug_is_chosen_from_either_layout():
    long = table(antibiotic=["AMP", "CIP"] * 6, result=["R", "S"] * 6)
    assert counts(assaystat.antibiogram(long, drug="AMP")) == {"AMP": (0, 0, 6, 0)}
    treated = table(antibiotic=["CIP", "GEN"], AMP=["<=1", ">32"], **{"AMP call": ["S", "R"]})
    assert counts(assaystat.antibiogram(treated, drug="AMP")) == {"AMP": (1, 0, 1, 0)}


def test_by_year_takes_the_year_of_a_date():
    data = table(date=["2020-01-15", "2020-11-20", "2021-03-14"], AMP=[*"SRR"])
    found = counts(assaystat.antibiogram(data, by="year"), ("drug", "date"))
    assert found == {("AMP", "2020"): (1, 0, 1, 0), ("AMP", "2021"): (0, 0, 1, 0)}


def test_a_word_with_mm_in_it_does_not_make_cutoffs_zones():
    data = pl.DataFrame({"drug": ["CIP"] * 3, "mic": [0.25, 0.5, 4]})
    cutoffs = pl.DataFrame({"drug": ["CIP"], "Recommended cut-off": [1]})
    assert counts(assaystat.antibiogram(data, cutoffs=cutoffs)) == {"CIP": (2, 0, 1, 0)}
