"""Which levels, such as regions, differ from a reference level: in the share and in the wild type.

The share's model is a logistic regression on the levels, and the wild type's an adjacent-category
logit on that side alone. Limits and p-values hold for all the levels at once (Bonferroni).
"""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.models.trend.baseline_logit import BaselineLogit
from assaystat.models.trend.off_panel import MUCH_CENSORED, BellCurve, censored_share
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.slope_tests import estimate_of, slope_test
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.inference import Estimate, Intervals
from assaystat.numerics.tails import LEVEL, critical_value

_THIN = 0.25  # of the median level's isolates; every comparison with a smaller one would be weak


@dataclass(frozen=True)
class LevelContrasts:
    """Each of `levels` against `reference`. `n` has the isolates behind every level."""

    reference: int
    levels: Integers
    intervals: Intervals
    n: Floats


def share_contrasts(study: TrendStudy) -> LevelContrasts | None:
    """Log odds ratios of a result beyond the cut-off."""
    part = study.parts.share
    if part.tilts is None:
        return None
    sample, levels = part.tilts.logit.sample, part.periods
    n, resistant = sample.per_period(), sample.resistant(study.cutoff)
    finite = (resistant > 0) & (resistant + sample.undetermined(study.cutoff) < n)
    reference, others, logit = _against_reference(sample, levels, finite, study.cutoff)
    above = logit.categories.above(study.cutoff)
    fit = logit.fit(np.eye(len(others))[:, :, None] * above)
    estimate = estimate_of(logit, fit)
    weights = np.eye(len(fit.parameters))[-len(others) :]
    alone = estimate.combine(weights)
    # With none or all of a level resistant, Wald's test fails and the score test does not.
    for at in np.flatnonzero(np.isinf(alone.estimate)):
        pair = sample[np.isin(sample.period, [reference, others[at]])]
        both = BaselineLogit(pair, logit.effects[:, [at]], study.cutoff)
        alone.p_value[at] = slope_test(
            both, both.categories.above(study.cutoff)[None, None]
        ).p_value
    return LevelContrasts(reference, others, _simultaneous(alone, estimate, weights), n)


def wild_type_contrasts(study: TrendStudy) -> LevelContrasts | None:
    """Differences in the wild type's mean, in steps of the scale. A bound has one limit."""
    part = study.parts.wild_type
    if part.tilts is None:
        return None
    sample, levels = part.tilts.logit.sample, part.periods
    sample = sample[np.isin(sample.period, levels)]
    n = sample.per_period()
    reference, others, logit = _against_reference(sample, levels, n > 0, study.cutoff)
    position = logit.categories.position - logit.categories.position.mean()
    fit = logit.fit(np.eye(len(others))[:, :, None] * position)
    shares, gradients = logit.standardised(fit, logit.effects[[reference, *others]])
    recorded, slopes = shares @ position, position @ gradients
    means, hidden = recorded, np.full(len(shares), censored_share(logit) >= MUCH_CENSORED)
    if bell := BellCurve.of(logit, fit):
        # A level wholly at the panel's end lies at least as deep as if half an isolate were not.
        most = 1 - 0.5 / n[[reference, *others]]
        depths, deepening = bell.depth(np.minimum(shares[:, 0], most))
        means, hidden = recorded - depths, shares[:, 0] > most
        slopes -= deepening[:, None] * gradients[:, 0]
    estimate, weights = estimate_of(logit, fit), slopes[1:] - slopes[0]
    found = _simultaneous(estimate.delta(means[1:] - means[0], weights), estimate, weights)
    if bell:
        shown = ratio(np.abs(recorded[1:] - recorded[0]), np.abs(found.estimate))
        for limits in (found.lower, found.upper):
            limits[:] = list(map(bell.widened, found.estimate, limits, shown, strict=True))
    bounded = (hidden[0] | hidden[1:]) & (found.p_value < LEVEL)
    found.lower[bounded & (found.estimate < 0)] = -np.inf
    found.upper[bounded & (found.estimate > 0)] = np.inf
    return LevelContrasts(reference, others, found, n)


def _against_reference(
    sample: TrendSample, levels: Integers, fit_to_be: Flags, cutoff: int
) -> tuple[int, Integers, BaselineLogit]:
    """The reference is the first level, or the largest where the first would tell little."""
    n = sample.per_period()[levels]
    merit = n + n.max() * fit_to_be[levels]
    first_will_do = fit_to_be[levels[0]] and n[0] >= _THIN * np.median(n)
    reference = int(levels[0 if first_will_do else merit.argmax()])
    others = levels[levels != reference]
    return reference, others, BaselineLogit(sample, np.eye(sample.periods)[:, others], cutoff)


def _simultaneous(alone: Intervals, estimate: Estimate, weights: Floats) -> Intervals:
    df = estimate.jackknife.df(weights) if estimate.jackknife else None
    margin = critical_value(df, LEVEL / len(weights)) * alone.se
    p_value = np.minimum(1, alone.p_value * len(weights))
    return Intervals(
        alone.estimate, alone.se, alone.estimate - margin, alone.estimate + margin, p_value
    )
