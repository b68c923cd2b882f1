"""The proportional odds model, logit P(category <= k) = cut_k - slope x."""

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.numerics.newton import Derivatives, Optimum, maximise


def fit(x: Floats, counts: Floats) -> Optimum:
    """Fit counts [values of x, ordered categories]. The slope is the last parameter."""
    below = counts.sum(axis=0).cumsum()[:-1] / counts.sum()
    start = np.append(np.log(below / (1 - below)), 0.0)
    return maximise(lambda at, _: derivatives(x, counts, at), start[None])[0]


def derivatives(x: Floats, counts: Floats, parameters: Floats) -> Derivatives:
    cuts = counts.shape[1] - 1
    design = np.concatenate(
        [np.tile(np.eye(cuts), (len(x), 1, 1)), np.tile(-x[:, None, None], (1, cuts, 1))], axis=2
    )
    below = (1 + np.tanh(np.einsum("skp,bp->bsk", design, parameters) / 2)) / 2
    density = below * (1 - below)
    # Cuts out of order give a negative probability, whose NaN makes the solver step back.
    probability = np.where(counts > 0, np.diff(below, prepend=0, append=1), 1)
    slopes = np.diff(density[..., None] * design, axis=2, prepend=0, append=0)
    weight = counts / probability
    curvature = np.diff(weight) * density * (1 - 2 * below)
    return (
        (counts * np.log(probability)).sum(axis=(1, 2)),
        np.einsum("bsk,bskp->bp", weight, slopes),
        np.einsum("bsk,bskp,bskq->bpq", weight / probability, slopes, slopes)
        + np.einsum("bsk,skp,skq->bpq", curvature, design, design),
    )
