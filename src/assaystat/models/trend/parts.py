"""Which part moved: the wild type, the resistant share or the resistant tail.

The likelihood factors into these three, so each is fitted apart. One model for the whole scale
can pass a change in the share off as a shift in a part that the panels hid.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.trend.course import NextPeriod, PartCourse, UnusualPeriod, series_of
from assaystat.models.trend.off_panel import MUCH_CENSORED, censored_share
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.scatter_prior import SHARE, USUAL_PRIORS, WILD_TYPE, ScatterPriors
from assaystat.models.trend.sides import SECOND_PEAK, PartResults, fit_lines, part_results
from assaystat.models.trend.slope_tests import estimate_of, slope_test
from assaystat.models.trend.tilts import Tilts
from assaystat.numerics.inference import Test, log_odds
from assaystat.numerics.tails import LEVEL

# The level is shared by Bonferroni's rule. The tail and the splits are seldom the question.
_WEIGHTS = frozendict({WILD_TYPE: 0.45, SHARE: 0.45, SECOND_PEAK: 0.45})
_MINOR_WEIGHT = 0.1
_NEARLY_ALL_SHOWN = 0.9  # of a shift; a tenth is well within its interval


@dataclass(frozen=True, eq=False)
class Part:
    """A change for each unit of time: in log odds for a share, else in dilutions or mm less.

    With scatter, the limits and p-value allow for the other parts, and a step is spread over the
    part's periods. Without, they are plain 95% ones. NaN where there is none to give.
    """

    name: str
    kind: str  # WILD_TYPE, SHARE or TAIL
    cutoff: int
    n: int
    periods: Integers  # those whose results can show it
    tilts: Tilts | None = None
    estimate: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    p_value: float = np.nan
    span: float = np.nan  # the time from its first period to its last
    course: PartCourse | None = None  # only with scatter
    shown: float = 1.0  # the part of a shift that the recorded mean shows

    @property
    def moved(self) -> bool:
        return self.p_value < LEVEL

    @cached_property
    def recorded_only(self) -> bool:
        """Whether the change is just that of the recorded mean, and may be far from all of it."""
        if self.kind == SHARE or not self.tilts or not math.isfinite(self.estimate):
            return False
        return not self.tilts.bell_curve and censored_share(self.tilts.logit) >= MUCH_CENSORED

    @property
    def runs_off_panel(self) -> bool:
        """Whether its recorded mean moves clearly less than its true one."""
        return self.recorded_only or self.shown < _NEARLY_ALL_SHOWN

    @property
    def recorded(self) -> float:
        """The estimate for the results as they are recorded."""
        return self.estimate * self.shown

    @property
    def bounded(self) -> bool:
        """Whether it moved by at least `estimate`."""
        return self.moved and self.recorded_only

    @property
    def limits(self) -> tuple[float, float]:
        """`lower` and `upper`, but a bound has no limit on its far side."""
        if not self.bounded:
            return self.lower, self.upper
        return (self.lower, math.inf) if self.estimate > 0 else (-math.inf, self.upper)

    @property
    def step_at(self) -> int | None:
        """The first period after the step, if it moved in one. Its size is estimate x span."""
        return self.course.step_at if self.course else None

    @property
    def unusual(self) -> list[UnusualPeriod]:
        return self.course.unusual if self.course else []

    @property
    def latest(self) -> UnusualPeriod | None:
        return self.course.latest if self.course else None

    @property
    def next_period(self) -> NextPeriod | None:
        return self.course.next_period if self.course else None

    @cached_property
    def band(self) -> Floats | None:
        """The fitted share in every period and its 95% limits, as three rows.

        With scatter a side has one too, of its mean dilution.
        """
        if self.course:
            return self.course.band
        if not self.tilts or self.kind != SHARE:
            return None
        logit, fit, above = self.tilts.logit, self.tilts.line, self.tilts.score
        shares, gradients = logit.standardised(fit, logit.effects[logit.sample.timeline.shown])
        odds = log_odds(estimate_of(logit, fit), shares @ above, above @ gradients)
        return np.array(odds.as_shares())

    def fitted(self, periods: Integers) -> Floats:
        """The fitted values in these periods, or NaN if it has none."""
        if self.course:
            return self.course.fitted(periods)
        if not self.tilts or self.kind != SHARE:
            return np.full(len(periods), np.nan)
        logit, times = self.tilts.logit, self.tilts.logit.sample.timeline.shown[periods]
        shares = logit.shares(self.tilts.line, logit.effects[times]) @ self.tilts.score
        return shares.round(9)  # one that the fit drove to 0 or 1 is just that

    @cached_property
    def ends(self) -> Floats:
        """The fitted values in its first and last periods."""
        return self.fitted(self.periods[[0, -1]])

    @cached_property
    def score_test(self) -> Test:
        """For independent isolates. For a share it is Cochran and Armitage's, or Pearson's."""
        return slope_test(self.tilts.logit, self.tilts.slopes) if self.tilts else Test()

    @cached_property
    def independent(self) -> Part:
        """The same part with no allowance for scatter."""
        plain = Part(self.name, self.kind, self.cutoff, self.n, self.periods, self.tilts)
        return _independent(plain) if self.course else self


@dataclass(frozen=True)
class Parts:
    wild_type: Part
    share: Part
    tail: Part
    splits: list[Part]
    second_peak: Part | None = None  # its share of the isolates under the cut-off

    @property
    def changes(self) -> list[Part]:
        return [self.wild_type, self.share, self.tail, *self.shares[1:]]

    @property
    def shares(self) -> list[Part]:
        return [self.share, *self.splits, *filter(None, [self.second_peak])]

    def ceiling(self, part: Part) -> float:
        """A part is judged among the results up to this."""
        return self.share.cutoff if part is self.second_peak else np.inf

    @property
    def sides(self) -> dict[str, Part]:
        return {"susceptible": self.wild_type, "resistant": self.tail}

    @cached_property
    def p_value(self) -> float:
        """With scatter, the overall test of a lasting change."""
        return float(np.fmin.reduce([part.p_value for part in self.changes]))

    @cached_property
    def variation_p_value(self) -> float:
        """Of the test that the periods differ in no part by more than sampling explains."""
        p_values = [
            part.course.tilts.variation.p_value / part.course.weight
            for part in self.changes
            if part.course
        ]
        return float(np.minimum(np.fmin.reduce([np.nan, *p_values]), 1))

    @property
    def periods_differ(self) -> bool:
        return self.variation_p_value < LEVEL


def find_parts(sample: TrendSample, cutoff: int) -> Parts:
    """With the usual allowance for scatter, if the periods are dates."""
    results = part_results(sample, cutoff, ())
    fit_lines(results)
    return parts_of(results, USUAL_PRIORS if sample.timeline.kind == "calendar" else None)


def parts_of(results: Sequence[PartResults], scatter: ScatterPriors | None) -> Parts:
    parts = [Part(r.name, r.kind, r.cutoff, r.n, r.periods, r.tilts) for r in results]
    if scatter is None:
        parts = list(map(_independent, parts))
    else:
        parts = list(map(_scattered, parts, _courses(results, scatter), strict=True))
    second_peak = parts.pop() if parts[-1].name == SECOND_PEAK else None
    return Parts(parts[0], parts[1], parts[2], parts[3:], second_peak)


def sd_likelihoods(results: Sequence[PartResults]) -> dict[str, Floats]:
    """What a sample's parts say of the scatter, for `learned_priors`."""
    # Only the three main parts: a second peak is of the share's kind too.
    courses = _courses(results[:3], USUAL_PRIORS)
    return {course.kind: course.series.line.sd_likelihood for course in courses if course}


