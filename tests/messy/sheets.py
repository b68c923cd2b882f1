"""A clean table, and the things that people do to one without changing what it says."""

import csv
from dataclasses import dataclass, field, replace

import numpy as np
import xlsxwriter

AGGREGATES = {"Total": np.sum, "Mean": np.mean, "SD": lambda values: np.std(values, ddof=1)}


@dataclass(frozen=True)
class Sheet:
    """`columns` hold the cells under their clean headers, which the other fields refer to.

    `options` gives the option that names each column whose header is only a word; the other
    headers carry data. The rows are sorted by `keys`. `amounts` can be added up down the sheet,
    and `across` along a row. `percents` hold percentages. `given` are the options that the clean
    table needs.
    """

    columns: dict
    options: dict
    keys: tuple = ()
    amounts: tuple = ()
    across: tuple = ()
    percents: tuple = ()
    given: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)
    transposed: bool = False
    workbook: bool = False

    def __len__(self):
        return len(next(iter(self.columns.values())))

    def header(self, column):
        return self.headers.get(column, column)

    def changed(self, columns):
        return replace(self, columns=self.columns | columns)

    def save(self, stem):
        grid = [[self.header(name), *cells] for name, cells in self.columns.items()]
        grid = grid if self.transposed else list(zip(*grid, strict=True))
        path = stem.with_suffix(".xlsx" if self.workbook else ".csv")
        (_write_workbook if self.workbook else _write_text)(path, grid)
        return path


class Percent(float):
    """A number of percent, in a cell that is formatted as one."""

    def __str__(self):
        return f"{self:g}%"


def _write_text(path, grid):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([str(cell) for cell in row] for row in grid)


def _write_workbook(path, grid):
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        page, percent = book.add_worksheet(), book.add_format({"num_format": "0.0%"})
        for row, cells in enumerate(grid):
            for column, cell in enumerate(cells):
                shown = (cell / 100, percent) if isinstance(cell, Percent) else (cell,)
                page.write(row, column, *shown)


def nonsense(rng):
    syllables = (rng.choice(list("bdgklprvz")) + rng.choice(list("aeiou")) for _ in range(4))
    return "".join(syllables).capitalize()


def _some(rng, items):
    """At least one of them, in their order."""
    items = list(items)
    chosen = rng.permutation(len(items))[: rng.integers(len(items)) + 1]
    return [items[at] for at in sorted(chosen)]


def _summaries(rng):
    """Labels, each with its function."""
    names = [["Total"], ["Mean"], ["Mean", "SD"]][rng.integers(3)]
    return {nonsense(rng) if rng.random() < 0.7 else name: AGGREGATES[name] for name in names}


def _summed_up(aggregate, cells):
    value = round(float(aggregate([cell for cell in cells if cell != ""])), 2)
    kind = Percent if isinstance(cells[0], Percent) else int if value.is_integer() else float
    return kind(value)


def renamed(sheet, rng):
    return replace(sheet, headers={name: nonsense(rng) for name in _some(rng, sheet.options)})


def percent_cells(sheet, rng):
    cells = {name: list(map(Percent, sheet.columns[name])) for name in sheet.percents}
    return replace(sheet.changed(cells), workbook=bool(cells) and rng.random() < 0.5)


def unrelated_columns(sheet, rng):
    size = len(sheet)
    kinds = [
        rng.choice([nonsense(rng) for _ in range(3)], size),
        [f"K{number}" for number in rng.permutation(9000)[:size] + 1000],
        np.arange(size) + rng.choice([1, 5001]),
        rng.integers(18, 90, size),
    ]
    columns = list(sheet.columns.items())
    for cells in _some(rng, kinds):
        columns.insert(rng.choice([0, len(columns)]), (nonsense(rng), np.array(cells).tolist()))
    return replace(sheet, columns=dict(columns))


def summary_columns(sheet, rng):
    rows = list(zip(*(sheet.columns[name] for name in sheet.across), strict=True))
    summaries = _summaries(rng) if rows else {}
    return sheet.changed(
        {label: [_summed_up(each, row) for row in rows] for label, each in summaries.items()}
    )


def once_a_block(sheet, rng):
    blanked = {}
    for name in sheet.keys[: rng.integers(len(sheet.keys) or 1) + 1]:
        cells = sheet.columns[name]
        pairs = zip(cells, [None, *cells], strict=False)
        blanked[name] = ["" if cell == above else cell for cell, above in pairs]
    return sheet.changed(blanked)


def summary_rows(sheet, rng):
    """At the foot, or under each block of the first key."""
    if not sheet.amounts:
        return sheet
    labelled = next(name for name in sheet.columns if name not in sheet.amounts)
    starts = [0]
    if sheet.keys and rng.random() < 0.4:
        key = sheet.columns[sheet.keys[0]]
        starts += [at for at in range(1, len(key)) if key[at] not in ("", key[at - 1])]
    summaries, columns = _summaries(rng), {name: [] for name in sheet.columns}
    for start, end in zip(starts, [*starts[1:], len(sheet)], strict=True):
        for name, cells in sheet.columns.items():
            columns[name] += cells[start:end]
            for label, aggregate in summaries.items():
                if name in sheet.amounts:
                    columns[name].append(_summed_up(aggregate, cells[start:end]))
                else:
                    columns[name].append(label if name == labelled else "")
    return sheet.changed(columns)


def transposed(sheet, _):
    return replace(sheet, transposed=True)


# In the order in which they are applied, each with its chance.
HABITS = {
    renamed: 0.5,
    percent_cells: 0.5,
    unrelated_columns: 0.4,
    summary_columns: 0.4,
    once_a_block: 0.4,
    summary_rows: 0.4,
    transposed: 0.15,
}
