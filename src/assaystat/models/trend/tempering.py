"""A likelihood for the candidate models that allows for the scatter between periods.

    log L = sum over periods of w_share log P(side) + w_side log P(result | side)

Each weight is the part of a period's variance that sampling makes up, scaled so that a part's slope
is as uncertain as the part's own fit says. That is a multinomial likelihood with other counts.
"""

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.multinomial import Multinomial
from assaystat.models.trend.baseline_logit import BaselineLogit
from assaystat.models.trend.logit_fit import LogitFit
from assaystat.models.trend.parts import Part, Parts
from assaystat.models.trend.scatter_prior import SHARE, WILD_TYPE


def tempered(logit: BaselineLogit, parts: Parts) -> Multinomial:
    model, position = logit.model, logit.categories.position
    # A part that could not be fitted has no claim to more weight than the others.
    least = np.min([part.course.tempering for part in parts.changes if part.course], axis=0)

    def weight(part: Part) -> Floats:
        return (part.course.tempering if part.course else least)[logit.stratum_period, None]

    # Each set of categories, the part that divides it, and the part that divides it from the rest.
    above, second = position > logit.baseline, parts.second_peak
    nested = [(~above, second or parts.wild_type, parts.share), (above, parts.tail, parts.share)]
    if second:
        nested.append((position <= second.cutoff, parts.wild_type, second))
    sides = np.array([side for side, _, _ in nested], dtype=float)
    counts, of_sides = weight(parts.share) * model.counts, []
    for side, (_, inner, outer) in zip(sides, nested, strict=True):
        own = model.covers @ (1 - side) == 0
        counts[:, own] = weight(inner) * model.counts[:, own]
        isolates = model.counts[:, own].sum(axis=1, keepdims=True)
        of_sides.append((weight(outer) - weight(inner)) * isolates)
    return Multinomial(
        model.features, np.vstack([model.covers, sides]), np.hstack([counts, *of_sides])
    )


def contradictions(logit: BaselineLogit, fit: LogitFit, parts: Parts) -> tuple[int, int]:
    """How many parts a model gives the wrong direction, and how many a change past their limits."""
    position, wrong, outside = logit.categories.position, 0, 0
    for part in parts.changes:
        if not part.course:
            continue
        shares = logit.shares(fit, logit.effects[part.periods[[0, -1]]]) + 1e-300
        shares = shares * (position <= parts.ceiling(part))
        above = position > part.cutoff
        if part.kind == SHARE:
            ends: Floats = np.log(shares @ above) - np.log(shares @ ~above)
        else:
            side = ~above if part.kind == WILD_TYPE else above
            ends = shares @ (side * position) / (shares @ side)
        change = round(float(ends[1] - ends[0]), 9) / part.span / part.shown
        wrong += part.moved and change * part.estimate <= 0
        outside += not part.lower <= change <= part.upper
    return wrong, outside
