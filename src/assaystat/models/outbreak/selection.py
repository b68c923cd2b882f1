"""The classifiers that subsets of the terms give: their choice, and its cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.outbreak.classifier import Classifier
from assaystat.models.outbreak.stepwise import StepwiseSearch, TermSet, grouped
from assaystat.numerics import criteria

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
        return self._paths(np.ones((1, len(self.classes))))[0]

    def select_within(self, fold_of: Integers) -> list[TermSet]:
        """The terms that would have been chosen without each fold."""
        kept = 1.0 * (fold_of != np.arange(fold_of.max() + 1)[:, None])
        return [path[-1] for path in self._paths(kept)]

    def _paths(self, kept: Floats) -> list[list[TermSet]]:
        return StepwiseSearch(self._classifier, [t.shape[1] for t in self.terms], kept).paths()

    def validate(self, fold_of: Integers, terms: list[TermSet]) -> CrossValidation:
        """Predict each fold from the others, with its own `terms`."""
        probability = np.zeros((len(self.classes), self.classes.max() + 1))
        separated = np.zeros(len(terms), dtype=bool)
        for chosen, folds in grouped(terms, range(len(terms))).items():
            found, separated[folds] = self[chosen].held_out(fold_of, folds)
            probability += found
        return CrossValidation(probability, terms, separated)
