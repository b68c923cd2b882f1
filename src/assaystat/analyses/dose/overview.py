"""Each test's reported figures in one row, and the answer across many tests."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from assaystat.analyses.dose.estimates import DoseEstimates
from assaystat.analyses.dose.figures import DoseFigure
from assaystat.analyses.dose.terms import DoseTerms, dose_text
from assaystat.core.arrays import Floats
from assaystat.core.wording import counted, listed
from assaystat.models.dose import reliability
from assaystat.models.dose.series import Series

_LEADING = ("EC50", "EC10", "NOEC")


def results(estimates: DoseEstimates, unit: str) -> dict[str, Any]:
    """A column for each figure, with its relation and limits beside it."""
    figures = {figure.quantity: figure for figure in estimates.reported}
    columns: dict[str, Any] = {"endpoint": estimates.series.traits.endpoint, "unit": unit or None}
    for quantity in dict.fromkeys([*(q for q in _LEADING if q in figures), *figures]):
        figure = figures[quantity]
        columns |= {quantity: figure.estimate, f"{quantity}_relation": figure.relation}
        if quantity not in ("NOEC", "LOEC"):  # these are tested doses, and have no limits
            columns |= {f"{quantity}_lower": figure.lower, f"{quantity}_upper": figure.upper}
    methods = {f"{q}_method": figures[q].model for q in _LEADING if q in figures}
    return columns | ec10_reliability(estimates.reported) | methods


def ec10_reliability(reported: Sequence[DoseFigure]) -> dict[str, Any]:
    """Only an EC10 that is a number is rated, not a bound or a bracket."""
    figures = {figure.quantity: figure for figure in reported}
    if not (figure := figures.get("EC10")):
        return {}
    ec10 = np.where(figure.relation == "=", figure.estimate, np.nan)
    width = reliability.normalised_width(ec10, figure.lower, figure.upper)
    lowers = (figures[q].lower if q in figures else np.nan * ec10 for q in ("EC20", "EC50"))
    return {
        "EC10_normalised_width": width,
        "EC10_rating": reliability.width_rating(width),
        "EC10_protection": reliability.protection(ec10, *lowers),
    }


class LeadingFigure(NamedTuple):
    """The figure with which a test's answer opens, and the test's place in it."""

    group: str
    figure: DoseFigure
    place: int
    terms: DoseTerms
    series: Series

    @property
    def at_limit(self) -> bool:
        relation, value = self.figure.relation[self.place], self.figure.estimate[self.place]
        if relation == ">":
            return bool(value < self.series.highest[self.place])
        return bool(relation == "<" and value > self.series.lowest_dose[self.place])


def across_tests(leading: Sequence[LeadingFigure], failed: int) -> Iterator[str]:
    """Figures of unlike names, such as an LC50 and an EC50, are summed up apart."""
    others = f", and {failed:,} more could not be" if failed else ""
    yield f"{len(leading):,} tests were analysed{others}."
    alike: dict[tuple[str, str], list[LeadingFigure]] = {}
    for each in leading:
        name = each.terms.spoken(each.figure.quantity)
        alike.setdefault((name, each.terms.unit), []).append(each)
    for (name, unit), own in alike.items():
        yield from _summed_up(own, name, unit)


def _summed_up(leading: Sequence[LeadingFigure], name: str, unit: str) -> Iterator[str]:
    groups = [each.group for each in leading]
    relation = np.array([each.figure.relation[each.place] for each in leading])
    values = np.array([each.figure.estimate[each.place] for each in leading])
    known = np.isin(relation, ("=", "between"))
    if known.sum() > 1:
        yield _range(np.where(known, values, np.nan), groups, name, unit)
    elif known.any():
        at = int(known.argmax())
        yield f"The only {name} is {dose_text(values[at], unit)} ({groups[at]})."
    # A bound that had to move to its 95% limit lies among the concentrations.
    relation = np.where([each.at_limit for each in leading], "limit", relation)
    outcomes = {
        ">": "above the highest concentration",
        "<": "below the lowest concentration",
        "limit": "known only by a 95% limit",
        "between": "only bracketed",
        "not estimable": "not estimable",
    }
    counts = {words: (relation == sign).sum() for sign, words in outcomes.items()}
    if rest := [f"{words} in {counted(n, 'test')}" for words, n in counts.items() if n]:
        yield f"The {name} is {listed(rest)}."


def _range(values: Floats, groups: Sequence[str], name: str, unit: str) -> str:
    lowest, highest = (
        f"{dose_text(values[at], unit)} ({groups[at]})"
        for at in (int(np.nanargmin(values)), int(np.nanargmax(values)))
    )
    known = np.isfinite(values)
    among = "The" if known.all() else f"In the {known.sum():,} that give one, the"
    return f"{among} {name} runs from {lowest} to {highest}."
