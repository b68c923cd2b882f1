"""Fit the candidate models to one sample, choose among them, and test for any change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import compress, product
from typing import Literal

import numpy as np

from assaystat.analyses.trend.candidates import NO_CHANGE, Candidate, Term, score_values
from assaystat.analyses.trend.timeline import Effect, Timeline
from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.core.scale import MICS, Scale
from assaystat.models.trend.baseline_logit import Fit, Likelihood, Sample
from assaystat.numerics.inference import Estimate, Test

MOST_PARAMETERS = 600


@dataclass(frozen=True)
class Settings:
    cutoff: int
    splits: Sequence[int] = ()
    user_scores: Mapping[float, float] = field(default_factory=dict)
    criterion: Literal["bic", "aic"] = "bic"
    scale: Scale = MICS
    local: bool = False  # the cut-off was estimated from the same data


@dataclass(frozen=True)
class Slope:
    """One parameter: its column of the design, and the names under which it is reported."""

    design: Floats  # [effect columns, categories]
    scale: float
    names: dict[str, bool]  # False where that side has no isolates to show the slope


@dataclass(frozen=True)
class Model:
    candidate: Candidate
    slopes: list[Slope]
    fit: Fit
    active: Flags  # False for a non-negative slope that is held at zero
    parameters: int
    n: float

    @property
    def aic(self) -> float:
        return 2 * self.parameters - 2 * self.fit.loglik

    @property
    def bic(self) -> float:
        return np.log(self.n) * self.parameters - 2 * self.fit.loglik

    def bends(self, side: str) -> bool:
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


class Study:
    """Everything that the tables, charts and wording of one trend analysis draw on."""

    def __init__(
        self,
        sample: Sample,
        timeline: Timeline,
        effects: Mapping[str, Effect],
        candidates: Sequence[Candidate],
        settings: Settings,
    ) -> None:
        self.sample, self.timeline, self.effects, self.settings = (
            sample,
            timeline,
            effects,
            settings,
        )
        self.candidates, self.scale = candidates, settings.scale
        self.likelihood = Likelihood(sample, settings.cutoff)
        self.categories = self.likelihood.categories
        self.n = float(sample.count.sum())
        self._expanded = cache(self._expand)
        self._check_user_scores()
        self._check_size(max(len(effect.names) for effect in effects.values()))

    @cached_property
    def models(self) -> list[Model]:
        return self._fit(list(dict.fromkeys([NO_CHANGE, *self.candidates])))

    @cached_property
    def ranked(self) -> list[Model]:
        # Rounding leaves models that the data cannot tell apart in their listed order.
        return sorted(self.models, key=lambda m: round(getattr(m, self.settings.criterion), 4))

    @cached_property
    def chosen(self) -> Model:
        offered = [model for model in self.ranked if model.candidate in self.candidates]
        return next((model for model in offered if model.identified), offered[0])

    @cached_property
    def estimate(self) -> Estimate:
        return self.likelihood.estimate(self.chosen.fit)

    @cached_property
    def overall(self) -> Test:
        """One score test of every slope that the candidates use, fixed before any is chosen.

        Free slopes join only when nothing else was asked for: they spend a degree of freedom on
        each sparse category, which costs power.
        """
        changing = [candidate for candidate in self.candidates if candidate.terms]
        structured = [candidate for candidate in changing if not candidate.free] or changing
        terms = dict.fromkeys((t, each.subpopulations) for each in structured for t in each.terms)
        slopes = [slope for key in terms for slope in self._expanded(*key)]
        return self.likelihood.test(self._design(slopes))

    @cached_property
    def labels(self) -> list[str]:
        return list(
            map(self.scale.interval, self.categories.low, self.categories.high, strict=True)
        )

    def _design(self, slopes: Sequence[Slope]) -> Floats:
        shape = (len(slopes), self.sample.effects.shape[1], len(self.categories))
        return np.array([slope.design for slope in slopes]).reshape(shape)

    def _fit(self, candidates: Sequence[Candidate]) -> list[Model]:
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
        fits = dict(zip(designs, self.likelihood.fit(list(designs.values())), strict=True))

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
            models.append(Model(candidate, own, fit, np.array(active, dtype=bool), count, self.n))
        return models

    def _parameter_count(self, candidate: Candidate, slopes: Sequence[Slope]) -> int:
        """As the publication counts them: an empty category has its parameters too."""
        per_category = self.sample.patterns.shape[1]
        free = {term.effect for term in candidate.terms if term.scores[0][1] == "free"}
        per_category += sum(len(self.effects[effect].names) for effect in free)
        return self.likelihood.nuisance + len(slopes) + per_category * len(self.categories.empty)

    def _slopes_of(self, candidate: Candidate) -> list[Slope]:
        sides = candidate.subpopulations
        return _with_plain_names([s for t in candidate.terms for s in self._expanded(t, sides)])

    def _check_size(self, slopes: int) -> None:
        if (size := self.likelihood.nuisance + slopes) > MOST_PARAMETERS:
            raise InputError(
                f"The largest model has {size:,} parameters, and the limit is {MOST_PARAMETERS}. "
                "Merge rare levels of the --adjust or --time columns, or use --cluster or --by.",
                "adjust",
            )

    def _expand(self, term: Term, subpopulations: int) -> list[Slope]:
        """A term's slopes: one for each column of its effect, and if free, for each category."""
        baseline, position = self.likelihood.baseline, self.categories.position
        cutoffs = sorted([baseline, *(self.settings.splits if subpopulations > 2 else ())])
        sides = {
            f"{_side_name(side, cutoffs, self.scale)} {score}": score_values(
                score, side, position, cutoffs, baseline, self.settings.user_scores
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
            design = np.zeros((self.sample.effects.shape[1], len(position)))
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
        needed = {*self.categories.position.tolist(), *self.settings.splits}
        missing = sorted(needed - {self.likelihood.baseline, *self.settings.user_scores})
        if missing:
            listed = ", ".join(self.scale.label(at) for at in missing)
            raise InputError(f"Give --score MIC=SCORE for {listed} {self.scale.unit}.", "score")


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
