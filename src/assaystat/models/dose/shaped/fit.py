"""The shaped curves by maximum likelihood, from starts all along the doses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.dose.assays import Assays, Concentrations, Effect, Spread, Target
from assaystat.models.dose.shaped.curves import RISES, RiseName, ShapedModel, constant
from assaystat.models.dose.shaped.limits import EffectProfile
from assaystat.models.dose.smooth.chain import Taylor
from assaystat.models.dose.smooth.curves import SHAPES, ShapeName
from assaystat.models.dose.smooth.fit import quietly
from assaystat.models.dose.smooth.likelihood import SmoothLikelihood
from assaystat.models.dose.smooth.parameters import unfold
from assaystat.numerics.newton import Derivatives, maximise

# Where the fall starts, as a share of the way down the log doses, and its slope times their gap.
_STARTS = ((0.15, 2.0), (0.5, 1.0), (0.5, 4.0), (0.85, 2.0))
_AT_END = 1e-4  # a dose this near the top or the floor says nothing of the slope


@quietly
def fit(
    assays: Assays,
    shape: ShapeName = "log-logistic",
    rise: RiseName | None = None,
) -> ShapedFit:
    """The floor is estimated, for survival too, unless the assays fix it."""
    data = SmoothLikelihood(assays, SHAPES[shape])
    model = ShapedModel(data, rise and RISES[rise], assays.floor)
    tests = np.tile(np.arange(len(assays)), len(_STARTS))
    weight = data.search_weight

    def objective(points: Floats, members: Integers) -> Derivatives:
        curves = model.curves(points, tests[members])
        return model.loglik(curves, tests[members]).scaled(weight).derivatives()

    starts = np.vstack([_start(model, *each) for each in _STARTS])
    found = maximise(objective, starts, tolerance=1e-7, iterations=80)
    best = np.nan_to_num(found.loglik, nan=-np.inf).reshape(len(_STARTS), -1).argmax(axis=0)
    chosen = found[best * len(assays) + np.arange(len(assays))]
    return ShapedFit(model, chosen.parameters, chosen.loglik / weight, chosen.information / weight)


def _start(model: ShapedModel, place: float, steepness: float) -> Floats:
    data = model.data
    top = np.maximum(data.means[0], 0.3 * data.largest + 1e-6)
    anchor = place * model.log_lowest
    columns = [anchor, unfold(steepness / data.gap)]
    columns.append(unfold(-np.log(np.minimum(top, 0.98))) if data.family.quantal else np.log(top))
    if model.rise:
        rise = model.rise.at(constant(anchor - model.log_lowest)).value
        columns.append(unfold(2 * np.maximum(data.largest / top - 1, 0.05) / rise))
    if model.fixed_floor is None:
        least = np.where(data.treated, data.means, np.inf).min(axis=0) / top
        columns.append(unfold(-np.log(np.clip((1 - least) / (1 - data.lowest_floor), 0.1, 0.95))))
    return np.column_stack(columns)


@dataclass(frozen=True)
class ShapedFit:
    model: ShapedModel
    points: Floats
    loglik: Floats
    information: Floats

    @property
    def parameters(self) -> int:
        return int(self.points.shape[1])

    @property
    def _tests(self) -> Integers:
        return np.arange(len(self.points))

    @cached_property
    @quietly
    def coefficients(self) -> dict[str, Floats]:
        """A curve with at most one dose on its way down is a step, whose place is unknown."""
        model, data = self.model, self.model.data
        curves = model.plain(self.points, self._tests)
        level = curves.slope.value * (data.log_dose - curves.anchor.value)
        on_the_way = np.abs(data.shape.fall(level)[0] - 0.5) < 0.5 - _AT_END
        step = (on_the_way & data.treated).sum(axis=0) < 2
        scale = np.where(step, np.nan, np.exp(curves.anchor.value))
        values = {
            "control": curves.top.value,
            "slope": np.where(step, np.inf, curves.slope.value),
            "scale": scale,
            "floor": curves.floor.value,
        }
        if model.rise:
            values["stimulation"] = curves.top.value * curves.boost.value
        if model.rise == RISES["linear"]:  # at the dose `scale`
            values["stimulation"] *= scale / np.exp(model.log_lowest)
        elif model.rise:
            values["onset"] = np.exp(model.log_lowest)
        return {term: np.where(self._identified, each, np.nan) for term, each in values.items()}

    @property
    def _identified(self) -> Flags:
        return (self.model.data.total > 0).sum(axis=0) >= self.parameters

    @quietly
    def predict(self, dose: Floats) -> Floats:
        curves = self.model.plain(self.points, self._tests)
        return self.model.mean(curves, dose.T, self._tests).value.T

    @quietly
    def band(self, dose: Floats, spread: Spread) -> tuple[Floats, Floats]:
        """Pointwise 95% limits of the mean at doses [tests, doses], by the delta method."""
        model, tests = self.model, self._tests
        curves = model.curves(self.points, tests)
        covariance = np.linalg.pinv(self.information, hermitian=True)

        def limits(term: Taylor) -> tuple[Floats, Floats]:
            slopes = np.array([term.first.get(at, 0) + 0 * dose.T for at in range(self.parameters)])
            variance = np.einsum("idt,tij,jdt->dt", slopes, covariance, slopes) * spread.dispersion
            arm = spread.critical_value() * np.sqrt(np.abs(variance))
            return term.value - arm, term.value + arm

        mean = model.mean(curves, dose.T, tests)
        ceiling = model.ceiling(curves.top, curves.boost, constant(np.log(dose.T)), tests)
        lower, upper = limits(mean)
        # Beside a step the delta method overshoots what the curve can reach at all.
        lower, upper = np.fmax(lower, limits(curves.floor)[0]), np.fmin(upper, limits(ceiling)[1])
        signed = (model.data.lowest_floor < 0) | (mean.value < 0)
        ends = np.where(signed, -np.inf, 0), 1 if model.data.family.quantal else np.inf
        return np.clip(lower, *ends).T, np.clip(upper, *ends).T

    @quietly
    def effects(
        self,
        effects: Sequence[Effect],
        spread: Spread,
        interval: Literal["profile", "delta"] = "profile",
    ) -> list[Concentrations]:
        shape = (2, len(effects), len(self.points))
        upper, effect, tests = np.indices(shape).reshape(3, -1)
        side, quantile = 2.0 * upper - 1, spread.critical_value()[tests]
        target = Target.of(effects, len(self.points))[effect, tests]
        profile = EffectProfile(
            self.model,
            tests,
            self.points[tests],
            target,
            self.loglik[tests],
            spread.dispersion[tests],
        )
        estimate = profile.estimate()
        if interval == "profile":
            limits = profile.limit(estimate, side, quantile**2 / 2)
        else:
            limits = estimate + side * quantile * profile.standard_error(estimate)
        found = np.exp([estimate.reshape(shape)[0], *limits.reshape(shape)]).swapaxes(0, 1)
        return [Concentrations(*each) for each in np.where(self._identified, found, np.nan)]
