"""Forward-backward choice of a classifier's terms by AIC, and its cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.progress import track
from assaystat.models.outbreak.classifier import Classifier
from assaystat.numerics import criteria

type TermSet = frozenset[int]

_ROUGH = 1e-4  # the error allowed in an AIC that is only compared with others
# Models that each separate completely tie. The earlier term wins, not the solver's noise.
_TIE = 1e-3
_REMEMBERED = 64


@dataclass(frozen=True)
class CrossValidation:
    """Each row's probabilities from the other folds; each fold's terms and whether it separated."""

    probability: Floats
    terms: list[TermSet]
    separated: Flags


class TermSubsets:
    """The classifiers that some of `terms` give. A term is a block of columns [rows, columns]."""

    def __init__(self, terms: Sequence[Floats], classes: Integers) -> None:
        self.terms, self.classes = terms, classes
        self._classifier = lru_cache(_REMEMBERED)(self._new)

    def __getitem__(self, chosen: TermSet) -> Classifier:
        return self._classifier(chosen)

    def _new(self, chosen: TermSet) -> Classifier:
        columns = [np.ones(len(self.classes)), *(self.terms[at] for at in sorted(chosen))]
        return Classifier(np.column_stack(columns), self.classes)

    def aic(self, chosen: TermSet) -> float:
        """Under separation, the likelihood is its upper bound, which is finite."""
        return float(criteria.aic(self[chosen].optimum.loglik, self[chosen].size))

    def select(self) -> list[TermSet]:
        """The steps from no terms to the chosen ones."""
        return stepwise(lambda chosen, _: np.array([self.aic(chosen)]), len(self.terms), 1)[0]

    def select_within(self, fold_of: Integers) -> list[TermSet]:
        """The terms that would have been chosen without each fold."""

        def aic(chosen: TermSet, folds: Integers) -> Floats:
            model = self[chosen]
            loglik = [model.refit(fold_of, batch, _ROUGH).loglik for batch in model.batches(folds)]
            return np.asarray(criteria.aic(np.concatenate(loglik), model.size))

        return [path[-1] for path in stepwise(aic, len(self.terms), int(fold_of.max()) + 1)]

    def validate(self, fold_of: Integers, terms: list[TermSet]) -> CrossValidation:
        """Predict each fold from the others, with its own `terms`."""
        probability = np.zeros((len(self.classes), self.classes.max() + 1))
        separated = np.zeros(len(terms), dtype=bool)
        for chosen, folds in _grouped(terms, range(len(terms))).items():
            found, separated[folds] = self[chosen].held_out(fold_of, folds)
            probability += found
        return CrossValidation(probability, terms, separated)


def stepwise(
    aic: Callable[[TermSet, Integers], Floats], terms: int, searches: int
) -> list[list[TermSet]]:
    """From no terms, add or drop whichever lowers AIC most, until none does.

    `aic` scores one model for some of the searches. Those that stand at one model step together.
    """
    paths: list[list[TermSet]] = [[frozenset()] for _ in range(searches)]
    known: dict[TermSet, Floats] = {}

    def score(chosen: TermSet, members: Integers) -> Floats:
        scores = known.setdefault(chosen, np.full(searches, np.nan))
        if len(new := members[np.isnan(scores[members])]):
            scores[new] = aic(chosen, new)
        return scores[members]

    active = list(range(searches))
    while active:
        groups, active = _grouped([path[-1] for path in paths], active), []
        for current, members in groups.items():
            moves = [current ^ {term} for term in range(terms)]
            label = f"Choosing predictors, step {len(paths[members[0]])}"
            tried = [score(move, members) for move in track(moves, label)]
            scores = np.array([score(current, members), *tried])
            best = (scores <= scores.min(axis=0) + _TIE).argmax(axis=0)
            for member, move in zip(members[best > 0].tolist(), best[best > 0], strict=True):
                paths[member].append(moves[move - 1])
                active.append(member)
    return paths


def _grouped(terms: list[TermSet], members: Sequence[int]) -> dict[TermSet, Integers]:
    groups: dict[TermSet, list[int]] = {}
    for member in members:
        groups.setdefault(terms[member], []).append(member)
    return {chosen: np.array(group) for chosen, group in groups.items()}
