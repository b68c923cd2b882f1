"""Effect concentrations on the NEC curve, with profile limits.

    ECx = threshold + log((control - floor) / (level - floor)) / slope

The profile at a dose is the best, over the gaps, of the curves that reach the level at that dose.
"""

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.models.dose.assays import Concentrations, Target
from assaystat.models.dose.threshold.curves import HingeCurves
from assaystat.models.dose.threshold.likelihood import HingeLikelihood, Predictor, in_chunks
from assaystat.models.dose.threshold.search import HingeSearch
from assaystat.numerics.roots import outward_crossing, overshoot

_FAR = 1e6  # a limit this many times beyond the doses is no limit
_FIRST_STRIDE = 0.3  # in log dose
_FAR_OUTSIDE = 10  # caps the overshoot, which is infinite where no curve reaches the level


def concentration(curves: HingeCurves, target: Target) -> Floats:
    """Infinite if the curve never falls so far, and NaN if it starts below an absolute level."""
    excess = np.exp(curves.height)
    left = target.response(curves.floor + excess) - curves.floor
    with np.errstate(all="ignore"):
        dose = curves.threshold + np.log(excess / np.maximum(left, 0)) / curves.slope
    return np.where((left < excess) & (curves.floor + excess > 1e-9), dose, np.nan)


def intervals(found: HingeSearch, fall: Floats, target: Target) -> list[Concentrations]:
    """For a target [effects, tests]. Both limits of every effect are searched for together."""
    estimate = concentration(found.best, target)
    upper, effect, tests = np.indices((2, *estimate.shape)).reshape(3, -1)
    way = 2.0 * upper - 1
    limits = _limits(found, tests, fall[tests], target[effect, tests], estimate[effect, tests], way)
    low, high = limits.reshape(2, *estimate.shape)
    columns = estimate, np.minimum(low, estimate), np.maximum(high, estimate)
    return [Concentrations(*each) for each in zip(*columns, strict=True)]


def _limits(
    found: HingeSearch, tests: Integers, fall: Floats, target: Target, estimate: Floats, way: Floats
) -> Floats:
    """Stride outward from the last of the gaps' peaks, past which every gap's profile falls."""
    knots, best = found.threshold.profile.knots[tests], found.best.loglik[tests]
    peaks = HingeCurves(*found.gaps[:, tests])
    open_gaps = (peaks.loglik >= (best - fall)[:, None]) & (knots[:, 1:] > knots[:, :-1])

    def through(rows: Integers, gap: Integers, dose: Floats) -> Floats:
        own, peak = found.likelihood[tests[rows]], HingeCurves(*found.gaps[:, tests[rows], gap])
        return _through(own, target[rows], dose, knots[rows, gap], knots[rows, gap + 1], peak)

    def evaluate(rows: Integers, log_dose: Floats) -> Floats:
        dose = np.exp(log_dose)
        at, gap = np.nonzero(open_gaps[rows] & (knots[rows, :-1] < dose[:, None]))
        loglik = np.full((len(rows), open_gaps.shape[1]), -np.inf)
        loglik[at, gap] = in_chunks(through, knots.shape[1], rows[at], gap, dose[at])
        over = np.minimum(overshoot(loglik, best[rows, None], fall[rows, None]), _FAR_OUTSIDE)
        # A gap that is out where another is in cannot set the limit.
        open_gaps[rows] &= (over <= 0) | (over > 0).all(axis=1, keepdims=True)
        return over.min(axis=1)

    at_peaks = concentration(peaks, target[:, None])
    # A peak that starts below an absolute level meets it, when raised, anywhere in its gap.
    gap_ends = np.where(way[:, None] > 0, knots[:, 1:], knots[:, :-1])
    at_peaks = np.where(np.isnan(at_peaks), gap_ends, at_peaks)
    at_peaks[~open_gaps] = np.nan
    last = way * np.fmax(np.fmax.reduce(way[:, None] * at_peaks, axis=1), way * estimate)
    limit = np.where(np.isnan(estimate + fall), np.nan, np.where(way > 0, np.inf, 0))
    rows = np.flatnonzero(~np.isnan(limit) & (way * last < _FAR))
    least = np.where(knots > 0, knots, 1).min(axis=1)[rows] / _FAR
    start, far = np.log([np.clip(last[rows], least, _FAR), np.where(way[rows] > 0, _FAR, least)])
    root = outward_crossing(
        lambda own, at: evaluate(rows[own], at), start, way[rows] * _FIRST_STRIDE, far
    )
    limit[rows] = np.where(root == start, last[rows], np.exp(root))
    return limit


