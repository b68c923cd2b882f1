"""The Bayesian curves, as survival relative to the control's, with their default priors."""

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.dose.bayes.priors import EqualGaps, Prior

_TINY = 1e-300
_LEAST_SLOPE = 1e-30  # which single precision holds


class NecShape:
    """exp(-slope (dose - NEC)) above the NEC, and 1 below it."""

    def slope_prior(self, doses: Floats) -> Prior:
        """A series that spans decades needs room for a fall among its lowest doses."""
        return Prior("log-uniform", 0.1, max(100, 3 / doses[0]))

    def location_prior(self, doses: Floats) -> Prior | EqualGaps:
        return EqualGaps(doses)

    def kinks(self, doses: Floats) -> Floats:
        return doses

    def log_relative(self, dose: Floats, location: Floats, slope: Floats) -> Floats:
        """In the precision of `slope`."""
        return np.minimum(location - dose, 0).astype(slope.dtype) * slope

    def dose_at(self, relative: Floats, location: Floats, slope: Floats) -> Floats:
        return location - np.log(relative) / slope


class LogLogisticShape:
    """1 / (1 + (dose / EC50)^slope)."""

    def slope_prior(self, doses: Floats) -> Prior:
        """From EC10 to EC90 is then anything from 9% more dose to over nine decades."""
        return Prior("log-uniform", 0.2, 50)

    def location_prior(self, doses: Floats) -> Prior | EqualGaps:
        return Prior("log-uniform", doses[0] / 100, 100)

    def kinks(self, doses: Floats) -> Floats:
        """It has none, but the likelihood changes fastest within the tested range."""
        return np.geomspace(doses[0], doses[-1], 2 + int(np.log(doses[-1] / doses[0])))

    def log_relative(self, dose: Floats, location: Floats, slope: Floats) -> Floats:
        log_dose = np.log(dose, out=np.full(dose.shape, -np.inf), where=dose > 0)
        log_ratio = log_dose - np.log(np.maximum(location, _TINY))
        logit = log_ratio.astype(slope.dtype) * np.maximum(slope, _LEAST_SLOPE)
        capped = np.clip(logit, -40, 40)
        return np.minimum(capped - logit, 0) - np.log(1 + np.exp(capped))

    def dose_at(self, relative: Floats, location: Floats, slope: Floats) -> Floats:
        log_ratio = np.log(1 / relative - 1) / np.maximum(slope, _TINY)
        return np.exp(np.log(location) + log_ratio)


type BayesCurve = NecShape | LogLogisticShape
CURVES: dict[str, BayesCurve] = {"nec": NecShape(), "log-logistic": LogLogisticShape()}
