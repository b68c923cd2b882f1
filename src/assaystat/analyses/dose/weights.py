"""The table of models, which holds every weight that the answer and the charts use."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from assaystat.analyses.dose.estimates import FROM_ALL, DoseEstimates
from assaystat.core.arrays import Flags, Integers
from assaystat.models.dose.fitted import FittedCurve
from assaystat.models.dose.study import DoseStudy

WEIGHTS = (
    "The weights sum to 100% within each set. In the average, the usual curves are weighed by "
    "AICc, and a curve of another shape by AIC. The Bayesian curves are weighed by DIC."
)
_COLUMNS = (
    "model", "loglik", "parameters", "aic", "aicc", "dic", "weight", "weighed_in", "pearson_per_df"
)  # fmt: skip

type _Row = tuple[Flags, dict[str, Any]]
"""The tests that have a row, and its columns, each with a value for every test or one for all."""


def model_rows(estimates: DoseEstimates) -> tuple[Integers, dict[str, Any]]:
    """The rows' tests and their columns. What is reported without a control has rows of its own."""
    study, anchored = estimates.study, estimates.anchored.study
    rows = [*_curves(study), *_posteriors(study)]
    if anchored is not study and rows:
        further = [*_curves(anchored), *(() if study.averaged else _posteriors(anchored))]
        for shown, row in further:
            renamed = {name: row[name] + FROM_ALL for name in ("model", "weighed_in")}
            rows.append((shown & ~study.series.has_control, row | renamed))
    if not rows:  # limit tests
        return np.arange(0), {}
    columns = {
        name: np.concatenate(
            [np.broadcast_to(row.get(name, np.nan), len(shown))[shown] for shown, row in rows]
        )
        for name in _COLUMNS
    }
    texts = {name: columns[name].tolist() for name in ("model", "weighed_in")}
    return np.concatenate([np.flatnonzero(shown) for shown, _ in rows]), columns | texts


def _curves(study: DoseStudy) -> Iterator[_Row]:
    """Those asked for, and those of another shape in the tests where they joined the average."""
    weights, everyone = study.curve_weights, np.ones(len(study.series), dtype=bool)
    among = "average" if study.averaged else "named curves"
    scores = {name: (everyone, _scores(study.fitted(name))) for name in study.curves}
    for rival in study.rivals.tried if study.averaged else ():
        at = np.searchsorted(rival.tests[:-1], np.arange(len(everyone)))
        own = {
            name: np.broadcast_to(values, len(rival.tests))[at]
            for name, values in _scores(rival.fitted).items()
        }
        scores.setdefault(rival.name, (weights[rival.name] > 0, own))
    for name in sorted(scores, key=lambda name: name not in weights):
        shown, own = scores[name]
        weighed_in = among if name in weights else "not averaged"
        yield (
            shown,
            {"model": name, "weight": weights.get(name, 0.0), "weighed_in": weighed_in} | own,
        )


def _scores(fit: FittedCurve) -> dict[str, Any]:
    scores = {name: getattr(fit, name) for name in ("loglik", "parameters", "aic", "aicc")}
    if fit.scatter.series.traits.continuous:
        return scores
    return scores | {"pearson_per_df": fit.pearson / np.where(fit.df > 0, fit.df, np.nan)}


def _posteriors(study: DoseStudy) -> Iterator[_Row]:
    for name, weight in study.bayesian_weights.items():
        loglik = study.from_posteriors(name, lambda p: p.loglik) + study.scatter.constant
        row = {"model": name, "loglik": loglik, "parameters": 3, "dic": study.dic(name)}
        yield np.ones(len(weight), dtype=bool), row | {"weight": weight, "weighed_in": "Bayesian"}
