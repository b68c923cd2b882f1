from math import inf

import numpy as np
import polars as pl
import pytest

from assaystat.core.errors import InputError
from assaystat.tables.columns.layout import find_mics
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.mics import read_dilutions

EXPECTED = {(2020, -inf, -2): 2, (2020, -1, 0): 1, (2021, 3, inf): 1}

LAYOUTS = {
    "isolates": ("year,mic\n2020,<=0.25\n2020,<=0.25\n2020,1\n2021,>8", {}),
    "counts": ("Year,MIC (mg/L),n\n2020,<=0.25,2\n2020,1,1\n2021,>8,1\n2021,1,0", {}),
    "across dilutions": ("year,<=0.25,0.5,1,>8,Total\n2020,2,,1,-,3\n2021,0,0,0,1,1", {}),
    "across years": ("MIC,2020,2021\n<=0.25,2,\n1,1,\n>8,,1\nTotal,3,1", {}),
    "sign column": ("year,sign,mic,count\n2020,<=,0.25,2\n2020,=,1,1\n2021,>,8,1", {}),
    "unnamed signs": ("year,op,mic,count\n2020,<=,0.25,2\n2020,,1,1\n2021,>,8,1", {}),
    "long": (
        "year,drug,mic,count\n2020,NA,<=0.25,2\n2020,NA,1,1\n2021,NA,>8,1\n2021,CIP,4,9",
        {"drug": "na"},
    ),
    "wide": ("year,AMP,CIP,count\n2020,4,<=0.25,2\n2020,4,1,1\n2021,4,>8,1", {"drug": "cip"}),
    "counts a drug": (
        "year,MIC,AMP,CIP\n2020,<=0.25,4,2\n2020,1,4,1\n2021,>8,4,1",
        {"drug": "cip"},
    ),
}
PAIRS = (
    "year,AMP Equiv,AMP Rslt,STR Equiv,STR Rslt,STR Concl,count\n"
    "2020,>,4,<=,0.25,S,2\n2020,>,4,=,1,S,1\n2021,<=,4,>,8,R,1"
)
LAYOUTS["pairs by drug"] = (PAIRS, {"drug": "str"})
LAYOUTS["pairs by column"] = (PAIRS, {"mic": "str rslt"})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_counts(layout, read, write):
    text, options = LAYOUTS[layout]
    assert read(write(text), **options)[0] == EXPECTED


def test_prefixed_dilutions_in_a_frame(read):
    counts, notes = read(pl.DataFrame({"M0.25": [1], "M0.5": [5], "M1": [2], "ECOFF": [1]}))
    assert counts == {(0, -3, -2): 1, (0, -2, -1): 5, (0, -1, 0): 2}
    assert notes == "Read 1 row (8 isolates), used 8."


def test_columns_taken(write):
    layout = find_mics(open_table(write(PAIRS)), drug="STR")
    assert layout.taken == {"MIC": "STR Rslt", "sign": "STR Equiv", "count": "count"}


def test_a_drug_without_signs_does_not_borrow_its_neighbours(write):
    source = open_table(write("AMP,AMP sign,CIP\n4,>,1\n8,>,2"))
    assert find_mics(source, drug="CIP").sign is None


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (PAIRS, {}, "could hold the MICs.*drug= or mic="),
        (PAIRS, {"drug": "TET"}, 'is named for "TET"'),
        ("id,Amoxicillin/clavulanate\n1,4", {"drug": "amoxicillin"}, "is named for"),
        ("drug,mic\nAMP,4\nCIP,1", {}, 'several drugs: "AMP", "CIP".*drug=.*where=.*by='),
        ("drug,mic\nAMP,4\nCIP,1", {"drug": "TET"}, 'drug=: no row.*"AMP", "CIP"'),
        ("organism,mic\nE. coli,4\nK. pneumoniae,1", {}, "several species.*where=.*by="),
        ("id,AMP_ND10\n1,16\n2,8", {"drug": "AMP"}, "zones in mm"),
        ("id,MIC (µM)\n1,16\n2,8", {}, "not in mg/L"),
        ("mic\n1\n4-Aug\n2", {}, 'table.csv, row 3, column "mic": "4-Aug" is a date'),
        ("mic\n0\n0\n0\n1\n2", {}, "rounded"),
        ("mic\n23\n25\n27\n16", {}, "may be zones"),
        ("mic,count\n1,20\n2,50\n3,30", {}, "log2="),
    ],
)
def test_refusals(text, options, message, read, write):
    with pytest.raises(InputError, match=message):
        read(write(text), **options)


