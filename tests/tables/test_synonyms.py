"""One organism or drug under several spellings is one level, whatever asks for it."""

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat.analyses import picks
from assaystat.core.errors import InputError
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.tally import tally
from assaystat.web.suggestions import finding

COLI = ["E. coli", "E.coli", "eco", "Escherichia coli", "ESCHERICHIA COLI", "Ecoli", "Esch. coli"]
KLEBSIELLA = ["K. pneumoniae", "Kleb pneumoniae", "Klebsiella pneumoniae", "kpn", "K.PNE"]


def table_of(labels):
    return open_table(pl.DataFrame({"id": range(len(labels)), "name": labels}))


def levels(labels, *where):
    return tally(table_of(labels), ["name"], where=where).text("name")[0]


def said(report, level):
    return " ".join(note.text for note in report.result.notes if note.level == level)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([*COLI, *KLEBSIELLA], ["Escherichia coli", "Klebsiella pneumoniae"]),
        (["eco", "E. coli", "No growth", "Mixed flora"], ["E. coli", "Mixed flora", "No growth"]),
        (["E. coli (ESBL)", "Escherichia coli ESBL"], ["Escherichia coli ESBL"]),
        (["Klebsiella sp.", "Klebsiella spp"], ["Klebsiella spp"]),
        (["S. Derby", "Salmonella enterica serovar Derby"], ["Salmonella enterica serovar Derby"]),
        (["CIP", "Ciprofloxacin", "ciprofloxacine", "GEN"], ["ciprofloxacine", "GEN"]),
        (["CIP", "Ciprofloxacin (CIP)"], ["Ciprofloxacin (CIP)"]),
    ],
)
def test_spellings_are_one_level(labels, expected):
    assert levels(labels) == expected


@pytest.mark.parametrize(
    "labels",
    [
        ["E. coli", "E. coli O157", "E. coli ESBL", "E. coli ESBL+", "E. coli ESBL-", "?E. coli"],
        ["E. coli", "Escherichia coli", "Entamoeba coli"],
        ["E. coli", "Escherichia coli O157", "Entamoeba coli"],
        ["M. bovis", "Mycoplasma bovis", "Mycobacterium bovis"],
        ["Salmonella Typhimurium", "Salmonella Enteritidis", "Salmonella enterica", "Salmonella"],
        ["S. TYPHI", "S. TYPHIMURIUM", "Salmonella Paratyphi A", "Salmonella Paratyphi B"],
        ["Streptococcus A", "Streptococcus agalactiae", "S. EQUI", "S. EQUINUS"],
        ["Streptococcus group A", "Streptococcus group B", "Salmonella O4", "Salmonella O48"],
        ["Enterobacter cloacae", "Enterobacter cloacae complex"],
        ["Penicillin (oral)", "Penicillin (meningitis)", "Penicillin", "AMP+", "AMP-"],
        ["Gentamicin", "Gentamicin high", "CTC", "Chlortetracycline"],
        ["S. aureus", "S. argenteus", "Staphylococcus auricularis"],
        ["S. Typhi", "Salmonella Typhimurium", "Salmonella Aba", "Salmonella Abaetetuba"],
        ["Cefoxitin", "Cefoxitin screen", "Cefoxitin (screen)", "FOX screen", "CIP", "GEN", "AMP"],
        ["CIP", "PEN", "P", "ICU"],
        ["N. side", "North side", "S. side", "South side"],
    ],
)
def test_what_was_told_apart_stays_apart(labels):
    assert sorted(levels(labels)) == sorted(labels)


def test_a_filter_takes_a_spelling_that_the_table_lacks_but_guesses_no_initial():
    assert levels(["E. coli", "K. oxytoca"], "name=Escherichia coli") == ["E. coli"]
    assert levels(["Ciprofloxacin", "Gentamicin"], "name=CIP") == ["Ciprofloxacin"]
    with pytest.raises(InputError, match="no row"):
        levels(["Escherichia coli", "Entamoeba coli"], "name=E. coli")
    with pytest.raises(InputError, match="no row"):
        levels(["E. coli", "K. oxytoca"], "name=Entamoeba coli")


def test_codes_alone_are_drugs_under_a_header_that_says_so():
    table = open_table(pl.DataFrame({"drug": ["CIP", "PEN", "P"], "ward": ["CIP", "PEN", "P"]}))
    assert tally(table, ["drug"], where=["drug=PEN"]).count.sum() == 2
    assert tally(table, ["ward"], where=["ward=PEN"]).count.sum() == 1


