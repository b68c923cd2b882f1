"""Every row and column is used, shown to be harmless, or asked about."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from assaystat import InputError, ecoff, regress, screen, trend
from assaystat.analyses.trend.read import find_columns
from assaystat.tables.columns.layout import find_measurements
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.lone import lone_values
from assaystat.tables.rows.pooling import tally_results
from assaystat.tables.rows.tally import tally
from assaystat.tables.rows.variables import Variable

CASES = Path(__file__).parents[2] / "cases" / "reading"


def layout_of(table, **options):
    return find_measurements(open_table(table), **options)


def isolates(size=300, seed=0, centre=0):
    rng = np.random.default_rng(seed)
    mics = 2.0 ** rng.normal(centre, 0.7, size).round()
    return pl.DataFrame({"year": rng.integers(2018, 2024, size), "mic": mics})


def far_values(values):
    rows = tally(open_table(pl.DataFrame({"x": values}).with_row_index()), ["x", "index"])
    variable = Variable.read(rows, "x")
    return {*variable.values[chosen] for chosen in lone_values(rows, [variable]).left_out.values()}


@pytest.mark.parametrize(("name", "total"), [("total", 1188), ("anzahl", 1188), ("no", 860)])
def test_counts_under_any_header(name, total):
    layout = layout_of(CASES / f"count_headed_{name}.csv")
    assert tally_results(layout, layout.columns, (), (), False).count.sum() == total


@pytest.mark.parametrize("header", ["0", ""])
def test_counts_as_pandas_writes_them(header, tmp_path):
    text = (CASES / "count_headed_total.csv").read_text().replace("Total", header)
    (path := tmp_path / "sizes.csv").write_text(text)
    assert "Counted 1,188 isolates" in ecoff(path, bootstrap=0).answer.splitlines()[1]


def test_counts_among_unrelated_columns():
    table = pl.read_csv(CASES / "count_headed_total.csv").sample(fraction=1, shuffle=True, seed=1)
    rng, size = np.random.default_rng(0), len(table)
    table = table.with_row_index("zz", 1).with_columns(
        p=rng.choice(["u", "v", "w"], size), q=rng.random(size), r=pl.format("k{}", "zz")
    )
    assert layout_of(table).count == "Total"
    assert layout_of(table, count="none").count is None
    with pytest.raises(InputError, match=r'"Total", "s" could hold the counts.*count='):
        layout_of(table.with_columns(s=rng.integers(1, 99, size)))


def test_one_distribution_of_counts():
    table = pl.DataFrame({"mic": [0.25, 0.5, 1, 2, 4], "xq": [3, 40, 90, 31, 2]})
    assert layout_of(table).count == "xq"


def test_tidy_tables_have_no_counts():
    for seed in range(60):
        table = isolates(size := 12 + seed, seed)
        stay = np.random.default_rng(seed).integers(1, 60, size)
        assert layout_of(table.with_columns(xq=stay)).count is None


def test_drugs_and_species_under_any_header():
    with pytest.raises(InputError, match=r"several drugs.*by='Substance'"):
        ecoff(CASES / "drug_headed_substance.csv")
    assert "981 isolates" in ecoff(CASES / "drug_headed_substance.csv", drug="Gentamicin").answer
    with pytest.raises(InputError, match=r"several species.*by='Erreger'"):
        ecoff(CASES / "species_headed_erreger.csv", drug="Ciprofloxacin")


def two_sets(apart, size=300):
    parts = (isolates(size, 0), isolates(size, 1, apart))
    return pl.concat(
        part.with_columns(xq=pl.lit(name))
        for part, name in zip(parts, ("Zorb", "Quil"), strict=True)
    )


@pytest.mark.parametrize("size", [100, 3_000])
@pytest.mark.parametrize("shuffle", [False, True])
def test_unknown_sets_with_different_wild_types(size, shuffle):
    table = two_sets(5, size).sample(fraction=1, shuffle=shuffle, seed=0)
    with pytest.raises(InputError, match=r"hardly overlap.*by='xq'"):
        ecoff(table)
    with pytest.raises(InputError, match=r"hardly overlap.*drug_column="):
        screen(table)
    assert f"Counted {size:,} " in ecoff(table, drug="Zorb", bootstrap=0).answer
    assert f"Counted {2 * size:,} " in ecoff(table, pool_species=True, bootstrap=0).answer


def test_unknown_sets_in_a_table_of_counts():
    table = two_sets(5).group_by("xq", "mic").len("zz")
    with pytest.raises(InputError, match="hardly overlap"):
        ecoff(table, count="zz")


def test_sets_that_overlap_or_have_a_cause_are_pooled():
    for table in (two_sets(1), two_sets(5).rename({"xq": "gene"})):
        assert "Counted 600 " in ecoff(table, bootstrap=0).answer


def test_an_id_that_repeats_across_a_column():
    table = two_sets(0).with_columns(zz=pl.format("k{}", pl.int_range(600) % 300))
    table = table.with_columns(year=pl.col("year").first().over("zz"))
    with pytest.raises(InputError, match=r'same "zz" occurs once under each.*by=.xq'):
        trend(table, ecoff=2)


def test_signs_units_and_limits_under_any_header():
    table = isolates().select(
        a=pl.when(pl.col("mic") <= 0.5).then(pl.lit("<=")).otherwise(pl.lit("=")),
        b=pl.lit("mg/L"),
        c=0.5,
        year="year",
        mic=pl.col("mic").clip(0.5),
    )
    columns = find_columns(layout := layout_of(table), None, None, None, (), None)
    assert (layout.sign, layout.unit, columns.lowest, columns.highest) == ("a", "b", "c", None)


def test_a_mistyped_year_is_named_and_left_out():
    answer = trend(CASES / "one_year_mistyped.csv", ecoff=1).answer
    lines = (CASES / "one_year_mistyped.csv").read_text().splitlines()
    row = next(at for at, line in enumerate(lines, 1) if line.startswith("2091"))
    assert f"(row {row}) lies far" in answer
    assert "in 2023" in answer.splitlines()[0]


def test_a_code_for_missing_does_not_decide():
    path = CASES / "missing_coded_999.csv"
    report, clean = (
        regress(path, on="los"),
        regress(pl.read_csv(path).filter(pl.col("los") < 999), on="los"),
    )
    assert report.answer.splitlines()[1] == clean.answer.splitlines()[1]
    assert '"999" in column "los" (first in row 2)' in report.answer
    assert "2.0% could not be used" in report.answer
    assert 'Columns not used: "hospital", "age", "beds".' in [note.text for note in report.notes]


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (range(2018, 2024), [2091, 1918]),
        (range(2018, 2024), [2002]),
        (range(2022, 2024), [2091]),
        (range(1, 90), [999] * 30 + [998] * 5),
        (range(1, 90), [-9] * 30),
        (range(2), [99] * 5),
        (range(18, 90), [4500]),
    ],
)
def test_far_values(usual, odd):
    assert far_values([*usual] * 20 + odd) == set(odd)


def test_skewed_columns_and_early_surveys_are_kept():
    rng = np.random.default_rng(0)
    assert not any(far_values(rng.lognormal(2, 2, 60)) for _ in range(100))
    assert not far_values([0, 1, 10, 100, 1000] * 10)
    assert not far_values([*range(1, 100)] * 3)
    assert not far_values([2000] * 40 + [*range(2018, 2024)] * 40)


def test_over_a_fifth_lost_stops_the_run_unless_untested():
    def blanked(column):
        return isolates().with_columns(pl.when(pl.int_range(300) >= 75).then(column))

    with pytest.raises(InputError, match=r'25% could not be used: 75 with no "year"'):
        trend(blanked("year"), ecoff=2)
    assert "could not be used" not in ecoff(blanked("mic"), bootstrap=0).answer


def test_a_bad_count_stops_only_its_group(tmp_path):
    text = (CASES / "count_headed_no.csv").read_text().replace("Lab A,0.03,54", "Lab A,0.03,5x")
    (path := tmp_path / "labs.csv").write_text(text)
    report = ecoff(path, by="Laboratory", bootstrap=0)
    stopped = [note for note in report.notes if note.text.startswith("Not analysed")]
    assert [note.group for note in stopped] == ["Laboratory Lab A"]
    assert 'row 4, column "No."' in stopped[0].text


@pytest.mark.parametrize("isolates", [50, 800, 3000])
def test_an_id_under_each_test_is_seen_in_a_sorted_table_of_any_size(isolates):
    rng = np.random.default_rng(0)
    table = pl.DataFrame(
        {
            "key": [f"k{at}" for at in range(isolates)] * 2,
            "zorp": np.repeat(["left", "right"], isolates),
            "mic": 2.0 ** rng.normal(0, 1, 2 * isolates).round(),
        }
    )
    with pytest.raises(InputError, match='same "key" occurs once under each'):
        ecoff(table)
