"""Genotypes: lists of markers, and a second table of them."""

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat import InputError
from assaystat.models.regression import genotypes
from assaystat.tables.values.markers import marker_lists

EFFECTS = {"gyrA_S83L": 3.5, "gyrA_D87N": 2.0, "parC_S80I": 1.5, "qnrS1": 4.0, "blaTEM-1": 0.0}


@pytest.fixture
def isolates(examples):
    return pl.read_csv(examples / "genotypes.csv", infer_schema=False)


def rewritten(isolates, **cells):
    new = {old.replace("_", " "): text for old, text in cells.items()}
    return isolates.with_columns(pl.col("genes").replace(new))


def rows_of(report, table="markers"):
    return {row.pop(report[table].columns[0]): row for row in report[table].rows(named=True)}


def warnings(report):
    return " ".join(note.text for note in report.result.notes if note.level == "warning")


def n_of(data, **options):
    return assaystat.regress(data, **options)["summary"]["n"][0]


def amrfinder(isolates, symbol="Element symbol", kind="Type"):
    """Every sequenced isolate has the species' own beta-lactamase, and a virulence gene."""
    rows = [
        (isolate, name, "VIRULENCE" if name == "fdeC" else "AMR")
        for isolate, _, genes in isolates.filter(pl.col("genes") != "not sequenced").rows()
        for name in [*genes.split(";"), "blaEC", "fdeC"]
        if name != "none"
    ]
    return pl.DataFrame(rows, ["Name", symbol, kind], orient="row")


@pytest.mark.parametrize("separator", [";", "; ", ",", ", ", " ", "|", "+", " / ", "/"])
def test_any_separator_leaves_names_whole(separator):
    names = [
        "aph(3'')-Ib",
        "gyrA(83)",
        "aac(6')-Ib-cr",
        "blaCTX-M-15",
        "gyrA(S83L,D87N)",
        "mcr-1.1",
    ]
    assert list(marker_lists([separator.join(names)]).values()) == [names]


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("gyrA S83L; parC S80I", ["gyrA S83L", "parC S80I"]),
        ("gyrA S83L qnrS1", ["gyrA S83L", "qnrS1"]),
        ("['tet(A)', 'sul2']", ["tet(A)", "sul2"]),
        ("aac(6')-Ie/aph(2'')-Ia,mecA", ["aac(6')-Ie/aph(2'')-Ia", "mecA"]),
        ("blaEC=COMPLETE,gyrA_S83L=POINT", ["blaEC", "gyrA_S83L"]),
        ("sul2;SUL2;", ["sul2"]),
    ],
)
def test_spellings_of_lists(cell, names):
    assert marker_lists([cell]) == {cell: names}


def test_effects_equal_those_of_a_column_for_each_marker_and_cover_the_truth(isolates):
    report = assaystat.regress(isolates, on="genes")
    columns = isolates.filter(pl.col("genes") != "not sequenced").select(
        "mic", *(pl.col("genes").str.contains(name).cast(int).alias(name) for name in EFFECTS)
    )
    expected = rows_of(assaystat.regress(columns, on=list(EFFECTS)), "estimates")
    found = rows_of(report, "estimates")
    for name, truth in EFFECTS.items():
        row = found[f"genes={name}"]
        assert row["estimate"] == pytest.approx(expected[name]["estimate"], abs=1e-5)
        assert row["lower"] < truth < row["upper"]
        assert rows_of(report)[name]["fold_change"] == pytest.approx(2 ** row["estimate"])


def test_counts_and_shares_when_alone(isolates):
    report = assaystat.regress(isolates, on="genes", cutoff="0.06")
    for name, row in rows_of(report).items():
        alone = isolates.filter(genes=name)["mic"].str.strip_chars("<=>").cast(float)
        assert row["n"] == isolates["genes"].str.contains(name).sum()
        assert (row["alone"], row["share_above"]) == (len(alone), (alone > 0.07).mean())
    assert "gyrA_S83L: 122 isolates, alone in 19, of which 18 (94.7%) are above" in report.answer


