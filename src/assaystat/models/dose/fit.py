"""One test's fitted curve, as Python users get it.

    vcov = dispersion (J' W J)^-1

is the inverse of the expected information. J holds the derivatives of each dose's mean by the
coefficients, and W its organisms or replicates over the variance of one.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.optimize import approx_fprime

from assaystat.core.arrays import Floats, ratio
from assaystat.core.errors import InputError
from assaystat.core.fit import Fit
from assaystat.models.dose.formulas import CurveCoefficients, CurveFormula
from assaystat.models.dose.methods import METHODS
from assaystat.models.dose.study import DoseStudy
from assaystat.numerics.inference import invert, leans_on

_ON_BOUND = 1e-6  # as a share of a coefficient's size: nearer than the solvers can tell


@dataclass(frozen=True)
class DoseFit(Fit):
    """A maximum-likelihood curve, in the units of the data. `model` says which."""

    _formula: CurveFormula
    _tested: dict[float, float]  # the fitted mean at each dose

    def predict(self, doses: ArrayLike, /) -> Floats:
        """The mean response. A curve with an unknown coefficient is NaN off the tested doses."""
        doses = np.asarray(doses, dtype=float)
        if (doses < 0).any():
            raise InputError("A dose cannot be negative.")
        if not _determined(self.coefficients):
            return np.vectorize(self._tested.get, otypes=[float])(doses, np.nan)
        with np.errstate(divide="ignore", over="ignore"):
            return self._formula(doses, self.coefficients)


class DoseFits:
    """The first model's curve for each test of a batch; for the average, its heaviest member."""

    def __init__(self, study: DoseStudy) -> None:
        first = study.settings.models[0]
        self._study, self._coefficients = study, cache(self._coefficients_of)
        own = [first] if first in study.curves else []
        self.candidates = study.averaged if first == "average" else own

    def of(self, test: int) -> DoseFit:
        study, name = self._study, self.candidates[self._heaviest[test]]
        series, fitted, formula = study.series, study.fitted(name), METHODS[name].formula
        assert formula
        terms = {term: float(values[test]) for term, values in self._coefficients(name).items()}
        used, unit = series.assays.total[test] > 0, series.response_unit[test]
        doses, mean = series.doses[test, used], fitted.mean[test, used]
        variance = series.traits.variance(mean) * fitted.spread.dispersion[test] * unit**2
        weights = ratio(series.assays.total[test, used], variance)
        vcov = _covariance(formula, terms, doses, weights, series.traits.quantal)
        tested = dict(zip(doses.tolist(), (mean * unit).tolist(), strict=True))
        return DoseFit(name, terms, vcov, float(fitted.loglik[test]), formula, tested)

    @cached_property
    def _heaviest(self) -> list[int]:
        return list(self._study.weights(self.candidates).argmax(axis=0))

    def _coefficients_of(self, name: str) -> dict[str, Floats]:
        """Those of the table, and the doses that place a threshold curve or a probit line."""
        study, method = self._study, METHODS[name]
        terms, places = study.coefficients(name), {}
        for order, found in enumerate(study.thresholds(name), 1):
            places["threshold" if order == 1 else f"threshold_{order}"] = found.estimate
        if places:
            tied = study.threshold_range(name)[0]
            places["threshold"] = np.where(tied, np.nan, places["threshold"])
        elif method.effects and not terms.keys() & {"ec50", "scale"}:
            half = replace(study.settings, percents=[50], absolute=False)
            [found] = method.effects(study.curve(name), study.fitted(name).spread, half)
            places["ec50"] = found.estimate
        highest = np.where(study.has_curve, study.series.highest, np.nan)
        return terms | {term: share * highest for term, share in places.items()}


def _determined(terms: CurveCoefficients) -> bool:
    return bool(np.isfinite([*terms.values()]).all())


def _covariance(
    formula: CurveFormula, terms: CurveCoefficients, doses: Floats, weights: Floats, quantal: bool
) -> Floats:
    """A coefficient on a bound is held there. It gets NaN, as does one without information."""
    values, control = np.array([*terms.values()]), terms["control"]
    if not _determined(terms):
        return np.full((len(values), len(values)), np.nan)
    # Each is measured in its own size, so that nothing depends on the units.
    sizes = np.array([abs(control if term == "floor" else terms[term]) for term in terms])
    bounds: dict[str, list[float]] = {"control": [1] if quantal else [], "floor": [0, -control]}
    free = np.array(
        [
            all(abs(value - bound) > _ON_BOUND * size for bound in bounds.get(term, [0]))
            for (term, value), size in zip(terms.items(), sizes, strict=True)
        ]
    )

    def mean(shift: Floats) -> Floats:
        return formula(doses, dict(zip(terms, values + shift * sizes * free, strict=True)))

    with np.errstate(divide="ignore", over="ignore"):
        jacobian = approx_fprime(np.zeros(len(values)), mean)
    inverse, flat = invert((jacobian.T * weights) @ jacobian)
    sizes = np.where(leans_on(np.eye(len(values)), flat), np.nan, sizes)
    return inverse * np.outer(sizes, sizes)
