"""One fitted baseline logit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.trend.intercepts import Intercepts
from assaystat.numerics.newton import Optimum, unbordered


@dataclass(frozen=True)
class LogitFit:
    """One member of the solver's `optima`. The parameters are the intercepts, then the slopes."""

    intercepts: Intercepts
    slopes: Floats
    optima: Optimum
    member: int = 0

    @cached_property
    def parameters(self) -> Floats:
        return self.optima.parameters[self.member, : len(self.intercepts) + len(self.slopes)]

    @property
    def loglik(self) -> float:
        return float(self.optima.loglik[self.member])

    @property
    def converged(self) -> bool:
        return bool(self.optima.converged[self.member])

    @property
    def information(self) -> Floats:
        size = len(self.parameters)
        return unbordered(self.optima.information[self.member], self.intercepts.block)[:size, :size]

    @cached_property
    def basis(self) -> Floats:
        """Maps the parameters to the coefficients [features, categories, parameters]."""
        return self.intercepts.bases(self.slopes[None])[0]

    @cached_property
    def coefficients(self) -> Floats:
        """[features, categories]"""
        fixed, nuisance = self.intercepts.columns, len(self.intercepts)
        coefficients = np.zeros((fixed + self.slopes.shape[1], self.intercepts.categories))
        coefficients.flat[self.intercepts.places] = self.parameters[:nuisance]
        coefficients[fixed:] = self.slopes.transpose(1, 2, 0) @ self.parameters[nuisance:]
        return coefficients
