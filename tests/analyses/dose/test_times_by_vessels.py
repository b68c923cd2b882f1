"""A sheet with a column for each time and vessel gives what its long form gives."""

import numpy as np
import openpyxl
import polars as pl
import pytest

import assaystat
from assaystat import InputError

QUICK = {"model": ["log-logistic"], "ec": [50]}
DOSES = ["Control", "1", "2", "4", "8", "16"]
# By time, dose and vessel, out of five.
IMMOBILE = {
    24: [[0, 0, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0], [1, 0, 1, 0], [2, 3, 1, 2], [4, 5, 4, 3]],
    48: [[0, 0, 0, 0], [0, 1, 0, 0], [1, 1, 0, 0], [2, 3, 3, 2], [5, 4, 4, 5], [5, 5, 5, 5]],
}


def wide(header, total=("Daphnids per vessel", 5), counts=IMMOBILE):
    columns = {
        header.format(t=time, v=vessel, n=at + 1, d=time // 24): [row[at] for row in rows]
        for time, rows in counts.items()
        for at, vessel in enumerate("ABCD")
    }
    return pl.DataFrame({"Conc. (mg/L)": DOSES, **dict([total] if total else []), **columns})


def ec50s(data, **options):
    return sorted(assaystat.dose(data, **QUICK, **options)["reported"]["estimate"])


@pytest.fixture(scope="module")
def by_hand():
    """At 48 and at 24 hours."""
    doses = np.repeat(DOSES, 4)
    return [
        *ec50s(pl.DataFrame({"dose": doses, "n": 5, "dead": np.ravel(IMMOBILE[time])}))
        for time in (48, 24)
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Immobile after {t} h {v}",
        "dead_{t}h_rep{n}",
        "{v} {t} h",
        "{t} h {v}",
        "Rep {n} Day {d} dead",
        "No. immobile, vessel {n} ({t} hours)",
    ],
)
def test_times_by_vessels_are_read_unaided(header, by_hand):
    assert ec50s(wide(header)) == pytest.approx(by_hand)


@pytest.mark.parametrize("second_row", [[*"ABCD"] * 2, [f"Rep {n}" for n in "12341234"]])
def test_merged_headers_in_a_workbook(second_row, by_hand, tmp_path):
    book = openpyxl.Workbook()
    times = ["Immobile after 24 h", None, None, None, "Immobile after 48 h"]
    book.active.append(["Konz. (µg/L)", "Daphnids/vessel", *times])
    book.active.append([None, None, *second_row])
    for row in wide("{t}{v}").rows():
        book.active.append(row)
    for cells in ("C1:F1", "G1:J1"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "sheet.xlsx")
    assert ec50s(tmp_path / "sheet.xlsx") == pytest.approx(by_hand)


@pytest.mark.parametrize("header", ["Immobile after {t} h {v}", "Lying still, {t} h, glass {v}{n}"])
def test_named_columns_keep_their_times_apart_unless_pooled(header, by_hand):
    sheet = wide(header)
    named = {"across": sheet.columns[2:], "cells": "affected"}
    assert ec50s(sheet, **named) == pytest.approx(by_hand)
    [pooled] = ec50s(sheet, **named, pool=True)
    assert by_hand[0] < pooled < by_hand[1]
    with pytest.raises(InputError, match="different times"):
        ec50s(
            sheet.rename({sheet.columns[2]: "first"}),
            across=["first", *sheet.columns[3:]],
            cells="affected",
        )


@pytest.mark.parametrize("header", ["Dead {t} h {v}", "Dead {v}"])
def test_vessels_at_one_time(header, by_hand):
    assert ec50s(wide(header, counts={48: IMMOBILE[48]})) == pytest.approx(by_hand[:1])


def test_repeated_headers_are_vessels(by_hand, tmp_path):
    header = ["Conc", "N", *["Dead 24 h"] * 4, *["Dead 48 h"] * 4]
    rows = wide("{t}{v}").write_csv(include_header=False)
    (tmp_path / "sheet.csv").write_text(f"{','.join(header)}\n{rows}", "utf-8")
    assert ec50s(tmp_path / "sheet.csv") == pytest.approx(by_hand)


def test_codes_that_may_be_times_or_tanks_are_asked_about():
    sheet = wide("T{n}", counts={48: IMMOBILE[48]})
    with pytest.raises(InputError, match="different times"):
        ec50s(sheet, across=sheet.columns[2:], cells="affected")


def test_naming_one_vessel_says_that_the_others_were_not_used():
    answer = assaystat.dose(wide("Dead {t} h {v}"), affected="Dead 48 h A", **QUICK).answer
    assert 'alone, and not on "Dead 48 h B", "Dead 48 h C", "Dead 48 h D".' in answer


def test_a_total_for_all_vessels_is_not_taken_for_each():
    with pytest.raises(InputError, match="whole row"):
        ec50s(wide("Dead {t} h {v}", total=("Exposed", 20)))


def test_a_bad_cell_is_named_by_its_own_header():
    sheet = wide("Dead {t} h {v}")
    sheet[3, "Dead 48 h C"] = 7
    report = assaystat.dose(sheet, **QUICK)
    assert any('row 4, column "Dead 48 h C"' in note.text for note in report.notes)


def test_doses_are_known_by_their_control_under_any_header(by_hand):
    sheet = wide("Dead {t} h {v}").rename({"Conc. (mg/L)": "Pitoisuus"})
    assert ec50s(sheet) == pytest.approx(by_hand)


def test_a_guideline_derives_growth_from_times_by_vessels():
    rates = np.array([1.5, 1.45, 1.3, 0.9, 0.5, 0.2])[:, None] + [0, 0.02, -0.03, 0.01]
    cells = {time: np.round(1e4 * np.exp(rates * time / 24)) for time in (0, 24, 72)}
    long = {"Conc": np.repeat(DOSES, 4), **{f"{t} h": each.ravel() for t, each in cells.items()}}
    sheet = wide("Cells {t} h {v}", None, cells)
    expected = ec50s(pl.DataFrame(long), guideline="201")
    assert ec50s(sheet, guideline="201") == pytest.approx(expected, rel=1e-5)
