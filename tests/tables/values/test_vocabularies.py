import csv

import pytest

from assaystat.tables.columns.headings import heading
from assaystat.tables.files.source import open_table
from assaystat.tables.values.antimicrobials import (
    antimicrobial,
    are_antimicrobials,
    candidates,
    same_drug,
)
from assaystat.tables.values.organisms import are_organisms, is_microbe
from assaystat.tables.values.species import species_names, typhoidal_name


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("ampicillin", "AMP;am;AMPICI;Ampicilline;ampicilina;AM-Ampicillin"),
        ("nalidixic acid", "NA;Nalidixinsäure;acide nalidixique;Ácido nalidíxico"),
        ("streptomycin", "estreptomicina;STREPT"),
        ("tetracycline", "Tetrazyklin;Tétracycline;TCY;TE"),
        ("chloramphenicol", "cloranfenicol;CHL"),
        ("cefalotin", "Cephalothin;CEP"),
        ("ceftriaxone", "AXO;CRO;Ceftriaxon"),
        ("amoxicillin-clavulanic acid", "Amoxicillin/Clavulansäure;amoxicillin + clavulanate;AUG"),
        ("trimethoprim-sulfamethoxazole", "Sulphamethoxazole/Trimethoprim;Cotrimoxazol;TRISUL"),
    ],
)
def test_spellings_and_codes_of_one_agent(name, spellings):
    assert {antimicrobial(each).name for each in spellings.split(";")} == {name}


def test_an_ambiguous_code_or_an_unknown_name_is_only_itself():
    assert antimicrobial("CTC") is None
    assert not same_drug("CTC", "chlortetracycline")
    assert not same_drug("Compound 7", "Compound 8")
    assert not same_drug("amoxicillin", "amoxicillin-clavulanic acid")
    assert same_drug("CTC", "ctc")
    assert same_drug("Compound 7", "compound 7")


def test_classes():
    assert antimicrobial("CIP").drug_class == antimicrobial("NAL").drug_class == "quinolones"
    assert antimicrobial("TIO").drug_class == "cephalosporins"


@pytest.mark.parametrize("labels", ["M F", "S I R", "POS NEG", "AM PM", "NOR SWE DNK", "A B C"])
def test_everyday_codes_are_no_drugs_or_organisms(labels):
    assert not are_antimicrobials(labels.split())
    assert not are_organisms(labels.split())


def test_organisms():
    assert all(map(is_microbe, ["K. oxytoca", "Providencia sp.", "Staph. felis", "Novobacter x"]))
    assert are_organisms(["eco", "kpn", "xxx"])
    assert species_names(["efm", "Enterococcus faecium", "efa"]) == [
        *["Enterococcus faecium"] * 2,
        "efa",
    ]


def test_typhoidal_serovars():
    labels = ["S. Typhi", "sat", "Paratyphi A", "Typhimurium", "Paratyphi B var. L(+) tartrate+"]
    expected = ["Salmonella Typhi"] * 2 + ["Salmonella Paratyphi", None, None]
    assert list(map(typhoidal_name, labels)) == expected


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("cornell_canine_staph_raw.csv", "AMIKAC"),
        ("narms_chicken_ecoli_log2.csv", "AMC"),
        ("narms_now_ecoli_ccby.csv", "AMI Equiv"),
        ("sensititre_saureus.csv", "CEFOXI MIC"),
        ("whonet_sample.txt", "PEN_ND10"),
    ],
)
def test_every_code_of_the_real_exports_is_known(validation, name, first):
    columns = open_table(validation / "data/mic" / name).columns
    codes = {heading(each).drug.split()[0] for each in columns[columns.index(first) :]}
    assert [code for code in codes if not candidates(code)] == []


def test_every_name_of_eucast_is_known(validation):
    with (validation / "data/ecoff/eucast_mics.csv").open() as stream:
        rows = list(csv.DictReader(stream, delimiter=";"))
    assert all(antimicrobial(row["Antimicrobial"]) and is_microbe(row["Bacterium"]) for row in rows)
