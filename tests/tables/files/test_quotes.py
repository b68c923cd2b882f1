"""A file is split by the same rules on both sides of the size at which polars takes over."""

import random
from collections import Counter
from pathlib import Path

import pytest

from assaystat.core.errors import InputError
from assaystat.tables.files.source import open_table
from assaystat.tables.files.text_file import SMALL_BYTES
from assaystat.tables.spelling import tidy

CASES = Path(__file__).parents[2] / "cases" / "reading"
# As written, and as meant. _ stands for the separator.
SPELLINGS = {
    "swab": "swab",
    '6" swab': '6" swab',
    'the "new" ward': 'the "new" ward',
    '"ICU_ north"': "ICU_ north",
    ' "ICU_ north"': "ICU_ north",
    '"6"" swab"': '6" swab',
    '"seen twice\nsee notes"': "seen twice see notes",
    '"first\n\nthird"': "first third",
    '""': "",
}


def cells_of(path):
    source = open_table(path)
    columns = source.collect(source.columns)
    return [tuple(map(tidy, row)) for row in zip(*map(columns.get, source.columns), strict=True)]


def table(rng, rows, place):
    """Rows of a year and an MIC, with a remark at some place among them."""
    body = [[str(rng.randrange(2015, 2024)), rng.choice("1248")] for _ in range(rows)]
    header = ["year", "mic"]
    for row in (header, *body):
        row.insert(place, "remark" if row is header else "from the routine screening of the ward")
    return header, body


def written(header, body, separator, ending="\n"):
    return "".join(separator.join(row) + "\n" for row in (header, *body)).replace("\n", ending)


@pytest.mark.parametrize("rows", [12, 300, 5_000])
@pytest.mark.parametrize("seed", range(9))
def test_quotes_are_read_as_meant_at_every_size(seed, rows, write):
    rng, place, separator = random.Random(seed), seed % 3, ",;\t"[seed // 3]
    header, body = table(rng, rows, place)
    meant = [list(row) for row in body]
    for at, spelling in zip(rng.sample(range(rows), len(SPELLINGS)), SPELLINGS, strict=True):
        body[at][place] = spelling.replace("_", separator)
        meant[at][place] = tidy(SPELLINGS[spelling].replace("_", separator))
    path = write(written(header, body, separator, rng.choice(["\n", "\r\n"])))
    assert (path.stat().st_size > SMALL_BYTES) == (rows == 5_000)
    assert cells_of(path) == list(map(tuple, meant))


@pytest.mark.parametrize("rows", [12, 300, 5_000])
@pytest.mark.parametrize("seed", range(9))
def test_two_stray_quotes_are_refused_at_their_row(seed, rows, write):
    rng, place = random.Random(seed), seed % 3
    header, body = table(rng, rows, place)
    first = rng.randrange(1, rows - 1)
    last = first + 1 if seed < 3 else rng.randrange(first + 1, rows)
    body[0][place] = '"two\nlines"'
    body[first][place], body[last][place] = '"swab', rng.choice(['swab 6"', '"', '"swab'])
    with pytest.raises(InputError, match=f"row {first + 2} .*stray quotation mark"):
        cells_of(write(written(header, body, ",")))


def test_a_space_before_each_quote(write):
    header, body = (CASES / "space_before_quotes.csv").read_text().split("\n", 1)
    once = Counter(cells_of(CASES / "space_before_quotes.csv"))
    assert ("2018", "ICU, north", "<=0.25") in once
    large = write(f"{header}\n{body * 100}")
    assert large.stat().st_size > SMALL_BYTES
    assert Counter(cells_of(large)) == {row: 100 * count for row, count in once.items()}
