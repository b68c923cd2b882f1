"""The tables of a trend analysis."""

import math
from collections.abc import Mapping
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np

from assaystat.analyses.columns import estimate_columns, from_rows, ratio_columns
from assaystat.analyses.trend.events import events_table, next_period_table
from assaystat.analyses.trend.mix import MixStory
from assaystat.analyses.trend.panel_history import limit_words
from assaystat.core.result import Table
from assaystat.models.trend import coefficients, fitted
from assaystat.models.trend.candidate_fits import FittedCandidate
from assaystat.models.trend.finding import MIXED, finding_of
from assaystat.models.trend.parts import Part
from assaystat.models.trend.scatter_prior import SHARE
from assaystat.models.trend.study import TrendStudy

_OF_CALLS = ("summary", "parts", "events", "next_period", "share", "share_tests")


def tables_of(
    study: TrendStudy, adjustments: Mapping[str, float], mix: MixStory | None = None
) -> tuple[Table, ...]:
    tables = (
        Table(
            "summary",
            "Summary",
            partial(_summary, study, mix),
            "The p-value is the overall test of a lasting change, not the chosen model's own.",
            main=True,
        ),
        Table(
            "parts",
            "What moved",
            partial(_parts, study),
            "Each part is fitted on its own, with 95% limits."
            + " Limits and p-values allow for scatter and for the other parts. A step is spread "
            "over the part's years." * study.scatters,
            main=True,
        ),
        Table(
            "estimates",
            "Estimates of the chosen model (a slope does not say which part moved)",
            partial(_estimates, study, adjustments),
            "Each dilution's log odds against the one at the cut-off, so a rising share alone can "
            "make both slopes significant. The 95% limits and two-sided p-values do not allow for "
            "the choice of model.",
            main=study.named_models or study.scatter is None,
        ),
        Table(
            "events",
            "Events",
            partial(events_table, study, mix.events if mix else ()),
            "A step is dated by the first period after it. The p-values allow for the search.",
        ),
        Table(
            "next_period",
            "What to expect in the next period",
            partial(next_period_table, study),
            "The 95% range among n isolates. A part carries on its change only if one was found.",
        ),
        Table(
            "models",
            "Models compared",
            partial(_models, study),
            "Lower is better. The last criterion is the one that chose, and it alone allows for "
            "any scatter. Naive models ignore the signs and are never chosen.",
        ),
        Table(
            "share",
            "Resistant share",
            partial(_share, study),
            "Undetermined results make the observed share a range. The fit has 95% limits.",
        ),
        Table(
            "share_tests",
            "Tests of the resistant share alone",
            partial(_share_tests, study),
            "For comparison. These ignore the scatter between periods"
            + (
                "."
                if study.scale.calls
                else ", and cannot see a drift on either side of the cut-off."
            ),
        ),
        Table(
            "odds_ratios",
            "Odds ratios of the chosen model",
            partial(_odds_ratios, study),
            "The factor by which the odds of one MIC against another change, with 95% limits.",
        ),
        Table(
            "panels", "Panels", partial(_panels, study), f"The range tested, in {study.scale.unit}."
        ),
        Table(
            "fitted",
            "Fitted distribution",
            partial(_fitted, study),
            "What the widest panel would have shown in each period.",
        ),
        Table(
            "counts",
            "Observed and expected results",
            partial(_counts, study),
            "The fit, censored again by each period's panels.",
        ),
        Table(
            "goodness_of_fit",
            "Goodness of fit",
            partial(_goodness_of_fit, study),
            "A small p-value means that the periods differ in ways that the chosen model misses.",
        ),
    )
    return tuple(each for each in tables if each.name in _OF_CALLS or not study.scale.calls)


def finding(study: TrendStudy, mix: MixStory | None) -> str:
    return MIXED if mix and mix.leads else finding_of(study)


def _summary(study: TrendStudy, mix: MixStory | None) -> dict[str, Any]:
    sample, cutoff = study.sample, study.cutoff
    return {
        "n": [round(study.n)],
        "model": [None if study.scale.calls else study.chosen.candidate.name],
        "p_value": [study.p_value],
        "finding": [finding(study, mix)],
        "undetermined": [round(sample.undetermined(cutoff).sum())],
        "resistant": [round(sample.resistant(cutoff).sum())],
        "ecoff": [study.scale.cutoff(cutoff)],
        "periods": [len(study.timeline.labels)],
    }


def _parts(study: TrendStudy) -> dict[str, Any]:
    step = f" {study.timeline.step}" if study.timeline.ordered and study.timeline.span else ""
    steps = "mm less" if study.scale.zones else "dilutions"

    def row(part: Part) -> tuple[Any, ...]:
        unit = ("log odds" if part.kind == SHARE else steps) + step
        unit += ", within the panel" * (part.recorded_only and not part.bounded)
        relation = (">=" if part.estimate > 0 else "<=") if part.bounded else "="
        known = relation if math.isfinite(part.estimate) else None
        return part.name, part.n, part.estimate, *part.limits, part.p_value, unit, known

    parts = [study.parts.share] if study.scale.calls else study.parts.changes
    return from_rows("part n change lower upper p_value unit relation", list(map(row, parts)))


