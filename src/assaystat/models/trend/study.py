"""Fit the candidate models to one sample, choose among them, and test for any change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product
from typing import Any, Literal

import numpy as np

from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.scale import Scale
from assaystat.models.multinomial import Multinomial
from assaystat.models.trend.baseline_logit import BaselineLogit, LogitFit
from assaystat.models.trend.candidates import (
    NO_CHANGE,
    Candidate,
    SlopeTerm,
    defaults,
    score_values,
)
from assaystat.models.trend.parts import Parts, find_parts
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.scatter_prior import USUAL_PRIORS, ScatterPriors
from assaystat.models.trend.slope_tests import estimate_of, slope_test
from assaystat.models.trend.tempering import contradictions, tempered
from assaystat.numerics.criteria import aic, bic
from assaystat.numerics.inference import Estimate, Test
from assaystat.numerics.tails import LEVEL

MOST_PARAMETERS = 600  # each Newton step costs the cube of this
_FEWEST_WEIGHTED = 8  # below e^2 isolates, BIC would charge less than AIC


@dataclass(frozen=True)
class Slope:
    """One parameter: its column of the design, and the names under which it is reported."""

    design: Floats  # [effect columns, categories]
    scale: float
    names: dict[str, bool]  # False where that side has no isolates to show the slope


@dataclass(frozen=True)
class FittedCandidate:
    candidate: Candidate
    slopes: list[Slope]
    fit: LogitFit
    active: Flags  # False for a non-negative slope that is held at zero
    parameters: int

    @property
    def active_slopes(self) -> list[Slope]:
        return list(compress(self.slopes, self.active))

    def has_shape_slope(self, side: str) -> bool:
        """Whether a slope moves categories against each other within the named side."""
        index = ("susceptible", "resistant").index(side)
        # The sign score tells the cut-off's own category from the other susceptible ones.
        return self.candidate.subpopulations == 2 and any(
            at == index and (score != "sign" or side == "susceptible")
            for term in self.candidate.terms
            for at, score in term.scores
        )

    @cached_property
    def identified(self) -> bool:
        """False if empty categories make the model a simpler one in disguise."""
        if not all(shown for slope in self.slopes for shown in slope.names.values()):
            return False
        if len(self.slopes) < 2:
            return all(slope.design.any() for slope in self.slopes)
        design = np.array([slope.design for slope in self.slopes])
        contrasts = (design - design[..., :1]).reshape(len(design), -1)
        return bool(np.linalg.matrix_rank(contrasts) == len(design))


@dataclass(eq=False)
class TrendStudy:
    """One sample's trend. Without `candidates`, the usual ones for its timeline are fitted."""

    sample: TrendSample
    cutoff: int
    candidates: Sequence[Candidate] = ()
    splits: Sequence[int] = ()
    user_scores: Mapping[float, float] = frozendict()
    criterion: Literal["bic", "aic"] = "bic"
    cycle: float = 1.0
    scatter: ScatterPriors | None = USUAL_PRIORS  # None treats isolates as independent

    def __post_init__(self) -> None:
        self.sample = self.sample.no_surer_than_share(self.cutoff)
        self._named = bool(self.candidates)
        self.timeline, self.scale, self.n = (
            self.sample.timeline,
            self.sample.scale,
            self.sample.total,
        )
        self.candidates = self.candidates or defaults(
            self.sample.periods, self.timeline.ordered, len(self.splits) + 2, bool(self.user_scores)
        )
        used = dict.fromkeys(["t", *(t.effect for each in self.candidates for t in each.terms)])
        self.effects = {name: self.timeline.effect(name, self.cycle) for name in used}
        columns = np.hstack([effect.columns for effect in self.effects.values()])
        self.likelihood = BaselineLogit(self.sample, columns, self.cutoff)
        self.categories = self.likelihood.categories
        self._check_user_scores()
        self._check_size(max(len(effect.names) for effect in self.effects.values()))

    @cached_property
    def parts(self) -> Parts:
        return find_parts(self.sample, self.cutoff, self.splits, self.scatter)

    @property
    def scatters(self) -> bool:
        """Whether scatter between the periods is allowed for."""
        return self.scatter is not None and self.timeline.kind == "calendar"

    @property
    def p_value(self) -> float:
        """Of the overall test of a lasting change."""
        return self.parts.p_value if self.scatters else self.overall.p_value

    @cached_property
    def models(self) -> list[FittedCandidate]:
        """Fitted as in the publication, to independent isolates."""
        return self._fit(list(dict.fromkeys([NO_CHANGE, *self.candidates])))

    @cached_property
    def ranked(self) -> list[FittedCandidate]:
        """Fitted with the allowance for scatter, the best by `choosing_criterion` first."""
        models = self.models
        if self._tempered:
            models = self._fit(list(dict.fromkeys([NO_CHANGE, *self.candidates])), self._tempered)
        # Rounding leaves models that the data cannot tell apart in their listed order.
        return sorted(models, key=lambda model: round(self.choosing_criterion(model), 4))

    @cached_property
    def chosen(self) -> FittedCandidate:
        """With scatter, and unless models were named, it agrees with the parts."""
        follows_parts = self.scatters and not self._named
        if follows_parts and not self.p_value < LEVEL:
            return self._fit([NO_CHANGE], self._tempered)[0]
        offered = [model for model in self.ranked if model.candidate in self.candidates]
        offered = [model for model in offered if model.identified] or offered
        if not follows_parts:
            return offered[0]
        changing = [model for model in offered if model.candidate.terms] or offered
        faults = []
        for model in changing:
            faults.append(contradictions(self.likelihood, model.fit, self.parts))
            if not any(faults[-1]):
                break
        return changing[faults.index(min(faults))]

    @cached_property
    def estimate(self) -> Estimate:
        fit = self.chosen.fit
        if not self._tempered:
            return estimate_of(self.likelihood, fit)
        estimate = Estimate.at(fit.parameters, fit.information)
        if self.sample.cluster is None:
            return estimate
        # The weights hold what clusters cost the slopes, but not what they cost the other terms.
        (plain,) = self.likelihood.fit([self._design(self.chosen.active_slopes)])
        return estimate.no_surer_than(estimate_of(self.likelihood, plain))

    def choosing_criterion(self, model: FittedCandidate) -> float:
        """For one of `ranked`. With scatter, BIC counts the isolates by their weights."""
        if self.criterion == "aic":
            return float(aic(model.fit.loglik, model.parameters))
        n = max(self._tempered.counts.sum(), _FEWEST_WEIGHTED) if self._tempered else self.n
        return float(bic(model.fit.loglik, model.parameters, n))

    @cached_property
    def _tempered(self) -> Multinomial | None:
        fitted = self.scatters and any(part.course for part in self.parts.changes)
        return tempered(self.likelihood, self.parts) if fitted else None

    @cached_property
    def overall(self) -> Test:
        """For independent isolates, one score test of every slope that the candidates use.

        Free slopes join only when nothing else was asked for: they spend a degree of freedom on
        each sparse category, which costs power.
        """
        changing = [candidate for candidate in self.candidates if candidate.terms]
        structured = [candidate for candidate in changing if not candidate.free] or changing
        terms = dict.fromkeys((t, each.subpopulations) for each in structured for t in each.terms)
        slopes = [*self._expanded[key] for key in terms]
        return slope_test(self.likelihood, self._design(slopes))

    @cached_property
    def labels(self) -> list[str]:
        return list(
            map(self.scale.interval, self.categories.low, self.categories.high, strict=True)
        )

    def criteria(self, loglik: Any, parameters: Any) -> dict[str, Any]:
        return {"aic": aic(loglik, parameters), "bic": bic(loglik, parameters, self.n)}

    @cached_property
    def _expanded(self) -> dict[tuple[SlopeTerm, int], list[Slope]]:
        terms = {(term, each.subpopulations) for each in self.candidates for term in each.terms}
        return {key: self._expand(*key) for key in terms}

    def _design(self, slopes: Sequence[Slope]) -> Floats:
        shape = (len(slopes), self.likelihood.effects.shape[1], len(self.categories))
        return np.array([slope.design for slope in slopes]).reshape(shape)

    def _fit(
        self, candidates: Sequence[Candidate], to: Multinomial | None = None
    ) -> list[FittedCandidate]:
        """A non-negative model is the best of its sub-models whose slopes all obey the bound."""
        slopes = [self._slopes_of(candidate) for candidate in candidates]
        self._check_size(max(map(len, slopes)))
        designs: dict[bytes, Floats] = {}
        choices = []
        for candidate, own in zip(candidates, slopes, strict=True):
            keep = (True, False) if candidate.nonnegative else (True,)
            choice = {}
            for active in product(keep, repeat=len(own)):
                design = self._design(list(compress(own, active)))
                choice[active] = design.tobytes()
                designs[choice[active]] = design
            choices.append(choice)
        fits = dict(zip(designs, self.likelihood.fit(list(designs.values()), to), strict=True))

        models = []
        for candidate, own, choice in zip(candidates, slopes, choices, strict=True):
            allowed = {
                active: fits[key]
                for active, key in choice.items()
                if not candidate.nonnegative
                or (fits[key].parameters[self.likelihood.nuisance :] >= 0).all()
            }
            active, fit = max(allowed.items(), key=lambda item: item[1].loglik)
            count = self._parameter_count(candidate, own)
            models.append(FittedCandidate(candidate, own, fit, np.array(active, dtype=bool), count))
        return models

    def _parameter_count(self, candidate: Candidate, slopes: Sequence[Slope]) -> int:
        """As the publication counts them: an empty category has its parameters too."""
        per_category = self.sample.patterns.shape[1]
        free = {term.effect for term in candidate.terms if term.scores[0][1] == "free"}
        per_category += sum(len(self.effects[effect].names) for effect in free)
        return self.likelihood.nuisance + len(slopes) + per_category * len(self.categories.empty)

    def _slopes_of(self, candidate: Candidate) -> list[Slope]:
        sides = candidate.subpopulations
        return _with_plain_names([*self._expanded[term, sides] for term in candidate.terms])

    def _check_size(self, slopes: int) -> None:
        if (size := self.likelihood.nuisance + slopes) > MOST_PARAMETERS:
            raise InputError(
                f"The largest model has {size:,} parameters, and the limit is {MOST_PARAMETERS}. "
                f"Merge rare levels of the {named('adjust')} or {named('time')} columns, "
                f"or use {named('cluster')} or {named('by')}.",
                "adjust",
            )

    def _expand(self, term: SlopeTerm, subpopulations: int) -> list[Slope]:
        """A term's slopes: one for each column of its effect, and if free, for each category."""
        baseline, position = self.likelihood.baseline, self.categories.position
        cutoffs = sorted([baseline, *(self.splits if subpopulations > 2 else ())])
        sides = {
            f"{_side_name(side, cutoffs, self.scale)} {score}": score_values(
                score, side, position, cutoffs, baseline, self.user_scores
            )
            for side, score in term.scores
        }
        scores = [sides]
        if term.scores[0][1] == "free":
            edges, side = [-np.inf, *cutoffs, np.inf], term.scores[0][0]
            members = np.flatnonzero((position > edges[side]) & (position <= edges[side + 1]))
            scores = [
                {f"{self.labels[member]} free": (position == position[member]).astype(float)}
                for member in members
                if member != self.likelihood.reference
            ]
        effect, offset = self.effects[term.effect], 0
        for name in list(self.effects)[: list(self.effects).index(term.effect)]:
            offset += len(self.effects[name].names)
        slopes = []
        for (column, name), parts in product(enumerate(effect.names), scores):
            design = np.zeros((self.likelihood.effects.shape[1], len(position)))
            total = np.add.reduce(list(parts.values()))
            # Users' scores come in any unit, and the solver wants them near 1.
            unit = float(np.abs(total).max()) or 1.0
            design[offset + column] = total / unit * bool(effect.columns[:, column].any())
            names = {
                f"{side} {name}": bool(values.min() < values.max())
                for side, values in parts.items()
            }
            slopes.append(Slope(design, float(effect.scale[column]) * unit, names))
        return slopes

    def _check_user_scores(self) -> None:
        if not any("user" in candidate.name for candidate in self.candidates):
            return
        needed = {*self.categories.position.tolist(), *self.splits}
        missing = sorted(needed - {self.likelihood.baseline, *self.user_scores})
        if missing:
            listed = ", ".join(self.scale.label(at) for at in missing)
            raise InputError(
                f"Give {named('score')} MIC=SCORE for {listed} {self.scale.unit}.", "score"
            )


def _side_name(side: int, cutoffs: Sequence[float], scale: Scale) -> str:
    if len(cutoffs) == 1:
        return ("susceptible", "resistant")[side]
    edges = [-np.inf, *cutoffs, np.inf]
    return scale.interval(edges[side], edges[side + 1])


def _with_plain_names(slopes: Sequence[Slope]) -> list[Slope]:
    """The first linear slope of a side is its `_slope`; the others keep score and effect."""
    taken: set[str] = set()

    def plain(name: str) -> str:
        side, score, effect = name.split(" ", 2)
        if effect == "t" and side not in taken:
            taken.add(side)
            return f"{side}_slope"
        return f"{side}_{score}_{effect}"

    return [
        Slope(slope.design, slope.scale, {plain(name): ok for name, ok in slope.names.items()})
        for slope in slopes
    ]
