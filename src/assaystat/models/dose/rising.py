"""Responses that harm raises. The curves fall, so they are fitted to a ceiling less the response.

    ceiling = max(2 control, largest mean)

makes an effect of x% a rise by x% of the control's mean, or of the largest rise if that is more:
beside a control near 0, a share of the control would be no effect at all.
"""

from dataclasses import replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, ratio
from assaystat.models.dose.evidence import falls
from assaystat.models.dose.series import Series

# Three times the usual evidence, so that chance hardly ever turns a test over.
_PLAINLY = 3


def rises(series: Series) -> Flags:
    """Whether the measurements plainly rise, and end above where they began."""
    assays, mean, tested = series.assays, series.mean, series.assays.total > 0
    df = series.replicates - tested.sum(axis=1)
    # Without replicates, the steps down between neighbouring doses are what shows the noise.
    drops = np.where(tested[:, 1:], np.minimum(np.diff(mean), 0), 0)
    noise = np.where(df > 0, ratio(series.pearson(mean), df), (drops**2).max(axis=1, initial=0))
    last = mean[np.arange(len(series)), tested.sum(axis=1) - 1]
    up = last - mean[:, 0] > mean[:, 0] - np.where(tested, mean, np.inf).min(axis=1)
    return up & falls(replace(assays, response=-assays.response), _PLAINLY * (noise + 1e-12))


def ceilings(series: Series) -> Floats:
    """In the user's unit."""
    largest = np.where(series.assays.total > 0, series.mean, -np.inf).max(axis=1)
    return np.maximum(2 * series.mean[:, 0], largest) * series.response_unit
