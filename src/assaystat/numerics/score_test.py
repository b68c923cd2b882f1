"""Rao's score test, kept honest for rare outcomes and for clusters.

    statistic = U' I^-1 U

U and I are the score and information of the tested parameters at the null fit, each less its
regression on the nuisance parameters.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from assaystat.core.arrays import Floats, sum_by
from assaystat.numerics.inference import Clusters, Jackknife, Test, holds_information, invert
from assaystat.numerics.tails import chi_squared_tail, f_tail

type Events = Callable[[Floats], tuple[Floats, Floats]]
"""For each kind of observation: its expected count, and its gradient times the given matrix."""

_INFLUENTIAL = 0.25  # one such observation would add this much to the statistic
_DRAWS = 20_000  # a Monte Carlo error of 0.0015 at p = 0.05
_WORTH_SIMULATING = 0.2  # simulation only raises a p-value, so a larger one decides nothing
_EXCESS_VARIANCE = 0.25  # for each df: chi-squared will do while rare events add less to its 2
_OWN_TAIL = 0.9  # keeps the observed outcome in its own tail, as the nuisance is not refitted
_LONE = 0.01  # a direction that leans more on a single cluster has no error to test against


def score_test(
    gradient: Floats,
    information: Floats,
    nuisance: int,
    clusters: Clusters | None = None,
    events: Events | None = None,
) -> Test:
    """Test that all parameters after the first `nuisance` are zero.

    Directions that the data cannot see cost no degree of freedom.
    """
    cross = information[nuisance:, :nuisance]
    regression = cross @ invert(information[:nuisance, :nuisance])[0]
    curvature, axes = np.linalg.eigh(information[nuisance:, nuisance:] - regression @ cross.T)
    known = holds_information(curvature)
    if not known.any():
        return Test()
    axes, spread = axes[:, known], np.sqrt(curvature[known])
    standardise = np.vstack([-regression.T, np.eye(len(regression))]) @ axes / spread
    standard = gradient @ standardise
    statistic, df = float(standard @ standard), len(standard)
    test = Test(statistic, df, chi_squared_tail(statistic, df))
    least = 0.0
    if events and test.p_value < _WORTH_SIMULATING:
        least = _rare_event_tail(statistic, axes, *events(standardise))
    if clusters is not None:
        # Take the common trend out of the clusters' gradients, or a real one would count as noise.
        residuals = clusters.gradients.copy()
        residuals[clusters.large] -= clusters.information @ (invert(information)[0] @ gradient)
        jackknife = Jackknife.of(replace(clusters, gradients=residuals), information)
        test = _rao_scott(standard, np.pad(axes * spread, ((nuisance, 0), (0, 0))), jackknife)
    return replace(test, p_value=float(np.maximum(test.p_value, least)))


def _rao_scott(standard: Floats, whiten: Floats, jackknife: Jackknife) -> Test:
    """The statistic over its design effect, against F: fewer clusters than slopes will do."""
    lone = whiten.T @ jackknife.lone
    size, axes = np.linalg.eigh(lone @ lone.T)
    testable = axes[:, size < _LONE]
    standard, whiten = standard @ testable, whiten @ testable
    design = whiten.T @ jackknife.covariance @ whiten
    total = float(np.trace(design))
    if total < 1e-8:
        return Test()
    ratio, df = float(standard @ standard) / total, total**2 / float((design * design).sum())
    p_value = f_tail(ratio, df, df * float(jackknife.df(whiten.T).mean()))
    return Test(ratio * len(standard), len(standard), p_value)


def _rare_event_tail(
    statistic: float, directions: Floats, expected: Floats, scores: Floats
) -> float:
    """The tail by simulation, where single observations weigh too much for chi-squared.

    Those are drawn as Poisson events, and all the others together as a normal vector. That is
    drawn for the parameters, since rounding can turn the `directions` that the scores lie along.
    """
    weight = (scores * scores).sum(axis=1)
    rare = (weight > _INFLUENTIAL) & (expected > 0)
    df = scores.shape[1]
    if expected[rare] @ weight[rare] ** 2 < _EXCESS_VARIANCE * df:
        return 0.0
    expected, scores = expected[rare], scores[rare]
    random = np.random.default_rng(0)
    variance, axes = np.linalg.eigh(np.eye(df) - (scores.T * expected) @ scores)
    root = (axes * np.sqrt(np.maximum(variance, 0))) @ axes.T
    totals = random.normal(size=(_DRAWS, len(directions))) @ (directions @ root)
    events = random.choice(
        len(expected), random.poisson(_DRAWS * expected.sum()), p=expected / expected.sum()
    )
    totals += sum_by(random.integers(_DRAWS, size=len(events)), scores[events], _DRAWS)
    totals -= expected @ scores
    return float(((totals * totals).sum(axis=1) >= _OWN_TAIL * statistic).mean())
