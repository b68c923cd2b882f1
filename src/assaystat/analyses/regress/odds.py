"""The odds of a result above the cut-off: their table, and the words around them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from assaystat.analyses.division import division_notes
from assaystat.core.options import named
from assaystat.core.result import Note, Table
from assaystat.core.wording import counted, percent, plain_number
from assaystat.models.regression.odds import Cutoff
from assaystat.models.regression.study import RegressionStudy


def odds_table(study: RegressionStudy) -> Table:
    def columns() -> dict[str, Any]:
        logs = study.tabled_odds
        with np.errstate(over="ignore"):
            ratios = {n: np.exp(getattr(logs, n)[1:]) for n in ("estimate", "lower", "upper")}
        return {
            "term": [term.name for term in study.design.terms[1:]],
            "relation": logs.relation[1:],
            **ratios,
            "p_value": logs.p_value[1:],
            "cutoff": [_value(study, study.cutoff) if study.cutoff else np.nan] * len(logs.se[1:]),
        }

    caption = "With 95% limits. A level is compared with its reference, and a number per unit."
    title = "Odds ratios for a result above the cut-off"
    return Table("odds_ratios", title, columns, caption, study.shows_odds)


def above(study: RegressionStudy) -> str:
    """Such as "above 8 mg/L"."""
    if study.cutoff is None:
        return "above the cut-off"
    unit = "" if study.scale.kind == "value" else f" {study.scale.unit}"
    return f"above {plain_number(_value(study, study.cutoff))}{unit}"


def share_above(study: RegressionStudy) -> str:
    assert study.odds
    n, beyond = study.odds.n, study.odds.n_above
    return f"{beyond:,.0f} of {counted(n, 'result')}, {percent(beyond / n)}"


def cutoff_notes(study: RegressionStudy) -> Iterator[Note]:
    cutoff, option = study.cutoff, named("cutoff")
    if cutoff is None:
        yield Note("answer", f"These results show no cut-off. For odds ratios, give {option}.")
        return
    if study.odds is None:
        text = f"There are no odds ratios: they need results both {above(study)} and not."
        yield Note("answer", text)
        return
    if cutoff.moved:
        yield Note(
            "answer",
            f"Results count as {above(study)} or not, because some panels hide the cut-off that "
            f"the results suggest. Give {option} if an official one exists.",
        )
    elif cutoff.division:
        yield from division_notes(cutoff.division, study.scale, "cutoff")
    if hidden := study.results.total - study.odds.n:
        text = (
            f"The odds leave out {counted(hidden, 'result')} that may or may not be {above(study)}."
        )
        if not study.at_shared_cutoff:
            yield Note("info", text)
        else:
            text += " A change of panel can then distort the odds ratios."
            text += f" Give a {option} on every panel."
            yield Note("warning", text)


def odds_method(study: RegressionStudy) -> str:
    if not study.shows_odds:
        return ""
    assert study.odds
    text = f" The odds of a result {above(study)} were fitted by logistic regression"
    if study.odds.separated:
        limits = "profile" if study.odds.profiled else "Wald"
        text += f", with Firth's penalty and {limits} limits because a factor separates the sides"
    return f"{text}."


def _value(study: RegressionStudy, cutoff: Cutoff) -> float:
    return study.scale.reported(cutoff.edge - 0.5 * study.scale.zones)
