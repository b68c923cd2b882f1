"""Priors for the Bayesian curves, on doses divided by the highest, and the axes they span."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from assaystat.core.arrays import Floats

PriorKind = Literal["uniform", "log-uniform", "gamma", "beta"]

_TAIL = 30.0  # an unbounded axis ends where the prior's tail has fallen by this many logarithms
_MOST_GAPS = 48  # with more doses, the kink at each is too slight to need a panel's edge


@dataclass(frozen=True)
class Prior:
    """`a` and `b` are the limits, a gamma's shape and rate, or a beta's two shapes.

    It is integrated along a coordinate in which its density is smooth and finite: the value if
    uniform, its logit if beta, and otherwise its logarithm.
    """

    kind: PriorKind
    a: float
    b: float

    def __post_init__(self) -> None:
        if self.kind not in get_args(PriorKind):
            raise ValueError(
                f"a prior is one of {', '.join(get_args(PriorKind))}, not {self.kind!r}"
            )
        bounded = self.kind in ("uniform", "log-uniform")
        if not (math.isfinite(self.a) and math.isfinite(self.b)):
            need = "finite numbers"
        elif self.kind == "uniform" and self.a < 0:
            need = "limits of 0 or more"
        elif self.kind != "uniform" and min(self.a, self.b) <= 0:
            need = "numbers above 0"
        elif bounded and self.a >= self.b:
            need = "its lower limit below its upper"
        else:
            return
        raise ValueError(f"a {self.kind} prior needs {need}, not {self.a:g} and {self.b:g}")

    def value(self, at: Floats) -> Floats:
        if self.kind == "uniform":
            return at
        return np.exp(-np.logaddexp(0, -at) if self.kind == "beta" else at)

    def log_density(self, at: Floats) -> Floats:
        """Along the coordinate, less a constant."""
        if self.kind == "gamma":
            return self.a * at - self.b * np.exp(at)
        if self.kind == "beta":
            return self.a * at - (self.a + self.b) * np.logaddexp(0, at)
        return np.zeros_like(at)

    def edges(self, kinks: Floats) -> Floats:
        """The first panels along the coordinate, split at the positive values `kinks`."""
        a, b = self.a, self.b
        kinks = kinks[:: 1 + len(kinks) // _MOST_GAPS]
        if self.kind == "uniform":
            ends, inner = (a, b), np.append(kinks, (a + b) / 2)
        elif self.kind == "log-uniform":
            ends = math.log(a), math.log(b)
            even = np.linspace(*ends, 1 + math.ceil((ends[1] - ends[0]) / 3.5))
            inner = np.append(np.log(kinks), even)
        else:
            # Small shapes give tails thousands of units long, so the panels grow outwards.
            centre, steps = math.log(a / b), 4.0 ** np.arange(20)
            if self.kind == "gamma":
                upper, marks = math.log((a + _TAIL) / b) + 4, np.log(kinks)
            else:
                kinks = kinks[kinks < 1]
                upper, marks = centre + _TAIL + _TAIL / b, np.log(kinks / (1 - kinks))
            ends = centre - _TAIL - _TAIL / a, upper
            inner = np.concatenate([centre - steps, centre + steps, marks])
        return np.unique(np.clip(np.append(inner, ends), *ends))


@dataclass(frozen=True)
class EqualGaps:
    """Equal mass, spread evenly, in each gap from 0 to the highest dose. Its axis counts gaps."""

    doses: Floats  # ascending, without the control

    def value(self, at: Floats) -> Floats:
        return np.interp(at, np.arange(len(self.doses) + 1), np.append(0, self.doses))

    def log_density(self, at: Floats) -> Floats:
        return np.zeros_like(at)

    def edges(self, kinks: Floats) -> Floats:
        return np.linspace(0, len(self.doses), min(len(kinks), _MOST_GAPS) + 1)


@dataclass(frozen=True)
class Priors:
    """None is the curve's own default, which is free of the unit."""

    control: Prior | None = None
    slope: Prior | None = None
    location: Prior | None = None

    def __post_init__(self) -> None:
        control = self.control
        if control and control.kind in ("uniform", "log-uniform") and control.b > 1:
            raise ValueError(f"control survival is at most 1, but its prior reaches {control.b:g}")


PUBLICATION = Priors(Prior("uniform", 0, 1), Prior("uniform", 0, 20), Prior("gamma", 0.001, 0.001))
