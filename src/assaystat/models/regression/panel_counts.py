"""Observed and expected results on each panel."""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, cross_tabulate, distinct_rows, ratio
from assaystat.models import panels
from assaystat.models.categories import position
from assaystat.models.regression.study import RegressionStudy

_MOST_LEVELS = 100  # of a column that may name the panels
_MOST_PANELS = 12  # each is a panel of the chart
_NEARLY_ALL = 0.85  # of a group's tests, for it to count as one panel
_MAIN_SHARE = 0.4  # of a group's tests, for a limit to be its panel's


@dataclass(frozen=True)
class PanelCounts:
    name: str
    low: Floats
    high: Floats
    observed: Floats
    expected: Floats


def panel_counts(study: RegressionStudy) -> list[PanelCounts]:
    """For whole dilutions or millimetres, from the fit on the tested range."""
    sample, results, fit = study.sample, study.results, study.marginal
    first, result = distinct_rows(results.low, results.high)
    low, high = results.low[first], results.high[first]

    def limits(group: Integers) -> tuple[Floats, panels.Limits, panels.Limits]:
        table = cross_tabulate(group, result, results.count, (int(group.max()) + 1, len(low)))
        return (
            table,
            panels.lowest_tested(low, high, table),
            panels.highest_tested(low, high, table),
        )

    # A result does not name its panel, so look for a column that does.
    panel = np.zeros(len(result), dtype=np.intp)
    columns = [*study.values.values(), *([] if sample.cluster is None else [sample.cluster])]
    for column in columns if study.panels_differ else ():
        level = distinct_rows(column)[1]
        if level.max() < _MOST_LEVELS:
            merged = distinct_rows(*map(_main_limit, limits(level)[1:]))[1][level]
            if panel.max() < merged.max() < _MOST_PANELS and _pure(*limits(merged)[1:]).all():
                panel = merged
    table, lowest, highest = limits(panel)

    places = position(low, high)
    tops = np.arange(places.min() - 1, places.max() + 1.5)
    reports = panels.possible_reports(
        lowest, highest, np.append(-np.inf, tops[:-1]), np.append(tops[:-1], np.inf)
    )
    # Rounding the fitted values keeps the work small however many rows there are.
    scale = np.exp(fit.parameters[-1])
    location = np.round(sample.design @ fit.parameters[:-1] / scale, 3)
    first, fitted = distinct_rows(location)
    edges = (np.array([reports.low, reports.high]) - fit.centre) / fit.unit / scale
    chances = np.diff(fit.fixed.errors.cdf(edges[:, None] - location[first, None]), axis=0)[0]
    expected = cross_tabulate(panel, fitted, results.count, (len(table), len(first))) @ chances
    expected *= reports.chance
    expected = ratio(expected, expected.sum(axis=1)[:, None]) * table.sum(axis=1)[:, None]
    observed = table @ ((low[:, None] == reports.low) & (high[:, None] == reports.high))

    found = []
    for index, ends in enumerate(zip(_main_limit(lowest), _main_limit(highest), strict=True)):
        words = [
            study.scale.limit(end, upper)
            for end, upper in zip(ends, (False, True), strict=True)
            if np.isfinite(end)
        ]
        shown = observed[index] + expected[index] > 0
        name = " to ".join(words) or "no limit reached"
        name = name if _pure(lowest, highest)[index] else "several panels"
        fields = (reports.low, reports.high, observed[index], expected[index])
        found.append(PanelCounts(name, *(field[shown] for field in fields)))
    return found


def _pure(*ends: panels.Limits) -> Flags:
    """Whether nearly all of each group's tests share their limits."""
    mixed = [
        ((end.shares > 1 - _NEARLY_ALL) & (end.shares < _NEARLY_ALL)).any(axis=1) for end in ends
    ]
    return ~np.any(mixed, axis=0)


def _main_limit(limits: panels.Limits) -> Floats:
    main = np.append(limits.values, np.inf)
    no_limit = np.full(len(limits.shares), _MAIN_SHARE)
    return main[np.column_stack([limits.shares, no_limit]).argmax(axis=1)]
