"""The curves that join the average in the tests whose data call for them.

A plateau or hormesis joins by its AIC weight, since a small test seldom proves either. Where the
usual curves fail the test of fit, other tails are tried too, and only curves that pass count.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.dose.assays import Concentrations
from assaystat.models.dose.averaging import average
from assaystat.models.dose.fitted import FittedCurve, ReplicateScatter
from assaystat.models.dose.methods import METHODS, DoseSettings
from assaystat.models.dose.misfit import LackOfFit, lack_of_fit, pure_error
from assaystat.numerics.criteria import akaike_weights
from assaystat.numerics.tails import LEVEL

# Stricter than the test of fit, or one sound test in twenty would lose its estimates.
_HOPELESS = 0.01
_ONE_PARAMETER = 2.0  # its price in AIC: with less deviance than this to explain, no rival wins
_UNFINISHED = 0.2  # of the control: a fall that ends above this may have levelled off unseen
_LEAST_WEIGHT = 0.05  # a lighter curve hardly moves a 95% limit, and its profile is not worth it


@dataclass(frozen=True)
class Rival:
    name: str
    tests: Integers  # those in which it was fitted
    fitted: FittedCurve

    @property
    def lack_of_fit(self) -> LackOfFit:
        return lack_of_fit(self.fitted)


class Rivals:
    """`usual` are the average's own curves, and `wanted` the tests that show an effect."""

    def __init__(self, usual: Sequence[FittedCurve], wanted: Flags, settings: DoseSettings) -> None:
        self._usual, self._settings, self._scatter = usual, settings, usual[0].scatter
        self._series, self._wanted = self._scatter.series, wanted
        self.usual_p = np.max([lack_of_fit(each).p_value for each in usual], axis=0)
        self.needed: Flags = wanted & (self.usual_p < LEVEL)
        pure = pure_error(self._scatter).dispersion
        residual = np.min([each.spread.dispersion for each in usual], axis=0)
        self._dispersion = np.where(np.isnan(pure), residual, pure)
        self.tried = list(self._try())

    def _try(self) -> Iterator[Rival]:
        series = self._series
        left = np.min([each.deviance for each in self._usual], axis=0) / self._dispersion
        room = self._wanted & (left > _ONE_PARAMETER)
        doses, highest = series.assays.groups, series.last_mean
        raised = (series.assays.treated & (series.mean > series.control[:, None])).any(axis=1)
        unfinished = self._wanted & (highest > _UNFINISHED * series.control)
        size = self._usual[0].curve.parameters
        signs = {
            "plateau": (room & (highest > 0) | unfinished) & (doses > size),
            "hormesis": room & raised & (doses > size),
            "tails": self.needed,
        }
        for name, method in METHODS.items():
            if method.fit and method.rival and method.suits(series.traits.quantal):
                tests = np.flatnonzero(signs[method.rival])
                if len(tests):
                    yield self._fit(name, tests)

    def _fit(self, name: str, tests: Integers) -> Rival:
        part, fit = self._series.take(tests), METHODS[name].fit
        assert fit
        scatter = ReplicateScatter(part, self._settings.widen)
        curve = fit(self._settings.assays_of(part), self._settings)
        return Rival(name, tests, FittedCurve(curve, scatter))

    def _each(self, read: Callable[[FittedCurve], Floats]) -> Floats:
        """[curves, tests], the usual curves first. NaN where a rival was not tried."""
        rows = np.full((len(self.tried), len(self._series)), np.nan)
        for row, rival in zip(rows, self.tried, strict=True):
            row[rival.tests] = read(rival.fitted)
        return np.vstack([*map(read, self._usual), rows])

    @cached_property
    def _p_values(self) -> Floats:
        return self._each(lambda fitted: lack_of_fit(fitted).p_value)

    @cached_property
    def best_p(self) -> Floats:
        return np.fmax.reduce(self._p_values)

    @cached_property
    def none_fits(self) -> Flags:
        return self.needed & (self.best_p < _HOPELESS)

    @cached_property
    def doubtful(self) -> Flags:
        return self.needed & (self.best_p < LEVEL) & ~self.none_fits

    @cached_property
    def weights(self) -> Floats:
        """[1 + rivals, tests]: of the usual curves together, and then of each rival."""
        size = self._each(lambda fitted: np.full(len(fitted.df), fitted.curve.parameters))
        criteria = (
            self._each(lambda fitted: fitted.deviance) / self._dispersion + _ONE_PARAMETER * size
        )
        criteria[(self._p_values < LEVEL) & self.needed & (self.best_p >= LEVEL)] = np.nan
        own = akaike_weights(criteria)[len(self._usual) :]
        usual = 1 - own.sum(axis=0)
        weights = np.vstack([usual, own])
        weights[weights < _LEAST_WEIGHT] = 0
        return weights / weights.sum(axis=0)

    @cached_property
    def leader(self) -> NDArray[np.object_]:
        """For each test, the heaviest rival if the rivals outweigh the usual curves, or else ""."""
        names = np.array(["", *(each.name for each in self.tried)], dtype=object)
        return names[np.vstack([self.weights[0] >= 0.5, self.weights[1:]]).argmax(axis=0)]

    @cached_property
    def weighted(self) -> dict[int, Rival]:
        """By their row of weights, and in only those tests where they have one."""
        found = {}
        for row, rival in enumerate(self.tried, 1):
            if len(tests := np.flatnonzero(self.weights[row])):
                whole = len(tests) == len(rival.tests)
                found[row] = rival if whole else self._fit(rival.name, tests)
        return found

    def dispersion(self, usual: Floats) -> Floats:
        """A leader's own, since the scatter about the wrong curve is no overdispersion."""
        dispersion = usual.copy()
        for rival in self.tried:
            leads = self.leader[rival.tests] == rival.name
            dispersion[rival.tests[leads]] = rival.fitted.spread.dispersion[leads]
        return dispersion

    def mixed(self, usual: Sequence[Concentrations]) -> list[Concentrations]:
        """The usual curves' average for each effect, if they count, with the rivals mixed in."""
        shape = len(self.weights), len(self._settings.effects), 3, len(self._series)
        values = np.full(shape, np.nan)
        if usual:
            values[0] = [astuple(each) for each in usual]
        for row, rival in self.weighted.items():
            effects = METHODS[rival.name].effects
            assert effects
            found = effects(rival.fitted, self._settings)
            values[row][..., rival.tests] = [astuple(each) for each in found]
        tests = np.flatnonzero(self.weights[0] < 1)
        plateaus = [row for row, each in self.weighted.items() if each.name == "plateau"]
        for effect in values.swapaxes(0, 1) if len(tests) else ():
            members = [Concentrations(*each[:, tests]) for each in effect]
            mixture = average(members, self.weights[:, tests])
            # Weak data give a true plateau little weight, and missing one errs on the unsafe side.
            lower = np.fmin.reduce([mixture.lower, *(members[row].lower for row in plateaus)])
            effect[0][:, tests] = mixture.estimate, lower, mixture.upper
        return [Concentrations(*each) for each in values[0]]

    def steps(self, stepped: Flags, mean: Floats) -> tuple[Flags, Floats]:
        """The usual curves' steps give way to a leader's, and to the data where no curve fits."""
        stepped, mean = stepped.copy(), mean.copy()
        for rival in self.tried:
            leads = self.leader[rival.tests] == rival.name
            tests, own = rival.tests[leads], rival.fitted.mean[leads]
            stepped[tests] = rival.fitted.stepped[leads]
            mean[tests] = own[:, np.minimum(np.arange(mean.shape[1]), own.shape[1] - 1)]
        observed = np.where(self._series.assays.tested, self._series.mean, np.nan)
        return stepped | self.none_fits, np.where(self.none_fits[:, None], observed, mean)
