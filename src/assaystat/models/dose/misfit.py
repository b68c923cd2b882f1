"""Whether a curve fits: its deviance from the doses' own means, against the replicates' scatter.

    F = deviance / (doses - parameters) / dispersion

The dispersion comes from the replicates alone, so that a wrong curve cannot excuse itself.
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy.special import chdtrc, fdtrc

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.models.dose.assays import Spread
from assaystat.models.dose.fitted import FittedCurve, ReplicateScatter

_NO_SCATTER = 1e-12  # of the largest mean squared: such replicates are copies of each other


@dataclass(frozen=True)
class LackOfFit:
    deviance: Floats  # over the dispersion
    df: Integers
    p_value: Floats  # NaN where there is nothing to test against


def pure_error(scatter: ReplicateScatter) -> Spread:
    """Organisms and counts are allowed at least the scatter of chance. NaN where none is known."""
    traits, dispersion = scatter.series.traits, ratio(scatter.pearson, scatter.df)
    if traits.continuous:
        return Spread(np.where(dispersion > _NO_SCATTER, dispersion, np.nan), scatter.df)
    known = traits.quantal | (scatter.df > 0)
    return Spread(
        np.where(known, np.maximum(dispersion, 1), np.nan),
        np.where(dispersion > 1, scatter.df, np.inf),
    )


def lack_of_fit(fitted: FittedCurve) -> LackOfFit:
    """A curve with a parameter for each dose can still miss them, and is tested on 1 df."""
    noise, doses = pure_error(fitted.scatter), fitted.scatter.series.assays.groups
    deviance = fitted.deviance / noise.dispersion
    df = np.maximum(doses - fitted.curve.parameters, 1)
    p_value = np.where(np.isinf(noise.df), chdtrc(df, deviance), fdtrc(df, noise.df, deviance / df))
    return LackOfFit(deviance, df, p_value)
