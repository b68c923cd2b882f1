"""The tables of a censored regression."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import numpy as np

from assaystat.analyses.columns import estimate_columns, from_rows
from assaystat.analyses.regress.counts import panel_counts
from assaystat.analyses.regress.fit import Fit
from assaystat.analyses.regress.predictions import Group, predictions
from assaystat.analyses.regress.study import Errors, Study
from assaystat.core.result import Table
from assaystat.core.scale import interval_label
from assaystat.models.categories import position
from assaystat.models.regression.shortcuts import SHORTCUTS, censoring_side, shortcuts
from assaystat.numerics.inference import Estimate, leans_on


def tables(
    study: Study, groups: Sequence[Group], cutoff: float | None, compare: bool
) -> tuple[Table, ...]:
    response, clustered = study.response, study.sample.cluster is not None
    found = [
        Table(
            "estimates",
            f"Effects, in {response.unit}",
            partial(_estimates, study),
            "With 95% limits. A level is compared with its factor's reference, and a "
            "number per unit.",
            main=True,
        ),
        Table("summary", "The fit", partial(_summary, study), main=True),
        Table(
            "tests",
            "Does each factor matter?",
            partial(_tests, study),
            "Wald tests that allow for the clusters." if clustered else "Likelihood-ratio tests.",
            main=True,
        ),
        Table(
            "predictions",
            "Predictions",
            partial(predictions, study, groups, cutoff),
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
    if response.base:
        found.insert(
            1, Table("fold_changes", "Effects as fold changes", partial(_fold_changes, study))
        )
    if response.kind != "value":
        found.append(Table("counts", "Observed and expected results", partial(_counts, study)))
    if compare:
        caption = "The shortcuts take each result at its recorded value, and are not valid."
        found.append(
            Table("comparison", "The usual shortcuts", partial(_comparison, study), caption, True)
        )
    return tuple(found)


def _estimates(study: Study) -> dict[str, Any]:
    relations, intervals = study.coefficients
    columns = {"term": [term.name for term in study.design.terms], **estimate_columns(intervals)}
    columns["relation"] = relations
    if jackknife := study.fit.estimate.jackknife:
        weights = study.fit.weights(study.design.in_users_units())
        plain = np.sqrt(np.maximum(np.vecdot(weights @ jackknife.uncorrected, weights), 0))
        columns["se_uncorrected"] = np.where(np.isnan(intervals.se), np.nan, plain)
    return columns


def _fold_changes(study: Study) -> dict[str, Any]:
    relations, effects = study.effects
    with np.errstate(over="ignore"):
        folds = {
            n: study.response.base ** getattr(effects, n)[1:]
            for n in ("estimate", "lower", "upper")
        }
    return {
        "term": [term.name for term in study.design.terms[1:]],
        "relation": relations[1:],
        **folds,
    }


def _summary(study: Study) -> dict[str, Any]:
    fit, sample = study.fit, study.fit.sample
    variance = fit.estimate.covariance[-1, -1]
    return {
        "n": [int(fit.n)],
        "loglik": [fit.loglik],
        "scale": [fit.scale],
        "log_scale_se": [
            math.sqrt(variance) if variance > 0 and not fit.scale_unknown else math.nan
        ],
        **({"cluster_sd": [fit.cluster_sd]} if sample.random else {}),
        "errors": [study.settings.errors],
        "range": ["common" if study.narrowed else "tested"],
        "censored_below": [int(sample.count @ np.isinf(sample.low))],
        "censored_above": [int(sample.count @ np.isinf(sample.high))],
    }


def _tests(study: Study) -> dict[str, Any]:
    rows = [(":".join(f), test.statistic, test.df, test.p_value) for f, test in study.tests.items()]
    return from_rows("factor chi_squared df p_value", rows)


def _models(study: Study) -> dict[str, Any]:
    rows, settings = [], study.settings
    for errors in get_args(Errors):
        held = study.fit.scale if study.borrowed_scale else None
        chosen = errors == settings.errors
        fit = study.fit if chosen else Fit(study.fit.sample, settings.distribution(errors), held)
        rows.append((errors, fit.loglik, fit.size, 2 * (fit.size - fit.loglik), chosen))
    return from_rows("errors loglik parameters aic used", rows)


def _residual_checks(study: Study) -> dict[str, Any]:
    test = study.shape
    return from_rows(
        "test chi_squared df p_value", [("smooth", test.statistic, test.df, test.p_value)]
    )


def _counts(study: Study) -> dict[str, Any]:
    def label(low: float, high: float) -> str:
        if study.response.kind == "MIC":
            return interval_label(low, high)
        sign = "<=" if math.isinf(low) else ">=" if math.isinf(high) else ""
        return f"{sign}{position(np.array(low), np.array(high)) - 0.5:g}"

    rows = [
        (panel.name, label(low, high), int(observed), expected)
        for panel in panel_counts(study)
        for low, high, observed, expected in zip(
            panel.low, panel.high, panel.observed, panel.expected, strict=True
        )
    ]
    return from_rows("panel result observed expected", rows)


def _comparison(study: Study) -> dict[str, Any]:
    sample, weights = study.sample, study.design.in_users_units()
    recorded = study.response.recorded(sample.low, sample.high)
    side = censoring_side(sample.low, sample.high)
    relations, right = study.coefficients
    found = {"censored regression": (relations, right)}
    fits = shortcuts(sample.design, recorded, side, sample.count[None])
    for name, (coefficients, products, variance) in zip(SHORTCUTS, fits, strict=True):
        plain = Estimate.at(coefficients[0], products[0])
        estimate = replace(plain, covariance=plain.covariance * variance[0])
        values = np.where(leans_on(weights, plain.flat), np.nan, weights @ coefficients[0])
        intervals = estimate.delta(values, weights)
        found[name] = intervals.relation, intervals
    rows = [
        (
            term.name,
            method,
            relations[at],
            each.estimate[at],
            each.se[at],
            each.lower[at],
            each.upper[at],
        )
        for at, term in enumerate(study.design.terms)
        for method, (relations, each) in found.items()
    ]
    return from_rows("term method relation estimate se lower upper", rows)
