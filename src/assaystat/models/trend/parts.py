"""Which part moved: the wild type, the resistant share or the resistant tail.

The likelihood factors into these three, so each is fitted apart. One model for the whole scale
can pass a change in the share off as a shift in a part that the panels hid.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.trend.baseline_logit import BaselineLogit, LogitFit
from assaystat.models.trend.fitted import goodness_of_fit
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.slope_tests import estimate_of, scatter_test, slope_test
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.inference import Estimate, Test
from assaystat.numerics.tails import LEVEL, chi_squared_tail

# A panel that stops short of the cut-off shows only the far end of the other side. A period with
# more such results than this, for each one on that side, would look like a shift.
_MOST_TRUNCATED = 0.02
# The fit can divide a few undetermined results. With more, a drift within a side would pass for a
# change in the share.
_MOST_UNDETERMINED = 0.1
_IRREGULAR = 0.001  # a p-value, strict because large samples reject any smooth model
_POSSIBLE = 0.2  # a p-value
_FEWEST_SCATTER_DF = 3  # six periods; with fewer, the allowance would hide any trend


@dataclass(frozen=True)
class Change:
    """A change for each unit of time, with its 95% limits. NaN where there is none to give."""

    name: str
    n: int
    periods: Integers  # those whose results can show it
    estimate: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    p_value: float = np.nan
    step_at: int | None = None  # a period whose new panel would explain the change as well
    widened: bool = False  # the limits allow for scatter between the periods
    scattered: bool = False  # significant without that allowance, and nearly so with it

    @property
    def shows(self) -> bool:
        return self.p_value < LEVEL or self.scattered

    @property
    def doubtful(self) -> bool:
        return bool(self.step_at or self.scattered)


@dataclass(frozen=True)
class ShareChange:
    """The share above one cut-off, by logistic regression."""

    cutoff: int
    change: Change  # in log odds
    logistic: Change  # the same, with no allowance for scatter between the periods
    test: Test = field(default_factory=Test)
    ends: tuple[float, float] = (np.nan, np.nan)  # on the fitted line
    irregular: bool = False  # the periods stray from that line by more than chance


@dataclass(frozen=True)
class Parts:
    wild_type: Change  # in dilutions, or mm less
    share: ShareChange
    tail: Change  # in dilutions, or mm less
    splits: list[ShareChange]
    fit: Test

    @property
    def changes(self) -> list[Change]:
        return [self.wild_type, self.share.change, self.tail, *(s.change for s in self.splits)]

    @property
    def sides(self) -> dict[str, Change]:
        return {"susceptible": self.wild_type, "resistant": self.tail}

    @property
    def irregular(self) -> bool:
        return self.fit.p_value < _IRREGULAR


def find_parts(study: TrendStudy) -> Parts:
    sample, cutoff = study.sample, study.cutoff
    return Parts(
        _shift("wild type", study, _whole_side(study, sample.low, sample.high, cutoff)),
        _share("resistant share", study, cutoff),
        _shift("resistant tail", study, _whole_side(study, -sample.high, -sample.low, -cutoff)),
        [_share(f"share {study.scale.beyond(at)}", study, at) for at in study.splits],
        goodness_of_fit(study),
    )


def shows_cutoff(sample: TrendSample, cutoff: int) -> Flags:
    """The periods whose panels can tell the share above the cut-off."""
    return sample.undetermined(cutoff) <= _MOST_UNDETERMINED * sample.per_period()


def contributions(study: TrendStudy, parts: Parts) -> dict[str, float]:
    """What each part adds to the change of the mean over the years, which no new panel can move."""
    likelihood, values = study.likelihood, study.timeline.values[study.timeline.shown]
    shares = likelihood.expected(likelihood.unchanging).sum(axis=0) / study.n
    position = study.categories.position
    above = position > likelihood.baseline
    sizes = {
        part.name: shares[side].sum() * part.estimate * np.ptp(values[part.periods])
        for part, side in ((parts.wild_type, ~above), (parts.tail, above))
        if np.isfinite(part.estimate)
    }
    first, last = parts.share.ends
    if np.isfinite(last - first):
        upper, lower = (np.average(position[s], weights=shares[s]) for s in (above, ~above))
        sizes[parts.share.change.name] = (last - first) * (upper - lower)
    return sizes


def _share(name: str, study: TrendStudy, cutoff: int) -> ShareChange:
    sample, linear, effects = study.sample, study.effects["t"], study.likelihood.effects
    shown = shows_cutoff(sample, cutoff)
    change = Change(name, int(sample.per_period()[shown].sum()), np.flatnonzero(shown))
    if shown.sum() < 2:
        return ShareChange(cutoff, change, change)
    rows = shown[sample.period]
    part = study.likelihood if rows.all() else BaselineLogit(sample[rows], effects, cutoff)
    above = part.categories.above(cutoff)
    if np.isnan(above).any():
        return ShareChange(cutoff, change, change)
    slopes = np.eye(len(linear.names), effects.shape[1])[:, :, None] * above
    test = slope_test(part, slopes)
    change = replace(change, p_value=test.p_value)
    if not (study.timeline.ordered and test.df):
        return ShareChange(cutoff, change, change, test)
    (fit,) = part.fit([slopes])
    times = study.timeline.shown[change.periods[[0, -1]]]
    first, last = part.standardised(fit, effects[times])[0] @ above
    factor = 1 / linear.scale[0]
    logistic = _with_slope(change, estimate_of(part, fit), factor)
    change = _allowing_for_scatter(logistic, study, part, fit, above, factor)
    irregular = scatter_test(part, fit, above, _powers(study, 1)).p_value < _IRREGULAR
    return ShareChange(cutoff, change, logistic, test, (first, last), irregular)


def _whole_side(study: TrendStudy, low: Floats, high: Floats, cutoff: float) -> Flags:
    """The most results below the cut-off that no panel has truncated.

    That means leaving out the periods of a panel which ends early, or the dilutions past its end.
    """
    sample, best = study.sample, np.zeros(len(low), dtype=bool)
    ends = np.unique(low[np.isinf(high) & (low < cutoff)])
    for end in (cutoff, *ends[::-1]):
        side, truncating = high <= end, np.isinf(high) & (low < end)
        whole = sample.per_period(truncating) <= _MOST_TRUNCATED * sample.per_period(side)
        rows = side & whole[sample.period]
        resolved = rows.any() and low[rows].max() >= high[rows].min()
        if (resolved or end == cutoff) and sample.count @ rows > sample.count @ best:
            best = rows
    return best


def _shift(name: str, study: TrendStudy, rows: Flags) -> Change:
    """The change in a side's mean dilution, from an adjacent-category logit on that side alone."""
    change = Change(name, int(study.sample.count @ rows), np.zeros(0, dtype=np.intp))
    if not rows.any():
        return change
    linear = study.effects["t"]
    part = BaselineLogit(study.sample[rows], linear.columns, study.cutoff)
    telling = part.model.covers.sum(axis=1) < len(part.categories)
    change = replace(change, periods=np.flatnonzero(part.by_period @ telling))
    if len(change.periods) < 2:
        return change
    position = part.categories.position - part.categories.position.mean()
    slopes: Floats = np.eye(len(linear.names))[:, :, None] * position
    if study.timeline.ordered:
        (fit,) = part.fit([slopes])
        # In this model the mean moves by the slope times the variance.
        within = part.probabilities(fit)
        variance = within @ position**2 - (within @ position) ** 2
        weights = part.model.counts @ telling
        factor = float(np.average(variance, weights=weights) / linear.scale[0])
        change = _with_slope(change, estimate_of(part, fit), factor)
        if np.isinf(change.estimate):
            # Periods that barely overlap make the slope infinite, but not the distance moved.
            times = study.timeline.shown[change.periods[[0, -1]]]
            means = part.standardised(fit, part.effects[times])[0] @ position
            change = replace(
                change, estimate=np.diff(means)[0] / np.ptp(study.timeline.values[times])
            )
        elif change.p_value < LEVEL and study.timeline.kind == "calendar":
            change = replace(change, step_at=_step_at(study, part, change.periods, fit))
        change = _allowing_for_scatter(change, study, part, fit, position, factor)
    if np.isnan(change.p_value):
        change = replace(change, p_value=slope_test(part, slopes).p_value)
    return change


