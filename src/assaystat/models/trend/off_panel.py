"""How far a wild type reaches below the panel, if its log MICs follow a bell curve.

A result in the lowest well is recorded there, so the recorded mean moves less than the true one.
With a share p in that well, the true mean is lower by

    sum over k = 1, 2, ... of Phi(Phi^-1(p) - k / sd)

The sd is that of a probit plot: Phi^-1 of the cumulative shares rises by 1 / sd a dilution.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.trend.baseline_logit import BaselineLogit
from assaystat.models.trend.logit_fit import LogitFit
from assaystat.numerics.normal_mixture import normal_below
from assaystat.numerics.tails import critical_value

# With this much of a bell curve in the end well, its recorded mean moves an eighth too little.
MUCH_CENSORED = 1 / 3
# Of the wild type, in some period. A thinner flank may as well be a few isolates of another kind.
_LEAST_ON_PANEL = 0.2
_WIDEST_SD = 1.5  # twice a wild type's usual one: a wider side is no single peak
_DEPTHS = np.arange(1, 16)  # dilutions below the panel; ten of the widest sds
_NEARLY_ALL = 1 - 1e-6  # keeps a probit finite

_probit = np.vectorize(NormalDist().inv_cdf, otypes=[float])


def censored_share(logit: BaselineLogit) -> float:
    """Of a side's isolates, those at an end of the panel, where their mean cannot follow them."""
    categories = logit.categories
    at_end = np.isinf(categories.high - categories.low) & logit.sample.scale.has_panels
    return float(logit.pooled_shares @ at_end) if at_end.any() else 0.0


@dataclass(frozen=True)
class BellCurve:
    """Its sd within periods, in dilutions, and that sd's relative standard error."""

    sd: float
    error: float

    @classmethod
    def of(cls, logit: BaselineLogit, fit: LogitFit) -> BellCurve | None:
        """None unless the side runs off the panel's lower end, and enough of it shows its sd."""
        categories = logit.categories
        if len(categories) < 3 or categories.low[0] > -np.inf or not logit.sample.scale.has_panels:
            return None
        expected = logit.expected(fit)
        expected = expected[expected.any(axis=1)]
        n = expected.sum(axis=1, keepdims=True)
        below = (expected.cumsum(axis=1)[:, :-1] / n).clip(1 - _NEARLY_ALL, _NEARLY_ALL)
        if 1 - below[:, 0].min() < _LEAST_ON_PANEL:
            return None
        z, wells = _probit(below), categories.high[:-1]
        precision = n * np.exp(-z * z) / (2 * math.pi * below * (1 - below))
        centred = wells - (precision @ wells / precision.sum(axis=1))[:, None]
        information = float((precision * centred**2).sum())
        slope = float((precision * centred * z).sum()) / information
        # The probits are taken as independent, which overstates the slope's error.
        return cls(1 / slope, information**-0.5 / slope) if slope > 1 / _WIDEST_SD else None

    def depth(self, share: Floats) -> tuple[Floats, Floats]:
        """How far the true mean lies below the recorded one, and its derivative in the `share`."""
        z = _probit(share.clip(1 - _NEARLY_ALL, _NEARLY_ALL))[:, None]
        deeper = z - _DEPTHS / self.sd
        return normal_below(deeper).sum(axis=1), np.exp((z * z - deeper * deeper) / 2).sum(axis=1)

    def widened(self, shift: float, limit: float, shown: float) -> float:
        """A shift's limit with the sd's error added, where the panel has `shown` a part of it.

        The hidden part grows with the sd. The sd cannot change a sign, so errors add as logarithms.
        """
        if not shift * limit > 0:
            return limit
        own = math.log(limit / shift)
        both = math.hypot(own, critical_value() * self.error * (1 - shown))
        return shift * math.exp(math.copysign(both, own))