def test_small_zones_are_beyond_the_cut_off():
    zones = {"none": [28, 30, 31, 29], "qnrS1": [20, 21, 22, 24], "qnrS1;sul2": [6, 19, 21, 22]}
    table = pl.DataFrame({"genes": list(zones), "zone": list(zones.values())}).explode("zone")
    report = assaystat.regress(table, on="genes", cutoff="21")
    assert rows_of(report)["qnrS1"]["share_above"] == 0.5
    assert "2 (50%) are under 22 mm" in report.answer


def test_a_blank_means_what_the_column_does_not_spell_out(isolates):
    assert n_of(rewritten(isolates, none=""), on="genes") == 352
    assert n_of(rewritten(isolates, not_sequenced=""), on="genes") == 352
    unsure = rewritten(isolates, none="", not_sequenced="")
    with pytest.raises(InputError, match="Were the 193 isolates with a blank"):
        assaystat.regress(unsure, on="genes")
    assert n_of(unsure, on="genes", blank="none") == 400
    assert n_of(unsure, on="genes", blank="missing") == 207


def test_a_remark_is_not_taken_for_a_marker(isolates):
    with pytest.raises(InputError, match='"sent to lab" names no gene'):
        assaystat.regress(rewritten(isolates, not_sequenced="sent to lab"), on="genes")


@pytest.mark.parametrize(
    ("header", "levels"),
    [
        ("region", ["Region 1", "Region 2", "Region 3"]),
        ("source", ["Blood", "Blood, peripheral", "Urine"]),
        ("genotype", ["Type 1", "Type 2", "Type 3"]),
        ("gene", ["none", "qnrS1", "gyrA S83L"]),
    ],
)
def test_other_columns_stay_levels(isolates, header, levels):
    table = isolates.select("mic", pl.Series(header, np.resize(levels, len(isolates))))
    with pytest.raises(KeyError):
        assaystat.regress(table, on=header)["markers"]


def test_linked_and_rare_markers_are_named(isolates):
    genes = isolates["genes"].str.replace("qnrS1", "qnrS1;tet(A)").scatter([1, 5], "fosA7")
    report = assaystat.regress(isolates.with_columns(genes), on="genes")
    assert {"qnrS1+tet(A)", "fosA7"} < rows_of(report).keys()
    assert "joint effect: qnrS1+tet(A)." in warnings(report)
    assert "rough: fosA7." in warnings(report)


def test_the_rarest_share_a_term_past_the_limit(isolates, monkeypatch):
    monkeypatch.setattr(genotypes, "MOST_MARKERS", 4)
    report = assaystat.regress(isolates, on="genes")
    assert report["estimates"]["term"][-1] == "genes=other markers"
    assert report["markers"]["fold_change"].is_null().to_list() == [False] * 3 + [True] * 2


def test_idle_markers_that_stand_out_by_chance_are_not_in_the_answer(isolates):
    isolates, idle = isolates.filter(pl.col("genes") != "not sequenced"), np.arange(40)
    carried = np.random.default_rng(2).random((len(isolates), len(idle))) < 0.1
    more = pl.Series(["".join(f";aadA{at}" for at in idle[own]) for own in carried])
    report = assaystat.regress(isolates.with_columns(pl.col("genes") + more), on="genes")
    assert report["estimates"].filter(pl.col("term").str.contains("aadA"))["p_value"].min() < 0.05
    assert "=aadA" not in report.answer
    assert "=parC_S80I" in report.answer


def test_none_is_the_reference_even_where_nothing_else_occurs(isolates):
    assert len(assaystat.regress(isolates, on="genes", reference="genes=none")["markers"]) == 5
    assert assaystat.regress(isolates, on="genes", where="genes=none")["markers"].is_empty()


