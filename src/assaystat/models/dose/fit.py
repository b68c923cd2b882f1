"""One test's fitted curve, as Python users get it.

    vcov = dispersion (J' W J)^-1

is the inverse of the expected information. J holds the derivatives of each dose's mean by the
coefficients, and W its organisms or replicates over the variance of one.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from assaystat.core.arrays import Floats, ratio
from assaystat.core.errors import InputError
from assaystat.core.fit import Fit
from assaystat.models.dose.formulas import CurveCoefficients, CurveFormula
from assaystat.models.dose.methods import METHODS
from assaystat.models.dose.study import RESPONSE_TERMS, DoseStudy
from assaystat.numerics.inference import holds_information, leans_on

_ON_BOUND = 1e-6  # as a share of a coefficient's size: nearer than the solvers can tell
_STEP = 1e-7  # for derivatives, as such a share: it keeps seven digits, and stays inside a bound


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
        self._covariances = cache(self._covariances_of)
        self._measured = cache(lambda name: study.as_measured(self._coefficients(name)))
        own = [first] if first in study.curves else []
        self.candidates = study.averaged if first == "average" else own

    def of(self, test: int) -> DoseFit:
        study, name = self._study, self._heaviest[test]
        series, fitted, formula = study.series, study.fitted(name), METHODS[name].formula
        assert formula
        terms = {term: float(values[test]) for term, values in self._measured(name).items()}
        used, unit = series.assays.total[test] > 0, series.response_unit[test]
        doses, mean = series.doses[test, used], fitted.mean[test, used]
        signs = [series.sign if term in RESPONSE_TERMS else 1 for term in terms]
        vcov = self._covariances(name)[test] * np.outer(signs, signs)
        tested = dict(zip(doses.tolist(), series.turned(mean * unit, test).tolist(), strict=True))
        return DoseFit(name, terms, vcov, float(fitted.loglik[test]), formula, tested)

    def standard_errors(self, name: str) -> dict[str, Floats]:
        variances = np.diagonal(self._covariances(name), axis1=1, axis2=2)
        return dict(zip(self._coefficients(name), np.sqrt(variances.T), strict=True))

    def _covariances_of(self, name: str) -> Floats:
        study = self._study
        series, fitted, formula = study.series, study.fitted(name), METHODS[name].formula
        assert formula
        scale = fitted.spread.dispersion * series.response_unit**2
        weights = ratio(series.assays.total, series.traits.variance(fitted.mean) * scale[:, None])
        terms = self._coefficients(name)
        fixed = ["onset"] + ["floor"] * (study.settings.floor is not None)
        return _covariances(formula, terms, series.doses, weights, series.traits.quantal, fixed)

    @cached_property
    def _heaviest(self) -> list[str]:
        study = self._study
        if study.settings.models[0] != "average":
            return self.candidates * len(study.series)
        names, weights = zip(*study.curve_weights.items(), strict=True)
        return [names[at] for at in np.argmax(weights, axis=0)]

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
            [found] = method.effects(study.fitted(name), half)
            places["ec50"] = found.estimate
        highest = np.where(study.has_curve, study.series.highest, np.nan)
        return terms | {term: share * highest for term, share in places.items()}


def _determined(terms: CurveCoefficients) -> bool:
    return all(np.isfinite(value).all() for value in terms.values())


@np.errstate(divide="ignore", over="ignore", invalid="ignore")
def _covariances(
    formula: CurveFormula,
    terms: dict[str, Floats],
    doses: Floats,
    weights: Floats,
    quantal: bool,
    fixed: list[str],
) -> Floats:
    """[tests, terms, terms]. A coefficient that is fixed or on a bound is held, and gets NaN.

    So does one without information.
    """
    values, control = np.array([*terms.values()]), terms["control"]
    # Each is measured in its own size, so that nothing depends on the units.
    sizes = np.abs([control if term == "floor" else terms[term] for term in terms])
    bounds: dict[str, list[Floats | float]] = {
        "control": [np.ones_like(control)] if quantal else [],
        "floor": [0, -control],
    }
    free = np.ones(values.shape, dtype=bool)
    for at, term in enumerate(terms):
        free[at] = term not in fixed
        for bound in bounds.get(term, [0]):
            free[at] &= np.abs(values[at] - bound) > _ON_BOUND * sizes[at]

    def mean(shift: Floats) -> Floats:
        shifted = values + shift[:, None] * sizes * free
        return formula(doses, dict(zip(terms, shifted[..., None], strict=True)))

    unit = np.eye(len(terms))
    jacobian = (np.array([mean(_STEP * each) for each in unit]) - mean(0 * unit[0])) / _STEP
    information = np.einsum("itd,td,jtd->tij", jacobian, weights, jacobian)
    found = np.full(information.shape, np.nan)
    determined = np.isfinite(values).all(axis=0) & np.isfinite(information).all(axis=(1, 2))
    curvature, axes = np.linalg.eigh(information[determined])
    known = holds_information(curvature)[:, None]
    inverse = (axes / np.where(known, curvature[:, None], np.inf)) @ axes.mT
    own = np.where(leans_on(unit, axes * ~known), np.nan, sizes.T[determined])
    found[determined] = inverse * own[:, None] * own[..., None]
    return found
