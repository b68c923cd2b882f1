"""Whether groups of rows, such as hospitals, make a factor's effect less sure than it looks.

    inflation = 1 + (factor's share between groups) x (F - 1)

This is roughly what the groups multiply the effect's variance by. F compares the fit's score
residuals between and within the groups, as in a one-way analysis of variance. A mean without
factors lies wholly between the groups.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers, distinct_rows
from assaystat.models.regression.study import RegressionStudy
from assaystat.numerics.tails import f_tail

MOSTLY_BETWEEN = 0.5  # of a factor's variance, for it to belong to the groups more than the rows
# Groups that differ too little to pass a 5% test still double an effect's false alarms. This level
# keeps those under 7% from 8 groups up, whatever the difference: see `accuracy.regress_groups`.
_DIFFER = 0.2
_GROUPS_PER_LEVEL = 2  # with fewer, the column is little more than the factor by another name
_FEWEST_ROWS = 1.1  # in a group, on average; with fewer, the column is an id with a few repeats


@dataclass(frozen=True)
class Nesting:
    """The `factors` vary little within the groups of `column`. A plain mean has none."""

    column: str
    groups: int
    factors: list[str]
    p_value: float  # that the groups differ only by chance, given the factors
    inflation: float

    @property
    def matters(self) -> bool:
        return self.p_value < _DIFFER


def share_between(values: Floats, levelled: bool, group: Integers, count: Floats) -> float:
    """The share of the variance that lies between groups, less what chance puts there.

    For levels it is pooled over their indicators. NaN where the values do not vary.
    """
    sizes, n = np.bincount(group, count), count.sum()
    if np.ptp(values) == 0:
        return math.nan
    if n <= (groups := np.count_nonzero(sizes)):
        return 0.0
    if levelled:
        level = distinct_rows(values)[1]
        first, cell = distinct_rows(group, level)
        total = float(n - (np.bincount(level, count) ** 2).sum() / n)
        within = float(n - (np.bincount(cell, count) ** 2 / sizes[group[first]]).sum())
    else:
        between, within = _squares(values, group, count)
        total = between + within
    return float(1 - within / (n - groups) / (total / (n - 1)))


def strongest_nesting(study: RegressionStudy, groupings: Mapping[str, Integers]) -> Nesting | None:
    """Of the groupings that hold a factor nearly constant, the one that costs most precision."""
    found = _nestings(study, groupings) if groupings else ()
    return max(found, key=lambda each: (each.matters, each.inflation), default=None)


def _nestings(study: RegressionStudy, groupings: Mapping[str, Integers]) -> Iterator[Nesting]:
    count, codings = study.results.count, study.design.codings
    residuals = study.fit.rows.by_location[0]
    for column, group in groupings.items():
        groups, shares = int(group.max()) + 1, {}
        # The largest group may be the blanks of a column of ids.
        if count.sum() - np.bincount(group, count).max() < _FEWEST_ROWS * (groups - 1):
            continue
        for name, coding in codings.items():
            if not coding.calendar and groups >= _GROUPS_PER_LEVEL * (len(coding.levels) + 1):
                share = share_between(study.values[name], bool(coding.labels), group, count)
                if share >= MOSTLY_BETWEEN:
                    shares[name] = share
        df = groups - 1 - sum(set(term.factor) <= set(shares) for term in study.design.terms[1:])
        between, within = _squares(residuals, group, count)
        nested = bool(shares) if codings else groups >= 2 * _GROUPS_PER_LEVEL
        if nested and df > 0 and between > 0:
            rest = count.sum() - groups
            ratio = between / df / (max(within, 1e-12 * between) / rest)
            inflation = 1 + max(shares.values(), default=1) * (ratio - 1)
            yield Nesting(column, groups, [*shares], f_tail(ratio, df, rest), inflation)


def _squares(values: Floats, group: Integers, count: Floats) -> tuple[float, float]:
    """The sums of squares between and within the groups."""
    centred = values - np.average(values, weights=count)
    means = np.bincount(group, count * centred)[group] / np.bincount(group, count)[group]
    return float(count @ means**2), float(count @ (centred - means) ** 2)
