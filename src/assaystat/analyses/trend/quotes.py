"""The numbers that a trend's answer quotes, in words."""

import math

import numpy as np

from assaystat.core.arrays import Integers
from assaystat.core.scale import Scale
from assaystat.core.wording import number, percent
from assaystat.models.trend.parts import Part
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.scatter_prior import SHARE
from assaystat.models.trend.study import TrendStudy

ENOUGH_TO_QUOTE = 20  # with fewer isolates, one of them moves a share by over five points


def among(study: TrendStudy, part: Part) -> TrendSample:
    """The isolates that a part is a share of."""
    return study.sample[study.sample.high <= study.parts.ceiling(part)]


def subject(study: TrendStudy, part: Part) -> str:
    if part is study.parts.second_peak:
        return "the share in a second peak under the cut-off"
    cutoff = f" ({study.scale.beyond(part.cutoff)})" * (part.name == SHARE)
    return f"the {part.name}{cutoff}"


def period_noun(study: TrendStudy) -> str:
    timeline = study.timeline
    return "year" if timeline.kind == "calendar" and not (timeline.values % 1).any() else "period"


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def end_runs(study: TrendStudy, part: Part) -> tuple[Integers, Integers]:
    """The periods that stand for the start and the end of a part's course.

    They are all those on each side of a step, or else enough at each end to be quoted.
    """
    periods, n = part.periods, study.sample.per_period()
    if part.step_at is not None:
        return periods[periods < part.step_at], periods[periods >= part.step_at]
    first, last = (
        run[: min(int(np.searchsorted(n[run].cumsum(), ENOUGH_TO_QUOTE)) + 1, len(run) // 2)]
        for run in (periods, periods[::-1])
    )
    return first, last[::-1]


def isolates_in(study: TrendStudy, run: Integers) -> float:
    return float(study.sample.per_period()[run].sum())


def when(study: TrendStudy, run: Integers) -> str:
    timeline = study.timeline
    labels = dict.fromkeys(timeline.labels[at] for at in run[[0, -1]])
    return ("in " if timeline.kind == "calendar" else "at ") + "\N{EN DASH}".join(labels)


def observed_share(study: TrendStudy, part: Part, run: Integers) -> str:
    sample = among(study, part)
    n, resistant = sample.per_period()[run].sum(), sample.resistant(part.cutoff)[run].sum()
    if n < ENOUGH_TO_QUOTE:
        return f"{resistant:,.0f} of {n:,.0f} {when(study, run)}"
    most = resistant + sample.undetermined(part.cutoff)[run].sum()
    shares = "\N{EN DASH}".join(dict.fromkeys(percent(each / n) for each in (resistant, most)))
    return f"{shares} {when(study, run)} (n = {n:,.0f})"


def extreme_shares(study: TrendStudy, part: Part) -> list[str]:
    """The lowest and highest observed share, if two periods are large enough to quote."""
    sample = among(study, part)
    n = sample.per_period()
    large = part.periods[n[part.periods] >= ENOUGH_TO_QUOTE]
    ranked = large[np.argsort(sample.resistant(part.cutoff)[large] / n[large])]
    return [observed_share(study, part, ranked[[at]]) for at in (0, -1) if len(large) > 1]


def fitted_ends(study: TrendStudy, part: Part) -> str:
    """' from about 2% in 2010 to 5% in 2019', or nothing if the ends are too thin to quote."""
    runs, n = end_runs(study, part), study.sample.per_period()
    if min(isolates_in(study, run) for run in runs) < ENOUGH_TO_QUOTE:
        return ""
    single = all(len(run) == 1 for run in runs)
    fitted = np.split(part.ends if single else part.fitted(np.concatenate(runs)), [len(runs[0])])
    shares = [np.average(own, weights=n[run]) for own, run in zip(fitted, runs, strict=True)]
    if not np.isfinite(shares).all():
        return ""
    first, last = (
        percent(share) + f" {when(study, run)}" * (part.step_at is None)
        for share, run in zip(shares, runs, strict=True)
    )
    return f" from about {first} to {last}"


def way(scale: Scale, part: Part, change: float) -> str:
    if scale.zones and part.kind != SHARE:
        return "to smaller zones" if change > 0 else "to larger zones"
    return "up" if change > 0 else "down"


def signed(value: float) -> str:
    return ("+" if value > 0 else "") + number(value)


def odds_ratios(*logs: float) -> list[str]:
    """An estimate and its limits, with enough decimals to tell the limits apart."""
    decimals = min(8, max(2, -math.floor(math.log10((logs[2] - logs[1]) / 5))))
    ratios = np.exp(np.clip(logs, -700, 700))
    return [f"{ratio:.{decimals}f}" if 0.1 < ratio < 10 else number(ratio) for ratio in ratios]
