"""The chart of the commonest combinations of markers, beside their results."""

from dataclasses import replace
from functools import partial

import numpy as np

from assaystat.core.arrays import Integers, cross_tabulate, distinct_rows
from assaystat.core.counts import Counts
from assaystat.core.result import Axis, Chart, Mark, Panel, Points, Rule, Segments
from assaystat.models.categories import position
from assaystat.models.regression.genotypes import Genotypes

_MOST_COMBINATIONS = 12
_MOST_COLUMNS = 20


def combinations_chart(
    name: str, genotypes: Genotypes, results: Counts, cutoff: float | None
) -> Chart:
    """`results` and `cutoff` are on the working scale."""
    return Chart(
        name,
        f"The commonest combinations in {genotypes.coding.column}",
        partial(_panels, genotypes, results, cutoff),
        f"Each row is a combination, with dots for the {_MOST_COLUMNS} commonest markers. "
        "Areas are shares of the row's results.",
    )


def _panels(genotypes: Genotypes, results: Counts, cutoff: float | None) -> list[Panel]:
    scale = results.scale
    first, result = distinct_rows(results.low, results.high)
    low, high = results.low[first], results.high[first]
    codes, sizes = np.array(genotypes.commonest(results.count, _MOST_COMBINATIONS)).T
    shape = len(genotypes.combinations), len(first)
    shares = cross_tabulate(genotypes.codes, result, results.count, shape)[codes] / sizes[:, None]
    bins = position(low, high)
    order = np.lexsort((shares @ bins, codes > 0))
    row, at = np.nonzero(shares := shares[order])
    x, y, weight = scale.place(bins[at] - 0.5), -1.0 * row, shares[row, at]
    under, over = scale.ascending(np.isinf(low[at]), np.isinf(high[at]))
    exact = ~(under | over)
    marks: list[Mark] = [
        Points(x[exact], y[exact], weight[exact], label="exact"),
        Points(x[under], y[under], weight[under], "down", label="at or below", colour="muted"),
        Points(x[over], y[over], weight[over], "up", label="at or above", colour="fit"),
    ]
    if cutoff is not None:
        edge = float(scale.place(np.array(cutoff)))
        marks.append(Rule("x", edge, label="cut-off", colour="cutoff"))
    rows = Axis(
        "Isolates",
        ticks={-float(place): f"{size:,}" for place, size in enumerate(sizes[order])},
        limits=(0.3 - len(codes), 0.7),
    )
    axis = scale.axis(np.arange(bins.min(), bins.max() + 1))
    axis = replace(axis, limits=(x.min() - 0.8, x.max() + 0.8))
    return [_members(genotypes, codes[order], rows), Panel(axis, rows, marks, "Results")]


def _members(genotypes: Genotypes, codes: Integers, rows: Axis) -> Panel:
    """A dot for each marker of each combination, as in an UpSet plot."""
    lists = [genotypes.combinations[code] for code in codes]
    markers = sorted({*each for each in lists})[:_MOST_COLUMNS]
    carried = np.array([[marker in each for marker in markers] for each in lists])
    row, x = np.nonzero(carried)
    links = row[1:] == row[:-1]
    marks: list[Mark] = [
        Segments(x[:-1][links], -row[1:][links], x[1:][links], -row[1:][links], colour="cutoff"),
        Points(x, -row, colour="cutoff"),
    ]
    ticks = {float(at): genotypes.names[marker] for at, marker in enumerate(markers)}
    return Panel(Axis(ticks=ticks, limits=(-0.6, len(markers) - 0.4)), rows, marks, "Markers")
