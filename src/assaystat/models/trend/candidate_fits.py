"""The candidate models of many samples, fitted together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from assaystat.models.multinomial import Multinomial
from assaystat.models.trend.baseline_logit import BaselineLogit, fit_all
from assaystat.models.trend.candidates import Candidate
from assaystat.models.trend.designs import CandidateDesign, Slope, with_plain_names
from assaystat.models.trend.logit_fit import LogitFit

type CandidateModels = tuple[BaselineLogit, Sequence[CandidateDesign], Multinomial | None]
"""Candidates to fit to a sample or, if they are given, to other counts in its strata."""


@dataclass(frozen=True)
class FittedCandidate:
    design: CandidateDesign
    fit: LogitFit
    active: tuple[bool, ...]  # False for a non-negative slope that is held at zero

    @property
    def candidate(self) -> Candidate:
        return self.design.candidate

    @property
    def parameters(self) -> int:
        return self.design.parameters

    @property
    def identified(self) -> bool:
        return self.design.identified

    @cached_property
    def slopes(self) -> list[Slope]:
        return with_plain_names(self.design.slopes)

    def has_shape_slope(self, side: str) -> bool:
        """Whether a slope moves categories against each other within the named side."""
        index = ("susceptible", "resistant").index(side)
        # The sign score tells the cut-off's own category from the other susceptible ones.
        return self.candidate.subpopulations == 2 and any(
            at == index and (score != "sign" or side == "susceptible")
            for term in self.candidate.terms
            for at, score in term.scores
        )


def fit_candidates(requests: Sequence[CandidateModels]) -> Iterator[list[FittedCandidate]]:
    """A design that several candidates share is fitted once."""
    distinct = [
        {model.tobytes(): model for design in designs for model in design.submodels.values()}
        for _, designs, _ in requests
    ]
    found = fit_all(
        [
            (logit, list(models.values()), counts)
            for (logit, _, counts), models in zip(requests, distinct, strict=True)
        ]
    )
    for (_, designs, _), models, fits in zip(requests, distinct, found, strict=True):
        by_design = dict(zip(models, fits, strict=True))
        yield [_best(design, by_design) for design in designs]


def _best(design: CandidateDesign, fits: dict[bytes, LogitFit]) -> FittedCandidate:
    """A non-negative model is the best of its submodels whose slopes all obey the bound."""
    models = [
        FittedCandidate(design, fits[model.tobytes()], active)
        for active, model in design.submodels.items()
    ]
    if not design.candidate.nonnegative:
        return models[0]
    allowed = (m for m in models if (m.fit.parameters[len(m.fit.intercepts) :] >= 0).all())
    return max(allowed, key=lambda model: model.fit.loglik)
