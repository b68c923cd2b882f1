from math import inf

import numpy as np
import polars as pl
import pytest

from assaystat.tables.rows.piles import stripped_signs


def piles(counts):
    high = np.arange(len(counts), dtype=float)
    bottom, top = stripped_signs(high - 1, high, np.array(counts), None)
    return high[bottom].tolist(), high[top].tolist()


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([120, 5, 3, 2], ([0], [])),
        ([3, 40, 90, 35, 4, 1, 30], ([], [6])),
        ([2, 20, 900, 120, 100, 40, 5], ([2], [])),
        ([100], ([], [])),
        ([3, 7, 2], ([], [])),
        ([50, 48, 2], ([], [])),
        ([2, 187, 4], ([], [])),
        ([13, 44, 4, 0, 3, 1, 1], ([], [])),
    ],
)
def test_cliffs_and_bells(counts, expected):
    assert piles(counts) == expected


@pytest.mark.parametrize("sd", [0.4, 0.7, 1.5])
@pytest.mark.parametrize("size", [15, 100, 1000])
def test_bell_shaped_samples_are_rarely_touched(sd, size):
    random = np.random.default_rng(1)
    samples = [np.ceil(random.normal(20 + random.random(), sd, size)) for _ in range(100)]
    assert sum(piles(np.bincount(sample.astype(int))) != ([], []) for sample in samples) <= 2


@pytest.mark.parametrize("name", ["ceftiofur", "ciprofloxacin"])
def test_the_published_tables_are_left_alone(name, read, examples):
    table = pl.read_csv(examples / f"salmonella_{name}.csv")
    assert "stripped" not in read(table)[1] + read(table.drop("year"))[1]


@pytest.mark.parametrize(
    ("name", "years"),
    [("ceftiofur", range(2011, 2018)), ("ceftiofur", [2014]), ("ciprofloxacin", range(2002, 2008))],
)
def test_deleted_signs_are_found(name, years, read, examples):
    table = pl.read_csv(examples / f"salmonella_{name}.csv")
    chosen = pl.when(pl.col("year").is_in(list(years)))
    counts, notes = read(
        table.with_columns(chosen.then(pl.col("mic").str.strip_chars("<=>")).otherwise("mic"))
    )
    # Without its sign ">8" cannot be told from "8", so both become ">4".
    expected = read(table)[0]
    for year in years:
        expected[year, 2, inf] = expected.pop((year, 2, 3), 0) + expected.pop((year, 3, inf), 0)
    assert counts == expected
    assert "stripped" in notes


def test_a_steep_wild_type_is_known_from_the_years_with_signs(read, validation):
    for drug in ("STR", "AUG", "NAL", "TIO"):
        assert (
            "stripped" not in read(validation / "data/mic/narms_now_ecoli_ccby.csv", drug=drug)[1]
        )


@pytest.mark.parametrize(
    ("drug", "interval", "isolates"),
    [
        ("ciprofloxacin", (-inf, -9), 516 + 1),
        ("ciprofloxacin", (4, inf), 420 + 19),
        ("cefixime", (-inf, -6), 3795 + 127 + 3),
        ("ceftriaxone", (-inf, -9), 688 + 2),
    ],
)
def test_the_gonococcus_piles(drug, interval, isolates, read, validation):
    counts, _ = read(validation / "data/mic/eurogasp_gonococcus_mic.tsv.gz", drug=drug)
    assert counts[0, *interval] == isolates


def test_two_small_years_may_stop_where_two_others_go_on():
    years = [[-2] * 6 + [3, 4], [-3, -3, -2, -2, 5], [-2] * 4 + [-1, 3, 5], [-3, -3, -2, -1]]
    high = np.concatenate(years).astype(float)
    within = np.repeat(range(4), list(map(len, years)))
    assert not np.any(stripped_signs(high - 1, high, np.ones_like(within), within))
    assert np.any(stripped_signs(high - 1, high, np.full_like(within, 10), within))


@pytest.mark.parametrize("size", [56, 120])
def test_small_years_seldom_show_a_pile_by_chance(size):
    random, warned = np.random.default_rng(2), 0
    for _ in range(300):
        resistant = random.random(size) < 0.12
        mics = np.ceil(random.normal(np.where(resistant, 4, -2.5), np.where(resistant, 1, 0.5)))
        low, high = np.minimum(mics - 1, 5), np.where(mics > 5, inf, mics)
        found = stripped_signs(low, high, np.ones(size, int), random.integers(0, 8, size))
        warned += np.any(found)
    assert warned <= 3
