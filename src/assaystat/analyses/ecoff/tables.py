"""The tables of an ECOFF analysis."""

from functools import partial
from typing import Any, get_args

import numpy as np

from assaystat.analyses.columns import from_rows
from assaystat.analyses.ecoff.wording import fault_words
from assaystat.core.result import Table
from assaystat.models.ecoff.estimator import EcoffMethod
from assaystat.models.ecoff.study import EcoffStudy

_AS_GOOD_AS_NORMAL = 1_000  # degrees of freedom; the 99% quantile is then within 0.2% of the normal


def tables_of(study: EcoffStudy) -> tuple[Table, ...]:
    method = study.settings.method
    found = [
        Table(
            "summary",
            "Summary",
            partial(_summary, study),
            "The estimate is the unrounded cut-off, with 95% limits.",
            main=True,
        ),
        Table(
            "methods",
            "The methods side by side",
            partial(_methods, study),
            "Where auto and iterative differ by over a dilution or 3 mm, let the histogram decide.",
            main=True,
        ),
        Table("models", "t-mixtures compared", partial(_models, study), main=method == "t-mixture"),
        Table(
            "components",
            "Components of the chosen t-mixture",
            partial(_components, study),
            "In mm or log2 mg/L; weights leave out the point masses. No df means a normal curve.",
            main=method == "t-mixture",
        ),
        Table(
            "iterative",
            "The iterative method's wild type",
            partial(_iterative, study),
            "The cut-off that holds each share of it. The mean and sd are in mm or log2 mg/L.",
            main=method == "iterative",
        ),
    ]
    if study.point_masses:
        found.append(Table("point_masses", "Set aside", partial(_point_masses, study)))
    if study.labs:
        found.append(Table("labs", "Each laboratory", partial(_labs, study), main=True))
    return tuple(found)


def _summary(study: EcoffStudy) -> dict[str, Any]:
    cutoff, scale, method = study.cutoff, study.scale, study.settings.method
    lower, upper = map(scale.value, scale.ascending(cutoff.lower, cutoff.upper))
    mixed = method == "t-mixture" and not study.pooled.obstacle
    return {
        "n": [int(study.n)],
        "method": [method],
        "ecoff": [scale.cutoff(cutoff.point)],
        "estimate": [scale.value(cutoff.point)],
        "lower": [lower],
        "upper": [upper],
        "unit": [scale.unit],
        "components": [len(study.pooled.mixture.mixture.weights) if mixed else None],
        "wild_type_share": [study.wild_type_share],
        "status": [study.status],
        "reason": [cutoff.reason],
    }


def _methods(study: EcoffStudy) -> dict[str, Any]:
    cutoffs = {method: study.cutoff_by(method) for method in get_args(EcoffMethod.__value__)}
    rows = [
        (method, study.scale.cutoff(cutoff.point), study.scale.value(cutoff.point), cutoff.reason)
        for method, cutoff in cutoffs.items()
    ]
    return from_rows("method ecoff estimate reason", rows)


def _models(study: EcoffStudy) -> dict[str, Any]:
    pooled, rows = study.pooled, []
    for fit, point in () if pooled.obstacle else pooled.mixtures.items():
        criteria = pooled.criteria(fit).values()
        estimate = study.scale.value(point) if study.scale.holds(point) else float("nan")
        rows.append(
            (len(fit.mixture.weights), fit.loglik, *criteria, estimate, fit is pooled.mixture)
        )
    return from_rows("components loglik aic bic estimate chosen", rows)


def _components(study: EcoffStudy) -> dict[str, Any]:
    if study.pooled.obstacle:
        return from_rows("weight location scale df wild_type", [])
    mixture = study.pooled.mixture.mixture
    return {
        "weight": mixture.weights,
        "location": mixture.locations if study.scale.zones else 0.5 - mixture.locations,
        "scale": mixture.scales,
        "df": np.where(mixture.dfs < _AS_GOOD_AS_NORMAL, mixture.dfs, np.inf),
        "wild_type": [wild for wild, _ in study.pooled.curves("t-mixture")],
    }


def _iterative(study: EcoffStudy) -> dict[str, Any]:
    scale, rows = study.scale, []
    for percent in () if study.pooled.obstacle else (95.0, 97.5, 99.0, 99.9):
        normal = study.pooled.normal
        mean, sd = float(normal.mean), float(normal.sd)
        point = float(normal.quantile(percent / 100))
        point = point if scale.holds(point) else float("nan")
        location = scale.value(mean) if scale.zones else mean
        rows.append((percent, scale.cutoff(point), scale.value(point), location, sd, normal.size))
    return from_rows("percent ecoff estimate mean sd isolates", rows)


def _point_masses(study: EcoffStudy) -> dict[str, Any]:
    masses = study.point_masses.items()
    rows = [(study.scale.cutoff(at), round(count), count / study.n) for at, count in masses]
    return from_rows("value n share", rows)


def _labs(study: EcoffStudy) -> dict[str, Any]:
    rows, scale = [], study.scale
    for name, lab in study.labs.items():
        cutoff, review = lab.cutoff(study.settings.method), study.reviews[name]
        point = float("nan") if name in study.left_out else cutoff.point
        reason = fault_words(review.fault, scale) if review.fault else cutoff.reason
        values = scale.cutoff(review.mode), scale.cutoff(point), scale.value(point)
        rows.append((name, round(lab.n), *values, reason))
    return from_rows("lab n mode ecoff estimate reason", rows)
