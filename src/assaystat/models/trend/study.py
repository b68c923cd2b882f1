"""One sample's trend: its parts, the choice among the candidate models, and the overall test.

Whatever needs the solver is worked out when it is first read, for a study and its companions.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from typing import Any, Literal

import numpy as np

from assaystat.models.multinomial import Multinomial
from assaystat.models.trend.baseline_logit import BaselineLogit
from assaystat.models.trend.candidate_fits import CandidateModels, FittedCandidate, fit_candidates
from assaystat.models.trend.candidates import NO_CHANGE, Candidate, defaults
from assaystat.models.trend.designs import CandidateDesigns
from assaystat.models.trend.naive import NaiveModel, naive_models
from assaystat.models.trend.parts import Parts, parts_of
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.scatter_prior import USUAL_PRIORS, ScatterPriors
from assaystat.models.trend.sides import PartResults, fit_lines, part_results
from assaystat.models.trend.slope_tests import estimate_of, slope_test
from assaystat.models.trend.tempering import contradictions, tempered
from assaystat.numerics.batched import Batched
from assaystat.numerics.criteria import aic, bic
from assaystat.numerics.inference import Estimate, Test
from assaystat.numerics.tails import LEVEL

_FEWEST_WEIGHTED = 8  # below e^2 isolates, BIC would charge less than AIC
MOST_COMPANIONS = 50  # more gain nothing, and would stall the display of progress


def fit_together(studies: Iterable[TrendStudy]) -> None:
    """Make companions of these, so that their fits share the solver's batches."""
    for companions in batched(studies, MOST_COMPANIONS, strict=False):
        for study in companions:
            study.companions = companions


def _companions(study: TrendStudy) -> Sequence[TrendStudy]:
    return study.companions


def _part_results(studies: Sequence[TrendStudy]) -> list[list[PartResults]]:
    found = [part_results(study.sample, study.cutoff, study.splits) for study in studies]
    fit_lines([*own for own in found], [study.likelihood for study in studies])
    return found


def _models(studies: Sequence[TrendStudy]) -> Iterator[list[FittedCandidate]]:
    return fit_candidates([study.to_fit(study.candidates, None) for study in studies])


def _naive(studies: Sequence[TrendStudy]) -> Iterator[list[NaiveModel]]:
    return naive_models([study.sample for study in studies])


def _ranked(studies: Sequence[TrendStudy]) -> Iterator[list[FittedCandidate]]:
    TrendStudy.models.fill(study for study in studies if not study.tempered)
    fits = fit_candidates([s.to_fit(s.candidates, s.tempered) for s in studies if s.tempered])
    for study in studies:
        models = next(fits) if study.tempered else study.models
        # Rounding leaves models that the data cannot tell apart in their listed order.
        yield sorted(models, key=lambda model: round(study.choosing_criterion(model), 4))


def _chosen(studies: Sequence[TrendStudy]) -> Iterator[FittedCandidate]:
    steady = [study for study in studies if study.follows_parts and not study.p_value < LEVEL]
    fits = fit_candidates([study.to_fit([], study.tempered) for study in steady])
    TrendStudy.ranked.fill(study for study in studies if study not in steady)
    return (next(fits)[0] if study in steady else _best_offered(study) for study in studies)


def _best_offered(study: TrendStudy) -> FittedCandidate:
    listed = (model for model in study.ranked if model.candidate in study.candidates)
    offered = _preferring(lambda model: model.identified, listed)
    if not study.follows_parts:
        return next(offered)
    faults = []
    for model in _preferring(lambda model: bool(model.candidate.terms), offered):
        faults.append((contradictions(study.likelihood, model.fit, study.parts), model))
        if not any(faults[-1][0]):
            break
    return min(faults, key=lambda each: each[0])[1]


def _preferring(
    wanted: Callable[[FittedCandidate], bool], models: Iterable[FittedCandidate]
) -> Iterator[FittedCandidate]:
    """The wanted ones, or all if there are none. They are tried only as far as they are read."""
    seen, found = [], False
    for model in models:
        seen.append(model)
        if wanted(model):
            found = True
            yield model
    if not found:
        yield from seen