def test_species_may_be_pooled_on_request(read, write):
    path = write("organism,mic\nE. coli,4\nK. pneumoniae,4")
    assert read(path, pooled_species=True)[0] == {(0, 1, 2): 2}


def test_every_row_is_accounted_for(read, write):
    text = "lab,mic,unit\nA,4,mg/L\nA,1.5,\nA,<2,\nA,16,mm\nA,2.5,\nA,,\nA,TRM,\nB,4,mg/L"
    _, notes = read(write(text), where=["lab=a"])
    assert notes.startswith("Read 8 rows, used 3, left out: ")
    for part in ("1 measured as zones", "1 off the series", "1 with no MIC", "1 by where="):
        assert part in notes
    for part in ('1 with "TRM"', "Half steps", '"<" was read', '("2.5"; the first in row 6)'):
        assert part in notes


def test_panel_limits(rows_of):
    limits = read_dilutions(rows_of(["0.008", "<=0.06", ">32", ""]), "value")
    np.testing.assert_array_equal(limits, [-7, -4, 5, np.nan])
    with pytest.raises(InputError, match=r"row 2.*not a doubling dilution"):
        read_dilutions(rows_of(["1", "5"]), "value")


def test_the_iowa_workbook_gives_the_published_table(read, examples, validation):
    counts, _ = read(validation / "data/mic/isu_vdl_ceftiofur.xlsx")
    assert counts == read(examples / "salmonella_ceftiofur.csv")[0]
    assert counts.total() == 1796


@pytest.mark.parametrize(
    ("name", "options", "isolates"),
    [
        ("narms_now_ecoli_ccby.csv", {"mic": "STR Rslt"}, 5078),
        ("narms_fda_retail_beef_long.csv", {"drug": "TET"}, 2575),
        ("bvbrc_saureus_cefoxitin.csv", {}, 34),
        ("phoenix_mills2022_ast.xlsx", {"drug": "amikacin"}, 2075),
        ("narms_chicken_ecoli_log2.csv", {"drug": "CIP", "log2": True}, 14418),
    ],
)
def test_real_exports(name, options, isolates, read, validation):
    assert read(validation / "data/mic" / name, **options)[0].total() == isolates


@pytest.mark.parametrize(
    ("name", "drug", "message"),
    [
        ("narms_fda_retail_beef_long.csv", "CIP", "rounded"),
        ("ncbi_ast_ciprofloxacin.tsv.gz", None, "several species"),
        ("sensititre_saureus.csv", None, "could hold the MICs"),
        ("whonet_sample.txt", "AMP", "zones"),
        *[("narms_chicken_ecoli_log2.csv", drug, "log2=") for drug in ("CIP", "TET", "CHL")],
    ],
)
def test_real_exports_that_are_refused(name, drug, message, read, validation):
    with pytest.raises(InputError, match=message):
        read(validation / "data/mic" / name, drug=drug)


def test_a_column_for_each_drug_asks_for_the_drug(write):
    with pytest.raises(InputError, match='"Gentamicin", "Meropenem"') as error:
        find_mics(open_table(write("year,Gentamicin,Meropenem\n2020,1,0.5\n2021,2,0.25")))
    assert error.value.option == "drug"
