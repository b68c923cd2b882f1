from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat.core.errors import InputError
from assaystat.core.scale import dilution_label, dilution_value
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.tally import tally
from assaystat.tables.spelling import fold
from assaystat.tables.values import mic
from assaystat.tables.values.mic import parse_cutoff, parse_mic
from assaystat.tables.values.reading import UnreadableError

SPELLINGS = {
    (1, 2): ["4", "4.0", "=4", "==4", " =     4", "4 mg/L", "4 µg/mL", "4; S", "3", "4/76", "4e0"],
    (-inf, -2): ["<=0.25", "=<0.25", "≤0.25", "≦0.25", "<=.25", "<=0,25", "< = 0.25", "<0.25"],
    (4, inf): [">16", ">=32", "≥32", "=>32", ">24", ">=24"],
    (-4, -3): ["0.12", "0.125", "0.13", "0.094"],
    (-5, -4): ["0.06", "0.063", "0.064", "0.0625", "0.047", "0.05999999865"],
    (-6, -5): ["0.03", "0.032", "0.023"],
    (-7, -6): ["0.015", "0.016", "0.012"],
    (-8, -7): ["0.007", "0.008", "0.006"],
    (-9, -8): ["0.004", "0.003"],
    (-2, -1): ["0.38", "0,5"],
    (-inf, -1): ["≤0.5/9.5", "<=0.38"],
    (0, 1): ["2/38'", "1.5"],
    (9, 10): ["1024", "1,024", "1.024"],
}


@pytest.mark.parametrize(
    ("cell", "interval"), [(cell, key) for key, cells in SPELLINGS.items() for cell in cells]
)
def test_spellings(cell, interval):
    reading = parse_mic(fold(cell))
    assert (reading.low, reading.high) == interval


@pytest.mark.parametrize(
    "cell", ["2.5", "28", "4.42/21.58", "30", "0.02", "0.1", "0.2", "0.05", "99999", "1e999"]
)
def test_values_off_the_series_are_never_snapped(cell):
    assert parse_mic(cell).left_out == mic.OFF_SERIES


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (("-",), "with no MIC"),
        (("= -",), "with no MIC"),
        (("", "<="), "with no MIC"),
        (("trm",), 'with "TRM" in place of the MIC'),
        (("n/r",), 'with "N/R" in place of the MIC'),
        (("0",), mic.ZERO),
        (("16", "", "mm"), mic.NOT_MICS),
        (("16mm",), mic.NOT_MICS),
        (("16", "", "disk diffusion"), mic.NOT_MICS),
        (("16", "", "µm"), mic.OTHER_UNIT),
    ],
)
def test_reasons_for_no_mic(cells, reason):
    assert parse_mic(*cells).left_out == reason


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (("4-aug",), "Excel"),
        (("2024-08-04",), "Excel"),
        (("-2",), "log2="),
        (("<=4", ">"), "opposed"),
        (("4", "~"), "for its sign"),
        (("<>4",), "has a sign"),
        (("about 4",), "not an MIC"),
        (("²4",), "not an MIC"),
    ],
)
def test_refusals(cells, problem):
    with pytest.raises(UnreadableError, match=problem):
        parse_mic(*map(fold, cells))


def test_log2_values():
    highs = [parse_mic(cell, log2=True).high for cell in ("-4", "-4.06", "0", "5", "0.585")]
    assert highs == [-4, -4, 0, 5, 1]


def test_cutoffs():
    values = [0.06, "0,064", "<=2 mg/L", ">2", ">=4", 32]
    assert [parse_cutoff(value, "ecoff") for value in values] == [-4, -4, 1, 1, 1, 5]


@pytest.mark.parametrize("value", [3, 2.5, 0, -4, "", "R", "high", float("nan"), inf])
def test_cutoffs_off_the_series(value):
    with pytest.raises(InputError, match=r"ecoff=: .* not a doubling dilution"):
        parse_cutoff(value, "ecoff")


def test_labels():
    labels = [dilution_label(dilution) for dilution in (-9, -7, -6, -4, -3, -1, 3, 10)]
    assert labels == ["0.002", "0.008", "0.016", "0.06", "0.125", "0.5", "8", "1024"]


@given(st.integers(-14, 14))
def test_a_label_reads_back_as_its_dilution(dilution):
    assert parse_cutoff(dilution_value(dilution), "ecoff") == dilution


@given(st.text("0123456789.,<>=/-e ≤", max_size=8), st.booleans())
def test_any_cell_is_an_interval_a_reason_or_a_message(cell, log2):
    try:
        reading = parse_mic(fold(cell), log2=log2)
    except UnreadableError:
        return
    assert reading.left_out or reading.low < reading.high


def test_agrees_with_the_cornell_intervals(validation):
    source = open_table(validation / "data/mic/cornell_canine_spseud_intervals.xlsx")
    drugs = [column.removesuffix("_END") for column in source.columns if column.endswith("_END")]
    assert len(drugs) == 20
    for drug in drugs:
        columns = [f"{drug}_{part}" for part in ("MIC", "SIGN", "START", "END")]
        rows = tally(source, columns)
        for index in range(len(rows)):
            value, sign, start, end = (rows.cell(index, column) for column in columns)
            reading = parse_mic(value, sign)
            if not end:
                assert reading.left_out
                continue
            # Their limits are the rounded labels: 0.12 for 0.125.
            theirs = [float(start), float(end)]
            np.testing.assert_allclose(np.exp2([reading.low, reading.high]), theirs, rtol=0.05)
