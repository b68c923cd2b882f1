"""The tables of a censored regression."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from assaystat.analyses.columns import estimate_columns, from_rows
from assaystat.analyses.regress.odds import odds_table
from assaystat.analyses.regress.read import PredictedGroup
from assaystat.core.relation import relations_within
from assaystat.core.result import Table
from assaystat.core.scale import interval_label
from assaystat.models.categories import position
from assaystat.models.regression.panel_counts import panel_counts
from assaystat.models.regression.predictions import GroupDistributions
from assaystat.models.regression.reach import outermost_edges
from assaystat.models.regression.sample import RegressionSample
from assaystat.models.regression.shortcuts import SHORTCUTS, shortcut_intervals
from assaystat.models.regression.study import RegressionStudy
from assaystat.numerics.criteria import aic


def tables_of(
    study: RegressionStudy, groups: Sequence[PredictedGroup], cutoff: float | None, compare: bool
) -> tuple[Table, ...]:
    scale = study.scale
    found = [
        Table(
            "estimates",
            f"Effects, in {scale.read_unit}",
            partial(_estimates, study),
            "With 95% limits. A level is compared with its factor's reference, and a "
            "number per unit.",
            main=not study.unplaced,
        ),
        odds_table(study),
        Table("summary", "The fit", partial(_summary, study), main=True),
        Table(
            "tests",
            "Does each factor matter?",
            partial(_tests, study),
            _kind_of_tests(study.sample),
            main=True,
        ),
        Table(
            "predictions",
            "Predictions",
            partial(_predictions, study, groups, cutoff),
            "For the sample's own mix of the factors that a group leaves open.",
            main=cutoff is not None or groups[0][0] != "all",
        ),
        Table(
            "models",
            "Error distributions compared",
            partial(_models, study),
            "Lower AIC is better.",
        ),
        Table(
            "residual_checks",
            "Check of the errors' shape",
            partial(_residual_checks, study),
            "On the tested range. A small p-value means that the results are not one such curve.",
        ),
    ]
    if scale.base:
        found.insert(
            1, Table("fold_changes", "Effects as fold changes", partial(_fold_changes, study))
        )
    if scale.kind != "value":
        found.append(Table("counts", "Observed and expected results", partial(_counts, study)))
    if compare:
        caption = "The shortcuts take each result at its recorded value, and are not valid."
        found.append(
            Table("comparison", "The usual shortcuts", partial(_comparison, study), caption, True)
        )
    return tuple(found)


def _estimates(study: RegressionStudy) -> dict[str, Any]:
    relations, intervals = study.coefficients
    columns = {"term": [term.name for term in study.design.terms], **estimate_columns(intervals)}
    columns["relation"] = relations
    if study.fit.estimate.jackknife:
        plain = study.fit.coefficients.sandwich_errors(study.design.in_users_units)
        columns["se_uncorrected"] = np.where(np.isnan(intervals.se), np.nan, plain)
    return columns


def _fold_changes(study: RegressionStudy) -> dict[str, Any]:
    relations, effects = study.effects
    logs = {name: getattr(effects, name)[1:] for name in ("estimate", "lower", "upper")}
    with np.errstate(over="ignore"):
        folds = {n: np.where(np.isinf(x), np.nan, study.scale.base**x) for n, x in logs.items()}
    return {
        "term": [term.name for term in study.design.terms[1:]],
        "relation": relations[1:],
        **folds,
    }


def _summary(study: RegressionStudy) -> dict[str, Any]:
    fit, results = study.fit, study.fit.sample.results
    variance = fit.estimate.covariance[-1, -1]
    return {
        "n": [round(fit.n)],
        "loglik": [fit.loglik],
        "scale": [fit.scale],
        "log_scale_se": [
            math.sqrt(variance) if variance > 0 and not fit.scale_unknown else math.nan
        ],
        **({"cluster_sd": [fit.cluster_sd]} if fit.sample.random else {}),
        "errors": [study.settings.errors],
        "range": ["common" if study.narrowed else "tested"],
        "censored_below": [round(results.count @ np.isinf(results.low))],
        "censored_above": [round(results.count @ np.isinf(results.high))],
    }


def _kind_of_tests(sample: RegressionSample) -> str:
    if not sample.independent:
        cause = "weights" if sample.cluster is None else "clusters"
        return f"Wald tests that allow for the {cause}."
    timed = "" if sample.years is None else ", and for time a Wald test with its scatter"
    return f"Likelihood-ratio tests{timed}."


def _tests(study: RegressionStudy) -> dict[str, Any]:
    rows = [(":".join(f), test.statistic, test.df, test.p_value) for f, test in study.tests.items()]
    return from_rows("factor chi_squared df p_value", rows)


def _predictions(
    study: RegressionStudy, groups: Sequence[PredictedGroup], cutoff: float | None
) -> dict[str, Any]:
    least, most = outermost_edges(study.fit.sample.results)
    found = GroupDistributions(study, [held for _, held in groups])
    columns: dict[str, Any] = {"group": [name for name, _ in groups]}
    for percent, points in zip((50, 90), found.quantiles((0.5, 0.9), least, most).T, strict=True):
        name = f"{study.scale.kind.lower()}{percent}"
        columns[f"{name}_relation"] = list(relations_within(points, least, most, below="<="))
        columns[name] = [*map(study.scale.reported, np.clip(points, least, most).tolist())]
    if cutoff is not None:
        columns |= zip(("share_above", "lower", "upper"), found.shares_above(cutoff), strict=True)
    return columns


def _models(study: RegressionStudy) -> dict[str, Any]:
    rows = [
        (errors, fit.loglik, fit.size, aic(fit.loglik, fit.size), fit is study.fit)
        for errors, fit in study.by_errors.items()
    ]
    return from_rows("errors loglik parameters aic used", rows)


def _residual_checks(study: RegressionStudy) -> dict[str, Any]:
    test = study.shape
    return from_rows(
        "test chi_squared df p_value", [("smooth", test.statistic, test.df, test.p_value)]
    )


def _counts(study: RegressionStudy) -> dict[str, Any]:
    def label(low: float, high: float) -> str:
        if study.scale.kind == "MIC":
            return interval_label(low, high)
        sign = "<=" if math.isinf(low) else ">=" if math.isinf(high) else ""
        return f"{sign}{position(np.array(low), np.array(high)) - 0.5:g}"

    rows = [
        (panel.name, label(low, high), round(observed), expected)
        for panel in panel_counts(study)
        for low, high, observed, expected in zip(
            panel.low, panel.high, panel.observed, panel.expected, strict=True
        )
    ]
    return from_rows("panel result observed expected", rows)


def _comparison(study: RegressionStudy) -> dict[str, Any]:
    others = shortcut_intervals(study.sample.design, study.results, study.design.in_users_units)
    found = {"censored regression": study.coefficients}
    found |= {name: (each.relation, each) for name, each in zip(SHORTCUTS, others, strict=True)}
    rows = [
        (term.name, method, relations[at], x.estimate[at], x.se[at], x.lower[at], x.upper[at])
        for at, term in enumerate(study.design.terms)
        for method, (relations, x) in found.items()
    ]
    return from_rows("term method relation estimate se lower upper", rows)
