"""A curve that may rise before it falls, and its likelihood.

    mean = floor + (top - floor + top boost R(x)) S(level + slope (x - anchor))

at log dose x. S is a sigmoid of the smooth curves, and R the rise of hormesis, which is 0 in the
control. The parameters are the anchor, the slope, the top, the boost if there is a rise, and the
floor unless it is fixed. Their bounds are folds, as in `smooth.parameters`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.assays import Target
from assaystat.models.dose.smooth.chain import Taylor
from assaystat.models.dose.smooth.likelihood import SmoothLikelihood, over_doses
from assaystat.models.dose.smooth.parameters import fold

type RiseName = Literal["linear", "saturating"]

ANCHOR, SLOPE, TOP, BOOST, FLOOR = 0, 1, 2, 3, -1


@dataclass(frozen=True)
class Rise:
    at: Callable[[Taylor], Taylor]  # R, of the log of the dose over the lowest tested
    least_slope: float  # below it the curve would never come down


RISES = frozendict(
    linear=Rise(Taylor.exp, 1.0),  # Brain and Cousens
    # Cedergreen's exp(-1 / dose^alpha), with the middle one of drc's alphas (1, 0.5 and 0.25).
    # It depends on the unit, which is therefore the lowest dose.
    saturating=Rise(lambda x: x.scaled(-0.5).exp().scaled(-1.0).exp(), 0.0),
)


def constant(value: Floats) -> Taylor:
    return Taylor(value, {}, {})


@dataclass(frozen=True)
class ShapedCurves:
    anchor: Taylor
    level: Taylor
    slope: Taylor
    top: Taylor
    boost: Taylor
    floor: Taylor


@dataclass(frozen=True)
class ShapedModel:
    data: SmoothLikelihood
    rise: Rise | None
    fixed_floor: Floats | None

    @property
    def least_slope(self) -> float:
        return self.rise.least_slope if self.rise else 0.0

    @property
    def log_lowest(self) -> Floats:
        return np.where(self.data.treated, self.data.log_dose, 0).min(axis=0)

    def curves(self, points: Floats, tests: Integers, target: Target | None = None) -> ShapedCurves:
        """The anchor is the log dose at which a curve meets the target, or else has level 0."""
        terms, level = Taylor.parameters(points), constant(np.zeros(len(tests)))
        anchor, slope = terms[ANCHOR], fold(terms[SLOPE]).scaled(1.0, self.least_slope)
        top = (fold(terms[TOP]).scaled(-1.0) if self.data.family.quantal else terms[TOP]).exp()
        boost = fold(terms[BOOST]) if self.rise else level
        if self.fixed_floor is None:
            floor, lift = top.scaled(self.data.lowest_floor[tests]), fold(terms[FLOOR])
        else:
            floor, lift = constant(self.fixed_floor[tests]), level
        if target is None:
            floor = top - (top - floor) * lift.scaled(-1.0).exp()
        else:
            response = constant(target.kept) if target.absolute else top.scaled(target.kept)
            excess = self.ceiling(top, boost, anchor, tests) - response
            log_odds = excess.log() - (response - floor).log() + lift
            level = log_odds.through(*self.data.shape.level(log_odds.value))
            floor = response - excess * log_odds.scaled(-1.0).exp()
        return ShapedCurves(anchor, level, slope, top, boost, floor)

    def ceiling(self, top: Taylor, boost: Taylor, log_dose: Taylor, tests: Integers) -> Taylor:
        """What the response would be without the fall."""
        if not self.rise:
            return top
        return top + top * boost * self.rise.at(log_dose.scaled(1.0, -self.log_lowest[tests]))

    def mean(self, curves: ShapedCurves, dose: Floats, tests: Integers) -> Taylor:
        """At doses [doses, curves]."""
        log_dose, treated = np.log(np.where(dose > 0, dose, 1)), dose > 0
        level = curves.level - curves.slope * curves.anchor + curves.slope.scaled(log_dose)
        remaining = level.through(*self.data.shape.fall(np.where(treated, level.value, -np.inf)))
        height = curves.top - curves.floor
        if self.rise:
            rise = self.rise.at(constant(log_dose - self.log_lowest[tests])).value
            height += (curves.top * curves.boost).scaled(rise * treated)
        return curves.floor + height * remaining

    def loglik(self, curves: ShapedCurves, tests: Integers) -> Taylor:
        data = self.data
        mean = self.mean(curves, data.dose[:, tests], tests)
        observed = (mean.value, data.response[:, tests], data.total[:, tests])
        each = mean.through(data.family.loglik(*observed), *data.family.derivatives(*observed))
        return Taylor(
            over_doses(each.value),
            {index: over_doses(np.asarray(part)) for index, part in each.first.items()},
            {pair: over_doses(np.asarray(part)) for pair, part in each.second.items()},
        )

    def plain(self, points: Floats, tests: Integers, target: Target | None = None) -> ShapedCurves:
        """The curves without their derivatives, which is far cheaper where none are needed."""
        terms = vars(self.curves(points, tests, target)).values()
        return ShapedCurves(*(constant(term.value) for term in terms))
