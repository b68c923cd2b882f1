"""How far real years scatter about a straight line, beyond what sampling explains."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchmarks import years

HEADER = ("Scatter between real years", "Drugs", "Lower quartile", "Median", "Upper quartile")
PAGE = "simulate.md"
FEWEST_YEARS = 5


def run() -> Iterator[tuple[str, ...]]:
    wild_types, shares = [], []
    for file in years.real_files():
        # Without signs, a result at the end of the panel cannot be told from an exact one.
        for results, ecoff in [] if file.log2 else file.drugs:
            isolates = years.isolates(results, ecoff)
            wild_types += _wild_type(isolates.filter(~pl.col("resistant"), ~pl.col("undetermined")))
            shares += _share(isolates)
    for name, found in ("Wild type, in dilutions", wild_types), ("Share, in log odds", shares):
        yield name, str(len(found)), *(f"{q:.2f}" for q in np.quantile(found, [0.25, 0.5, 0.75]))


def _wild_type(isolates: pl.DataFrame) -> list[float]:
    """From the years with 20 isolates or more, most of them on the panel."""
    log2 = pl.col("log2")
    each = isolates.group_by("year").agg(
        mean=log2.mean(), variance=log2.var() / pl.len(), n=pl.len(), below=pl.col("below").mean()
    )
    on_panel = pl.col("below") <= years.MOST_BELOW_PANEL
    each = each.filter(pl.col("n") >= 20, on_panel, pl.col("variance") > 0)
    return _scatter(*each["year", "mean", "variance"].to_numpy().T)


def _share(isolates: pl.DataFrame) -> list[float]:
    """From the years that show the cut-off, if they average five isolates on each side."""
    high, hidden = pl.col("resistant"), pl.col("undetermined").any()
    each = isolates.group_by("year").agg(high=high.sum(), low=(~high).sum(), hidden=hidden)
    year, high, low = each.filter(~pl.col("hidden"))["year", "high", "low"].to_numpy().T + 0.5
    if min(high.sum(), low.sum()) < 5 * len(year):
        return []
    return _scatter(year, np.log(high / low), 1 / high + 1 / low)


def _scatter(year: np.ndarray, estimate: np.ndarray, variance: np.ndarray) -> list[float]:
    """The moment estimate of the years' own standard deviation, from a weighted regression."""
    if len(year) < FEWEST_YEARS:
        return []
    weight = 1 / variance
    design = np.vander(year - year.mean(), 2)
    weighted = weight[:, None] * design
    residual = np.diag(weight) - weighted @ np.linalg.solve(design.T @ weighted, weighted.T)
    excess = estimate @ residual @ estimate - (len(year) - 2)
    return [np.sqrt(max(excess, 0) / np.trace(residual))]