@dataclass(eq=False)
class TrendStudy:
    """Without `candidates`, the usual ones for the sample's timeline are fitted."""

    sample: TrendSample
    cutoff: int
    candidates: Sequence[Candidate] = ()
    splits: Sequence[int] = ()
    user_scores: Mapping[float, float] = frozendict()
    criterion: Literal["bic", "aic"] = "bic"
    cycle: float = 1.0
    scatter: ScatterPriors | None = USUAL_PRIORS  # None treats isolates as independent

    part_results = Batched(_part_results, _companions)
    """They do not depend on the priors of the scatter."""
    models = Batched(_models, _companions)
    """Fitted as in the publication, to independent isolates."""
    ranked = Batched(_ranked, _companions)
    """Fitted with the allowance for scatter, the best by `choosing_criterion` first."""
    chosen = Batched(_chosen, _companions)
    naive = Batched(_naive, _companions)

    def __post_init__(self) -> None:
        self.sample = self.sample.no_surer_than_share(self.cutoff)
        self.companions: Sequence[TrendStudy] = (self,)
        self.named_models = bool(self.candidates)
        self.timeline, self.scale = self.sample.timeline, self.sample.scale
        self.n = self.sample.total
        self.candidates = self.candidates or defaults(
            self.sample.periods, self.timeline.ordered, len(self.splits) + 2, bool(self.user_scores)
        )
        used = dict.fromkeys(["t", *(t.effect for each in self.candidates for t in each.terms)])
        self.effects = {name: self.timeline.effect(name, self.cycle) for name in used}
        columns = np.hstack([effect.columns for effect in self.effects.values()])
        self.likelihood = BaselineLogit(self.sample, columns, self.cutoff)
        self.categories = self.likelihood.categories
        self._designs = CandidateDesigns(
            self.likelihood, self.effects, self.splits, self.user_scores
        )
        self._designs.check(self.candidates)

    @property
    def labels(self) -> list[str]:
        return self.likelihood.labels

    @cached_property
    def parts(self) -> Parts:
        return parts_of(self.part_results, self.scatter if self.scatters else None)

    @property
    def scatters(self) -> bool:
        """Only calendar periods scatter: levels and other numbers are not batches of isolates."""
        return self.scatter is not None and self.timeline.kind == "calendar"

    @property
    def follows_parts(self) -> bool:
        """Whether the chosen model must agree with the parts."""
        return self.scatters and not self.named_models

    @cached_property
    def p_value(self) -> float:
        """Of the overall test of a lasting change."""
        return self.parts.p_value if self.scatters else self.overall.p_value

    @cached_property
    def tempered(self) -> Multinomial | None:
        """The counts, weighted down to allow for scatter."""
        fitted = self.scatters and any(part.course for part in self.parts.changes)
        return tempered(self.likelihood, self.parts) if fitted else None

    @cached_property
    def estimate(self) -> Estimate:
        fit = self.chosen.fit
        if not self.tempered:
            return estimate_of(self.likelihood, fit)
        estimate = Estimate.at(fit.parameters, fit.information)
        if self.sample.cluster is None:
            return estimate
        # The weights hold what clusters cost the slopes, but not what they cost the other terms.
        plain = self.likelihood.fit(fit.slopes)
        return estimate.no_surer_than(estimate_of(self.likelihood, plain))

    @cached_property
    def overall(self) -> Test:
        """For independent isolates, one score test of every slope that the candidates use.

        Free slopes join only when nothing else was asked for: they spend a degree of freedom on
        each sparse category, which costs power.
        """
        changing = [candidate for candidate in self.candidates if candidate.terms]
        structured = [candidate for candidate in changing if not candidate.free] or changing
        terms = dict.fromkeys((t, each.subpopulations) for each in structured for t in each.terms)
        slopes = [*self._designs.slopes_of(*key) for key in terms]
        return slope_test(self.likelihood, self._designs.stacked(slopes))

    def to_fit(self, candidates: Sequence[Candidate], to: Multinomial | None) -> CandidateModels:
        """These candidates, after the model of no change that they are compared with."""
        distinct = {each.name: each for each in (NO_CHANGE, *candidates)}
        return self.likelihood, [self._designs[each] for each in distinct.values()], to

    def choosing_criterion(self, model: FittedCandidate) -> float:
        """For one of `ranked`. With scatter, BIC counts the isolates by their weights."""
        if self.criterion == "aic":
            return float(aic(model.fit.loglik, model.parameters))
        return float(bic(model.fit.loglik, model.parameters, self._weighted_n))

    def criteria(self, loglik: Any, parameters: Any) -> dict[str, Any]:
        return {"aic": aic(loglik, parameters), "bic": bic(loglik, parameters, self.n)}

    @cached_property
    def _weighted_n(self) -> float:
        return max(self.tempered.counts.sum(), _FEWEST_WEIGHTED) if self.tempered else self.n
