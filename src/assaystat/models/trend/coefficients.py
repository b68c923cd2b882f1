"""The chosen model's estimates and odds ratios, back in the user's units."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.categories import straddles
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.inference import Intervals, log_odds


def estimates(
    study: TrendStudy, adjustments: Mapping[str, float]
) -> tuple[list[str], Intervals, Floats]:
    """Terms, their intervals and their covariance. `adjustments` gives each one's divisor."""
    likelihood, model = study.likelihood, study.chosen
    identity = np.eye(len(model.fit.parameters))
    nothing: Floats = np.zeros(len(identity))
    fitted = iter(identity[likelihood.nuisance :])
    # Term, its weights on the parameters, and its value where that is known without them.
    rows: list[tuple[str, Floats, float | None]] = []
    for slope, active in zip(model.slopes, model.active, strict=True):
        weights: Floats = next(fitted) / slope.scale if active else nothing
        rows += [(name, weights, None if shown else np.nan) for name, shown in slope.names.items()]

    blocks = model.fit.basis
    labels = study.labels
    intercepts: list[tuple[float, tuple[str, Floats, float | None]]] = [
        (high, (f"intercept {study.scale.interval(low, high)}", nothing, -np.inf))
        for low, high in study.categories.empty
    ]
    others = [at for at in range(len(labels)) if at != likelihood.reference]
    intercepts += [
        (study.categories.high[at], (f"intercept {labels[at]}", blocks[0, at], None))
        for at in others
    ]
    rows += [row for _, row in sorted(intercepts, key=lambda item: item[0])]
    for (name, scale), block in zip(adjustments.items(), blocks[1:], strict=False):
        rows += [(f"{name} at {labels[at]}", block[at] / scale, None) for at in others]

    weights = np.array([row[1] for row in rows]).reshape(len(rows), len(identity))
    combined = study.estimate.values(weights)
    values = [
        value if row[2] is None else row[2] for row, value in zip(rows, combined, strict=True)
    ]
    intervals = study.estimate.delta(np.array(values), weights)
    weights[np.isnan(intervals.se)] = np.nan
    return [row[0] for row in rows], intervals, weights @ study.estimate.covariance @ weights.T


def log_odds_ratios(study: TrendStudy) -> tuple[list[tuple[str, ...]], Intervals]:
    """Each comparison's kind, MIC, other MIC and unit of time; and its interval."""
    categories, labels, fit = study.categories, study.labels, study.chosen.fit
    cutoff, reference = study.cutoff, study.likelihood.reference
    above = categories.low >= cutoff
    pairs = [("baseline", at, reference) for at in range(len(labels)) if at != reference]
    pairs += [("adjacent", upper, lower) for lower, upper in pairwise(range(len(labels)))]
    pairs += [
        ("across the cut-off", resistant, susceptible)
        for resistant in np.flatnonzero(above).tolist()
        for susceptible in np.flatnonzero(categories.high <= cutoff).tolist()
    ]
    divided = 0 < above.sum() < len(above)
    divided &= not straddles(categories.low, categories.high, cutoff).any()
    blocks = fit.basis[fit.intercepts.columns :]

    rows: list[tuple[str, ...]] = []
    values: list[Floats] = [np.zeros(0)]
    weights: list[Floats] = [np.zeros((0, len(fit.parameters)))]
    for per, time, length in _comparisons(study):
        logits = np.tensordot(study.likelihood.effects[time] / length, blocks, 1)
        rows += [(kind, labels[one], labels[other], per) for kind, one, other in pairs]
        weights.append(logits[[pair[1] for pair in pairs]] - logits[[pair[2] for pair in pairs]])
        values.append(study.estimate.values(weights[-1]))
        if divided:
            rows.append(("across the cut-off", "resistant", "susceptible", per))
            value, gradient = _share_change(study, above.astype(float), time)
            values.append(np.array([value / length]))
            weights.append(gradient[None] / length)
    return rows, study.estimate.delta(np.concatenate(values), np.vstack(weights))


def _comparisons(study: TrendStudy) -> list[tuple[str, int, float]]:
    """Words, the time that is compared with the first, and the number of units between them."""
    timeline = study.timeline
    effects = {term.effect for term in study.chosen.candidate.terms}
    if not effects or len(timeline.labels) < 2:
        return []
    if timeline.ordered and not effects & {"period", "season"}:
        words = timeline.step if effects == {"t"} else f"{timeline.step}, on average"
        return [(words, len(timeline.values) - 1, timeline.span)]
    later = zip(timeline.labels[1:], timeline.shown[1:].tolist(), strict=True)
    return [(f"{label} against {timeline.labels[0]}", time, 1.0) for label, time in later]


def _share_change(study: TrendStudy, above: Floats, time: int) -> tuple[float, Floats]:
    """The change in the log odds of resistance since the first period, and its gradient."""
    shares, gradients = study.likelihood.standardised(
        study.chosen.fit, study.likelihood.effects[[0, time]]
    )
    share, slopes = shares @ above, above @ gradients
    first, last = log_odds(study.estimate, share, slopes).estimate.tolist()
    slopes /= np.maximum(share * (1 - share), 1e-9)[:, None]
    return last - first, slopes[1] - slopes[0]
