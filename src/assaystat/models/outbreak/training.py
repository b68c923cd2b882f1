"""The paper's method: choose the predictors by AIC, fit, and cross-validate."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.outbreak.agreement import Agreement
from assaystat.models.outbreak.classifier import Classifier
from assaystat.models.outbreak.selection import CrossValidation, TermSubsets
from assaystat.models.outbreak.stepwise import TermSet
from assaystat.numerics.inference import Estimate, Intervals

# Leaving out one at a time costs the square of the outbreaks. Past these sizes, folds take over.
MOST_LEFT_OUT = 2_000
MOST_LEFT_OUT_PREDICTORS = 10
# The choice of predictors is repeated in this many folds, each of which sees 90% of the outbreaks.
FOLDS = 10
# The paper gave a class to agents with 25 of its 529 outbreaks. Smaller sets keep that share, down
# to the three outbreaks that leave an agent two to be learnt from when one is held out.
_PAPER_FEWEST, _PAPER_SIZE, _FEWEST = 25, 529, 3
MOST_CLASSES = 15
# On standardised columns, a singular value below this is rounding, and the column is a repeat.
_REPEAT = 1e-6


def fewest_for_a_class(counts: Integers) -> int:
    """The outbreaks that an agent needs for a class of its own, given each agent's number."""
    scaled = round(_PAPER_FEWEST * min(1, int(counts.sum()) / _PAPER_SIZE))
    crowded_out = np.sort(counts)[-MOST_CLASSES] if len(counts) > MOST_CLASSES else 0
    return max(_FEWEST, scaled, int(crowded_out) + 1)


@dataclass(frozen=True)
class OfferedTerm:
    """A predictor, offered as a whole. One with levels has a column for each but the first."""

    name: str
    names: tuple[str, ...]
    values: Floats  # [outbreaks, names]
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Training:
    terms: list[OfferedTerm]
    actual: Integers  # each outbreak's class
    named: Flags  # whether that class names its agent
    seed: int

    @cached_property
    def offered(self) -> list[OfferedTerm]:
        """The terms, less any that is constant or repeats what those before it say."""
        kept, design = [], np.ones((len(self.actual), 1))
        for term in self.terms:
            wider = np.column_stack([design, _standardised(term.values)])
            if term.names and np.linalg.matrix_rank(wider, tol=_REPEAT) == wider.shape[1]:
                kept.append(term)
                design = wider
        return kept

    @cached_property
    def candidates(self) -> TermSubsets:
        return TermSubsets([_standardised(term.values) for term in self.offered], self.actual)

    @property
    def path(self) -> list[TermSet]:
        return self._selected[0]

    @property
    def chosen(self) -> list[OfferedTerm]:
        return [self.offered[at] for at in sorted(self.path[-1])]

    @property
    def predictors(self) -> tuple[str, ...]:
        return tuple(name for term in self.chosen for name in term.names)

    @cached_property
    def classifier(self) -> Classifier:
        return self.candidates[self.path[-1]].usable

    @cached_property
    def coefficients(self) -> Floats:
        """In the predictors' own units, as [intercept and predictors, classes]."""
        return self._to_units @ self.classifier.coefficients(self.classifier.optimum.parameters)

    @cached_property
    def intervals(self) -> Intervals:
        """By class, less the reference, and then by predictor."""
        optimum, others = self.classifier.optimum, self.actual.max()
        weights = np.einsum("ij,kl->kijl", self._to_units, np.eye(others))
        estimate = Estimate.at(optimum.parameters, optimum.information)
        found = estimate.combine(weights.reshape(self.classifier.size, -1))
        return (
            replace(found, p_value=found.p_value * np.nan) if self.classifier.penalised else found
        )

    @property
    def leaves_one_out(self) -> bool:
        return (
            len(self.actual) <= MOST_LEFT_OUT and len(self.predictors) <= MOST_LEFT_OUT_PREDICTORS
        )

    @cached_property
    def validation(self) -> CrossValidation:
        fold_of = self._folds(self.leaves_one_out)
        return self.candidates.validate(fold_of, [self.path[-1]] * (int(fold_of.max()) + 1))

    @cached_property
    def nested(self) -> CrossValidation:
        return self.candidates.validate(self._folds(singly=False), self._selected[1])

    @cached_property
    def agreement(self) -> Agreement:
        """With the true agents, and with the predictors chosen again in each fold."""
        return Agreement(self.nested.probability, self.actual, self.named)

    @cached_property
    def _selected(self) -> tuple[list[TermSet], list[TermSet]]:
        return self.candidates.select(self._folds(singly=False))

    def _folds(self, singly: bool) -> Integers:
        """Larger folds are dealt at random within each class."""
        size = len(self.actual)
        if singly:
            return np.arange(size)
        dealt = np.lexsort((np.random.default_rng(self.seed).random(size), self.actual))
        return np.argsort(dealt) % FOLDS

    @cached_property
    def _to_units(self) -> Floats:
        values = np.hstack([np.zeros((len(self.actual), 0)), *(t.values for t in self.chosen)])
        centre, scale = _centre_and_scale(values)
        matrix = np.diag(np.append(1, 1 / scale))
        matrix[0, 1:] = -centre / scale
        return matrix


def _standardised(values: Floats) -> Floats:
    centre, scale = _centre_and_scale(values)
    return (values - centre) / scale


def _centre_and_scale(values: Floats) -> tuple[Floats, Floats]:
    """Mean and sd with the extremes drawn in, or one wild value would flatten all the others."""
    ordered, tail = np.sort(values, axis=0), max(1, len(values) // 100)
    drawn_in = values.clip(ordered[tail], ordered[-1 - tail])
    varied = np.where(np.ptp(drawn_in, axis=0) > 0, drawn_in, values)
    return varied.mean(axis=0), np.where(np.ptp(varied, axis=0) > 0, varied.std(axis=0), np.inf)
