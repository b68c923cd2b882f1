"""Several distributions of the species' sensitivities, averaged as a mixture:

    F(x) = sum of weight * F_model(x),    weight ~ exp(-AICc / 2),    F(HCp) = p / 100

Chemicals with the same number of species are one batch.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
lazy from scipy.special import expit, logit

from assaystat.core.arrays import Floats
from assaystat.models.distributions import LARGEST_EXTREME, LOGISTIC, NORMAL, SMALLEST_EXTREME
from assaystat.models.ssd.families import GammaFamily, LocationScale, SpeciesFamily, typical
from assaystat.models.ssd.limits import DRAWS, tail_limits, weighted_draws
from assaystat.models.ssd.mixture import LogNormalMixture
from assaystat.numerics.chunks import chunks
from assaystat.numerics.criteria import aicc, akaike_weights
from assaystat.numerics.newton import Optimum
from assaystat.numerics.roots import bisect

FAMILIES: Mapping[str, SpeciesFamily] = frozendict(
    {
        "gamma": GammaFamily(),
        "log-gumbel": LocationScale(LARGEST_EXTREME),
        "log-logistic": LocationScale(LOGISTIC),
        "log-normal": LocationScale(NORMAL),
        "log-normal-mixture": LogNormalMixture(),
        "weibull": LocationScale(SMALLEST_EXTREME),
    }
)
_KNOTS = 17  # puts the bands of the CCME chemicals within 0.01 of their exact limits


class SensitivityFit:
    """`edges` [2, chemical, species] bound each log concentration, and meet where it is exact.

    `loglik`, `aicc` and `weights` are [model, chemical]. Figures are [3, model, chemical]: the
    estimate and its limits, with the average as the first model, and NaN for one without an AICc.
    """

    def __init__(
        self, edges: Floats, models: Sequence[str] = tuple(FAMILIES), best: Sequence[Optimum] = ()
    ) -> None:
        self.models, self._families = models, [FAMILIES[name] for name in models]
        # Centred, the arithmetic is the same in every unit.
        self._centre = typical(edges).mean(axis=1)
        self._edges = edges - self._centre[:, None]
        self._best = best or [family.fit(self._edges) for family in self._families]
        to_concentrations = np.where(edges[0] == edges[1], edges[0], 0).sum(axis=1)
        self.loglik = np.array([best.loglik for best in self._best]) - to_concentrations
        self.sizes = np.array([family.size for family in self._families])
        self.aicc: Floats = aicc(self.loglik, self.sizes[:, None], edges.shape[2])
        self.weights = akaike_weights(self.aicc)

    def optima(self, chemical: int) -> list[Optimum]:
        """As `best`, they spare fitting that chemical again."""
        return [best[np.array([chemical])] for best in self._best]

    def hazardous(self, share: float) -> Floats:
        """The concentration that affects this share of species."""
        own = np.array([f.quantile(best, share)[:, 0] for f, best in self._estimates()])
        average = bisect(
            lambda at: (self.weights * self._shares(at)).sum(axis=0) < share,
            own.min(axis=0),
            own.max(axis=0),
            halvings=36,
        )
        drawn = [family.quantile(draws, share) for family, draws, _ in self._draws]
        with np.errstate(over="ignore"):
            return np.exp(self._figures(average, own, np.array(drawn)) + self._centre)

    def affected(self, concentration: float) -> Floats:
        """The share of species that this concentration affects."""
        at = np.log(concentration) - self._centre
        with np.errstate(over="ignore"):
            own = self._shares(at)
            drawn = [family.cdf(draws, at[:, None]) for family, draws, _ in self._draws]
        return self._figures((self.weights * own).sum(axis=0), own, np.array(drawn))

    def band(self, concentrations: Floats) -> Floats:
        """`affected` [3, concentration] for the average of a single chemical, to be drawn.

        The limits cost a pass over all the draws, so most are interpolated on the logit scale.
        """
        at = np.log(concentrations) - self._centre
        with np.errstate(over="ignore"):
            curve = self.weights[:, 0] @ self._shares(at)
            along = curve + np.linspace(0, 1, len(at))  # so that knots crowd where it is steep
            knots = np.interp(np.linspace(along[0], along[-1], _KNOTS), along, at)
            drawn = np.hstack([f.cdf(draws, knots[:, None]) for f, draws, _ in self._draws])
        weights = np.array([weights[0] for *_, weights in self._draws]) * self.weights
        limits = tail_limits(drawn, weights.reshape(1, -1)).clip(1e-9, 1 - 1e-9)
        between = [np.interp(at, knots, each) for each in logit(limits)]
        return np.array([curve, *expit(between)])

    def _estimates(self) -> Iterator[tuple[SpeciesFamily, Floats]]:
        return zip(self._families, (best.parameters[:, None] for best in self._best), strict=True)

    def _shares(self, at: Floats) -> Floats:
        return np.array([f.cdf(best, at[:, None])[:, 0] for f, best in self._estimates()])

    @cached_property
    def _draws(self) -> list[tuple[SpeciesFamily, Floats, Floats]]:
        pairs = zip(self._families, self._best, strict=True)
        return [(family, *weighted_draws(family, best, self._edges)) for family, best in pairs]

    def _figures(self, average: Floats, own: Floats, drawn: Floats) -> Floats:
        weights = np.array([weights for *_, weights in self._draws])
        pooled = tail_limits(np.hstack([*drawn]), np.hstack([*weights * self.weights[..., None]]))
        each = np.where(np.isnan(self.aicc), np.nan, [own, *tail_limits(drawn, weights)])
        return np.concatenate([np.array([average, *pooled])[:, None], each], axis=1)


def fit_in_batches(
    chemicals: Sequence[Floats], models: Sequence[str] = tuple(FAMILIES)
) -> Iterator[tuple[list[int], SensitivityFit]]:
    """From each chemical's edges [2, species], the places of a batch's chemicals and their fit."""
    sizes = np.array([edges.shape[1] for edges in chemicals])
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size).tolist()
        for part in chunks(len(alike), size * DRAWS):
            edges = np.stack([chemicals[at] for at in alike[part]], axis=1)
            yield alike[part], SensitivityFit(edges, models)
