"""How much periods scatter, before a series is seen: by default, or as other drugs suggest.

    sd ~ 0.88 LogNormal(the part's median, 0.7) + 0.12 LogNormal(0.8, 0.6)

The constants were set so that real surveillance years in random order show a trend in about 5% of
runs. The trend benchmark measures that, and the power that is left.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from assaystat.core.arrays import Floats

WILD_TYPE, SHARE, TAIL = "wild type", "resistant share", "resistant tail"

type ScatterPriors = Mapping[str, Floats]
"""For each kind of part, the probability of each of SDS."""

SDS = np.geomspace(0.015, 6, 32)  # log odds
_MEDIANS = frozendict({WILD_TYPE: 0.15, SHARE: 0.4, TAIL: 0.4})
_SIGMA = 0.7
_ERRATIC, _ERRATIC_MEDIAN, _ERRATIC_SIGMA = 0.12, 0.8, 0.6  # as when labs or methods alternate
# One source's median may be a multiple of the usual one. A calm source says little about its one
# erratic drug, so the multiples reach further up than down.
_MULTIPLES = np.geomspace(0.7, 4, 11)
_MULTIPLE_SIGMA = 0.5
# Drugs tested on the same isolates share their outbreaks. At this cautious guess, any number of
# them counts for about three separate studies.
_CORRELATION = 0.3


def _log_normal(median: Floats | float, sigma: float) -> Floats:
    density = np.exp(-((np.log(SDS / np.asarray(median)[..., None]) / sigma) ** 2) / 2)
    return density / density.sum(axis=-1, keepdims=True)


def _prior(median: Floats | float) -> Floats:
    erratic = _log_normal(_ERRATIC_MEDIAN, _ERRATIC_SIGMA)
    return (1 - _ERRATIC) * _log_normal(median, _SIGMA) + _ERRATIC * erratic


USUAL_PRIORS: ScatterPriors = frozendict(
    {kind: _prior(median) for kind, median in _MEDIANS.items()}
)


def learned_priors(likelihoods: Sequence[Mapping[str, Floats]]) -> list[ScatterPriors]:
    """For each drug, the priors that the other drugs' likelihoods of the sd lead to.

    Their evidence is divided by the design effect 1 + (drugs - 1) x correlation. Otherwise a few
    years that happen to lie on a line for every drug would prove that nothing scatters.
    """
    learned = [dict(USUAL_PRIORS) for _ in likelihoods]
    for kind, median in _MEDIANS.items():
        informative = [at for at, each in enumerate(likelihoods) if kind in each]
        if len(informative) < 2:
            continue
        priors = _prior(median * _MULTIPLES)
        own = np.log([priors @ likelihoods[at][kind] for at in informative])
        others = (own.sum(axis=0) - own) / (1 + (len(informative) - 2) * _CORRELATION)
        log_weights = others - (np.log(_MULTIPLES) / _MULTIPLE_SIGMA) ** 2 / 2
        weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
        for at, prior in zip(informative, weights @ priors, strict=True):
            learned[at][kind] = prior / prior.sum()
    return [*learned]
