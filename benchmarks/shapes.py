"""How often a tidy table is reshaped by coincidence, and how often an untidy one is restored.

python -m benchmarks.shapes [TABLES]
"""

import csv
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from assaystat.core.errors import InputError
from assaystat.tables.files.source import open_table

type Sheet = list[list[str]]

_DILUTIONS = ["<=0.06", "0.125", "0.25", "0.5", "1", "2", "4", "8", ">8"]


def _text(rows: list[list[object]]) -> Sheet:
    return [[str(cell) for cell in row] for row in rows]


def _results(rng: np.random.Generator) -> tuple[list[object], np.ndarray]:
    """Doses, and for each a few replicates of survivors, young or weights."""
    doses = [0, *(2 ** np.arange(rng.integers(4, 8))).tolist()]
    left = 0.97 / (1 + (np.array(doses) / rng.uniform(1, 60)) ** rng.uniform(1, 4))
    left = np.tile(left[:, None], rng.integers(2, 6))
    weights = np.round(left + 0.1 + rng.normal(0, 0.04, left.shape), rng.integers(2, 4))
    results = [rng.binomial(10, left), rng.poisson(30 * left), weights][rng.integers(3)]
    return ["Control" if rng.random() < 0.5 else 0, *doses[1:]], results


def long_doses(rng: np.random.Generator) -> Sheet:
    doses, results = _results(rng)
    rows = [[doses[at], "ABCDE"[rep], value] for (at, rep), value in np.ndenumerate(results)]
    return _text([["conc", "rep", "result"], *rows])


def replicates_across(rng: np.random.Generator) -> Sheet:
    doses, results = _results(rng)
    rows = ([dose, *row] for dose, row in zip(doses, results, strict=True))
    return _text([["conc", *"ABCDE"[: results.shape[1]]], *rows])


def doses_across(rng: np.random.Generator) -> Sheet:
    return transposed(replicates_across(rng))


def counts_across(rng: np.random.Generator) -> Sheet:
    means = rng.dirichlet(np.full(len(_DILUTIONS), 0.7)) * rng.uniform(15, 300)
    rows = ([f"Lab {lab}", *rng.poisson(means)] for lab in "ABCDEF"[: rng.integers(2, 7)])
    return _text([["lab", *_DILUTIONS], *rows])


def long_counts(rng: np.random.Generator) -> Sheet:
    header, *labs = counts_across(rng)
    rows = [
        [2015 + at, mic, count]
        for at, lab in enumerate(labs)
        for mic, count in zip(header[1:], lab[1:], strict=True)
        if count != "0"
    ]
    return _text([["year", "mic", "count"], *rows])


def line_list(rng: np.random.Generator) -> Sheet:
    """Sorted by year, with gaps in the dates, signs, genes and remarks."""
    size = int(rng.integers(12, 120))
    columns = {
        "year": np.sort(rng.integers(2015, 2020, size)),
        "mic": rng.choice(_DILUTIONS[1:-1], size),
    }
    for name, values in {
        "onset": [f"2020-{1 + day // 28:02}-{1 + day % 28:02}" for day in range(size)],
        "sign": rng.choice(["<=", ">"], size),
        "gene": rng.choice(["blaTEM", "qnrS"], size),
        "remark": [f"see note {at}" for at in range(size)],
        "age": rng.integers(1, 90, size).astype(str),
    }.items():
        columns[name] = np.where(rng.random(size) < rng.uniform(0.03, 0.9), values, "")
    names = rng.permutation(list(columns)).tolist()
    return _text([names, *zip(*(columns[name] for name in names), strict=True)])


def once_a_block(sheet: Sheet) -> Sheet:
    at = next(at for at, name in enumerate(sheet[0]) if name in ("year", "conc"))
    return [
        [*row[:at], "" if row[at] == above[at] else row[at], *row[at + 1 :]]
        for above, row in zip([sheet[1], *sheet], sheet, strict=False)
    ]


def _summary(rows: Sheet, first: int, statistic: Callable[..., np.ndarray]) -> list[str]:
    values = np.array([row[first:] for row in rows], dtype=float)
    digits = 4 if (values % 1).any() else 2
    return [f"{round(each, digits):g}" for each in statistic(values, axis=0)]


def with_sum(sheet: Sheet) -> Sheet:
    return [*sheet, ["Zorp", *_summary(sheet[1:], 1, np.sum)]]


def with_mean_and_sd(sheet: Sheet) -> Sheet:
    mean, sd = (_summary(sheet[1:], 1, statistic) for statistic in (np.mean, np.std))
    return [*sheet, ["Zorp", *mean], ["Blix", *sd]]


def with_block_means(sheet: Sheet) -> Sheet:
    blocks = [[row for row in sheet if row[0] == key] for key in dict.fromkeys(r[0] for r in sheet)]
    ended = ([*rows, [rows[0][0], "Zorp", *_summary(rows, 2, np.mean)]] for rows in blocks[1:])
    return [sheet[0], *[*rows for rows in ended]]


def transposed(sheet: Sheet) -> Sheet:
    return [list(column) for column in zip(*sheet, strict=True)]


TIDY = (long_doses, replicates_across, doses_across, counts_across, long_counts, line_list)
UNTIDY = (
    (long_doses, once_a_block),
    (long_counts, once_a_block),
    (line_list, once_a_block),
    (counts_across, with_sum),
    (doses_across, with_mean_and_sd),
    (long_doses, with_block_means),
    (long_doses, transposed),
    (long_counts, transposed),
)


def outcome(sheet: Sheet, clean: Sheet, path: Path) -> str:
    """Whether a sheet is read as the `clean` one, raises a question, or is read otherwise."""
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows(sheet)
    try:
        source = open_table(path)
    except InputError:
        return "asked"
    cells = source.collect(source.columns)
    if transposed([[name, *cells[name]] for name in source.columns]) != clean:
        return "asked" if source.doubtful else "wrong"
    return "wrong" if source.summaries else "doubted" if source.doubtful else "right"


def main(tables: int = 500) -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for make, spoil in (*((make, list) for make in TIDY), *UNTIDY):
            sheets = (make(rng) for _ in range(tables))
            seen = Counter(outcome(spoil(each), each, Path(folder, "t.csv")) for each in sheets)
            print(make.__name__, "as it is" if spoil is list else spoil.__name__, dict(seen))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
