"""The four usual models that take censored results at face value, for comparison only."""

from collections.abc import Iterator

import numpy as np

from assaystat.core.arrays import Floats, cross_tabulate
from assaystat.core.counts import Counts
from assaystat.models.categories import position
from assaystat.models.trend import proportional_odds
from assaystat.models.trend.baseline_logit import BaselineLogit, fit_all
from assaystat.models.trend.sample import TrendSample


def naive_models(sample: TrendSample, time: Floats) -> Iterator[tuple[str, float, int]]:
    """Name, log-likelihood and parameter count, with `time` the effect of each time value."""
    recorded, rank = np.unique(position(sample.low, sample.high), return_inverse=True)
    logits = len(recorded) - 1
    if not logits:
        return
    exact = Counts(rank - 1.0, rank + 0.0, sample.count)
    plain = TrendSample.of(exact, sample.timeline, sample.time)
    likelihood = BaselineLogit(plain, time[:, None], 0)
    models = [np.eye(logits + 1)[1:, None], np.linspace(0, 1, logits + 1)[None, None]]
    ((free, adjacent),) = fit_all([(likelihood, models, None)])
    counts = cross_tabulate(sample.time, rank, sample.count, (len(time), logits + 1))
    yield "naive intercepts", likelihood.unchanging.loglik, logits
    yield "naive baseline", free.loglik, 2 * logits
    yield "naive proportional odds", float(proportional_odds.fit(time, counts).loglik), logits + 1
    yield "naive adjacent", adjacent.loglik, logits + 1