@pytest.mark.parametrize("labels", [["E. coli", "Escherichia coli"], ["CIP", "Ciprofloxacin"]])
def test_as_written_merges_nothing(labels):
    table = open_table(pl.DataFrame({"name": labels}), as_written=True)
    assert tally(table, ["name"]).text("name")[0] == labels
    assert tally(table, ["name"], where=[f"name={labels[0]}"]).count.sum() == 1


@pytest.fixture(scope="module")
def export():
    """240 of each species, and 40 of a qualified one."""
    random = np.random.default_rng(1)
    names = [*np.resize(COLI, 240), *np.resize(KLEBSIELLA, 240), *["E. coli (ESBL)"] * 40]
    return pl.DataFrame(
        {
            "year": random.integers(2019, 2023, 520),
            "Organism": list(map(str, names)),
            "Meropenem": 2 ** np.ceil(random.normal(0, 0.8, 520)),
        }
    )


@pytest.mark.parametrize("analysis", ["trend", "ecoff", "antibiogram"])
def test_a_filter_counts_every_spelling_and_names_what_it_leaves_out(export, analysis):
    report = getattr(assaystat, analysis)(export, drug="meropenem", where="Organism=eco")
    assert "Counted 240 isolates" in said(report, "answer")
    assert 'leaves out the rows of "E. coli (ESBL)"' in said(report, "answer")
    assert '"E.coli", "eco", "Ecoli", "Esch. coli" as "Escherichia coli".' in said(report, "info")


def test_nothing_is_said_to_be_left_out_once_it_is_chosen(export):
    chosen = ["Organism=eco", "Organism=Escherichia coli ESBL"]
    answer = said(assaystat.ecoff(export, drug="meropenem", where=chosen), "answer")
    assert "Counted 280 isolates" in answer
    assert "leaves out" not in answer


def test_a_species_names_its_serovars_but_a_serovar_not_its_peers():
    table = table_of(["Salmonella enterica", "S. Enteritidis", "Salmonella Derby", "S. aureus"])
    (note,) = tally(table, ["name"], where=["name=Salmonella enterica"]).intake.remarks
    assert 'rows of "S. Enteritidis", "Salmonella Derby". ' in note.text
    assert not tally(table, ["name"], where=["name=Salmonella Derby"]).intake.remarks


def test_groups_references_and_the_page_share_the_levels(export):
    names = ["E. coli (ESBL)", "Escherichia coli", "Klebsiella pneumoniae"]
    summary = assaystat.ecoff(export, drug="meropenem", by="Organism").result.tables[0].frame
    assert summary.select("Organism", "n").rows() == list(zip(names, (40, 240, 240), strict=True))
    report = assaystat.regress(export, drug="meropenem", on="Organism", reference="Organism=kpn")
    terms = " ".join(report.result.tables[0].frame["term"])
    assert [name in terms for name in names] == [True, True, False]
    assert picks.values_of("on")(open_table(export), {"on": "Organism"}) == names


@pytest.mark.parametrize("choice", [{"drug": "CIP"}, {"where": "drug=Ciprofloxacin"}])
def test_a_drug_is_chosen_under_all_its_names(export, choice):
    long = export.select("year", mic="Meropenem").with_columns(
        drug=np.resize(["CIP", "Ciprofloxacin", "GEN", "Gentamicin"], 520)
    )
    assert "Counted 260 results" in said(assaystat.ecoff(long, **choice), "answer")
    summary = assaystat.ecoff(long, by="drug").result.tables[0].frame
    assert summary.select("drug", "n").rows() == [("Ciprofloxacin", 260), ("Gentamicin", 260)]


def test_the_page_counts_a_long_table_in_results(write):
    rows = [f"S{at},{drug},{2 ** (at % 4)}" for at in range(40) for drug in ("CIP", "GEN")]
    path = write("\n".join(["isolate,drug,mic", *rows]))
    assert finding("antibiogram", path) == "Would count 80 results"


@pytest.mark.parametrize(
    "label",
    ["Νοσοκομείο Αθηνών", "北京\uff08东院\uff09", "19\u201340", "≥65", "10 \u03bcg", "A \u2014 B"],
)
def test_a_level_is_shown_as_written_and_found_so(label):
    assert levels([f" {label} ", "other"], f"name={label}") == [label]


def test_greek_capitals_are_the_same_level():
    assert levels(["Λαμια", "ΛΑΜΙΑ"]) == ["Λαμια"]
