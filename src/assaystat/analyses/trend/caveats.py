"""The warnings and details that follow a trend's answer."""

from collections.abc import Iterator

import numpy as np

from assaystat.core.options import named
from assaystat.core.wording import counted, listed
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.tails import LEVEL

_FEW_CLUSTERS = 10  # below this, the t limits are over 15% wider than normal ones
# A period at an end is thin if it has few isolates, and also few beside the median period.
_FEW_ISOLATES, _THIN = 10, 0.25


def warnings(study: TrendStudy) -> Iterator[str]:
    sample, timeline, cutoff = study.sample, study.timeline, study.cutoff
    undetermined = sample.undetermined(cutoff)
    if undetermined.any() and study.scale.calls:
        yield f"{counted(undetermined.sum(), 'call')} of 'not susceptible' may be either I or R."
    elif undetermined.any():
        yield (
            "The cut-off lies inside the censored range of "
            f"{counted(undetermined.sum(), 'result')} "
            f"({timeline.describe(np.flatnonzero(undetermined))}). These are undetermined: they "
            "stay in the likelihood for every dilution that they cover, and are never counted as "
            "resistant."
        )
    varied = study.scale.has_panels and study.likelihood.new_panels
    for side, part in study.parts.sides.items():
        if (
            varied
            and study.chosen.has_shape_slope(side)
            and 0 < len(part.periods) < len(timeline.labels)
        ):
            yield (
                f"The chosen model's {side} slope rests on {timeline.describe(part.periods)}, "
                "where a wider panel resolves that side. Elsewhere it can only mimic a change in "
                "the share."
            )
    n = sample.per_period()
    thin = [at for at in (0, len(n) - 1) if n[at] < min(_FEW_ISOLATES, _THIN * np.median(n))]
    if thin and timeline.ordered and study.p_value < LEVEL:
        sizes = listed(f"{timeline.labels[at]} has {counted(n[at], 'isolate')}" for at in thin)
        yield f"{sizes}. So few at an end of the series can carry a trend alone."
    if not study.chosen.fit.converged:
        yield "The chosen model's fit did not converge, so its estimates are unreliable."
    if sample.cluster is not None and sample.cluster.max() + 1 < _FEW_CLUSTERS:
        yield f"With only {sample.cluster.max() + 1} clusters, intervals are wide and tests weak."


def details(study: TrendStudy) -> Iterator[str]:
    timeline, chosen = study.timeline, study.chosen.candidate
    if timeline.kind == "calendar" and not study.scatters:
        yield (
            f"As {named('scatter', 'none')} asks, isolates are taken to be independent: a batch or "
            "an outbreak can then pass for a trend."
        )
    if study.scale.calls:
        return
    if study.scatters and study.p_value >= LEVEL and not chosen.terms:
        yield "No lasting change was found, so the chosen model is 'none'."
    elif len(study.candidates) > 1:
        criterion = study.criterion.upper()
        text = f"{criterion} chose '{chosen.name}' from {len(study.candidates)} candidate models"
        passed_over = study.scatters and study.ranked[0].candidate != chosen
        yield text + (", as the best that agrees with the parts." if passed_over else ".")
    if timeline.kind != "levels" and timeline.span:
        start = timeline.labels[0] if timeline.kind == "calendar" else f"{timeline.values[0]:.12g}"
        yield (
            f"{'Time' if timeline.kind == 'calendar' else timeline.column} counts from {start}. "
            "The intercepts, and models such as '(x t, sign t2)/0', depend on that origin."
        )
    if study.categories.empty:
        labels = listed(study.scale.interval(*interval) for interval in study.categories.empty)
        yield (
            f"No isolate is known to lie at {labels} {study.scale.unit}: the fitted "
            "probability there is zero."
        )
    reference = study.likelihood.reference
    if study.categories.high[reference] != study.cutoff and len(study.categories) > 1:
        yield (
            "No result singles out the cut-off's own dilution, so intercepts and baseline odds are "
            f"against {study.labels[reference]} {study.scale.unit}."
        )
