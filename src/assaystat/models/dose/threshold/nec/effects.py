"""Effect concentrations on the NEC curve, with profile limits.

    ECx = threshold + log((control - floor) / (level - floor)) / slope

The profile at a dose is the best, over the gaps, of the curves that reach the level at that dose.
"""

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.models.dose.assays import Concentrations, Effect
from assaystat.models.dose.threshold.curves import HingeCurves
from assaystat.models.dose.threshold.likelihood import HingeLikelihood, Predictor, in_chunks
from assaystat.models.dose.threshold.search import HingeSearch
from assaystat.numerics.roots import outward_crossing, overshoot

_FAR = 1e6  # a limit this many times beyond the doses is no limit
_FIRST_STRIDE = 0.3  # in log dose
_FAR_OUTSIDE = 10  # caps the overshoot, which is infinite where no curve reaches the level


def level_of(effect: Effect, control: Floats) -> Floats:
    return (1 - effect.share) * (np.ones_like(control) if effect.absolute else control)


def concentration(curves: HingeCurves, effect: Effect) -> Floats:
    """Infinite if the curve never falls so far, and NaN if it starts below an absolute level."""
    excess = np.exp(curves.height)
    left = level_of(effect, curves.floor + excess) - curves.floor
    with np.errstate(all="ignore"):
        dose = curves.threshold + np.log(excess / np.maximum(left, 0)) / curves.slope
    return np.where((left < excess) & (curves.floor + excess > 1e-9), dose, np.nan)


def interval(found: HingeSearch, fall: Floats, effect: Effect) -> Concentrations:
    estimate = concentration(found.best, effect)
    lower, upper = (_limit(found, fall, effect, estimate, way) for way in (-1, 1))
    return Concentrations(estimate, np.minimum(lower, estimate), np.maximum(upper, estimate))


def _limit(found: HingeSearch, fall: Floats, effect: Effect, estimate: Floats, way: int) -> Floats:
    """Stride outward from the last of the gaps' peaks, past which every gap's profile falls."""
    knots, best, peaks = found.threshold.profile.knots, found.best.loglik, HingeCurves(*found.gaps)
    open_gaps = (peaks.loglik >= (best - fall)[:, None]) & (knots[:, 1:] > knots[:, :-1])

    def evaluate(tests: Integers, log_dose: Floats) -> Floats:
        dose = np.exp(log_dose)
        row, gap = np.nonzero(open_gaps[tests] & (knots[tests, :-1] < dose[:, None]))
        own = tests[row]
        loglik = np.full((len(tests), open_gaps.shape[1]), -np.inf)
        loglik[row, gap] = in_chunks(
            lambda tests, *rest: _through(found.likelihood[tests], effect, *rest),
            knots.shape[1],
            *(own, dose[row], knots[own, gap], knots[own, gap + 1], found.gaps[:, own, gap].T),
        )
        over = np.minimum(overshoot(loglik, best[tests, None], fall[tests, None]), _FAR_OUTSIDE)
        # A gap that is out where another is in cannot set the limit.
        open_gaps[tests] &= (over <= 0) | (over > 0).all(axis=1, keepdims=True)
        return over.min(axis=1)

    at_peaks = concentration(peaks, effect)
    # A peak that starts below an absolute level meets it, when raised, anywhere in its gap.
    at_peaks = np.where(np.isnan(at_peaks), knots[:, 1:] if way > 0 else knots[:, :-1], at_peaks)
    at_peaks[~open_gaps] = np.nan
    last = way * np.fmax(np.fmax.reduce(way * at_peaks, axis=1), way * estimate)
    limit = np.where(np.isnan(estimate + fall), np.nan, np.inf if way > 0 else 0)
    tests = np.flatnonzero(~np.isnan(limit) & (way * last < _FAR))
    least = np.where(knots > 0, knots, 1).min(axis=1)[tests] / _FAR
    start, far = np.log(np.clip(last[tests], least, _FAR)), np.log(_FAR if way > 0 else least)
    root = outward_crossing(
        lambda rows, at: evaluate(tests[rows], at), start, way * _FIRST_STRIDE, far
    )
    limit[tests] = np.where(root == start, last[tests], np.exp(root))
    return limit


