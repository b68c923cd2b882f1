"""Observed and expected results on each panel."""

from dataclasses import dataclass

import numpy as np

from assaystat.analyses.regress.study import Study
from assaystat.core.arrays import Flags, Floats, Integers, cross_tabulate, distinct_rows, ratio
from assaystat.models import panels
from assaystat.models.categories import position

_MOST_LEVELS = 100
_MOST_PANELS = 12


@dataclass(frozen=True)
class PanelCounts:
    name: str
    low: Floats
    high: Floats
    observed: Floats
    expected: Floats


def panel_counts(study: Study) -> list[PanelCounts]:
    """For whole dilutions or millimetres, from the fit on the tested range."""
    sample, fit = study.sample, study.marginal
    first, result = distinct_rows(sample.low, sample.high)
    low, high = sample.low[first], sample.high[first]

    def limits(group: Integers) -> tuple[Floats, panels.Limits, panels.Limits]:
        table = cross_tabulate(group, result, sample.count, (int(group.max()) + 1, len(low)))
        return (
            table,
            panels.lowest_tested(low, high, table),
            panels.highest_tested(low, high, table),
        )

    # A result does not name its panel, so look for a column that does.
    panel = np.zeros(len(result), dtype=np.intp)
    columns = [variable.values for variable in study.design.variables.values()]
    for column in columns + ([] if sample.cluster is None else [sample.cluster * 1.0]):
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
    location = np.round(sample.design @ fit.parameters[:-1] / np.exp(fit.parameters[-1]), 3)
    first, fitted = distinct_rows(location)
    edges = (
        (np.array([reports.low, reports.high]) - fit.centre) / fit.unit / np.exp(fit.parameters[-1])
    )
    chances = np.diff(fit.fixed.errors.cdf(edges[:, None] - location[first, None]), axis=0)[0]
    expected = cross_tabulate(panel, fitted, sample.count, (len(table), len(first))) @ chances
    expected *= reports.chance
    expected = ratio(expected, expected.sum(axis=1, keepdims=True)) * table.sum(
        axis=1, keepdims=True
    )
    observed = table @ ((low[:, None] == reports.low) & (high[:, None] == reports.high))

    found = []
    for index, ends in enumerate(zip(_main_limit(lowest), _main_limit(highest), strict=True)):
        words = [
            study.response.limit_words(end, upper)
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
    mixed = [((end.shares > 0.15) & (end.shares < 0.85)).any(axis=1) for end in ends]
    return ~np.any(mixed, axis=0)


def _main_limit(limits: panels.Limits) -> Floats:
    main = np.append(limits.values, np.inf)
    return main[np.column_stack([limits.shares, np.full(len(limits.shares), 0.4)]).argmax(axis=1)]