def _through(
    likelihood: HingeLikelihood,
    target: Target,
    dose: Floats,
    left: Floats,
    right: Floats,
    peak: HingeCurves,
) -> Floats:
    """The greatest log-likelihood with the effect at `dose` and the threshold in a gap."""
    width = (np.minimum(right, dose) - left) * (1 - 1e-9)
    least = np.log(target.kept.max(initial=1e-9)) + 1e-9 if target.absolute else -np.inf
    height = np.maximum(np.log(peak.floor + np.exp(peak.height)), least + 0.05)
    height = np.minimum(height, likelihood.ceiling - 1e-3)
    # Start from the peak's floor and its response at the gap's upper dose, which is seen best.
    decay = height * target.absolute - np.log(target.kept)
    level = target.response(np.exp(height))
    extra = np.log(1 + peak.floor * (1 - np.exp(-decay)) / np.maximum(level - peak.floor, 1e-9))
    fallen = peak.slope * (right - peak.threshold) / (decay + extra)
    run = ratio((right - dose) * np.sign(fallen - 1), np.abs(fallen - 1))
    place = np.clip((dose - left - run) / width, 0, 1)
    place = np.where(run > 0, place, np.where(right < dose, 0.9, 0.5))
    lower, upper = np.array([[least, 0, 0], [likelihood.ceiling, 1, np.inf]])
    unit = np.clip(peak.slope, 1, 10 / (right - left)) * (dose - left) + 1
    starts = np.array([[height, place]])
    if likelihood.has_floor:  # there can be several peaks: also try a high floor, a low and none
        one = np.ones_like(place)
        others = [(place, extra / unit), (place, one), (0 * one, 0.1 * one), (0.9 * one, 0 * one)]
        starts = np.array([[height, *each] for each in others])
    rows, size = np.tile(np.arange(len(dose)), len(starts)), starts.shape[1]
    own = likelihood[rows]
    predictor = pinned(own, target[rows], dose[rows], left[rows], width[rows], unit[rows])
    best = own.climb(predictor, np.hstack(list(starts)).T, lower[:size], upper[:size])
    return best.loglik.reshape(len(starts), -1).max(axis=0)


def pinned(
    likelihood: HingeLikelihood,
    target: Target,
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
    doses, absolute = likelihood.assays.dose, target.absolute
    above = doses > left[:, None]
    past = (doses - dose[:, None]) * above
    fixed = np.array([target.kept, dose - left, width, unit])[..., None]

    def predictor(parameters: Floats, rows: Integers) -> tuple[Floats, Floats]:
        height, place = parameters[:, :1], parameters[:, 1:2]
        share, reach, width, unit = fixed[:, rows]
        run = reach - place * width
        beyond = past[rows] / run
        s, s_by_place = above[rows] + beyond, beyond * (width / run)
        decay = height * absolute - np.log(share)
        if not likelihood.has_floor:
            jacobian = np.array([1 - s * absolute, -decay * s_by_place])
            return height - decay * s, jacobian.swapaxes(0, 1)
        control = np.exp(height)
        drop = control - (share if absolute else share * control)
        decay = decay + parameters[:, 2:] * unit
        kept, whole = np.exp(-decay * s), -np.expm1(-decay)
        done = -np.expm1(-decay * s) / whole
        by_decay = -drop / whole * (s * kept - done * np.exp(-decay))
        mean = control - drop * done
        by_height = control * (1 - done) + by_decay if absolute else mean
        by_place = -drop * decay / whole * kept * s_by_place
        return mean, np.array([by_height, by_place, by_decay * unit]).swapaxes(0, 1)

    return predictor
