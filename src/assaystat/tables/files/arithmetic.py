"""Whether a line of numbers is a sum, mean or other summary of a block, and could be so by chance.

A result matches a statistic by chance about as often as the largest of

    its rounding / (its rounding + the lesser of its size and its distance to the block's farthest)
    the share of its block that has the same value
    the share of the line's other places whose statistic it would match as well

and the chances of a line's cells multiply.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.tables.files.texts import TextColumn

# A table offers some tens of lines and statistics, so about one in a thousand has such a match.
BEYOND_CHANCE = 1e-4
# A pooled row may hold a share or a percentile among its sums: one cell for this many that match.
_MATCHES_FOR_A_MISS = 5
_MORE_DIGITS = 0.05  # a result seldom has more decimals than all its fellows
_MISS = 20.0  # what such a cell multiplies the chance by
_MOST_CELLS = 300  # of a line, which are ample evidence


class Figures(NamedTuple):
    """Cells as numbers, NaN for others, and the size of each one's last digit."""

    values: Floats
    units: Floats

    @classmethod
    def of(cls, columns: Sequence[TextColumn]) -> Figures:
        return cls(*np.stack([column.figures for column in columns], axis=2))

    def at(self, *index: slice | int | Sequence[int] | np.ndarray) -> Figures:
        return Figures(self.values[index], self.units[index])

    def turned(self) -> Figures:
        return Figures(self.values.T, self.units.T)


class SummaryMatch(NamedTuple):
    """The surest `statistic` among those that are `fitting`."""

    statistic: str
    chance: float
    fitting: frozenset[str]


def agreements(
    lines: Figures, block: Figures, *, exact: bool = False, promised: Collection[str] = ()
) -> list[SummaryMatch | None]:
    """For each of `lines`, the statistic of `block`'s columns that it equals most surely.

    Unless it must be `exact`, a line may repeat the block's key, and hold a few other figures.
    Beside a statistic that its label has `promised`, half of its figures may be others.
    """
    names, expected, tolerance, equal, misses, fits = _compare(
        lines, Figures(block.values[:, None], block.units[:, None]), exact
    )
    if promised:
        varied = expected[-2] < expected[-1]
        matches = (equal & (lines.values != 0) & (varied | (expected != expected[-1]))).sum(axis=2)
        fits = np.isin(names, [*promised])[:, None] & (matches >= np.maximum(misses, 1))
    values, finest = lines.values, block.units.min(axis=0)
    compared = np.isfinite(values) & np.isfinite(expected[-1])
    found: list[SummaryMatch | None] = [None] * len(values)
    for statistic, line in np.argwhere(fits).tolist():
        at, name = equal[statistic, line], names[statistic]
        chance = 1.0
        twins = ((block.values == values[line]) | ~compared[line]).all(axis=1)
        if twins.any():  # a copy of a row is one coincidence, however many cells it has
            chance = float(twins.mean()) if name == "median" else 1.0
        # A control or the highest dose is often the extreme throughout.
        elif len(block.values) > 1 and name not in ("minimum", "maximum"):
            rivals = expected[statistic, 0, compared[line]]
            within = tolerance[statistic, line, at]
            chance = _chance(values[line, at], within, block.values[:, at], rivals)
            chance *= _MORE_DIGITS ** (lines.units[line] < finest)[at].sum()
            missed = min(int(misses[statistic, line]), 100)
            chance = min(chance * (1 + missed if promised else _MISS**missed), 1)
        if (best := found[line]) is None or chance < best.chance:
            found[line] = SummaryMatch(name, chance, frozenset(compress(names, fits[:, line])))
    return found


def agree(lines: Figures, figures: Figures, blocks: Flags) -> Flags:
    """Whether each line has any agreement with the rows that its own column of `blocks` marks."""
    inside = blocks[:, :, None]
    values = np.where(inside, figures.values[:, None], np.nan)
    units = np.where(inside, figures.units[:, None], 1)
    return np.any(_compare(lines, Figures(values, units), False)[-1], axis=0)


def never_differ(lines: Figures, block: Figures) -> Flags:
    """Whether each line has a statistic of `block` from which none of its figures differs."""
    misses = _compare(lines, Figures(block.values[:, None], block.units[:, None]), True)[-2]
    return np.any(misses == 0, axis=0)


def _compare(
    lines: Figures, blocks: Figures, exact: bool
) -> tuple[Sequence[str], Floats, Floats, Flags, Integers, Flags]:
    """`blocks` run by row, line and column, and the results by statistic, line and column."""
    with np.errstate(all="ignore"):  # columns may be empty, or hold zeros
        names, rows = zip(*_statistics(blocks.values), strict=True)
    expected, values = np.array(rows), lines.values
    low, high = expected[-2:]
    # The summary may have been worked out before the block's own decimals were rounded.
    finest = blocks.units.min(axis=0)
    gap, rounding = np.abs(expected - values), 0.501 * lines.units
    tolerance = rounding + np.where((finest < 1) & (gap > rounding), finest / 2, 0)
    compared = np.isfinite(values) & np.isfinite(low)
    equal = (gap <= tolerance) & compared
    key = (low == high) & (values == low) & (not exact)
    misses = (compared & ~equal & ~key).sum(axis=2)
    allowed = 0 if exact else (equal & (values != 0)).sum(axis=2) // _MATCHES_FOR_A_MISS
    return names, expected, tolerance, equal, misses, (misses <= allowed) & equal.any(axis=2)


def _chance(values: Floats, tolerance: Floats, block: Floats, expected: Floats) -> float:
    telling = np.argsort(values == 0, kind="stable")[:_MOST_CELLS]
    values, tolerance, block = values[telling], tolerance[telling], block[:, telling]
    reach = np.minimum(np.nanmax(np.abs(block - values), axis=0), np.abs(values))
    usual = (np.abs(block - values) <= tolerance).sum(axis=0) / np.isfinite(block).sum(axis=0)
    anywhere = ((np.abs(expected[:, None] - values) <= tolerance).sum(axis=0) - 1) / len(expected)
    return float(np.max([2 * tolerance / (2 * tolerance + reach), usual, anywhere], axis=0).prod())


def _statistics(block: Floats) -> Iterator[tuple[str, Floats]]:
    known = np.isfinite(block)
    n, total = known.sum(axis=0), np.nansum(block, axis=0)
    mean = total / n
    squares = np.nansum((block - mean) ** 2, axis=0)
    sd = np.sqrt(squares / (n - 1))
    places = np.array([0 * n, (n - 1) // 2, n // 2, n - 1])
    least, lower, upper, most = np.take_along_axis(np.sort(block, axis=0), places, axis=0)
    whole = total.sum(axis=1, keepdims=True)
    yield "sum", total
    yield "mean", mean
    yield "median", (lower + upper) / 2
    yield "geometric mean", np.exp(np.where(known, np.log(block), 0).sum(axis=0) / n)
    yield "standard deviation", sd
    yield "standard deviation", np.sqrt(squares / n)
    yield "standard error", sd / np.sqrt(n)
    yield "variance", sd**2
    yield "coefficient of variation", 100 * sd / mean
    yield "coefficient of variation", sd / mean
    yield "number", 1.0 * n
    yield "percentage", 100 * total / whole
    yield "cumulative percentage", 100 * total.cumsum(axis=1) / whole
    yield "minimum", least
    yield "maximum", most
