"""Curves, bands and residuals to draw, worked out for a block of tests at a time.

In a block a test costs a tenth of one alone, and a chart's cost does not grow with the batch.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.dose.fitted import FittedCurve
from assaystat.models.dose.methods import METHODS
from assaystat.models.dose.series import Series
from assaystat.models.dose.study import DoseStudy

_BLOCK = 300  # as many as a page draws, so that a smaller batch is not fitted again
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
        series = self.study.series
        trace = series.turned(block.trace(name)[:, place] * series.response_unit[test], test)
        return np.vstack([trace[0], trace[1:][:: series.sign]])

    def names(self, test: int) -> list[str]:
        """The curves that were asked for, and the rivals that have weight in this test."""
        study = self.study
        joined = [name for name, weights in study.curve_weights.items() if weights[test]]
        return list(dict.fromkeys([*study.curves, *joined, *study.bayesian]))

    def residuals(self, name: str, test: int) -> Floats:
        """Pearson's, for each replicate."""
        block, place = self._find(test)
        series = block.study.series
        return series.sign * block.residuals(name)[series.rows_of(place)]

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
            weights = {each: own for each, own in study.curve_weights.items() if own.any()}
            return _weighted(list(map(self.trace, weights)), np.array([*weights.values()]))
        if name in study.curves:
            return _traced(name, study.fitted(name), grids)
        [rival] = (each for each in study.rivals.weighted.values() if each.name == name)
        found = np.full((3, *grids.shape), np.nan)
        found[:, rival.tests] = _traced(name, rival.fitted, grids[rival.tests])
        return found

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


def _traced(name: str, fitted: FittedCurve, grids: Floats) -> Floats:
    curve: Any = fitted.curve
    band = np.full((2, *grids.shape), np.nan)
    if METHODS[name].averaged or METHODS[name].rival:
        band = curve.band(grids, fitted.spread)
    return np.array([curve.predict(grids), *band])


@np.errstate(invalid="ignore")
def _weighted(traces: Sequence[Floats], weights: Floats) -> Floats:
    """By weights [traces, tests], over the traces that are known."""
    known = weights[:, None, :, None] * np.isfinite(np.array(traces))
    return np.nansum(known * traces, axis=0) / known.sum(axis=0)
