"""A test of each factor, in the model without the interactions that contain it.

It is the likelihood ratio, or Wald's test where the results are not independent.
"""

from collections.abc import Sequence

import numpy as np

from assaystat.core.arrays import Flags, Floats
from assaystat.models.design import Interaction, LinearDesign
from assaystat.models.regression.fit import CensoredFit, solve
from assaystat.models.regression.products import times
from assaystat.numerics.chunks import IN_CACHE, chunks
from assaystat.numerics.inference import Test, leans_on
from assaystat.numerics.tails import chi_squared_tail, f_tail

_MANY_FACTORS = 8  # with fewer, a refit costs little more than the steps that would spare it
_STEPS = 12
_SETTLED = 1e-7  # in log-likelihood, of which the last step's promise then supplies nearly all


def factor_tests(
    fits: Sequence[CensoredFit], designs: Sequence[LinearDesign]
) -> list[dict[Interaction, Test]]:
    """For fits with the same factors. Their smaller models are solved together."""
    found = [_without_refits(fit, design) for fit, design in zip(fits, designs, strict=True)]
    for factor in designs[0].factors:
        open_ = [at for at, tests in enumerate(found) if factor not in tests]
        larger, smaller, tested = {}, {}, {}
        for at in open_:
            ignored = designs[at].containing(factor)
            larger[at] = fits[at].without(ignored) if ignored.any() else fits[at]
            tested[at] = designs[at].terms_of[factor][~ignored]
            if _has_likelihood(fits[at], designs[at], factor):
                smaller[at] = larger[at].without(tested[at])
        solve([*larger.values(), *smaller.values()])
        for at, fit in larger.items():
            if other := smaller.get(at):
                found[at][factor] = _ratio_test(fit, other.loglik, fit.size - other.size)
            else:
                found[at][factor] = fit.coefficients.wald(tested[at])
    return [{factor: tests[factor] for factor in designs[0].factors} for tests in found]


def _has_likelihood(fit: CensoredFit, design: LinearDesign, factor: Interaction) -> bool:
    """A factor that changes with calendar time shares the years' scatter."""
    sample, timed = fit.sample, any(design.codings[column].calendar for column in factor)
    return sample.independent and not (timed and sample.years is not None)


def _ratio_test(fit: CensoredFit, smaller_loglik: float, df: int) -> Test:
    """In a small sample it is read as F, which would be exact for uncensored normal results."""
    if not df:
        return Test()
    statistic, rest = max(2 * (fit.loglik - smaller_loglik), 0), fit.residual_df
    if rest is None or fit.held is not None or fit.scale_unknown:
        return Test(statistic, df, chi_squared_tail(statistic, df))
    return Test(statistic, df, f_tail(np.expm1(statistic / fit.n) * rest / df, df, rest))


def _without_refits(fit: CensoredFit, design: LinearDesign) -> dict[Interaction, Test]:
    """Among many factors most change the fit so little that its own curvature finds theirs."""
    if len(design.factors) < _MANY_FACTORS or fit.scale_unknown:
        return {}
    unknown = leans_on(np.eye(fit.width, len(fit.parameters)), fit.plain.flat)
    factors = [
        factor
        for factor, own in design.terms_of.items()
        if _has_likelihood(fit, design, factor)
        and own.any()
        and not (unknown[own].any() or design.around(factor))
    ]
    tests = {}
    for part in chunks(len(factors), 2 * len(fit.fixed.count), 4 * IN_CACHE):
        dropped = np.array([[*design.terms_of[factor], False] for factor in factors[part]])
        for factor, own, fall in zip(factors[part], dropped, _falls(fit, dropped), strict=True):
            if not np.isnan(fall):
                tests[factor] = _ratio_test(fit, fit.loglik - fall, int(own.sum()))
    return tests


def _falls(fit: CensoredFit, dropped: Flags) -> Floats:
    """How far the maximum falls when each set of parameters is zero. NaN where it is not found.

        step = C g - C[:, set] C[set, set]^-1 (C g)[set]

    That is Newton's step with the set held, but with the whole fit's covariance C throughout. It
    costs rows x terms, where a new information matrix costs as many times more as there are terms.
    """
    model, covariance, flat = fit.fixed, fit.plain.covariance, fit.plain.flat
    response = np.zeros_like(covariance)  # of all parameters, to those of each set
    for own in dropped:
        response[own] = np.linalg.solve(covariance[np.ix_(own, own)], covariance[own])
    points = fit.parameters - (fit.parameters * dropped) @ response
    falls, promised = np.full(len(points), np.nan), np.full(len(points), np.inf)
    active = np.arange(len(points))
    for _ in range(_STEPS):
        with np.errstate(all="ignore"):  # a step too far may overflow, and is then given up
            rows = model.rows(points[active])
            on_terms = times(rows.by_location * model.count, model.design)
            gradient = np.column_stack([on_terms, rows.by_scale @ model.count * (fit.held is None)])
            step = gradient @ covariance
            step -= (step * dropped[active]) @ response
            promise = np.vecdot(step, gradient) / 2
            # A wholly censored group has to stay as far out as it was.
            settled = (promise < _SETTLED) & (np.abs(gradient @ flat) < _SETTLED).all(axis=1)
            height = rows.value @ model.count + promise
        falls[active[settled]] = fit.optimum.loglik - height[settled]
        going = ~settled & (promise < promised[active] / 2)
        points[active] += step
        promised[active] = promise
        if not len(active := active[going]):
            break
    return falls
