"""Responses that harm raises. The curves fall, so they are fitted to a ceiling less the response.

    ceiling = max(2 control, largest mean)

makes an effect of x% a rise by x% of the control's mean, or of the largest rise if that is more:
beside a control near 0, a share of the control would be no effect at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.models.dose.assays import Concentrations, Effect, Spread
from assaystat.models.dose.evidence import falls
from assaystat.models.dose.fitted import FittedCurve
from assaystat.models.dose.series import Series
from assaystat.models.dose.smooth.chain import Taylor
from assaystat.models.dose.smooth.parameters import ByEffect

# Three times the usual evidence, so that chance hardly ever turns a test over.
_PLAINLY = 3


def rises(series: Series) -> Flags:
    """Whether the measurements plainly rise, and end above where they began."""
    assays, mean, tested = series.assays, series.mean, series.assays.tested
    df = series.replicates - assays.groups
    # Without replicates, the steps down between neighbouring doses are what shows the noise.
    drops = np.where(tested[:, 1:], np.minimum(np.diff(mean), 0), 0)
    noise = np.where(df > 0, ratio(series.pearson(mean), df), (drops**2).max(axis=1, initial=0))
    up = series.last_mean - mean[:, 0] > mean[:, 0] - np.where(tested, mean, np.inf).min(axis=1)
    return up & falls(replace(assays, response=-assays.response), _PLAINLY * (noise + 1e-12))


def ceilings(series: Series) -> Floats:
    """In the user's unit."""
    largest = np.where(series.assays.tested, series.mean, -np.inf).max(axis=1)
    return np.maximum(2 * series.mean[:, 0], largest) * series.response_unit


def by_control(series: Series) -> Flags:
    """Where an effect is a rise by a share of the control, so that it shares that one's error."""
    if series.ceiling is None:
        return np.zeros(len(series), dtype=bool)
    return np.isclose(series.ceiling, 2 * series.measured_mean[:, 0])


@dataclass(frozen=True)
class UnderCeiling(ByEffect):
    """The parameters are those of a curve under another ceiling than the data's.

    The data lie higher than that curve by shift + per_top * its top. For a ceiling of twice the
    fitted control c, the top is c, and the data lie higher by their own ceiling - 2 c. A profile
    then allows for the control's error.
    """

    shift: Floats
    per_top: Floats

    def terms(self, points: Floats, members: Integers) -> list[Taylor]:
        level, slope, top, floor = super().terms(points, members)
        higher = top.scaled(self.per_top[members], self.shift[members])
        return [level, slope, top + higher, floor + higher]


def peak_error(series: Series, spread: Spread) -> Floats:
    """The standard error of a ceiling that is the largest mean, and 0 for any other."""
    peak = np.isclose(series.mean, 0) & (series.sizes > 0) & (series.ceiling is not None)
    return np.sqrt(ratio(spread.dispersion, (peak * series.sizes).sum(axis=1)))


def effects_with_ceiling(
    fitted: FittedCurve, effects: Sequence[Effect], interval: str
) -> list[Concentrations]:
    """A profile holds the ceiling fixed, but twice the control's mean has an error of its own.

    The response at an effect x is 2 x (that mean) + (1 - x) (the fitted control). The first term
    adds up to 4 x times the mean's variance to about 1 + (1 - x)^2 times it. Whatever x is, that
    lengthens an arm as a change of the ceiling by sqrt(2) times the mean's own arm would.
    """
    series, spread = fitted.scatter.series, fitted.spread
    curve: Any = fitted.curve
    if series.ceiling is None:
        return list(curve.effects(effects, spread, interval))
    arm = spread.arm / np.sqrt(series.assays.total[:, 0])
    change = np.sqrt(2) * ratio(arm, series.mean[:, 0]) * by_control(series)
    moved = [replace(e, factor=1 + way * change) for way in (0, -1, 1) for e in effects]
    found = curve.effects(moved, spread, interval)
    return [
        Concentrations(
            own.estimate,
            np.where(less.lower < own.lower, less.lower, own.lower),
            np.where(more.upper > own.upper, more.upper, own.upper),
        )
        for own, less, more in zip(*batched(found, len(effects), strict=True), strict=True)
    ]
