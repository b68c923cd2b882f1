"""The four usual models that take censored results at face value, for comparison only."""

from collections.abc import Iterator, Sequence

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.models.categories import position
from assaystat.models.trend import proportional_odds
from assaystat.models.trend.baseline_logit import BaselineLogit, fit_all
from assaystat.models.trend.sample import TrendSample

type NaiveModel = tuple[str, float, int]
"""Name, log-likelihood and parameter count."""


def naive_models(samples: Sequence[TrendSample]) -> Iterator[list[NaiveModel]]:
    """Each sample's. It has none without an order in time, or with only one recorded value."""
    logits = [_as_recorded(sample) for sample in samples]
    fitted = list(filter(None, logits))
    fits = fit_all([(logit, _slopes(len(logit.categories)), None) for logit in fitted])
    tables = [(logit.model.features[:, 1], logit.model.counts) for logit in fitted]
    ordinal = iter(proportional_odds.logliks(tables).tolist())
    for logit in logits:
        if not logit:
            yield []
            continue
        free, adjacent = next(fits)
        yield [
            ("naive intercepts", logit.unchanging.loglik, logit.nuisance),
            ("naive baseline", free.loglik, 2 * logit.nuisance),
            ("naive proportional odds", next(ordinal), logit.nuisance + 1),
            ("naive adjacent", adjacent.loglik, logit.nuisance + 1),
        ]


def _as_recorded(sample: TrendSample) -> BaselineLogit | None:
    timeline = sample.timeline
    recorded, rank = np.unique(position(sample.low, sample.high), return_inverse=True)
    if len(recorded) < 2 or not (timeline.ordered and timeline.span):
        return None
    exact = TrendSample.of(Counts(rank - 1.0, rank + 0.0, sample.count), timeline, sample.time)
    return BaselineLogit(exact, timeline.linear, 0)


def _slopes(categories: int) -> list[Floats]:
    return [np.eye(categories)[1:, None], np.linspace(0, 1, categories)[None, None]]
