"""Blocks, summaries, percentages, turned sheets and missing headers."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import assaystat
from assaystat.core.errors import InputError
from assaystat.tables.files.source import open_table
from benchmarks import shapes

CASES = Path(__file__).parents[2] / "cases/reading"
WIDE = "year,n,<=0.25,0.5,1,2\n"


def cells(data, **options):
    source = open_table(data, **options)
    return {name: each.to_list() for name, each in source.collect(source.columns).items()}


def isolates(counts):
    return sum(counts.values())


def test_a_year_written_once_a_block(read):
    assert isolates(read(CASES / "year_once_a_block.csv")[0]) == 1188
    assert "" not in cells(CASES / "year_once_a_block.csv")["year"]
    assert "" in cells(CASES / "year_once_a_block.csv", as_written=True)["year"]


@pytest.mark.parametrize("frame", [pl.read_csv, pl.scan_csv, pd.read_csv])
def test_frames_are_made_plain_too(frame):
    doses = cells(frame(CASES / "dose_once_a_block.csv"))["Concentration"]
    assert doses == np.repeat([0, 1, 2, 4, 8, 16, 32], 4).tolist()
    assert len(cells(frame(CASES / "pooled_row.csv"))["Laboratory"]) == 4


@pytest.mark.parametrize(
    ("case", "clean"),
    [
        ("dose_once_a_block.csv", lambda table: table.ffill()),
        ("mean_and_sd_rows.csv", lambda table: table[:4]),
    ],
)
def test_a_dose_sheet_gives_the_clean_result(case, clean):
    report, expected = (
        assaystat.dose(data) for data in (CASES / case, clean(pd.read_csv(CASES / case)))
    )
    assert report.result.notes[0].text == expected.result.notes[0].text
    assert any("as_written" in note.text for note in report.result.notes)


def test_nested_blocks(write):
    text = (
        "lab,year,mic,n\nA,2020,1,5\n,,2,7\n,2021,1,4\n,,2,9\nB,2021,1,3\n,,2,8\n,2022,1,6\n,,2,2"
    )
    found = cells(write(text))
    assert found["lab"] == list("AAAABBBB")
    assert found["year"] == ["2020"] * 2 + ["2021"] * 4 + ["2022"] * 2


@pytest.mark.parametrize(
    "sparse",
    [
        ["<=", "", "", "", ">", "", "", ""],
        ["blaTEM", "", "", "", "blaTEM", "", "", ""],
        ["retested", "", "", "", "", "", "", ""],
        ["2020-01-03", "2020-01-04", "", "2020-01-09", "", "2020-02-01", "2020-02-03", ""],
    ],
)
def test_missing_values_stay_missing(sparse):
    source = open_table(pl.DataFrame({"mic": [1, 2, 2, 4, 1, 1, 8, 2], "other": sparse}))
    assert (source.remarks, source.doubtful) == ((), ())


def test_a_doubtful_column_is_asked_about_only_when_used():
    frame = pl.DataFrame({"age": [61, None, None, 35, None, None, None], "mic": [1] * 6 + [2]})
    assert open_table(frame).column("mic", "mic") == "mic"
    with pytest.raises(InputError, match=r"fill_down='age'.*as_written=True"):
        open_table(frame).column("age", "on")
    assert cells(frame, fill_down=["age"])["age"] == [61] * 3 + [35] * 4


def test_a_long_file_is_made_plain_as_a_short_one_is(write):
    rows = [
        f"{year if at == 0 else ''},site {at},{2 ** (at % 5)},{at % 7}"
        for year in range(2015, 2020)
        for at in range(3000)
    ]
    total = 5 * sum(at % 7 for at in range(3000))
    found = cells(write("\n".join(["year,site,mic,count", *rows, f",Zusammen,,{total}"])))
    assert Counter(found["year"]) == {str(year): 3000 for year in range(2015, 2020)}


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("lab,1,2,4,8\nTous,30,71,52,16\nA,12,40,21,7\nB,18,31,31,9", "AB"),
        (
            "rep,0,1,2,4\nA,31,28,17,5\nB,29,25,21,3\nC,26,26,20,9\nq,28.7,26.3,19.3,5.7\nz,3,3,3,3",
            "ABC",
        ),
        (
            "lab,mic,n\nA,1,120\nA,2,305\nA ges.,,425\nB,1,77\nB,2,410\nB ges.,,487\nZ ges.,,912",
            "AABB",
        ),
        # A replicate that happens to be the others' mean, and a control that is their sum.
        ("rep,0,1,2,4\nA,10,9,6,0\nB,10,7,4,2\nC,10,8,5,1", "ABC"),
        ("dose,young\nControl,30\n1,15\n2,10\n4,5", ["Control", "1", "2", "4"]),
    ],
)
def test_summary_rows(text, kept, write):
    assert next(iter(cells(write(text)).values())) == list(kept)


def test_rows_keep_their_numbers_after_a_summary_at_the_top(write, read):
    with pytest.raises(InputError, match='row 4, column "8": "x9" is not a count'):
        read(write("lab,1,2,4,8\nTous,300,710,520,\nA,120,400,210,7\nB,180,310,310,x9"))


def test_a_pooled_row_is_no_laboratory(read):
    assert isolates(read(CASES / "pooled_row.csv")[0]) == 560


def test_summary_columns_are_marked_and_kept(write):
    source = open_table(CASES / "total_is_a_row_sum.csv")
    assert source.summaries == {"Total": ("sum", tuple("ABCD"))}
    source = open_table(
        write("dose,exposed,alive,dead\n0,20,20,0\n1,21,17,4\n2,20,9,11\n4,19,2,17")
    )
    assert "exposed" in source.columns


def test_percentages_become_counts(read, write):
    assert isolates(read(CASES / "percentages_with_n.csv")[0]) == 9800
    counts = read(write(f"{WIDE}2020,7,1,4,2,0\n2021,12,3,5,3,1"))[0]
    for shares in (
        "2020,7,14%,57%,29%,0%\n2021,12,25%,42%,25%,8%",
        "2020,7,14.3,57.1,28.6,\n2021,12,25,41.7,25,8.3",
        "2020,7,0.14,0.57,0.29,0\n2021,12,0.25,0.42,0.25,0.08",
    ):
        assert read(write(WIDE + shares))[0] == counts


@pytest.mark.parametrize(
    "text",
    [
        f"{WIDE}2020,2417,10,50,25,15\n2021,2533,9,48,26,17",
        "year,Zorp,<=0.25,0.5,1,2\n2020,2400,10,50,25,15\n2021,2500,9,48,26,17",
        "year,<=0.25,0.5,1,2\n2020,10%,50%,25%,15%",
        "year,<=0.25,0.5,1,2\n2020,0.1,0.5,0.25,0.15",
    ],
)
def test_shares_that_give_no_counts_are_refused(text, read, write):
    with pytest.raises(InputError, match=r"seem to be (percentages|fractions)"):
        read(write(text))


def test_a_hundred_isolates_a_year_are_counts(read, write):
    assert isolates(read(write("year,<=0.25,0.5,1,2\n2020,10,50,25,15\n2021,9,48,26,17"))[0]) == 200


@pytest.mark.parametrize(
    "text",
    [
        (CASES / "zones_without_header.csv").read_text(),
        "2020,0.5\n2020,1\n2021,0.5\n2021,2",
        "S1,2020,<=0.5\nS2,2020,1\nS3,2021,<=0.5",
    ],
)
def test_a_result_is_no_header(text, write):
    with pytest.raises(InputError, match="has no header"):
        open_table(write(text))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("conc,0,1,2,4\nn,10,10,10,10\ndead,0,1,5,9", ["conc", "n", "dead"]),
        (
            "Jahr,2020,2020,2020,2021,2021,2021\nMHK,1,2,4,1,2,4\nZahl,5,9,3,4,8,6",
            ["Jahr", "MHK", "Zahl"],
        ),
        ("year,1,2,4,8\n2020,5,9,3,1\n2021,4,8,6,2", ["year", "1", "2", "4", "8"]),
    ],
)
def test_a_transposed_sheet_is_turned(text, columns, write):
    assert open_table(write(text)).columns == columns


@pytest.mark.parametrize(("make", "spoil"), [*((m, list) for m in shapes.TIDY), *shapes.UNTIDY])
def test_simulated_sheets_are_never_misread(make, spoil, tmp_path):
    rng = np.random.default_rng(1)
    for sheet in (make(rng) for _ in range(8)):
        assert shapes.outcome(spoil(sheet), sheet, tmp_path / "sheet.csv") != "wrong"


def test_a_pooled_level_in_a_long_table(write):
    text = "lab,mic,n\nA,1,12\nA,2,40\nA,4,9\nB,1,18\nB,2,31\nTous,1,30\nTous,2,71\nTous,4,9"
    assert cells(write(text))["lab"] == list("AAABB")
    assert len(cells(write(text.replace("71", "70")))["lab"]) == 8


def test_block_means_in_a_long_file(write):
    young = np.random.default_rng(0).poisson(25, (1000, 4))
    rows = [
        f"{dose},{replicate},{value:g}"
        for dose, own in enumerate(young)
        for replicate, value in zip([*"ABCD", "Zorp"], [*own, own.mean()], strict=True)
    ]
    assert cells(write("\n".join(["dose,rep,young", *rows])))["rep"] == list("ABCD") * 1000


@pytest.mark.parametrize("size", [40, 6000])
@pytest.mark.parametrize("label", ["Mean", "Zorp"])
def test_a_rounded_mean_at_the_foot_is_found_at_any_size(size, label):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 1000, (size, 3))
    rows = [(f"site {'AB'[at % 2]}", *row) for at, row in enumerate(values.tolist())]
    foot = (label, *values.mean(axis=0).round().astype(int).tolist())
    table = pl.DataFrame([*rows, foot], ["site", "a", "b", "c"], orient="row")
    assert len(cells(table)["site"]) == size


def test_a_median_after_each_block(write):
    blocks = np.random.default_rng(0).permutation(90)[:30].reshape(6, 5)
    lines = [
        line
        for dose, block in enumerate(blocks)
        for line in (*(f"{2**dose},{value}" for value in block), f"Zorp,{np.median(block):g}")
    ]
    assert len(cells(write("\n".join(["conc,young", *lines])))["conc"]) == 30


@pytest.mark.parametrize("size", [30, 3000])
def test_a_summary_column_is_judged_on_every_row(size):
    counts = np.random.default_rng(0).poisson(20, (size, 3))
    counts[: size // 2] = 0
    table = pl.DataFrame(counts, ["a", "b", "c"]).with_columns(zorp=counts.sum(axis=1))
    assert open_table(table).summaries == {"zorp": ("sum", ("a", "b", "c"))}
    table[size - 2, "zorp"] = 7
    assert open_table(table).summaries == {}