def _through(
    likelihood: HingeLikelihood,
    effect: Effect,
    dose: Floats,
    left: Floats,
    right: Floats,
    rows: Floats,
) -> Floats:
    """The greatest log-likelihood with the effect at `dose` and the threshold in a gap."""
    peak = HingeCurves(*rows.T)
    width = (np.minimum(right, dose) - left) * (1 - 1e-9)
    least = np.log(1 - effect.share) + 1e-9 if effect.absolute else -np.inf
    height = np.maximum(np.log(peak.floor + np.exp(peak.height)), least + 0.05)
    height = np.minimum(height, likelihood.ceiling - 1e-3)
    # Start from the peak's floor and its response at the gap's upper dose, which is seen best.
    decay = height * effect.absolute - np.log(1 - effect.share)
    level = level_of(effect, np.exp(height))
    extra = np.log(1 + peak.floor * (1 - np.exp(-decay)) / np.maximum(level - peak.floor, 1e-9))
    fallen = peak.slope * (right - peak.threshold) / (decay + extra)
    run = ratio((right - dose) * np.sign(fallen - 1), np.abs(fallen - 1))
    place = np.clip((dose - left - run) / width, 0, 1)
    place = np.where(run > 0, place, np.where(right < dose, 0.9, 0.5))
    lower, upper = np.array([[least, 0, 0], [likelihood.ceiling, 1, np.inf]])
    unit = np.clip(peak.slope, 1, 10 / (right - left)) * (dose - left) + 1
    predictor = pinned(likelihood, effect, dose, left, width, unit)
    if not likelihood.has_floor:
        return likelihood.climb(predictor, np.array([height, place]).T, lower[:2], upper[:2]).loglik
    # With a floor there can be several peaks: also try a high floor, a low one and none.
    one = np.ones_like(place)
    starts = [(place, extra / unit), (place, one), (0 * one, 0.1 * one), (0.9 * one, 0 * one)]
    points = (np.column_stack([height, *start]) for start in starts)
    climbs = (likelihood.climb(predictor, point, lower, upper) for point in points)
    return np.max([climb.loglik for climb in climbs], axis=0)


def pinned(
    likelihood: HingeLikelihood,
    effect: Effect,
    dose: Floats,
    left: Floats,
    width: Floats,
    unit: Floats,
) -> Predictor:
    """Curves with the effect at `dose`. With s = max(x - threshold, 0) / (dose - threshold),

        mean(x) = control - (control - level) (1 - exp(-decay s)) / (1 - exp(-decay))

    The parameters are the log control, the threshold as a share of `width` above `left`, and for a
    floor, how many `unit`s the exponent has fallen by `dose` beyond what it would without one.
    """
    doses, remaining = likelihood.assays.dose, np.log(1 - effect.share)
    above = doses > left[:, None]

    def predictor(parameters: Floats, rows: Integers) -> tuple[Floats, Floats]:
        height, place = parameters[:, :1], parameters[:, 1:2]
        run = (dose - left)[rows, None] - place * width[rows, None]
        beyond = (doses[rows] - dose[rows, None]) * above[rows] / run
        s, s_by_place = above[rows] + beyond, beyond * width[rows, None] / run
        decay = height * effect.absolute - remaining
        if not likelihood.has_floor:
            jacobian = np.stack([1 - s * effect.absolute, -decay * s_by_place], axis=1)
            return height - decay * s, jacobian
        control = np.exp(height)
        drop = control - level_of(effect, control)
        decay = decay + parameters[:, 2:] * unit[rows, None]
        kept, whole = np.exp(-decay * s), -np.expm1(-decay)
        done = -np.expm1(-decay * s) / whole
        by_decay = -drop * (s * kept - done * np.exp(-decay)) / whole
        by_height = control * (1 - done) + by_decay if effect.absolute else control - drop * done
        by_place = -drop * decay * kept / whole * s_by_place
        jacobian = np.stack([by_height, by_place, by_decay * unit[rows, None]], axis=1)
        return control - drop * done, jacobian

    return predictor
