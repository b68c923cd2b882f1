"""Real exports, against tallies that use none of the package's reading."""

import csv
import gzip
import re
from collections import Counter

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from assaystat.core.errors import InputError
from assaystat.tables.columns.layout import find_measurements
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.time import read_time
from assaystat.tables.surveillance.export import read_export


def grid(path):
    if path.suffix == ".xlsx":
        return (
            CalamineWorkbook.from_path(path)
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        )
    separator = {".gz": "\t", ".txt": "|"}.get(path.suffix, ",")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as text:
        return list(csv.reader(text, delimiter=separator))


def records(rows):
    return [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]


# Each yields the drug, species, disk potency (None for an MIC), year and cell of every result.
def wide(drug, species=lambda row: "", year=lambda row: 0):
    def results(rows):
        names = {column: found[1] for column in rows[0] if (found := re.fullmatch(drug, column))}
        for row in records(rows):
            for column, name in names.items():
                yield name, species(row), None, year(row), row[column]

    return results


def cornell(row):
    return (
        "Staphylococcus "
        + {"S.PSE": "pseudintermedius", "S.INT": "intermedius"}[row["Bacterial.Species"]]
    )


def beef(rows):
    return ((row["Drugcode"], "", None, row["Year"], row["MIC"]) for row in records(rows))


def bvbrc(rows):
    for row in records(rows):
        disk = "" if row["Measurement Unit"] == "mm" else None
        yield "cefoxitin", "Staphylococcus aureus", disk, 0, row["Measurement Value"]


def ncbi(rows):
    for row in records(rows):
        species = row["Scientific name"].removesuffix(" O157")
        yield "ciprofloxacin", species, None, 0, row["MIC (mg/L)"]


def phoenix(rows):
    return ((rows[1][at], "", None, 0, row[at + 1]) for row in rows[2:] for at in range(6, 42, 2))


def sensititre(rows):
    return (
        (row[at], row[9], None, row[3][:4], row[at + 1]) for row in rows for at in range(40, 88, 3)
    )


def whonet(rows):
    for row in records(rows):
        year = row["SPEC_DATE"].split()[0][-4:]
        for column in rows[0][28:]:
            disk = column[6:].replace("_", ".") if column[5] == "D" else None
            yield column[:3], row["ORGANISM"], disk, year, row[column]


TALLIES = {
    "bvbrc_saureus_cefoxitin.csv": bvbrc,
    "cornell_canine_spseud_intervals.xlsx": wide("(.*)_MIC", cornell, lambda row: row["Year"]),
    "cornell_canine_staph_raw.csv": wide(
        "([A-Z]+)", cornell, lambda row: row["Date.and.Time"].split()[0][-4:]
    ),
    "eurogasp_gonococcus_mic.tsv.gz": wide("([A-Z].*)"),
    "isu_vdl_ceftiofur.xlsx": wide(
        "(.*)_MIC", lambda row: "Salmonella", lambda row: row["ReceiveYear"]
    ),
    "narms_chicken_ecoli_log2.csv": wide(
        "([A-Z]{3})", lambda row: "EC coli", lambda row: row["Year"]
    ),
    "narms_fda_retail_beef_long.csv": beef,
    "narms_now_ecoli_ccby.csv": wide(
        "(.*) Rslt", lambda row: "Escherichia coli", lambda row: row["Data Year"][:4]
    ),
    "ncbi_ast_ciprofloxacin.tsv.gz": ncbi,
    "phoenix_mills2022_ast.xlsx": phoenix,
    "sensititre_saureus.csv": sensititre,
    "whonet_sample.txt": whonet,
}
# Rounded to zero, and tested on a series of 1.25, 2.5, 5 and 10.
REFUSED = {
    "narms_fda_retail_beef_long.csv": {"CIP", "COT", "GEN"},
    "cornell_canine_staph_raw.csv": {"POLYB"},
}


@pytest.mark.parametrize("name", TALLIES)
def test_counts_by_drug_species_disk_and_year(name, validation):
    path, log2 = validation / "data/mic" / name, "log2" in name
    expected = Counter(
        (drug, species, disk, int(year))
        for drug, species, disk, year, cell in TALLIES[name](grid(path))
        if re.search(r"\d", str(cell))
    )
    export, found, failed = read_export(open_table(path), log2=log2), Counter(), set()
    for each in export.results:
        years = read_time(each.rows, export.time) if export.time else np.zeros(len(each.rows))
        disk = each.potency if each.layout.zones else None
        for year, count in zip(years.tolist(), each.rows.count.tolist(), strict=True):
            found[each.drug, each.species, disk, year] += count
        try:
            read_measurements(each.rows, each.layout, log2, True)
        except InputError:
            failed.add(each.drug)
    assert found == expected
    assert failed == REFUSED.get(name, set())


@pytest.mark.parametrize("drugs", [(), ("KAN",)])
def test_logarithms_are_refused_once(drugs, validation):
    with pytest.raises(InputError, match=r"not in mg/L.*log2="):
        read_export(open_table(validation / "data/mic/narms_chicken_ecoli_log2.csv"), drugs=drugs)


@pytest.mark.parametrize(
    ("name", "drug", "value", "sign", "zones"),
    [
        ("cornell_canine_spseud_intervals.xlsx", "oxacil", "OXACIL_MIC", "OXACIL_SIGN", False),
        ("cornell_canine_staph_raw.csv", "oxacil", "OXACIL", None, False),
        ("isu_vdl_ceftiofur.xlsx", "ceftiofur", "Ceftiofur_MIC", None, False),
        ("narms_now_ecoli_ccby.csv", "STR", "STR Rslt", "STR Equiv", False),
        ("sensititre_saureus.csv", "OXACIL", "OXACIL MIC", None, False),
        ("whonet_sample.txt", "SXT", "SXT_ND1_2", None, True),
        ("whonet_sample.txt", "VAN", "VAN_ND30", None, True),
        ("whonet_sample.txt", "PEN_NE", "PEN_NE", None, False),
    ],
)
def test_one_drug_of_an_export(name, drug, value, sign, zones, validation):
    layout = find_measurements(open_table(validation / "data/mic" / name), drug=drug)
    assert (layout.value, layout.sign, layout.zones) == (value, sign, zones)
