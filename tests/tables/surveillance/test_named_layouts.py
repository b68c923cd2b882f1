from pathlib import Path

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat.core.errors import InputError
from assaystat.tables.columns.layout import find_measurements
from assaystat.tables.files.source import open_table
from assaystat.tables.surveillance.export import read_export

CASES = Path(__file__).parents[2] / "cases/reading"
INF = float("inf")
WIDE = "year,AMP,CIP\n2020,<=1,0.5\n2020,4,>2\n2021,8,0.25"
EUCAST = """\
,0.008,0.016,0.03,0.06,0.125,0.25,0.5,1,2,4,8,16,\
Distributions,Observations,(T)ECOFF,Confidence interval
{0},0,0,0,0,0,0,5,60,200,70,4,1,7,340,8,4 - 16
{1},20,150,60,5,0,10,5,0,0,0,0,0,3,250,(0.06),0.03 - 0.125
{2},0,0,0,0,2,30,70,20,2,0,0,0,1,124,ID,
"""


def export(data, **options):
    return read_export(open_table(data), **options)


def sizes(found):
    return {(each.drug, each.species): each.rows.count.sum() for each in found.results}


def ecoff(data, **options):
    return assaystat.ecoff(data, bootstrap=0, **options)["summary"]


def test_vitek(read):
    found = export(CASES / "vitek.csv")
    assert [each.rows.count.sum() for each in found.results] == [360] * 5
    assert found.results[1].drug == "Neomycin"
    assert not found.problems
    counts, notes = read(CASES / "vitek.csv", drug="co-trimoxazole")
    assert {key[1:] for key in counts} == {(-INF, 0), (0, 1), (1, 2), (2, 3), (3, INF)}
    assert "20 as 1/19" in notes


def test_a_true_duplicate_in_vitek_is_found():
    table = pl.read_csv(CASES / "vitek.csv", infer_schema=False).head(30)
    second = table[3].with_columns(pl.lit("2").alias("Isolate Number"))
    problems = export(pl.concat([table, second, table[5]])).problems
    assert [(each.kind, each.row) for each in problems] == [("duplicate", 32)]


def test_sums_are_read_only_for_co_trimoxazole(write):
    found = export(write("drug,mic\nSXT,<=20\nSXT,>=320\nSXT,2/38\nAMP,40\nAMP,4\nAMP,8"))
    assert [(each.row, each.value) for each in found.problems] == [(5, "40")]


def test_ebi_portal():
    species = "Escherichia coli"
    expected = {("ampicillin", species): 270, ("ciprofloxacin", species): 480}
    assert sizes(export(CASES / "ebi_portal.csv")) == expected
    assert ecoff(CASES / "ebi_portal.csv", drug="CIP")["n"][0] == 480


@pytest.mark.parametrize("letter", "NEFSDTBA")
def test_whonet_guidelines(letter, write):
    text = (CASES / "whonet_french_guideline.csv").read_text().replace("_F", f"_{letter}")
    found = [(each.drug, each.potency, each.layout.zones) for each in export(write(text)).results]
    disks = [("AMP", "10"), ("CTX", "5"), ("CTX", "30"), ("SXT", "1.2")]
    mics = [(drug, "", False) for drug in ("CIP", "GEN", "MEM")]
    assert found == [*((*disk, True) for disk in disks), *mics]


@pytest.mark.parametrize("headers", ["TE,MI,AM10", "N,CIP,E", "N 30,C30,SXT25"])
def test_zones_under_short_codes(headers, write):
    rows = np.random.default_rng(0).integers(17, 31, (40, 3))
    found = export(write("\n".join([headers, *(",".join(map(str, row)) for row in rows)])))
    assert [(each.rows.count.sum(), each.layout.zones) for each in found.results] == [
        (40, True)
    ] * 3


def test_n_is_neomycin_or_a_count_by_its_values(write):
    assert sizes(export(write("AMP,N\n<=1,<=2\n4,8"))) == {("AMP", ""): 2, ("N", ""): 2}
    assert sizes(export(write("AMP,N\n<=1,3\n4,8"))) == {("AMP", ""): 11}


