"""Adaptive quadrature of many one-dimensional densities at once.

A density's logarithm is interpolated on panels, which are split until they are accurate. The
logarithm is nearly a parabola however sharp the peak, so few nodes find it and few resolve it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre

from assaystat.core.arrays import Floats, Integers, sum_by

type Integrand = Callable[[Floats, Integers], Floats]
"""Takes points [nodes, panels] and each panel's density, and gives [rows, nodes, panels].

The first row is the log density, and any others are quantities to average over it.
"""

_SPLITS = 40  # rounds of splitting, by when a panel is narrower than rounding error
_PARTS = 3  # into which a rough panel is split
_CELLS = 96  # of a panel, between which quantiles are interpolated
_MIDDLES = (np.arange(_CELLS) + 0.5) / _CELLS
_GAUSS_POINTS, _GAUSS_WEIGHTS = legendre.leggauss(24)


class PanelRule:
    """The interpolant's degree, and a tolerance on its last terms, which overstate the error."""

    def __init__(self, degree: int, tolerance: float) -> None:
        self.tolerance = tolerance
        # The end nodes see a wall at a panel's edge, yet stay on their own side of a jump.
        self.nodes = -np.cos(np.linspace(0, np.pi, degree + 1)) * (1 - 1e-10)
        self.to_series = np.linalg.inv(legendre.legvander(self.nodes, degree))
        self.to_gauss = legendre.legvander(_GAUSS_POINTS, degree) @ self.to_series
        self.to_middles = legendre.legvander(2 * _MIDDLES - 1, degree) @ self.to_series


@dataclass(frozen=True)
class Densities:
    """Panels in order of their density and position, and what they add up to."""

    rule: PanelRule
    owner: Integers
    start: Floats
    width: Floats
    log_density: Floats  # normalised, [nodes, panels]
    log_integral: Floats  # [densities]
    means: Floats  # [quantities, densities]

    def cells(self) -> tuple[Floats, Floats]:
        """Equal cells of each panel, as their middles and their masses [panels, cells]."""
        return self.start[:, None] + self.width[:, None] * _MIDDLES, self._masses()

    def quantiles(self, levels: Floats) -> Floats:
        """[densities, levels], for levels strictly between 0 and 1."""
        masses = self._masses()
        masses /= np.bincount(self.owner, masses.sum(axis=1))[self.owner, None]
        # One running sum serves all: density k takes it from k to k + 1.
        below = masses.cumsum()
        targets = np.arange(len(self.log_integral))[:, None] + levels
        cell = np.searchsorted(below, targets)
        panel = cell // _CELLS
        place = cell - panel * _CELLS + 1 - (below[cell] - targets) / masses.ravel()[cell]
        return self.start[panel] + place * self.width[panel] / _CELLS

    def _masses(self) -> Floats:
        masses: Floats = self.log_density.T @ self.rule.to_middles.T
        np.exp(masses, out=masses)
        masses *= self.width[:, None] / _CELLS
        return masses


def integrate(integrand: Integrand, edges: Floats, groups: Integers, rule: PanelRule) -> Densities:
    """Integrate a density for each entry of `groups`, over `edges` that include every kink.

    Densities of one group are slices of a joint density, so the slight ones need less accuracy.
    """
    size = len(groups)
    owner = np.repeat(np.arange(size), len(edges) - 1)
    start, width = np.tile(edges[:-1], size), np.tile(np.diff(edges), size)
    panels = _measure(integrand, rule, owner, start, width)
    for _ in range(_SPLITS):
        start, width, log_mass, log_error = panels[:4]
        log_integral = _log_sum_by(owner, log_mass, size)
        shortfall = _max_by(groups, log_integral, int(groups.max()) + 1)[groups] - log_integral
        allowed = log_integral + np.log(rule.tolerance * (1 + shortfall**3 / 4))
        rough = log_error > allowed[owner]
        if not rough.any():
            break
        split, part = owner[rough].repeat(_PARTS), width[rough, None] / _PARTS
        starts = start[rough, None] + part * np.arange(_PARTS)
        parts = _measure(integrand, rule, split, starts.ravel(), part.repeat(_PARTS))
        owner = np.concatenate([owner[~rough], split])
        panels = np.hstack([panels[:, ~rough], parts])
    else:
        raise ArithmeticError("a density is too sharp to integrate")
    order = np.lexsort((start, owner))
    owner, panels = owner[order], panels[:, order]
    start, width, log_mass, _ = panels[:4]
    log_density, means = np.split(panels[4:], [len(rule.nodes)])
    weighted = means * np.exp(log_mass - log_integral[owner])
    means = sum_by(owner, weighted.T, size).T if len(means) else np.empty((0, size))
    log_density = log_density - log_integral[owner]
    return Densities(rule, owner, start, width, log_density, log_integral, means)


def weighted_quantiles(values: Floats, weights: Floats, levels: Floats) -> Floats:
    """Quantiles [..., levels] along the last axis, each of them one of the values."""
    order = values.argsort(axis=-1)
    below = np.take_along_axis(np.broadcast_to(weights, values.shape), order, -1).cumsum(axis=-1)
    place = (below[..., None, :] < levels[:, None] * below[..., None, -1:]).sum(axis=-1)
    return np.take_along_axis(values, np.take_along_axis(order, place, -1), -1)


def _measure(
    integrand: Integrand, rule: PanelRule, owner: Integers, start: Floats, width: Floats
) -> Floats:
    """Rows: start, width, log mass, log error, the log density at each node, and the means."""
    values = integrand(start + width * (rule.nodes[:, None] + 1) / 2, owner)
    log_density = values[0]
    fine = rule.to_gauss @ log_density
    peak = np.maximum(fine.max(axis=0), log_density.max(axis=0))
    masses = np.exp(np.maximum(fine - peak, -600)) * _GAUSS_WEIGHTS[:, None]
    total = masses.sum(axis=0)
    means = np.einsum("qnp,np->qp", values[1:], rule.to_gauss.T @ masses / total)
    # The interpolant may be off by its last terms, and one that is steep outruns the fine rule.
    terms = np.abs(rule.to_series[-2:] @ log_density)
    steepness = np.ptp(log_density, axis=0) / 100
    misfit = terms[1] + terms[0] / 4 + steepness * np.minimum(steepness, 1) ** 3
    log_error = peak + np.log(width) + misfit + np.log(1e-300 - np.expm1(-misfit))
    log_mass = peak + np.log(total * width / 2)
    return np.vstack([start, width, log_mass, log_error, log_density, means])


def _max_by(groups: Integers, values: Floats, size: int) -> Floats:
    largest = np.full(size, -np.inf)
    np.maximum.at(largest, groups, values)
    return largest


def _log_sum_by(groups: Integers, values: Floats, size: int) -> Floats:
    largest = _max_by(groups, values, size)
    return largest + np.log(np.bincount(groups, np.exp(values - largest[groups]), size))
