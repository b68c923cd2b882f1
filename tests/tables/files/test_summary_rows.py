"""Summary rows are left out, and only they, in a table of any size."""

import numpy as np
import polars as pl
import pytest

from assaystat.tables.files.source import open_table

SIZES = [(4, 5), (400, 5), (3, 1500)]  # blocks, and rows in each


def blocks_of(blocks, rows):
    """Years of laboratories' numbers tested and resistant."""
    rng = np.random.default_rng(blocks + rows)
    tested = rng.integers(100, 900, (blocks, rows))
    resistant = rng.binomial(tested, 0.3)
    names = ["".join(chr(97 + int(digit)) for digit in str(at)) for at in range(rows)]
    return [
        [[1600 + year, *row] for row in zip(names, tested[year], resistant[year], strict=True)]
        for year in range(blocks)
    ]


def summary(block, label, statistic=np.sum):
    return [block[0][0], label, *np.round(statistic([row[2:] for row in block], axis=0), 2)]


def each_ended(label, statistic=np.sum):
    return lambda blocks: [*[*block, summary(block, label, statistic)] for block in blocks]


def last_unfinished(label):
    return lambda blocks: each_ended(label)(blocks)[:-1]


def one_out_of_date(blocks):
    rows = each_ended("Total")(blocks)
    rows[-1][2:] = 17, 3
    return rows


def with_a_share(blocks):
    return [
        [*row[:3], round(100 * row[3] / row[2], 1)] if row[1] == "Total" else row
        for row in each_ended("Total")(blocks)
    ]


def mean_and_sd(blocks):
    return [*[*b, summary(b, "Zorp", np.mean), summary(b, "Blix", np.std)] for b in blocks]


def above(blocks):
    return [*[summary(block, "Zorp"), *block] for block in blocks]


def with_grand_total(blocks):
    return [*each_ended("Zorp")(blocks), ["", "Blix", *summary([*b for b in blocks], "")[2:]]]


def nested(blocks):
    rows = []
    for part in (blocks[:2], blocks[2:]):
        rows += [*each_ended("Subtotal")(part), ["", "Total", *summary([*b for b in part], "")[2:]]]
    return rows


def in_place_of_the_year(blocks):
    return [*[*block, [f"Mean {block[0][0]}", "", "n/a", 1]] for block in blocks]


def only_at_the_foot(blocks):
    rows = [*block for block in blocks]
    return [*rows, ["", *summary(rows, "Zorp", np.mean)[1:]]]


def pooled_level(label, place):
    def spoil(blocks):
        pooled = [[label, own[0][1], *summary(own, "")[2:]] for own in zip(*blocks, strict=True)]
        return [*block for block in (*blocks[:place], pooled, *blocks[place:])]

    return spoil


def rows_read(rows, path=None):
    table = pl.DataFrame(
        [[*map(str, row)] for row in rows], ["year", "lab", "n", "r"], orient="row"
    )
    if path:  # padded, so that a long table is also a large file
        table.with_columns(pl.col("lab").str.pad_end(60)).write_csv(path)
    source = open_table(path or table)
    cells = source.collect(source.columns)
    columns = (cells[name].str.strip_chars() for name in source.columns)
    return [list(row) for row in zip(*columns, strict=True)]


def as_text(blocks):
    return [[*map(str, row)] for block in blocks for row in block]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    "spoil",
    [
        each_ended("Total"),
        each_ended("Mittelwert", np.mean),
        each_ended("Zorp", np.mean),
        last_unfinished("Total"),
        one_out_of_date,
        with_a_share,
        mean_and_sd,
        above,
        with_grand_total,
        nested,
        in_place_of_the_year,
        only_at_the_foot,
    ],
)
def test_summaries_are_left_out_at_any_size(spoil, size, tmp_path):
    blocks = blocks_of(*size)
    assert rows_read(spoil(blocks)) == as_text(blocks)
    if size == SIZES[-1]:
        assert rows_read(spoil(blocks), tmp_path / "table.csv") == as_text(blocks)


@pytest.mark.parametrize("size", SIZES[:2])
def test_an_unknown_label_need_not_end_the_table(size):
    blocks = blocks_of(*size)
    assert rows_read(last_unfinished("Zorp")(blocks)) == as_text(blocks)


@pytest.mark.parametrize("rows", [5, 1500])
@pytest.mark.parametrize(("label", "place"), [("Tous", 0), ("Tous", 3), ("Overall total", 1)])
def test_a_pooled_level_is_left_out_at_any_size(label, place, rows):
    blocks = blocks_of(3, rows)
    blocks = [
        [[name, *row[1:]] for row in block] for name, block in zip("ABC", blocks, strict=True)
    ]
    assert rows_read(pooled_level(label, place)(blocks)) == as_text(blocks)


@pytest.mark.parametrize("size", [60, 1200])
def test_levels_that_sound_like_summaries_stay(size):
    rng = np.random.default_rng(0)
    for _ in range(10):
        table = {
            "patient": [f"p{each}" for each in rng.integers(0, size // 5, size)],
            "state": rng.choice(["SD", "TX", "CA", "Pooled"], size, p=[0.05, 0.5, 0.4, 0.05]),
            "year": rng.integers(2015, 2020, size),
            "mic": 2.0 ** rng.normal(0, 1, size).round(),
        }
        assert open_table(pl.DataFrame(table)).remarks == ()


def test_a_total_is_reported_and_can_be_kept(write):
    path = write("year,mic\n2020,1\n2020,2\nTotal,2 isolates\n2021,1\n2021,4")
    assert "row 4 (sum)" in open_table(path).remarks[0]
    assert len(open_table(path, as_written=True).collect(["year"])["year"]) == 5


def test_total_can_be_a_level(write):
    text = "copper,ec50\nTotal,5.1\nDissolved,3.3\nTotal,9.7\nDissolved,8\nTotal,2.4\nDissolved,1.9"
    assert len(open_table(write(text)).collect(["ec50"])["ec50"]) == 6


@pytest.mark.parametrize("level", ["Total", "Median", "Average", "SD"])
@pytest.mark.parametrize("order", [np.sort, np.random.default_rng(0).permutation])
def test_a_level_on_a_quarter_of_the_rows_stays(level, order, write):
    rng = np.random.default_rng(1)
    for _ in range(10):
        labels = order(np.resize([level, "Dissolved", "Free", "Bound"], 24))
        lines = [f"{label},{rng.normal(10, 2):.1f}" for label in labels]
        assert open_table(write("\n".join(["form,ec50", *lines]))).cells.height("form") == 24


def test_a_numbered_level_is_no_summary(write):
    lines = ["1 - Poor,4", "2 - Average,1", "3 - Good,2", "2 - Average,8", "1 - Poor,2"]
    assert open_table(write("\n".join(["hygiene,mic", *lines]))).cells.height("mic") == 5