@pytest.mark.parametrize(
    "header", ["MIC (mg/L),Lab A,Lab B,Lab C,Lab D,Lab E", "Konz,Oslo,Bern,x,RIVM,Q7"]
)
def test_a_column_a_lab(header, write):
    rows = (CASES / "a_column_a_lab.csv").read_text().splitlines()[1:]
    report = assaystat.ecoff(write("\n".join([header, *rows])), bootstrap=0)
    assert report["summary"]["n"][0] == 860
    assert "5 of the 5 laboratories" in report.answer


def test_other_numbers_beside_counts_are_no_lab():
    table = pl.read_csv(CASES / "a_column_a_lab.csv", infer_schema=False)
    counts = table["Lab E"].cast(int)
    random = np.random.default_rng(1)
    others = [counts.cum_sum(), (counts / 3).round().cast(int), *random.integers(0, 60, (20, 12))]
    for other in others:
        frame = pl.DataFrame({"MIC": table[:, 0], "foo": counts, "bar": other})
        with pytest.raises(InputError, match="count"):
            find_measurements(open_table(frame))


def test_eucast_table_of_drugs(write):
    path = write(EUCAST.format("Ampicillin", "Ciprofloxacin", "Gentamicin"))
    expected = {("Ampicillin", ""): 340, ("Ciprofloxacin", ""): 250, ("Gentamicin", ""): 124}
    assert sizes(export(path)) == expected
    assert ecoff(path, drug="CIP")["n"][0] == 250
    with pytest.raises(InputError, match="several drugs"):
        ecoff(path)


def test_eucast_table_of_species(write):
    path = write(EUCAST.format("Escherichia coli", "Proteus mirabilis", "Hafnia alvei"))
    assert sorted(sizes(export(path)).values()) == [124, 250, 340]
    with pytest.raises(InputError, match="several species"):
        ecoff(path)


@pytest.mark.parametrize("drug", ["CIP", "Ciprofloxacin", "Meropenem", "Foo"])
def test_drug_and_mic_that_disagree(drug, write):
    with pytest.raises(InputError, match="disagree"):
        find_measurements(open_table(write(WIDE)), mic="AMP", drug=drug)
    with pytest.raises(InputError, match="disagree"):
        assaystat.screen(write(WIDE), mic="AMP", drug=[drug])


def test_drug_and_mic_that_agree(write):
    assert find_measurements(open_table(write(WIDE)), mic="AMP", drug="Ampicillin").value == "AMP"
    counts = open_table(write("MIC,CIP,AMP\n<=0.25,1,0\n4,0,1\n>2,1,0"))
    assert find_measurements(counts, mic="MIC", drug="AMP").count == "AMP"


def test_cutoffs_match_by_any_name(write):
    cutoffs = pl.DataFrame({"drug": ["Ampicillin", "ciprofloxacine"], "value": [4.0, 0.25]})
    data = pl.DataFrame({"AMP": ["<=1", "4", "8", "4"], "CIP": ["0.5", ">2", "0.25", "1"]})
    summary = assaystat.screen(data, cutoffs=cutoffs, jobs=1)["summary"].sort("drug")
    assert summary["share_above"].to_list() == [0.25, 0.75]


@pytest.mark.parametrize("apart", [False, True])
def test_typhoidal_salmonella_are_not_pooled(apart):
    serovars = ["Typhi", "Typhimurium", "Enteritidis"] * 4
    names = {"organism": [f"Salmonella {each}" for each in serovars]}
    if apart:
        names = {"Genus": "Salmonella", "Species": "enterica", "Serotype": serovars}
    data = pl.DataFrame(
        {**names, "year": [2020, 2021] * 6, "CIP": ["0.03", "0.06", "0.06", "0.12"] * 3}
    )
    assert sizes(export(data)) == {("CIP", "Salmonella"): 8, ("CIP", "Salmonella Typhi"): 4}
    with pytest.raises(InputError, match="typhoidal"):
        ecoff(data, drug="CIP")
    assert ecoff(data, drug="CIP", pool_species=True)["n"][0] == 12
    notes = assaystat.trend(data, drug="CIP", ecoff=0.06).result.notes
    assert any("typhoidal" in note.text for note in notes)
