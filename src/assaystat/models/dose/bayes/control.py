"""The posterior of control survival, given the rest of the curve.

    posterior(p) = prior(p) * product over doses of (p r)^alive (1 - p r)^dead

where r is the survival at a dose relative to the control's. Along the logit of p's place within
the prior's limits it has one peak, so a short rule about that peak integrates it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.dose.bayes.priors import Prior

_NEAR_PEAK = 0.2  # standard deviations: the rule about the peak need not be centred any better


@dataclass(frozen=True)
class ControlPrior:
    """Any prior on survival p, as p^(alpha - 1) (1 - p)^(beta - 1) exp(-rate p) within limits."""

    low: float = 0
    high: float = 1
    alpha: float = 1
    beta: float = 1
    rate: float = 0

    @classmethod
    def of(cls, prior: Prior | None) -> ControlPrior:
        if prior is None:
            return cls()
        a, b = float(prior.a), float(prior.b)
        return {
            "uniform": cls(a, b),
            "log-uniform": cls(a, b, alpha=0),
            "gamma": cls(alpha=a, rate=b),
            "beta": cls(alpha=a, beta=b),
        }[prior.kind]

    @cached_property
    def rule(self) -> tuple[Floats, Floats]:
        """Offsets from the peak in standard deviations, and their log weights.

        The trapezoid rule is stretched for exponential tails, which shapes below 1 make long.
        """
        long_tails = self.beta < 1 or (self.low == 0 and self.alpha < 1)
        side, step, stretch = (16, 0.6, 0.5) if long_tails else (3, 0.95, 0.4)
        even = stretch * step * np.arange(-side, side + 1)
        return np.sinh(even) / stretch, np.log(step * np.cosh(even))


class ControlPosterior:
    """For counts and relative survival with doses on the first axis, and curves on the others.

    It works in the precision of `log_relative`.
    """

    def __init__(
        self, prior: ControlPrior, alive: Floats, dead: Floats, log_relative: Floats
    ) -> None:
        self.precision = log_relative.dtype
        # The floor keeps out subnormal numbers, which are slow.
        self.prior, self.relative = prior, np.exp(np.maximum(log_relative, -35))
        self.harmed: Floats = 1 - self.relative
        self.dead: Floats = dead.astype(self.precision)
        alive = alive.astype(self.precision)
        self.survivors: Floats = alive.sum(axis=0)
        self.loglik_of_relative = _over_doses(alive, log_relative).astype(float)
        self.peak, self.spread = self._find_peak()

    def at(self, offsets: Floats) -> tuple[Floats, Floats, Floats]:
        """Log posterior density, log-likelihood and survival, on a new first axis of `offsets`.

        Those count spreads from the peak. The logarithms lack `loglik_of_relative`.
        """
        prior, width = self.prior, self.prior.high - self.prior.low
        logit = self.peak + self.spread * offsets.astype(self.precision)
        capped = np.clip(logit, -50, 50)
        odds = np.exp(capped)
        rest = 1 / (1 + odds)
        survival = prior.low + width * odds * rest
        log_survival = np.log(survival)
        loglik = self.survivors * log_survival
        for row, background in zip(loglik, 1 - prior.high + width * rest, strict=True):
            mortality = self._mortality(background)
            row += _over_doses(self.dead, np.log(mortality, out=mortality))
        log_rest = np.log(rest) + np.minimum(capped - logit, 0)
        log_share = logit + log_rest
        log_prior = log_share + prior.beta * log_rest - prior.rate * survival
        log_prior += (prior.alpha - 1) * (log_survival if prior.low else log_share)
        return loglik + log_prior, loglik, survival

    def integrate(self) -> tuple[Floats, Floats, Floats]:
        """The log of the integral, and the means of the log-likelihood and of control survival."""
        offsets, log_weights = self.prior.rule
        log_density, loglik, survival = self.at(offsets[:, None, None])
        top = log_density[len(offsets) // 2]
        masses = np.exp(log_density - top + log_weights.astype(self.precision)[:, None, None])
        total = masses.sum(axis=0)
        return (
            self.loglik_of_relative + top + np.log(total * self.spread),
            self.loglik_of_relative + (masses * loglik).sum(axis=0) / total,
            (masses * survival).sum(axis=0) / total,
        )

    def _mortality(self, background: Floats) -> Floats:
        mortality = background * self.relative
        mortality += self.harmed
        return mortality

    def _find_peak(self) -> tuple[Floats, Floats]:
        """Match the gradient in the share s by up / s - down / (1 - s) + level, and solve that.

        Unlike Newton's line, this has the gradient's poles, so it never steps out of the limits.
        """
        prior, width = self.prior, self.prior.high - self.prior.low
        power = self.survivors - 1 + prior.alpha
        peak = np.log((self.survivors + 1) / (_over_doses(self.dead, self.relative**2) + 1))
        spread, moving = np.ones_like(peak), np.ones(peak.shape, dtype=bool)
        for _ in range(50):
            odds = np.exp(peak)
            rest = 1 / (1 + odds)
            share = odds * rest
            risk = self.relative / self._mortality(1 - prior.high + width * rest)
            gain = width / (prior.low + width * share)
            level = power * gain * (1 - gain * share)
            level -= width * (_over_doses(self.dead, risk) + prior.rate)
            risk *= risk
            curvature = width**2 * rest * _over_doses(self.dead, risk)
            level += curvature
            up, down = 1 + power * (gain * share) ** 2, prior.beta + curvature * rest
            root = np.sqrt(up * down)
            step = np.log(root / down) + np.arcsinh((up - down + level) / (2 * root)) - peak
            peak += step * moving
            rest = 1 / (1 + np.exp(peak))
            spread = np.where(moving, 1 / np.sqrt(up * rest**2 + down * (1 - rest) ** 2), spread)
            moving &= np.abs(step) > _NEAR_PEAK * spread
            if not moving.any():
                break
        return peak, spread


def _over_doses(counts: Floats, values: Floats) -> Floats:
    total: Floats = np.einsum("d...,d...->...", counts, values)
    return total
