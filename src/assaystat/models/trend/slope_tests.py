"""Errors and tests for the slopes of a baseline logit, with or without clusters."""

from collections.abc import Callable

import numpy as np

from assaystat.core.arrays import Flags, Floats, cross_tabulate, sum_by
from assaystat.models.multinomial import Multinomial
from assaystat.models.trend.baseline_logit import BaselineLogit
from assaystat.models.trend.logit_fit import LogitFit
from assaystat.numerics.inference import Clusters, Estimate, Test
from assaystat.numerics.score_test import score_test

_MOST_EVENT_NUMBERS = 2e7  # 160 MB; a larger problem keeps the chi-squared tail


def estimate_of(logit: BaselineLogit, fit: LogitFit) -> Estimate:
    def observed(rows: Flags) -> Multinomial:
        counts = logit.sample.count[rows]
        strata, stratum = np.unique(logit.stratum[rows], return_inverse=True)
        shape = (len(strata), len(logit.low))
        table = cross_tabulate(stratum, logit.result[rows], counts, shape)
        return Multinomial(logit.model.features[strata], logit.model.covers, table)

    clusters = _clusters(logit, fit.slopes, fit.parameters, observed)
    return Estimate.at(fit.parameters, fit.information, clusters)


def slope_test(logit: BaselineLogit, slopes: Floats) -> Test:
    """The score test that all these slopes are zero. It needs no fit that might diverge."""
    parameters = np.append(logit.unchanging.parameters, np.zeros(len(slopes)))
    chances = logit.report_probabilities(logit.unchanging)
    covers = logit.report_covers

    # Censoring can make the observed information negative; the expected one never is.
    def expected(rows: Flags | bool) -> Multinomial:
        totals = np.bincount(logit.stratum, logit.sample.count * rows, len(chances))
        used = totals > 0
        counts = totals[used, None] * chances[used]
        return Multinomial(logit.model.features[used], covers, counts)

    gradient = logit.gradient(slopes, parameters)
    null = expected(True)
    information = logit.at(slopes, parameters, null).information
    clusters = _clusters(logit, slopes, parameters, expected)

    def events(standardise: Floats) -> tuple[Floats, Floats]:
        stratum, outcome = np.nonzero(null.counts)
        blocks = (logit.intercepts.bases(slopes[None])[0] @ standardise).reshape(null.width, -1)
        per_category = (null.features @ blocks).reshape(len(null.counts), len(covers.T), -1)
        residuals = null.gradients(logit.unchanging.coefficients, stratum, outcome)
        return null.counts[stratum, outcome], (residuals[:, None] @ per_category[stratum])[:, 0]

    small = chances.size * len(covers.T) * len(slopes) < _MOST_EVENT_NUMBERS
    return score_test(gradient, information, logit.nuisance, clusters, events if small else None)


def _clusters(
    logit: BaselineLogit,
    slopes: Floats,
    parameters: Floats,
    model_of: Callable[[Flags], Multinomial],
) -> Clusters | None:
    if logit.sample.cluster is None:
        return None
    cluster = np.unique(logit.sample.cluster, return_inverse=True)[1]
    sizes = np.bincount(cluster, logit.sample.count).astype(float)
    coefficients = logit.intercepts.bases(slopes[None])[0] @ parameters
    residuals = logit.model.gradients(coefficients, logit.stratum, logit.result)
    residuals *= logit.sample.count[:, None]
    scores = np.empty((len(sizes), *coefficients.shape))
    for at, feature in enumerate(logit.model.features.T):
        rows = np.flatnonzero(feature[logit.stratum])  # few, for the level of a factor
        weighted = residuals[rows] * feature[logit.stratum[rows], None]
        scores[:, at] = sum_by(cluster[rows], weighted, len(sizes))
    of_slopes = np.tensordot(scores[:, logit.intercepts.columns :], slopes, ((1, 2), (1, 2)))
    gradients = np.hstack([scores.reshape(len(sizes), -1)[:, logit.intercepts.places], of_slopes])
    return Clusters.of(
        gradients,
        sizes,
        lambda own: logit.at(slopes, parameters, model_of(cluster == own)).information,
        (len(logit.intercepts.levels), logit.intercepts.block),
    )
