"""The tables of a trend analysis."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from assaystat.analyses.columns import from_rows
from assaystat.analyses.trend import coefficients, fitted
from assaystat.analyses.trend.naive import naive_models
from assaystat.analyses.trend.panel_history import limit_words
from assaystat.analyses.trend.parts import Parts
from assaystat.analyses.trend.read import Adjustment
from assaystat.analyses.trend.study import Model, Study
from assaystat.core.result import Table
from assaystat.models.categories import straddles
from assaystat.numerics.inference import Test


def tables(study: Study, parts: Parts, adjustments: Sequence[Adjustment]) -> tuple[Table, ...]:
    return (
        Table(
            "summary",
            "Summary",
            partial(_summary, study),
            "The p-value is the overall test of any change, not the chosen model's own.",
            main=True,
        ),
        Table(
            "parts",
            "What moved",
            partial(_parts, study, parts),
            "Each part is fitted on its own, with 95% limits.",
            main=True,
        ),
        Table(
            "estimates",
            "Estimates of the chosen model",
            partial(coefficients.estimates, study, adjustments),
            "Log odds against the baseline category, with 95% limits and two-sided p-values that "
            "do not allow for the choice of model.",
            main=True,
        ),
        Table(
            "models",
            "Models compared",
            partial(_models, study, parts),
            "Lower AIC and BIC are better. Naive models ignore the signs and are never chosen.",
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
            partial(_share_tests, study, parts),
            "These cannot see a drift on either side of the cut-off.",
        ),
        Table(
            "odds_ratios",
            "Odds ratios of the chosen model",
            partial(coefficients.odds_ratios, study),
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
            partial(_goodness_of_fit, parts.fit),
            "A small p-value means that the periods differ in ways that the chosen model misses.",
        ),
    )


def _summary(study: Study) -> dict[str, Any]:
    sample, cutoff = study.sample, study.settings.cutoff
    return {
        "n": [int(study.n)],
        "model": [study.chosen.candidate.name],
        "p_value": [study.overall.p_value],
        "undetermined": [int(sample.count[straddles(sample.low, sample.high, cutoff)].sum())],
        "resistant": [int(sample.count[sample.low >= cutoff].sum())],
        "ecoff": [study.scale.cutoff(cutoff)],
        "periods": [len(study.timeline.labels)],
    }


def _parts(study: Study, parts: Parts) -> dict[str, Any]:
    step = f" {study.timeline.step}" if study.timeline.ordered and study.timeline.span else ""
    steps = "mm less" if study.scale.zones else "dilutions"
    units = [steps, "log odds", steps, *["log odds"] * len(parts.splits)]
    rows = [
        (part.name, part.n, part.estimate, part.lower, part.upper, part.p_value, unit + step)
        for part, unit in zip(parts.changes, units, strict=True)
    ]
    return from_rows("part n change lower upper p_value unit", rows)


def _models(study: Study, parts: Parts) -> dict[str, Any]:
    def role(model: Model) -> str:
        if model is study.chosen:
            return "chosen"
        if model.candidate not in study.candidates:
            return "reference"
        return "candidate" if model.identified else "not estimable"

    def caveat(model: Model) -> str:
        sides = {"susceptible": parts.wild_type, "resistant": parts.tail}
        return "; ".join(
            f"its {side} slope rests on {study.timeline.describe(part.periods)}"
            for side, part in sides.items()
            if 0 < len(part.periods) < len(study.timeline.labels)
            and model.identified
            and model.bends(side)
        )

    rows = [
        (m.candidate.name, m.fit.loglik, m.parameters, role(m), caveat(m)) for m in study.ranked
    ]
    if study.timeline.ordered and study.timeline.span:
        naive = naive_models(study.sample, study.effects["t"].columns[:, 0])
        rows += [(*row, "naive comparison", "") for row in naive]
    columns = from_rows("model loglik parameters role note", rows)
    deviance, parameters = -2 * np.array(columns["loglik"]) + 0.0, np.array(columns["parameters"])
    return {
        "model": columns["model"],
        "minus2_loglik": deviance,
        "parameters": parameters,
        "aic": deviance + 2 * parameters,
        "bic": deviance + np.log(study.n) * parameters,
        "role": columns["role"],
        "note": columns["note"],
    }


def _share(study: Study) -> dict[str, Any]:
    share = fitted.resistant_share(study)
    return {
        "period": study.timeline.labels,
        "n": share.n.astype(int),
        "resistant": share.resistant.astype(int),
        "undetermined": share.undetermined.astype(int),
        "share_at_least": share.resistant / share.n,
        "share_at_most": (share.resistant + share.undetermined) / share.n,
        "fitted": share.fitted,
        "lower": share.lower,
        "upper": share.upper,
    }


def _share_tests(study: Study, parts: Parts) -> dict[str, Any]:
    share, test = parts.share.logistic, parts.share.test
    with np.errstate(over="ignore"):
        odds = np.exp([share.estimate, share.lower, share.upper]).tolist()
    wald = share.p_value if np.isfinite(share.estimate) else np.nan
    name = "Cochran-Armitage" if study.timeline.ordered else "Pearson"
    rows = [
        ("logistic", *odds, np.nan, wald),
        (name, np.nan, np.nan, np.nan, test.statistic, test.p_value),
    ]
    return from_rows("test odds_ratio lower upper chi_squared p_value", rows)


def _panels(study: Study) -> dict[str, Any]:
    lowest, highest = study.likelihood.limits[:: -1 if study.scale.zones else 1]
    return {
        "period": study.timeline.labels,
        "n": study.sample.per_period().astype(int),
        "lowest": limit_words(lowest, "less", study.scale),
        "highest": limit_words(highest, "more", study.scale),
    }


def _fitted(study: Study) -> dict[str, Any]:
    likelihood, categories = study.likelihood, study.categories
    expected = likelihood.period_totals(likelihood.probabilities(study.chosen.fit))
    intervals = [*zip(categories.low, categories.high, strict=True), *categories.empty]
    order = np.argsort([high for _, high in intervals])
    expected = np.pad(expected, ((0, 0), (0, len(categories.empty))))[:, order]
    return {
        "period": [label for label in study.timeline.labels for _ in order],
        "mic": [study.scale.interval(*intervals[at]) for at in order] * len(expected),
        "probability": (expected / expected.sum(axis=1, keepdims=True)).ravel(),
        "expected": expected.ravel(),
    }


def _counts(study: Study) -> dict[str, Any]:
    counts = fitted.reported(study)
    period, result = np.nonzero(counts.observed + counts.expected > 0)
    labels = list(map(study.scale.interval, counts.low, counts.high, strict=True))
    return {
        "period": [study.timeline.labels[at] for at in period],
        "mic": [labels[at] for at in result],
        "observed": counts.observed[period, result].astype(int),
        "expected": counts.expected[period, result],
    }


def _goodness_of_fit(test: Test) -> dict[str, Any]:
    return from_rows(
        "test chi_squared df p_value", [("Pearson", test.statistic, test.df, test.p_value)]
    )
