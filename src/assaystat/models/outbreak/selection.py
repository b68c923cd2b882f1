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

    def select(self, fold_of: Integers) -> tuple[list[TermSet], list[TermSet]]:
        """The steps from no terms to the chosen ones, and those chosen without each fold."""
        kept = 1.0 * (fold_of != np.arange(fold_of.max() + 2)[:, None])  # the last keeps all
        widths = [term.shape[1] for term in self.terms]
        *within, path = StepwiseSearch(self._classifier, widths, kept).paths()
        return path, [each[-1] for each in within]

    def validate(self, fold_of: Integers, terms: list[TermSet]) -> CrossValidation:
        """Predict each fold from the others, with its own `terms`."""
        probability = np.zeros((len(self.classes), self.classes.max() + 1))
        separated = np.zeros(len(terms), dtype=bool)
        for chosen, folds in grouped(terms, range(len(terms))).items():
            found, separated[folds] = self[chosen].held_out(fold_of, folds)
            probability += found
        return CrossValidation(probability, terms, separated)
