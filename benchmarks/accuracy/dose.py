"""How often the reported EC10 and EC50 are true, in the designs of the test guidelines.

Chosen cells, with few runs:  python -m benchmarks.accuracy.dose 100 "203 steep" plateau
"""

import sys
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import polars as pl

import assaystat
from benchmarks import guidelines
from benchmarks.guidelines import CURVES, DESIGNS

HEADER = ("Design", "Curve", "EC10 true", "EC50 true", "EC10 width", "EC50 width", "NOEC > EC50")
RUNS = 200


def reported(design: str, curve: str, runs: int, seed: int = 1) -> pl.DataFrame:
    """The table `reported`, with each ECx's true value and whether the row holds it."""
    data = guidelines.tests(DESIGNS[design], CURVES[curve], runs, seed)
    found = assaystat.dose(data.drop("location"), by="test", ec=[10, 50])["reported"]
    shares = {f"EC{percent}": CURVES[curve].effect(percent) for percent in (10, 50)}
    truth, relation, bound = pl.col("truth"), pl.col("relation"), pl.col("estimate")
    # An empty upper limit is open. A row with no limits, or with no estimate, counts as false.
    inside = truth.is_between("lower", pl.col("upper").fill_null(np.inf))
    holds = (
        pl.when(relation.is_in(["=", "between"]))
        .then(inside)
        .when(relation.is_in([">", ">="]))
        .then(truth > bound)
        .when(relation.is_in(["<", "<="]))
        .then(truth < bound)
    )
    return (
        found.with_columns(pl.col("test").cast(pl.Int64))
        .join(data.select("test", "location").unique(), on="test")
        .with_columns(
            truth=pl.col("quantity").replace_strict(shares, default=None) * pl.col("location")
        )
        .with_columns(holds=holds.fill_null(False))
    )


def figures(rows: pl.DataFrame, runs: int) -> tuple[float, ...]:
    """A width is the median of upper over lower limit, and is infinite for a bound."""
    ec10, ec50, noec = (rows.filter(quantity=name) for name in ("EC10", "EC50", "NOEC"))
    limited = pl.col("relation").is_in(["=", "between"])
    width = pl.when(limited).then(pl.col("upper") / pl.col("lower")).fill_null(np.inf)
    above = noec.join(ec50, on="test", suffix="_ec50").filter(
        pl.col("relation") != "<",
        pl.col("relation_ec50") != ">",
        pl.col("estimate") > pl.col("estimate_ec50"),
    )
    return (
        *(int(each["holds"].sum()) / runs for each in (ec10, ec50)),
        *(each.select(width.quantile(0.5)).item() for each in (ec10, ec50)),
        len(above) / runs,
    )


def cells(chosen: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    """Those whose names hold all the words of any one choice."""
    for design, curve in product(DESIGNS, CURVES):
        words = {*design.split(), *curve.split()}
        possible = CURVES[curve].survival or not DESIGNS[design].organisms
        if possible and any(words >= {*choice.split()} for choice in chosen or [""]):
            yield design, curve


def run(chosen: Sequence[str] = ()) -> Iterator[tuple[str, ...]]:
    found = []
    for cell in cells(chosen):
        seed = [*cells()].index(cell)
        found.append(figures(reported(*cell, RUNS, seed), RUNS))
        yield *cell, *_written(*found[-1])
    means, medians = np.mean(found, axis=0), np.median(found, axis=0)
    yield "All", "", *_written(means[0], means[1], medians[2], medians[3], means[4])


def _written(ec10: float, ec50: float, wide10: float, wide50: float, noec: float) -> list[str]:
    widths = [f"{width:.1f}" if width < np.inf else "open" for width in (wide10, wide50)]
    return [f"{ec10:.1%}", f"{ec50:.1%}", *widths, f"{noec:.1%}"]


if __name__ == "__main__":
    RUNS = int(sys.argv[1])
    print(*HEADER, sep="\t")
    for row in run(sys.argv[2:]):
        print(*row, sep="\t", flush=True)