def _estimates(study: TrendStudy, adjustments: Mapping[str, float]) -> dict[str, Any]:
    terms, intervals, _ = coefficients.estimates(study, adjustments)
    return {"term": terms, **estimate_columns(intervals)}


def _odds_ratios(study: TrendStudy) -> dict[str, Any]:
    rows, logs = coefficients.log_odds_ratios(study)
    return {**from_rows("kind mic against per", rows), **ratio_columns("odds_ratio", logs)}


def _models(study: TrendStudy) -> dict[str, Any]:
    def role(model: FittedCandidate) -> str:
        if model.candidate == study.chosen.candidate:
            return "chosen"
        if model.candidate not in study.candidates:
            return "reference"
        return "candidate" if model.identified else "not estimable"

    def caveat(model: FittedCandidate) -> str:
        return "; ".join(
            f"its {side} slope rests on {study.timeline.describe(part.periods)}"
            for side, part in study.parts.sides.items()
            if 0 < len(part.periods) < len(study.timeline.labels)
            and model.identified
            and model.has_shape_slope(side)
        )

    plain = {model.candidate.name: model.fit.loglik for model in study.models}
    rows = [
        (
            m.candidate.name,
            plain[m.candidate.name],
            m.parameters,
            study.choosing_criterion(m),
            role(m),
            caveat(m),
        )
        for m in study.ranked
    ]
    rows += [(*row, np.nan, "naive comparison", "") for row in study.naive]
    columns = from_rows("model loglik parameters criterion role note", rows)
    loglik, parameters = np.array(columns["loglik"]), np.array(columns["parameters"])
    return {
        "model": columns["model"],
        "minus2_loglik": -2 * loglik + 0.0,
        "parameters": parameters,
        **study.criteria(loglik, parameters),
        "criterion": columns["criterion"],
        "role": columns["role"],
        "note": columns["note"],
    }


def _share(study: TrendStudy) -> dict[str, Any]:
    sample, n = study.sample, study.sample.per_period()
    resistant, undetermined = sample.resistant(study.cutoff), sample.undetermined(study.cutoff)
    return {
        "period": study.timeline.labels,
        "n": n.round().astype(int),
        "resistant": resistant.round().astype(int),
        "undetermined": undetermined.round().astype(int),
        "share_at_least": resistant / n,
        "share_at_most": (resistant + undetermined) / n,
        **dict(zip(("fitted", "lower", "upper"), fitted.resistant_share(study), strict=True)),
    }


def _share_tests(study: TrendStudy) -> dict[str, Any]:
    share, test = study.parts.share.independent, study.parts.share.score_test
    with np.errstate(over="ignore"):
        odds = np.exp([share.estimate, share.lower, share.upper]).tolist()
    wald = share.p_value if np.isfinite(share.estimate) else np.nan
    name = "Cochran-Armitage" if study.timeline.ordered else "Pearson"
    rows = [
        ("logistic", *odds, np.nan, wald),
        (name, np.nan, np.nan, np.nan, test.statistic, test.p_value),
    ]
    return from_rows("test odds_ratio lower upper chi_squared p_value", rows)


def _panels(study: TrendStudy) -> dict[str, Any]:
    lowest, highest = study.likelihood.limits[:: -1 if study.scale.zones else 1]
    return {
        "period": study.timeline.labels,
        "n": study.sample.per_period().round().astype(int),
        "lowest": limit_words(lowest, "less", study.scale),
        "highest": limit_words(highest, "more", study.scale),
    }


def _fitted(study: TrendStudy) -> dict[str, Any]:
    labels, expected = fitted.with_empty_dilutions(
        study, study.likelihood.expected(study.chosen.fit)
    )
    return {
        "period": [period for period in study.timeline.labels for _ in labels],
        "mic": labels * len(expected),
        "probability": (expected / expected.sum(axis=1, keepdims=True)).ravel(),
        "expected": expected.ravel(),
    }


def _counts(study: TrendStudy) -> dict[str, Any]:
    counts = fitted.reported(study)
    period, result = np.nonzero(counts.observed + counts.expected > 0)
    labels = list(map(study.scale.interval, counts.low, counts.high, strict=True))
    return {
        "period": [study.timeline.labels[at] for at in period],
        "mic": [labels[at] for at in result],
        "observed": counts.observed[period, result].round().astype(int),
        "expected": counts.expected[period, result],
    }


def _goodness_of_fit(study: TrendStudy) -> dict[str, Any]:
    row = ("Pearson", *astuple(fitted.goodness_of_fit(study)))
    return from_rows("test chi_squared df p_value", [row])
