"""Priors as users write them, such as `threshold=uniform(2, 10)`, moved to the scaled dose."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.dose.bayes.priors import PUBLICATION, Prior, Priors

# The curve (None for both) and field of each name, and the power of the dose in its unit.
_PARAMETERS = {
    "control": (None, "control", 0),
    "threshold": ("nec", "location", 1),
    "decay": ("nec", "slope", -1),
    "ec50": ("log-logistic", "location", 1),
    "slope": ("log-logistic", "slope", 0),
}
_WRITTEN = re.compile(r"(\w+)=(uniform|log-uniform|gamma|beta)\(([^,]+),([^,]+)\)")


def priors_for(texts: Sequence[str], curve: str, highest: float) -> Priors:
    priors = PUBLICATION if "publication" in texts else Priors()
    for text in texts:
        if text == "publication":
            continue
        match = _WRITTEN.fullmatch(text.lower().replace(" ", ""))
        try:
            if not match or match[1] not in _PARAMETERS:
                raise ValueError(
                    "write NAME=KIND(A, B), with uniform, log-uniform, gamma or beta as the kind "
                    f"and one of {', '.join(_PARAMETERS)} as the name"
                )
            owner, field, power = _PARAMETERS[match[1]]
            prior = _scaled(match[2], float(match[3]), float(match[4]), highest**power)
            if owner in (None, curve):
                priors = replace(priors, **{field: prior})
        except ValueError as error:
            problem = str(error).rstrip(".")
            raise InputError(f"{named('prior')} {text!r}: {problem}.", "prior") from None
    return priors


def _scaled(kind: str, a: float, b: float, unit: float) -> Prior:
    if kind == "gamma":
        return Prior("gamma", a, b * unit)
    if kind == "beta":  # already a share: of the organisms, or of the highest dose
        return Prior("beta", a, b)
    return Prior("uniform" if kind == "uniform" else "log-uniform", a / unit, b / unit)
