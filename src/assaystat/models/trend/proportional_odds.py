"""The proportional odds model, logit P(category <= k) = cut_k - slope x."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.numerics.newton import Derivatives, maximise


def logliks(tables: Sequence[tuple[Floats, Floats]]) -> Floats:
    """The maximum for each x and its counts [values of x, ordered categories]."""
    alike = defaultdict(list)
    for at, (_, counts) in enumerate(tables):
        alike[counts.shape].append(at)
    found = np.empty(len(tables))
    for places in alike.values():
        x, counts = map(np.array, zip(*(tables[at] for at in places), strict=True))
        found[places] = _fitted(x, counts)
    return found


def _fitted(x: Floats, counts: Floats) -> Floats:
    cumulative = counts.sum(axis=1).cumsum(axis=1)
    start = np.zeros(cumulative.shape)
    start[:, :-1] = np.log(cumulative[:, :-1] / (cumulative[:, -1:] - cumulative[:, :-1]))
    return maximise(lambda at, rows: derivatives(x[rows], counts[rows], at), start).loglik


def derivatives(x: Floats, counts: Floats, parameters: Floats) -> Derivatives:
    """Each member has its own x and counts. The slope is the last parameter."""
    batch, values, categories = counts.shape
    # Edges run from minus to plus infinity, and only the inner ones have a density.
    design = np.zeros((batch, values, categories + 1, categories))
    design[:, :, 1:-1, :-1], design[:, :, 1:-1, -1] = np.eye(categories - 1), -x[..., None]
    edges = design.reshape(batch, -1, categories)
    below = (1 + np.tanh(edges @ parameters[..., None] / 2).reshape(batch, values, -1)) / 2
    below[..., 0], below[..., -1] = 0, 1
    density = below * (1 - below)
    # Cuts out of order give a negative probability, whose NaN makes the solver step back.
    probability = np.where(counts > 0, below[..., 1:] - below[..., :-1], 1)
    at_edges = density[..., None] * design
    slopes = (at_edges[:, :, 1:] - at_edges[:, :, :-1]).reshape(batch, -1, categories)
    weight = counts / probability
    curvature = density * (1 - 2 * below)
    curvature[..., 1:-1] *= weight[..., 1:] - weight[..., :-1]
    information = slopes.mT @ (slopes * (weight / probability).reshape(batch, -1, 1))
    information += edges.mT @ (edges * curvature.reshape(batch, -1, 1))
    loglik = (counts * np.log(probability)).sum(axis=(1, 2))
    return loglik, (weight.reshape(batch, 1, -1) @ slopes)[:, 0], information
