"""Sheets as laboratories keep them give the clean table's series, or a question."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat import InputError
from assaystat.analyses.dose.read import read_tests
from assaystat.analyses.simulate.threshold.plans import fit_pilot
from assaystat.tables.columns.dose_endpoints import find_doses
from assaystat.tables.columns.dose_layout import DoseRequest
from assaystat.tables.files.source import open_table
from assaystat.tables.values.dose import Treatment

CASES = Path(__file__).parents[2] / "cases"
DOSES = [0, 1, 2, 4, 8]
DEAD = [0, 1, 6, 15, 20]
TEN_ALIVE = {"cells": "alive", "total": "10"}


def read(data, **options):
    outcomes = {key: options.pop(key, None) for key in ("alive", "affected", "response")}
    request = DoseRequest(outcomes=outcomes, **options)
    table = pl.DataFrame(data) if isinstance(data, dict) else data
    return read_tests(find_doses(open_table(table), request), request)


def series(data, **options):
    found = read(data, **options).parts[0].series
    return found.family, np.c_[found.test, found.dose, found.response, found.total].tolist()


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("reading/replicates_down_doses_across.csv", TEN_ALIVE, {"EC50": 5.4}),
        ("reading/hours_across.csv", {"cells": "affected", "where": "time=96"}, {"EC50": 2.7}),
        ("reading/dose_once_a_block.csv", {}, {"EC50": 5.4, "NOEC": 1}),
        ("reading/mean_and_sd_rows.csv", {}, {"EC50": 39.5, "NOEC": 12.5}),
        ("reading/blank_wells.csv", {}, {"EC50": 37.1, "NOEC": 6.25}),
        ("reading/dot_for_thousands.csv", {}, {"EC50": 617}),
        ("reading/mortality_as_percent_cells.xlsx", {}, {"EC50": 30.9}),
        ("reading/dose_as_percent_cells.xlsx", {}, {"EC50": 30.9}),
        ("dose/solvent_label_column.csv", {}, {"EC10": 3.8}),
        ("dose/reference_item.csv", {}, {"EC50": 0.43}),
    ],
)
def test_the_cases(name, options, expected):
    report = assaystat.dose(CASES / name, model="average", noec="auto", **options)
    figures = dict(report["reported"].select("quantity", "estimate").rows())
    # The right answers have two digits, and a plateau's weight moves the average by 1% or 2%.
    assert {key: figures[key] for key in expected} == pytest.approx(expected, rel=0.025)


def test_a_total_that_sums_its_row_is_asked_about():
    path = CASES / "reading/total_is_a_row_sum.csv"
    with pytest.raises(InputError, match="total="):
        read(path, cells="alive")
    transposed = CASES / "reading/replicates_down_doses_across.csv"
    assert series(path, **TEN_ALIVE) == series(transposed, **TEN_ALIVE)


def test_each_time_is_a_test_unless_pooled():
    path = CASES / "reading/hours_across.csv"
    assert read(path, cells="affected").keys == [("24",), ("48",), ("72",), ("96",)]
    assert read(path, cells="affected", pool=True).keys == [()]
    days = pl.read_csv(path).rename({"24": "1", "48": "2", "72": "3", "96": "4"})
    assert series(days, cells="affected") == series(path, cells="affected")
    shuffled = pl.read_csv(path).rename({"24": "72", "72": "24"})
    with pytest.raises(InputError, match="times or replicates"):
        read(shuffled, cells="affected")
    assert len(read(shuffled, cells="affected", by=["time"]).keys) == 4


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("dead", ["0%", "5%", "30%", "75%", "100%"]),
        ("dead", ["0", "5,0 %", "30,0 %", "75,0 %", "100,0 %"]),
        ("dead (%)", [0, 0.05, 0.3, 0.75, 1.0]),
        ("dead (%)", [0, 5, 30, 75, 100]),
        ("dead", [0, 0.05, 0.3, 0.75, 1.0]),
        ("dead", [0, 5, 30, 75, 100]),
    ],
)
def test_percentages_are_turned_into_organisms(header, cells):
    assert series({"conc": DOSES, "n": 20, header: pl.Series(cells, strict=False)}) == series(
        {"conc": DOSES, "n": 20, "dead": DEAD}
    )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"n": 20, "dead": [0, 1.25, 6.5, 15, 20.0]}, "not a whole number of organisms"),
        ({"n": 20, "dead": ["0%", "0.05", "30%", "75%", "100%"]}, "no percent sign"),
        ({"n": 20, "dead": ["0%", "5%", "30%", "75%", "101%"]}, "more than the organisms"),
        ({"alive (%)": [100, 95, 70, 25, 0], "dead (%)": [0, 5, 30, 75, 100]}, "total="),
        ({"n": 20, "not alive": [1, 1, 6, 15, 20]}, "survival rises"),
        ({"Eingesetzt": 20, "juveniles": [20, 19, 14, 5, 0]}, "never exceed"),
        ({"tank size": 20, "Lebend": [19, 19, 14, 5, 0]}, "never exceed"),
    ],
)
def test_doubtful_results_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        read(pl.DataFrame({"conc": DOSES, **table}, strict=False))


def test_the_numbers_of_groups_are_no_doses():
    table = {"Treatment": [1, 2, 3, 4, 5], "Gehalt": DOSES, "n": 20, "dead": DEAD}
    with pytest.raises(InputError, match="dose="):
        read(table)
    assert read(table, dose="Gehalt").parts[0].series.dose.tolist() == DOSES


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("0 250 500 1.000 2.000", [0, 250, 500, 1000, 2000]),
        ("0 1 10 100 1.000", [0, 1, 10, 100, 1000]),
        ("0 3.125 25 50 100", [0, 3.125, 25, 50, 100]),
        ("0.000 1.000 2.000 4.000 8.000", DOSES),
        ("0 0.500 1.000 2.000 4.000", [0, 0.5, 1, 2, 4]),
        ("0 2 20 200 1.000", None),
        ("0 256 512 1.024 2.048", None),
    ],
)
def test_a_dot_may_mark_thousands(written, meant):
    table = {"conc": written.split(), "n": 20, "dead": DEAD}
    if meant:
        assert read(table).parts[0].series.dose.tolist() == meant
    else:
        with pytest.raises(InputError, match="thousands"):
            read(table)


@pytest.mark.parametrize(
    ("label", "dose", "kind", "fitted"),
    [
        ("Solvent control", 0, Treatment.SOLVENT, True),
        ("DMSO", 0, Treatment.SOLVENT, True),
        ("Vehicle control (0.1%)", None, Treatment.SOLVENT, True),
        ("Toxic standard", 3, Treatment.REFERENCE, False),
        ("Positive control", None, Treatment.REFERENCE, False),
        ("Medium blank", 0, Treatment.BLANK, False),
    ],
)
def test_a_control_is_known_by_its_label_in_any_column(label, dose, kind, fitted):
    results = {"n": 20, "dead": [*DEAD, 1]}
    beside = {"conc": [*DOSES, dose], "zork": ["Control", *"ABCD", label], **results}
    among = {"conc": [*map(str, DOSES), label], **results}
    for reading in (read(beside), read(among)):
        assert reading.parts[0].series.dose.tolist() == [0] * fitted + DOSES


@pytest.mark.parametrize("label", ["<LOQ", "< LOD", "Blank"])
def test_a_stand_in_is_the_control_where_there_is_no_other(label):
    table = pl.read_csv(CASES / "dose/loq.csv")
    renamed = table.with_columns(pl.col("measured conc").replace("<LOQ", label))
    assert read(renamed).parts[0].series.dose.tolist() == DOSES


@pytest.mark.parametrize(
    ("name", "label"),
    [("solvent_label_column", "Solvent control"), ("reference_item", "Reference item")],
)
def test_a_control_under_an_unknown_name_is_asked_about(name, label):
    table = pl.read_csv(CASES / f"dose/{name}.csv")
    with pytest.raises(InputError, match=r"sets some rows apart.*where="):
        read(table.with_columns(pl.nth(0).replace(label, "Zork")))


def test_substances_that_share_a_control_are_not_pooled():
    names = ["Control", *["copper"] * 4, *["zinc"] * 4]
    table = {"Treatment": names, "conc": DOSES + DOSES[1:], "n": 20, "dead": DEAD + DEAD[1:]}
    with pytest.raises(InputError, match="several dose series"):
        read(table)


def test_replicate_numbers_are_no_doses_in_a_sheet_without_a_control():
    table = pl.read_csv(CASES / "reading/replicates_down_doses_across.csv").drop("0")
    with pytest.raises(InputError, match=r"dose=.*across="):
        read(table, **TEN_ALIVE)
    found = read(table, across=table.columns[1:], **TEN_ALIVE).parts[0].series
    assert set(found.dose) == {1, 2, 4, 8, 16, 32}


def test_a_pilot_is_one_time():
    path = CASES / "reading/hours_across.csv"
    with pytest.raises(InputError, match="several times"):
        fit_pilot(path, ["cells=affected"], ["log-logistic"])


def test_a_total_is_not_the_dose_of_the_same_number():
    table = {"Control": [10, 9], "5": [8, 7], "10": [4, 5], "20": [1, 0]}
    assert set(read(table, **TEN_ALIVE).parts[0].series.total) == {10}


def test_across_names_the_columns_of_results():
    path = CASES / "reading/total_is_a_row_sum.csv"
    table = pl.read_csv(path).drop("Total").rename({"C": "zork"})
    with pytest.raises(InputError, match="across="):
        read(table, **TEN_ALIVE)
    assert series(table, across=["A", "B", "zork", "D"], **TEN_ALIVE) == series(path, **TEN_ALIVE)


def layouts(rng):
    """One simulated test as several tidy tables, each with its options and its true series."""
    doses = np.r_[0, rng.choice([0.5, 1, 10]) * 2.0 ** np.arange(rng.integers(4, 7))]
    replicates, n = int(rng.integers(2, 6)), int(rng.choice([5, 10, 20]))
    level = np.tile(0.96 / (1 + (doses / doses[3]) ** rng.uniform(1, 4)), (replicates, 1)).T
    alive = rng.binomial(n, level)
    alive[0, 0] = max(alive[0, 0], 1)
    young, weight = rng.poisson(30 * level), np.round(rng.normal(level, 0.05), 3)
    numbers = np.arange(1, replicates + 1)
    long = {"conc": np.repeat(doses, replicates), "replicate": np.tile(numbers, len(doses))}

    def truth(family, cells, total):
        rows = zip(long["conc"], cells.ravel(), strict=True)
        return family, sorted([0, dose, cell, total] for dose, cell in rows)

    survival = truth("binomial", alive, n)
    yield long | {"n": n, "alive": alive.ravel()}, {}, survival
    yield long | {"n": n, "dead": n - alive.ravel()}, {}, survival
    yield long | {"alive": alive.ravel(), "dead": n - alive.ravel()}, {}, survival
    yield long | {"young": young.ravel(), "temperature": 20}, {}, truth("poisson", young, 1)
    for cells, options, true in (
        (alive, {"cells": "alive", "total": str(n)}, survival),
        (young, {}, truth("poisson", young, 1)),
        (weight, {}, truth("gaussian", weight, 1)),
    ):
        headers = ["Control", *(f"{dose:g}" for dose in doses[1:])]
        yield {"replicate": numbers, **dict(zip(headers, cells, strict=True))}, options, true
        for names in ("ABCDE", "12345"):
            yield {"conc": doses, **dict(zip(names, cells.T, strict=False))}, options, true


@pytest.mark.parametrize("seed", range(3))
def test_nonsense_headers_give_the_clean_series_or_a_question(seed):
    rng = np.random.default_rng(seed)
    for table, options, true in layouts(rng):
        assert series(table, **options) == true
        for share in (0.3, 0.6, 1):
            renamed = {
                f"zork{'xyzwvuts'[at]}" if rng.random() < share else header: cells
                for at, (header, cells) in enumerate(table.items())
            }
            try:
                assert series(renamed, **options) == true, renamed
            except InputError as error:
                assert "=" in str(error), renamed


def test_the_printed_answer_lists_only_the_columns_that_had_no_part():
    table = pl.read_csv(CASES / "dose/reference_item.csv").with_columns(room=pl.lit("cellar"))
    printed = str(assaystat.dose(table, model="probit"))
    assert 'Columns not used: "room".' in printed
    assert "4 from a positive control or reference item" in " ".join(printed.split())