def _courses(results: Sequence[PartResults], priors: ScatterPriors) -> list[PartCourse | None]:
    found = [
        series_of(each.tilts, each.kind, priors[each.kind]) if each.tilts else None
        for each in results
    ]
    weights = [_WEIGHTS.get(each.name, _MINOR_WEIGHT) for each in results]
    total = sum(weight for weight, series in zip(weights, found, strict=True) if series)
    return [
        PartCourse(each.tilts, each.kind, each.origin, *series, weight / total)
        if each.tilts and series
        else None
        for each, series, weight in zip(results, found, weights, strict=True)
    ]


def _scattered(part: Part, course: PartCourse | None) -> Part:
    if course is None:
        return part
    span = float(np.ptp(course.series.time))
    part = replace(part, periods=course.periods, course=course)
    return _changed(
        part, (course.change / span).tolist(), course.p_value, span, *course.shift_per_tilt
    )


def _independent(part: Part) -> Part:
    if (tilts := part.tilts) is None:
        return part
    timeline = tilts.logit.sample.timeline
    if not timeline.ordered:
        return replace(part, p_value=part.score_test.p_value)
    times, slope = timeline.shown[part.periods[[0, -1]]], tilts.slope
    span = float(np.ptp(timeline.values[times]))
    # In the adjacent-category logit the mean moves by the slope times the variance.
    recorded = true = 1 if part.kind == SHARE else tilts.score_variance
    if part.kind == WILD_TYPE and tilts.bell_curve:
        recorded, true = tilts.line_shift_per_tilt
    change = [true / timeline.span * x[0] for x in (slope.estimate, slope.lower, slope.upper)]
    if np.isinf(change[0]) and part.kind != SHARE:
        # Periods that barely overlap make the slope infinite, but not the distance moved.
        means = tilts.logit.shares(tilts.line, tilts.logit.effects[times]) @ tilts.score
        change[0] = np.diff(means)[0] / span
    elif np.isnan(slope.se[0]) and np.isfinite(change[0]):
        change[0] = np.nan
    p_value = part.score_test.p_value if np.isnan(slope.p_value[0]) else slope.p_value[0]
    return _changed(part, change, p_value, span, recorded, true)


def _changed(
    part: Part, change: list[float], p_value: float, span: float, recorded: float, true: float
) -> Part:
    """`change` is the estimate and its limits. The last two are shifts for each unit of tilt."""
    (estimate, lower, upper), shown = change, 1.0
    if true > recorded > 0 and part.tilts and (bell := part.tilts.bell_curve):
        shown = recorded / true
        lower, upper = (bell.widened(estimate, limit, shown) for limit in (lower, upper))
    return replace(
        part, estimate=estimate, lower=lower, upper=upper, p_value=p_value, span=span, shown=shown
    )
