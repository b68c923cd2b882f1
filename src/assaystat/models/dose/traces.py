"""Curves, bands and residuals to draw, worked out for a block of tests at a time.

In a block a test costs a tenth of one alone, and a chart's cost does not grow with the batch.
"""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.dose.methods import METHODS
from assaystat.models.dose.series import Series
from assaystat.models.dose.study import DoseStudy

_BLOCK = 100
_THRESHOLDS = np.linspace(0, 1, 200) ** 2  # closer together among the low doses

type _Grids = Callable[[Series], Floats]


class CurveTraces:
    """For the tests that have a curve. `grids` gives their scaled doses [tests, points]."""

    def __init__(self, study: DoseStudy, grids: _Grids) -> None:
        self.study, self._grids = study, grids
        # Charts are drawn in the order of the tests, so only the latest block is kept.
        self._block = lru_cache(1)(self._block_at)

    def of(self, name: str, test: int) -> Floats:
        """The mean and its 95% limits [3, points], in the response's unit; NaN without a band."""
        block, place = self._find(test)
        return block.trace(name)[:, place] * self.study.series.response_unit[test]

    def residuals(self, name: str, test: int) -> Floats:
        """Pearson's, for each replicate."""
        block, place = self._find(test)
        return block.residuals(name)[block.study.series.rows_of(place)]

    def threshold_support(self, test: int) -> dict[str, tuple[Floats, Floats]]:
        """Scaled thresholds, and how well each agrees with the data against the best one."""
        block, place = self._find(test)
        study, curves = block.study, {}
        if "nec" in study.curves:
            curves["profile likelihood"] = (block.profile[0][place], block.profile[1][place])
        if "nec-bayes" in study.bayesian:
            for tests, posterior in study.posteriors("nec-bayes"):
                for at in np.flatnonzero(tests == place).tolist():
                    grid, density = posterior.location_density(at)
                    peak = density[grid > 1e-3 * study.series.lowest[place]].max()
                    curves["posterior"] = (grid, np.minimum(density / peak, 1))
        return curves

    def _find(self, test: int) -> tuple[_TracedBlock, int]:
        block, place = divmod(int(self.study.has_curve[:test].sum()), _BLOCK)
        return self._block(block), place

    def _block_at(self, block: int) -> _TracedBlock:
        study = self.study.part(np.flatnonzero(self.study.has_curve)[block * _BLOCK :][:_BLOCK])
        return _TracedBlock(study, self._grids(study.series))


class _TracedBlock:
    def __init__(self, study: DoseStudy, grids: Floats) -> None:
        self.study, self._grids = study, grids
        self.trace, self.residuals = cache(self._trace), cache(self._residuals)

    def _trace(self, name: str) -> Floats:
        """[3, tests, points]. The average's is its members', weighted as their ECx are."""
        study, grids, method = self.study, self._grids, METHODS[name]
        if method.posterior:
            found = np.empty((3, *grids.shape))
            for tests, posterior in study.posteriors(name):
                for at, test in enumerate(tests):
                    found[:, test] = posterior.curve(at, grids[test])
            return found
        if not method.fit:
            members = np.array([self.trace(member) for member in study.averaged])
            weights = study.weights(study.averaged)[:, None, :, None] * np.isfinite(members)
            with np.errstate(invalid="ignore"):
                return np.nansum(weights * members, axis=0) / weights.sum(axis=0)
        curve, band = study.curve(name), np.full((2, *grids.shape), np.nan)
        if method.averaged:
            band = curve.band(grids, study.fitted(name).spread)
        return np.array([curve.predict(grids), *band])

    def _residuals(self, name: str) -> Floats:
        series, fitted = self.study.series, self.study.fitted(name)
        scale = 1 if series.traits.quantal else np.sqrt(fitted.spread.dispersion[series.test])
        return series.residuals(fitted.mean) / scale

    @cached_property
    def profile(self) -> tuple[Floats, Floats]:
        study, fitted = self.study, self.study.fitted("nec")
        between = np.tile(_THRESHOLDS, (len(study.series), 1))
        grid = np.sort(np.hstack([between, study.assays.dose]), axis=1)
        drop = study.curve("nec").profile(grid) - fitted.curve.loglik[:, None]
        return grid, np.exp(np.minimum(drop, 0) / fitted.spread.dispersion[:, None])