def test_markers_can_be_chosen(isolates):
    report = assaystat.regress(isolates, on="genes", marker=["GYRA", "qnr"])
    assert rows_of(report).keys() == {"gyrA_S83L", "gyrA_D87N", "qnrS1"}
    with pytest.raises(InputError, match='begins with "mcr"'):
        assaystat.regress(isolates, on="genes", marker="mcr")


@pytest.mark.parametrize("headers", [("Element symbol", "Type"), ("Gene symbol", "Element type")])
def test_amrfinder_output_gives_the_same_answer(isolates, headers, tmp_path):
    amrfinder(isolates, *headers).write_csv(hits := tmp_path / "hits.tsv", separator="\t")
    isolates.drop("genes").write_csv(mics := tmp_path / "mics.csv")
    with pytest.raises(InputError, match="48 isolates with no row"):
        assaystat.regress(mics, genotypes=hits)
    report = assaystat.regress(mics, genotypes=hits, blank="missing")
    expected = assaystat.regress(isolates, on="genes")["markers"]
    assert report["markers"][:, :3].equals(expected[:, :3])
    assert np.allclose(report["markers"]["fold_change"], expected["fold_change"])
    assert "do not count as markers: blaEC." in report.answer


def test_ids_that_do_not_match_are_reported(isolates):
    mics, hits = isolates.drop("genes"), amrfinder(isolates)
    report = assaystat.regress(mics[3:], genotypes=hits, blank="missing")
    assert "not used: 3 isolates" in warnings(report)
    with pytest.raises(InputError, match="No id of"):
        assaystat.regress(mics, genotypes=hits.with_columns(pl.col("Name") + ".fna"))


def test_the_chart_has_each_combination_with_its_results(isolates):
    chart = assaystat.regress(isolates, on="genes").result.charts[0]
    members, results = chart.panels()
    sizes = isolates.filter(pl.col("genes") != "not sequenced")["genes"].value_counts()["count"]
    assert sorted(map(int, members.y.ticks.values())) == sorted(sizes)[-12:]
    assert sum(mark.weight.sum() for mark in results.marks[:3]) == pytest.approx(12)


def test_narms_ampicillin_is_put_down_to_beta_lactamases(validation):
    path = validation / "data/mic/narms_now_ecoli_ccby.csv"
    answer = assaystat.regress(path, drug="AMP", on="Resistance Determinants").answer
    assert "=blaTEM-1B against none" in answer
    assert "=sul1" not in answer
    assert "=dfrA8" not in answer


def test_narms_gentamicin_is_put_down_to_a_rare_marker(validation):
    path = validation / "data/mic/narms_now_ecoli_ccby.csv"
    answer = assaystat.regress(path, drug="GEN", on="Resistance Determinants").answer
    assert "=aac(3)-IId against none: more than" in answer


def test_narms(validation):
    path = validation / "data/mic/narms_now_ecoli_ccby.csv"
    report = assaystat.regress(path, drug="NAL", on="Resistance Determinants", cutoff="16")
    assert report["summary"]["n"][0] == 5582 - 4377 - 73  # not sequenced, and not analyzed
    gyra = rows_of(report)["gyrA(83)"]
    assert (gyra["n"], gyra["alone"], gyra["share_above"]) == (15, 8, 1)


@pytest.mark.parametrize(("drug", "span"), [("AMP", 32), ("AXO", 256), ("TET", 8), ("CHL", 16)])
def test_narms_markers_get_no_fold_change_past_the_panel(validation, drug, span):
    path = validation / "data/mic/narms_now_ecoli_ccby.csv"
    report = assaystat.regress(path, drug=drug, on="Resistance Determinants")
    folds = report["markers"].select("fold_change", "lower", "upper").to_numpy().astype(float)
    assert not (np.abs(np.log2(folds)) > np.log2(span) + 1e-9).any()
    assert "times the odds" in report.answer
    assert "WGS ID" not in report.answer
