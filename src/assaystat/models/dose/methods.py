"""The table of dose methods: what each one fits, and which concentrations it gives.

A method has a maximum-likelihood `fit`, a `posterior`, or concentrations `direct` from the data.
The average has none of these, and mixes the methods marked `averaged`. A `rival` runs
only if it is named, or in those tests whose data call for it (see `rivals`).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

lazy import numpy as np

from assaystat.models.dose import formulas
lazy from assaystat.models.dose.assays import Assays, Concentrations, Effect, Spread
lazy from assaystat.models.dose.classical import karber, probit
lazy from assaystat.models.dose.fitted import DoseCurve, FittedCurve
lazy from assaystat.models.dose.icp import inhibition_concentrations
lazy from assaystat.models.dose.rising import effects_with_ceiling
lazy from assaystat.models.dose.series import Series
lazy from assaystat.models.dose.shaped import fit as shaped
lazy from assaystat.models.dose.shaped.curves import RiseName
lazy from assaystat.models.dose.smooth import fit as smooth
lazy from assaystat.models.dose.smooth.curves import ShapeName
lazy from assaystat.models.dose.threshold.nec import fit as nec
lazy from assaystat.models.dose.threshold.piecewise import fit as piecewise

type DoseModel = Literal[
    "average",
    "log-logistic",
    "weibull",
    "nec",
    "probit",
    "piecewise",
    "nec-bayes",
    "log-logistic-bayes",
    "spearman-karber",
    "graphical",
    "interpolation",
    "plateau",
    "brain-cousens",
    "cedergreen",
    "weibull-2",
    "log-normal",
]
type NoecChoice = Literal[
    "auto", "pairwise", "fisher", "cochran-armitage", "dunnett", "williams", "welch", "steel"
]


@dataclass(frozen=True)
class DoseSettings:
    models: Sequence[str]
    percents: Sequence[float] = (5, 10, 20, 50)
    absolute: bool = False
    interval: Literal["profile", "delta"] = "profile"
    noec: NoecChoice | None = None
    priors: Sequence[str] = ()
    breakpoints: int = 1
    firth: bool = True
    trim: float | None = None
    control_survival: float = 0.8
    seed: int = 0
    widen: bool = True
    floor: float | None = None  # in the response's unit

    def assays_of(self, series: Series) -> Assays:
        if self.floor is None:
            return series.assays
        floor = series.turned(np.full(len(series), float(self.floor)))
        return replace(series.assays, floor=floor / series.response_unit)

    @property
    def effects(self) -> list[Effect]:
        return [Effect(percent / 100, self.absolute) for percent in self.percents]


type _Fitter = Callable[[Assays, DoseSettings], DoseCurve]
type _FromCurve = Callable[[Any, Spread, DoseSettings], list[Concentrations]]
type _FromFit = Callable[[FittedCurve, DoseSettings], list[Concentrations]]
# The spread may cost a fit of its own, so it is worked out only for a method that asks.
type _Direct = Callable[[Series, Callable[[], Spread], DoseSettings], dict[str, Concentrations]]


@dataclass(frozen=True)
class DoseMethod:
    description: str
    fit: _Fitter | None = None
    formula: formulas.CurveFormula | None = None
    effects: _FromFit | None = None
    breakpoints: _FromCurve | None = None  # the first is the NEC
    posterior: Literal["nec", "log-logistic"] | None = None
    direct: _Direct | None = None
    any_response: bool = False  # counts and measurements too, not only survival
    averaged: bool = False  # such a curve also has a confidence band
    rival: Literal["plateau", "hormesis", "tails"] | None = None  # what it describes better
    nsec: bool = False
    from_zero: bool = False  # it runs linearly from the control to the lowest dose

    @property
    def has_threshold(self) -> bool:
        return bool(self.breakpoints) or self.posterior == "nec"

    def suits(self, survival: bool) -> bool:
        """Survival cannot be stimulated past 100%, so it has no curve for hormesis."""
        return self.rival != "hormesis" if survival else self.any_response


def _effects(fitted: FittedCurve, settings: DoseSettings) -> list[Concentrations]:
    return effects_with_ceiling(fitted, settings.effects, settings.interval)


def _probit_effects(fitted: FittedCurve, settings: DoseSettings) -> list[Concentrations]:
    line: Any = fitted.curve
    return list(line.effects(settings.effects, fitted.spread))


def _smooth(
    description: str, shape: ShapeName, formula: formulas.CurveFormula, usual: bool = True
) -> DoseMethod:
    return DoseMethod(
        description,
        fit=lambda assays, _: (smooth.fit if assays.floor is None else shaped.fit)(assays, shape),
        formula=formula,
        effects=_effects,
        any_response=True,
        averaged=usual,
        rival=None if usual else "tails",
        nsec=True,
    )


def _hormesis(description: str, rise: RiseName, formula: formulas.CurveFormula) -> DoseMethod:
    return DoseMethod(
        description,
        fit=lambda assays, _: shaped.fit(assays, rise=rise),
        formula=formula,
        effects=_effects,
        any_response=True,
        rival="hormesis",
    )


METHODS: frozendict[str, DoseMethod] = frozendict(
    {
        "average": DoseMethod(
            "the average of the {} curves, weighted by their fit, so as to rest on no one shape",
            any_response=True,
        ),
        "log-logistic": _smooth("the log-logistic curve", "log-logistic", formulas.log_logistic),
        "weibull": _smooth("the Weibull curve", "weibull", formulas.weibull),
        "nec": DoseMethod(
            "the threshold (NEC) model",
            fit=lambda assays, _: nec.fit(assays),
            formula=formulas.nec,
            effects=_effects,
            breakpoints=lambda curve, spread, asked: [curve.threshold(spread, asked.interval)],
            any_response=True,
            averaged=True,
        ),
        "probit": DoseMethod(
            "the probit line, with Fieller's limits",
            fit=lambda assays, _: probit.fit(assays),
            formula=formulas.probit,
            effects=_probit_effects,
        ),
        "piecewise": DoseMethod(
            "the piecewise logit",
            fit=lambda assays, asked: piecewise.fit(assays, asked.breakpoints, asked.firth),
            formula=formulas.piecewise,
            breakpoints=lambda curve, spread, _: curve.thresholds(spread),
        ),
        "nec-bayes": DoseMethod(
            "the Bayesian threshold model, as medians with credible intervals", posterior="nec"
        ),
        "log-logistic-bayes": DoseMethod(
            "the Bayesian log-logistic curve, as medians with credible intervals",
            posterior="log-logistic",
        ),
        "spearman-karber": DoseMethod(
            "the Spearman-Karber method",
            direct=lambda series, spread, asked: {
                "EC50": karber.spearman_karber(series.assays, spread(), asked.trim)[0]
            },
        ),
        "graphical": DoseMethod(
            "graphical interpolation",
            direct=lambda series, *_: {"EC50": karber.graphical(series.assays)},
        ),
        "interpolation": DoseMethod(
            "linear interpolation, with bootstrap limits",
            direct=lambda series, _, asked: inhibition_concentrations(
                series, asked.percents, asked.seed
            ),
            any_response=True,
            from_zero=True,
        ),
        "plateau": DoseMethod(
            "the log-logistic curve with a plateau",
            fit=lambda assays, _: shaped.fit(assays),
            formula=formulas.log_logistic,
            effects=_effects,
            rival="plateau",
        ),
        "brain-cousens": _hormesis(
            "the Brain-Cousens curve for hormesis", "linear", formulas.brain_cousens
        ),
        "cedergreen": _hormesis(
            "Cedergreen's curve for hormesis", "saturating", formulas.cedergreen
        ),
        "weibull-2": _smooth("the second Weibull curve", "weibull-2", formulas.weibull_2, False),
        "log-normal": _smooth("the log-normal curve", "log-normal", formulas.log_normal, False),
    }
)
