"""The answer of a trend analysis in plain words, its caveats, and the methods paragraph."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from assaystat.analyses.trend.panel_history import panel_changes
from assaystat.core.result import Note
from assaystat.core.wording import counted, listed, number, p_equals, percent
from assaystat.models.trend.parts import Change, Parts, ShareChange
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.tails import LEVEL

_FEW_CLUSTERS = 10
_FEW_ISOLATES = 10


def notes(study: TrendStudy, parts: Parts) -> Iterator[Note]:
    answer = [_verdict(study, parts), *(_share(study, s) for s in (parts.share, *parts.splits))]
    if len(study.timeline.labels) > 1:
        answer += [_shift(study, part) for part in (parts.wild_type, parts.tail) if part.n]
        answer += panel_changes(study)
    yield from (Note("answer", text) for text in answer)
    yield from (Note("warning", text) for text in _warnings(study, parts))
    yield from (Note("info", text) for text in _details(study))


def _verdict(study: TrendStudy, parts: Parts) -> str:
    timeline, p_value = study.timeline, study.overall.p_value
    first, last, isolates = timeline.labels[0], timeline.labels[-1], counted(study.n, "isolate")
    if len(timeline.labels) == 1:
        return f"No trend can be estimated: {timeline.column} is {first} for all {isolates}."
    if len(study.categories) == 1:
        return (
            f"No change can be seen: each of the {isolates} may be {study.labels[0]} "
            f"{study.scale.unit}."
        )
    if math.isnan(p_value):
        asked = any(candidate.terms for candidate in study.candidates)
        cause = "the data hold nothing that the models' slopes could be estimated from"
        return f"No change was tested: {cause if asked else 'the model has no slope'} ({isolates})."
    evidence = f"({isolates}; overall test, {p_equals(p_value)})"
    over = f"from {first} to {last}" if timeline.kind == "calendar" else f"with {timeline.column}"
    if p_value >= LEVEL and parts.irregular:
        return (
            f"The {study.scale.name}s show no steady change {over} {evidence}, but vary by "
            "more than chance."
        )
    if p_value >= LEVEL:
        return f"There is no clear change in the {study.scale.name}s {over} {evidence}."
    moved = [
        f"{'possibly ' if part.doubtful else ''}the {part.name}"
        for part in parts.changes
        if part.shows
    ]
    moved.sort(key=lambda words: words.startswith("possibly"))
    what = (
        f"What moved: {listed(moved)}." if moved else "No one part moved steadily in one direction."
    )
    return f"The {study.scale.name}s changed {over} {evidence}. {what}"


def _share(study: TrendStudy, share: ShareChange) -> str:
    sample, timeline, change = study.sample, study.timeline, share.change
    above = study.scale.beyond(share.cutoff)
    main = share.cutoff == study.cutoff
    subject = f"The resistant share ({above})" if main else f"The share {above}"
    resistant = sample.resistant(share.cutoff)
    undetermined = sample.undetermined(share.cutoff).sum()
    observed = percent(resistant.sum() / study.n)
    if undetermined:
        observed = f"between {observed} and {percent((resistant.sum() + undetermined) / study.n)}"
    elif resistant.sum() in (0, study.n):
        state = f"resistant ({above})" if main else above
        return f"{'Every' if resistant.any() else 'No'} isolate was {state}."
    if math.isnan(change.p_value):
        hidden = " The panels cannot show whether it changed." if undetermined else ""
        return f"{subject} was {observed}.{hidden}"

    size = ""
    if math.isfinite(change.lower):
        ratios = _ratios(change)
        size = f"odds \N{MULTIPLICATION SIGN}{ratios[0]} {timeline.step}, 95% interval "
        size += f"{ratios[1]} to {ratios[2]}; "
    evidence = f"({size}{p_equals(change.p_value)}).{_resting_on(study, change)}"
    shares = resistant / sample.per_period()

    def stated(value: float, period: int) -> str:
        where = "in" if timeline.kind == "calendar" else "at"
        return f"{percent(value)} {where} {timeline.labels[period]}"

    if share.irregular:
        ranked = sorted(change.periods, key=lambda period: shares[period])
        least, most = (stated(shares[period], period) for period in (ranked[0], ranked[-1]))
        evidence += f" Its course was uneven, with a low of {least} and a high of {most}."
    if not change.shows:
        return f"{subject} was {observed} overall, with no clear {_noun(study)} {evidence}"
    if not timeline.ordered:
        return f"{subject} {_hedged(study, change, 'differs', 'may differ')} {evidence}"
    rose = share.ends[1] > share.ends[0]
    verb = _hedged(
        study, change, *(("rose", "may have risen") if rose else ("fell", "may have fallen"))
    )
    if share.irregular:
        return f"{subject} {verb} on the whole {evidence}"
    ends = change.periods[[0, -1]]
    start, end = map(stated, share.ends if size else shares[ends], ends, strict=True)
    return f"{subject} {verb}{' along a trend' if size else ''} from {start} to {end} {evidence}"


def _shift(study: TrendStudy, part: Change) -> str:
    timeline = study.timeline
    subject = "The wild type" if part.name == "wild type" else "The resistant tail"
    if math.isnan(part.p_value):
        if len(part.periods) > 1:
            return f"{subject}'s shift cannot be told from the clusters or columns held fixed."
        if len(part.periods):
            resolved = timeline.describe(part.periods)
            return f"{subject} is resolved only in {resolved}: no shift can be told."
        return f"{subject} is not resolved by these results: no shift can be told."
    size = ""
    if math.isfinite(part.lower):
        limits = (-part.upper, -part.lower) if study.scale.zones else (part.lower, part.upper)
        size = f"95% interval {_signed(limits[0])} to {_signed(limits[1])}"
    if not part.shows:
        size = size and f"{size} {study.scale.steps} {timeline.step}; "
        text = f"{subject} shows no clear shift ({size}{p_equals(part.p_value)})."
    elif math.isnan(part.estimate):
        text = (
            f"{subject} {_hedged(study, part, 'differs', 'may differ')} ({p_equals(part.p_value)})."
        )
    else:
        verb = _hedged(study, part, "moved", "may have moved")
        ways = (" to larger zones", " to smaller zones") if study.scale.zones else (" down", " up")
        verb += ways[int(part.estimate > 0)]
        amount = f" by about {number(abs(part.estimate))} {study.scale.steps} {timeline.step}"
        text = f"{subject} {verb}{amount} ({size and size + '; '}{p_equals(part.p_value)})."
    text += _resting_on(study, part)
    if part.step_at:
        text += (
            f" One step at the panel change of {timeline.labels[part.step_at]} fits as well, so "
            "the new panel may simply read differently."
        )
    return text


def _resting_on(study: TrendStudy, part: Change) -> str:
    if len(part.periods) == len(study.timeline.labels) or study.timeline.kind == "number":
        return ""
    return f" This rests on {study.timeline.describe(part.periods)}, where results can show it."


def _warnings(study: TrendStudy, parts: Parts) -> Iterator[str]:
    sample, timeline, cutoff = study.sample, study.timeline, study.cutoff
    undetermined = sample.undetermined(cutoff)
    if undetermined.any():
        yield (
            "The cut-off lies inside the censored range of "
            f"{counted(undetermined.sum(), 'result')} "
            f"({timeline.describe(np.flatnonzero(undetermined))}). These are undetermined: they "
            "stay in the likelihood for every dilution that they cover, and are never counted as "
            "resistant."
        )
    varied = not study.scale.zones and study.likelihood.new_panels
    for side, part in parts.sides.items():
        if (
            varied
            and study.chosen.has_shape_slope(side)
            and 0 < len(part.periods) < len(timeline.labels)
        ):
            yield (
                f"The chosen model's {side} slope rests on {timeline.describe(part.periods)}, "
                "where a wider panel resolves that side. Elsewhere it can only mimic a change in "
                "the share."
            )
    if widened := [f"the {part.name}" for part in parts.changes if part.widened]:
        yield (
            f"For {listed(widened)}, the periods scatter about the trend by more than chance, so "
            "the answer's intervals and p-values were widened to match."
        )
    if parts.irregular and study.overall.p_value < LEVEL:
        yield (
            f"The results vary more than the chosen model explains (goodness of fit, "
            f"{p_equals(parts.fit.p_value)}), as when outbreaks, batches or labs differ. That "
            "model's own intervals, in the tables and charts, are then too narrow"
            + ("." if sample.cluster is None else " unless the clusters hold the cause.")
        )
    n = sample.per_period()
    thin = [at for at in (0, len(n) - 1) if n[at] < min(_FEW_ISOLATES, np.median(n) / 4)]
    if thin and timeline.ordered and study.overall.p_value < LEVEL:
        sizes = listed(f"{timeline.labels[at]} has {counted(n[at], 'isolate')}" for at in thin)
        yield f"{sizes}. So few at an end of the series can carry a trend alone."
    if not study.chosen.fit.converged:
        yield "The chosen model's fit did not converge, so its estimates are unreliable."
    if sample.cluster is not None and sample.cluster.max() + 1 < _FEW_CLUSTERS:
        yield f"With only {sample.cluster.max() + 1} clusters, intervals are wide and tests weak."


def _details(study: TrendStudy) -> Iterator[str]:
    timeline, chosen = study.timeline, study.chosen.candidate
    if len(study.candidates) > 1:
        criterion = study.criterion.upper()
        yield f"{criterion} chose '{chosen.name}' from {len(study.candidates)} candidate models."
    if timeline.kind != "levels" and timeline.span:
        start = timeline.labels[0] if timeline.kind == "calendar" else f"{timeline.values[0]:.12g}"
        yield (
            f"{'Time' if timeline.kind == 'calendar' else timeline.column} counts from {start}. "
            "The intercepts, and models such as '(x t, sign t2)/0', depend on that origin."
        )
    if study.categories.empty:
        labels = listed(study.scale.interval(*interval) for interval in study.categories.empty)
        yield (
            f"No isolate is known to lie at {labels} {study.scale.unit}: the fitted "
            "probability there is zero."
        )
    reference = study.likelihood.reference
    if study.categories.high[reference] != study.cutoff and len(study.categories) > 1:
        yield (
            "No result singles out the cut-off's own dilution, so intercepts and baseline odds are "
            f"against {study.labels[reference]} {study.scale.unit}."
        )


def methods(study: TrendStudy, adjust: Sequence[str], cluster: str | None) -> str:
    text = (
        "Results were analysed with the baseline-category logit of Aerts and colleagues (2022, "
        f"PLOS ONE 17: e0277866), with the cut-off of {study.scale.label(study.cutoff)} "
        f"{study.scale.unit} as the baseline. "
        "A censored result contributed the summed probability of the dilutions that it covers. "
        "Any change was tested by one score test of all the slopes that the candidate "
        "models use, which does not depend on the model chosen. "
    )
    if len(study.candidates) > 1:
        text += f"The model was chosen by {study.criterion.upper()}. "
    text += (
        "The resistant share was described by logistic regression, and shifts within the wild "
        "type and the resistant tail by an adjacent-category logit on each side alone. "
    )
    if study.timeline.kind == "calendar":
        text += (
            "Where six or more periods were overdispersed about a quadratic trend (Pearson's test "
            "at 5%), these three used quasi-likelihood errors with t limits. "
        )
    if adjust:
        text += f"Each category's intercept was allowed to vary with {listed(adjust)}. "
    if cluster:
        text += (
            f"Standard errors allow for clustering by {cluster} through the one-step jackknife "
            "with t limits, and score tests through Rao and Scott's correction. "
        )
    return text + "Intervals are 95% and p-values two-sided."


def _noun(study: TrendStudy) -> str:
    return "trend" if study.timeline.kind != "levels" else "difference"


def _hedged(study: TrendStudy, part: Change, sure: str, unsure: str) -> str:
    """One of three parts passes the 5% level by chance too often to be believed on its own."""
    return sure if study.overall.p_value < LEVEL and not part.doubtful else unsure


def _signed(value: float) -> str:
    return ("+" if value > 0 else "") + number(value)


def _ratios(change: Change) -> list[str]:
    """Log odds as odds ratios, with enough decimals to tell the limits apart."""
    decimals = min(8, max(2, -math.floor(math.log10((change.upper - change.lower) / 5))))
    ratios = np.exp(np.clip([change.estimate, change.lower, change.upper], -700, 700))
    return [f"{ratio:.{decimals}f}" if 0.1 < ratio < 10 else number(ratio) for ratio in ratios]
