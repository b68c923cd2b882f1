"""Each curve's mean at doses in the user's unit, from its coefficients as they are reported."""

from collections.abc import Callable, Mapping

lazy import numpy as np
lazy from scipy.special import ndtr

lazy from assaystat.core.arrays import Floats

type CurveCoefficients = Mapping[str, float | Floats]  # one test's, or many tests' as columns
type CurveFormula = Callable[[Floats, CurveCoefficients], Floats]


def log_logistic(dose: Floats, terms: CurveCoefficients) -> Floats:
    middle = terms["scale" if "floor" in terms else "ec50"]
    return _scaled(1 / (1 + (dose / middle) ** terms["slope"]), terms)


def weibull(dose: Floats, terms: CurveCoefficients) -> Floats:
    return _scaled(np.exp(-((dose / terms["scale"]) ** terms["slope"])), terms)


def weibull_2(dose: Floats, terms: CurveCoefficients) -> Floats:
    return _scaled(-np.expm1(-((terms["scale"] / dose) ** terms["slope"])), terms)


def log_normal(dose: Floats, terms: CurveCoefficients) -> Floats:
    middle = terms["scale" if "floor" in terms else "ec50"]
    return _scaled(ndtr(-terms["slope"] * np.log(dose / middle)), terms)


def brain_cousens(dose: Floats, terms: CurveCoefficients) -> Floats:
    return _stimulated(dose, dose / terms["scale"], terms)


def cedergreen(dose: Floats, terms: CurveCoefficients) -> Floats:
    return _stimulated(dose, np.exp(-np.sqrt(terms["onset"] / dose)), terms)


def _stimulated(dose: Floats, rise: Floats, terms: CurveCoefficients) -> Floats:
    extra = terms["stimulation"] * rise / (1 + (dose / terms["scale"]) ** terms["slope"])
    return log_logistic(dose, terms) + extra


def nec(dose: Floats, terms: CurveCoefficients) -> Floats:
    return _scaled(np.exp(-terms["slope"] * np.maximum(dose - terms["threshold"], 0)), terms)


def probit(dose: Floats, terms: CurveCoefficients) -> Floats:
    return _scaled(ndtr(-terms["slope"] * np.log10(dose / terms["ec50"])), terms)


def piecewise(dose: Floats, terms: CurveCoefficients) -> Floats:
    slopes = [value for term, value in terms.items() if term.startswith("slope")]
    places = [value for term, value in terms.items() if term.startswith("threshold")]
    changes = zip(places, np.diff(np.array(slopes), axis=0, prepend=0), strict=True)
    fall = sum(change * np.maximum(dose - place, 0) for place, change in changes)
    return np.asarray(1 / (1 + (1 / terms["control"] - 1) * np.exp(fall)))


def _scaled(remaining: Floats, terms: CurveCoefficients) -> Floats:
    floor = terms.get("floor", 0)
    return floor + (terms["control"] - floor) * remaining
