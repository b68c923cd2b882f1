"""The candidate models laid on one sample's categories and timeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.scale import Scale
from assaystat.models.trend.baseline_logit import BaselineLogit
from assaystat.models.trend.candidates import Candidate, SlopeTerm, score_values
from assaystat.models.trend.timeline import TimeEffect

_ROUNDING = 1e-12
MOST_PARAMETERS = 600  # a covariance matrix costs the cube of this


@dataclass(frozen=True)
class Slope:
    """One parameter: its column of the design, and the names under which it is reported."""

    design: Floats  # [effect columns, categories]
    scale: float
    names: dict[str, bool]  # False where that side has no isolates to show the slope


@dataclass(frozen=True)
class CandidateDesign:
    candidate: Candidate
    slopes: list[Slope]
    design: Floats  # [slopes, effect columns, categories]
    parameters: int  # as the publication counts them: an empty category has its parameters too

    @cached_property
    def submodels(self) -> dict[tuple[bool, ...], Floats]:
        """The design with all its slopes and, if they cannot be negative, with each subset."""
        if not self.candidate.nonnegative:
            return {(True,) * len(self.slopes): self.design}
        subsets = product((True, False), repeat=len(self.slopes))
        return {active: self.design[[*compress(range(len(active)), active)]] for active in subsets}

    @cached_property
    def identified(self) -> bool:
        """False if empty categories make the model a simpler one in disguise."""
        if not all(shown for slope in self.slopes for shown in slope.names.values()):
            return False
        if len(self.slopes) < 2:
            return all(slope.design.any() for slope in self.slopes)
        contrasts = (self.design - self.design[..., :1]).reshape(len(self.slopes), -1)
        sizes = np.linalg.svdvals(contrasts)
        return len(sizes) == len(self.slopes) and bool(sizes[-1] > _ROUNDING * sizes[0])


class CandidateDesigns:
    """Each candidate's design, built when it is first asked for."""

    def __init__(
        self,
        logit: BaselineLogit,
        effects: Mapping[str, TimeEffect],
        splits: Sequence[int],
        user_scores: Mapping[float, float],
    ) -> None:
        self._logit, self._effects, self._splits = logit, effects, splits
        self._user_scores, self._position = user_scores, logit.categories.position
        self._terms: dict[tuple[SlopeTerm, int], list[Slope]] = {}
        self._designs: dict[str, CandidateDesign] = {}

    def __getitem__(self, candidate: Candidate) -> CandidateDesign:
        if candidate.name not in self._designs:
            slopes = [*self.slopes_of(term, candidate.subpopulations) for term in candidate.terms]
            free = {term.effect for term in candidate.terms if term.free}
            columns = self._logit.intercepts.columns
            columns += sum(len(self._effects[effect].names) for effect in free)
            count = self._logit.nuisance + len(slopes) + columns * len(self._logit.categories.empty)
            design = CandidateDesign(candidate, slopes, self.stacked(slopes), count)
            self._designs[candidate.name] = design
        return self._designs[candidate.name]

    def slopes_of(self, term: SlopeTerm, subpopulations: int) -> list[Slope]:
        """One for each column of the term's effect, and if it is free, for each category."""
        if (key := (term, subpopulations)) not in self._terms:
            self._terms[key] = self._expanded(*key)
        return self._terms[key]

    def stacked(self, slopes: Sequence[Slope]) -> Floats:
        shape = (len(slopes), self._logit.effects.shape[1], len(self._position))
        return np.array([slope.design for slope in slopes]).reshape(shape)

    def check(self, candidates: Sequence[Candidate]) -> None:
        """Refuse models that lack a score, or that are too large to fit."""
        scale = self._logit.sample.scale
        if any("user" in candidate.name for candidate in candidates):
            needed = {*self._position.tolist(), *self._splits}
            if missing := sorted(needed - {self._logit.baseline, *self._user_scores}):
                listed = ", ".join(scale.label(at) for at in missing)
                raise InputError(
                    f"Give {named('score')} MIC=SCORE for {listed} {scale.unit}.", "score"
                )
        slopes = [len(effect.names) for effect in self._effects.values()]
        slopes += map(self._size, candidates)
        if (size := self._logit.nuisance + max(slopes)) > MOST_PARAMETERS:
            raise InputError(
                f"The largest model has {size:,} parameters, and the limit is {MOST_PARAMETERS}. "
                f"Merge rare levels of the {named('adjust')} or {named('time')} columns, "
                f"or use {named('cluster')} or {named('by')}.",
                "adjust",
            )

    def _size(self, candidate: Candidate) -> int:
        return sum(
            len(self._effects[term.effect].names)
            * (len(self._freed(term, candidate.subpopulations)) if term.free else 1)
            for term in candidate.terms
        )

    def _cutoffs(self, subpopulations: int) -> list[float]:
        return sorted([self._logit.baseline, *(self._splits if subpopulations > 2 else ())])

    def _freed(self, term: SlopeTerm, subpopulations: int) -> list[int]:
        """The categories that a free term gives a slope each."""
        edges, side = [-np.inf, *self._cutoffs(subpopulations), np.inf], term.scores[0][0]
        return [
            at
            for at in self._logit.intercepts.shifted
            if edges[side] < self._position[at] <= edges[side + 1]
        ]

    def _expanded(self, term: SlopeTerm, subpopulations: int) -> list[Slope]:
        logit, position, cutoffs = self._logit, self._position, self._cutoffs(subpopulations)
        if term.free:
            scores = [
                {f"{logit.labels[at]} free": 1.0 * (position == position[at])}
                for at in self._freed(term, subpopulations)
            ]
        else:
            sides = {
                f"{_side_name(side, cutoffs, logit.sample.scale)} {score}": score_values(
                    score, side, position, cutoffs, logit.baseline, self._user_scores
                )
                for side, score in term.scores
            }
            scores = [sides]
        effect, earlier = self._effects[term.effect], list(self._effects).index(term.effect)
        offset = sum(len(each.names) for each in list(self._effects.values())[:earlier])
        slopes = []
        for (column, name), parts in product(enumerate(effect.names), scores):
            design = np.zeros((logit.effects.shape[1], len(position)))
            total = sum(parts.values(), design[0])
            # Users' scores come in any unit, and the solver wants them near 1.
            unit = max(map(abs, total.tolist())) or 1.0
            if effect.columns[:, column].any():
                design[offset + column] = total / unit
            names = {f"{side} {name}": len({*own.tolist()}) > 1 for side, own in parts.items()}
            slopes.append(Slope(design, float(effect.scale[column]) * unit, names))
        return slopes


def _side_name(side: int, cutoffs: Sequence[float], scale: Scale) -> str:
    if len(cutoffs) == 1:
        return ("susceptible", "resistant")[side]
    edges = [-np.inf, *cutoffs, np.inf]
    return scale.interval(edges[side], edges[side + 1])


def with_plain_names(slopes: Sequence[Slope]) -> list[Slope]:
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
