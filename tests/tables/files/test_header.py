import pytest

from assaystat.tables.files.header import count_footnotes, find_header


def grid(text):
    return [line.split(",") for line in text.split("/")]


@pytest.mark.parametrize(
    ("text", "names", "size"),
    [
        ("year,mic/2020,1", ["year", "mic"], 1),
        ("mic/1/2", ["mic"], 1),
        ("Title/mic/1/2", ["mic"], 2),
        ("Exported,2024-01-05/By,Ann//year,mic/2020,1/2020,2", ["year", "mic"], 4),
        ("Title/year,0.5,1,2/2020,1,1,2", ["year", "0.5", "1", "2"], 2),
        ("Year,MIC,,/,0.5,1,2/2020,1,1,2", ["Year", "0.5", "1", "2"], 2),
        (",year,mic/0,2020,1", ["column 1", "year", "mic"], 1),
        ("mic,MIC/1,2", ["mic", "MIC (2)"], 1),
        ("mm,NA,CIP/6,20,10/7,1,2", ["mm", "NA", "CIP"], 1),
        ("id,mic/A1,NA/A2,TRM/A3,4/A4,2", ["id", "mic"], 1),
        ("id,mic/A1,4/A2,tube broke/A3,4/A4,2", ["id", "mic"], 1),
        ("id,result/,(mm)/A1,20", ["id", "result (mm)"], 2),
        (
            ",AMP,,CIP,/id,MIC,Call,MIC,Call/1,4,S,1,R",
            ["id", "AMP MIC", "AMP Call", "CIP MIC", "CIP Call"],
            2,
        ),
    ],
)
def test_headers(text, names, size):
    header = find_header("table", grid(text))
    assert (header.names, header.size) == (names, size)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a,b/1,2/Total,2//1 Tested twice.", 3),
        ("a,b/1,2/2020,", 0),
        ("id,mic/#1,2/#2,4", 0),
        ("id,mic/#1,2/#2,NA", 0),
        ("id,ward,mic/#1,A,2/#A2,B,4", 0),
        ("ward/Ward A/Ward B", 0),
    ],
)
def test_footnotes(text, count):
    assert count_footnotes(grid(text)) == count