def _step_at(
    study: TrendStudy, part: BaselineLogit, periods: Integers, steady: LogitFit
) -> int | None:
    """A panel change where one step fits as well as the steady shift, and leaves none over.

    The likelihood allows for a panel's range, but a new panel may also read differently.
    """
    changes = [at for at in study.likelihood.new_panels if periods[0] < at <= periods[-1]]
    position = part.categories.position - part.categories.position.mean()
    both = np.eye(2)[:, :, None] * position
    best, best_loglik = None, steady.loglik - 1e-6
    for start in changes:
        effects = np.column_stack([study.timeline.period_of >= start, part.effects])
        stepped = BaselineLogit(part.sample, effects, study.cutoff)
        step, step_and_shift = stepped.fit([both[:1], both])
        left_over = chi_squared_tail(2 * (step_and_shift.loglik - step.loglik), 1) < LEVEL
        if step.loglik > best_loglik and not left_over:
            best, best_loglik = start, step.loglik
    return best


def _allowing_for_scatter(
    change: Change,
    study: TrendStudy,
    part: BaselineLogit,
    fit: LogitFit,
    score: Floats,
    factor: float,
) -> Change:
    """Outbreaks and batches move whole periods, and with many isolates would pass for a trend.

    Where the periods stray by more than chance, the slope's error follows their scatter. That is
    measured about a parabola, since a rise that levels off is no less a rise.
    """
    if study.timeline.kind != "calendar" or not np.isfinite(change.lower):
        return change
    scatter = scatter_test(part, fit, score, _powers(study, 2))
    if scatter.df < _FEWEST_SCATTER_DF or scatter.p_value >= LEVEL:
        return change
    estimate = Estimate.at(fit.parameters, fit.information)
    covariance = estimate.covariance * scatter.statistic / scatter.df
    wider = _with_slope(change, replace(estimate, covariance=covariance, df=scatter.df), factor)
    if wider.lower >= change.lower:  # as cluster errors can be
        return change
    return replace(
        wider, widened=True, scattered=change.p_value < LEVEL <= wider.p_value < _POSSIBLE
    )


def _powers(study: TrendStudy, degree: int) -> Floats:
    return np.vander(study.effects["t"].columns[study.timeline.shown, 0], degree + 1)


def _with_slope(change: Change, fitted: Estimate, factor: float) -> Change:
    slope = fitted.combine(np.eye(len(fitted.parameters))[-1:])
    if np.isnan(slope.se[0]):
        return replace(
            change, estimate=slope.estimate[0] if np.isinf(slope.estimate[0]) else np.nan
        )
    estimate, lower, upper = (factor * x[0] for x in (slope.estimate, slope.lower, slope.upper))
    return replace(change, estimate=estimate, lower=lower, upper=upper, p_value=slope.p_value[0])
