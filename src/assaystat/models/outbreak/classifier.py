"""A multinomial logit as a classifier: its fit, and its refits without some of the rows.

log(P(class k) / P(class 0)) = features @ coefficients[:, k]
penalty = sum of (slope - its mean over the classes)^2 / (2 PRIOR_SD^2)
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.progress import track
from assaystat.models.multinomial import Multinomial, probabilities
from assaystat.models.outbreak.chord import approach
from assaystat.numerics.chunks import chunks
from assaystat.numerics.inference import holds_information, invert
from assaystat.numerics.newton import TOLERANCE, Derivatives, Optimum, maximise

# Of the normal prior on a class's slope, per standard deviation of the predictor. It is weak: it
# lets the odds change fifty-fold over one.
PRIOR_SD = 2.0
# Numbers in the piece of a batch of refits that is worked on at once, in the processor's cache.
_PIECE = 2**17


@dataclass(frozen=True)
class Classifier:
    """`features` are [rows, features]. The first is 1 and the others are standardised.

    The penalty is about the slopes' mean, so that the reference is not favoured.
    """

    features: Floats
    classes: Integers
    penalised: bool = False

    @cached_property
    def optimum(self) -> Optimum:
        start = np.zeros((1, self.size))
        return maximise(lambda at, _: self.derivatives(at), start)[0]

    @cached_property
    def separated(self) -> bool:
        """Whether the likelihood keeps rising as some coefficients go to infinity."""
        return bool(_flat(self.optimum.information[None])[0])

    @property
    def size(self) -> int:
        return self._basis.shape[1]

    @cached_property
    def with_penalty(self) -> Classifier:
        return Classifier(self.features, self.classes, penalised=True)

    @property
    def usable(self) -> Classifier:
        """Maximum likelihood where it exists, and otherwise the penalised fit."""
        return self.with_penalty if self.separated else self

    @property
    def loglik(self) -> float:
        """At the optimum, without any penalty."""
        return float(
            self._model.derivatives(self._basis[None], self.optimum.parameters[None])[0][0]
        )

    def coefficients(self, parameters: Floats) -> Floats:
        """As [..., features, classes], with zeros for the reference."""
        return (parameters @ self._basis.T).reshape(*parameters.shape[:-1], self._model.width, -1)

    def derivatives(self, at: Floats, weights: Floats | None = None) -> Derivatives:
        loglik, gradient, information = self._model.derivatives(self._basis[None], at, weights)
        if not self.penalised:
            return loglik, gradient, information
        return *self._with_prior(at, loglik, gradient), information + self._precision

    def _refit(self, kept: Floats) -> tuple[Floats, Flags]:
        """The maximum for each row of `kept`, and whether it is flat."""
        inverse = invert(self.optimum.information)[0] / kept.mean()
        start = self.optimum.parameters + self.score(kept, self.optimum.parameters)[1] @ inverse
        near = approach(lambda at, own: self.score(kept[own], at), start, inverse, TOLERANCE)
        parameters, rest, flat = near.parameters, ~near.converged, np.zeros_like(near.converged)
        if rest.any():
            found = self.maximum(kept[rest], parameters[rest])
            parameters[rest], flat[rest] = found.parameters, _flat(found.information)
        return parameters, flat

    def maximum(self, kept: Floats, start: Floats, tolerance: float = TOLERANCE) -> Optimum:
        """A fit for each row of `kept` [fits, rows], which is 1 for the rows that it sees."""
        return maximise(partial(self.on_rows, kept), start, tolerance)

    def held_out(self, fold_of: Integers, folds: Integers) -> tuple[Floats, Flags]:
        """Probabilities for the rows in `folds` from the other rows, and which folds separate.

        A fold that separates is predicted by the penalised fit. Rows of other folds are zero.
        """
        found = np.zeros((len(self.classes), len(self._model.covers)))
        separated = np.full(len(folds), self.separated)
        if not self.separated:
            separated = self._predict(fold_of, folds, found)
        if separated.any():
            self.with_penalty._predict(fold_of, folds[separated], found)
        return found, separated

    def _predict(self, fold_of: Integers, folds: Integers, found: Floats) -> Flags:
        flat = np.empty(len(folds), dtype=bool)
        parts = list(chunks(len(folds), len(self.classes) + self.size**2))
        for part in track(parts, "Cross-validating"):
            left_out = fold_of == folds[part, None]
            parameters, flat[part] = self._refit(1.0 - left_out)
            members, rows = np.nonzero(left_out)
            coefficients = self.coefficients(parameters)[members]
            found[rows] = probabilities(self.features[rows, None], coefficients)[:, 0]
        return flat

    def on_rows(self, kept: Floats, at: Floats, members: Integers) -> Derivatives:
        pieces = chunks(len(at), len(self.classes) * self._model.covers.size, _PIECE)
        parts = [self.derivatives(at[piece], kept[members[piece]]) for piece in pieces]
        loglik, gradient, information = map(np.concatenate, zip(*parts, strict=True))
        return loglik, gradient, information

    def score(self, kept: Floats, at: Floats) -> tuple[Floats, Floats]:
        """The log-likelihood and gradient alone. One vector `at` may serve every row of `kept`."""
        loglik, gradient = np.empty(len(kept)), np.empty((len(kept), self.size))
        observed, features = self._model.counts.T.copy(), self.features.T.copy()
        for piece in chunks(len(kept), observed.size, _PIECE):
            # Arrays are [fits, classes, rows], so that NumPy's loops are long ones.
            logits = self.coefficients(at[piece] if at.ndim == 2 else at[None]).mT @ features
            logits -= logits.max(axis=1, keepdims=True)
            odds = np.exp(logits)
            total = odds.sum(axis=1)
            own = np.einsum("fkr,kr->fr", logits, observed) - np.log(total)
            loglik[piece] = np.vecdot(own, kept[piece])
            residual = (observed[1:] - odds[:, 1:] / total[:, None]) * kept[piece, None]
            gradient[piece] = (residual @ self.features).mT.reshape(-1, self.size)
        return self._with_prior(at, loglik, gradient) if self.penalised else (loglik, gradient)

    def _with_prior(self, at: Floats, loglik: Floats, gradient: Floats) -> tuple[Floats, Floats]:
        prior_score = -at @ self._precision
        return loglik + np.vecdot(prior_score, at) / 2, gradient + prior_score

    @cached_property
    def _model(self) -> Multinomial:
        each = np.eye(self.classes.max() + 1)
        return Multinomial(self.features, each, each[self.classes])

    @cached_property
    def _basis(self) -> Floats:
        classes = len(self._model.covers)
        places = np.arange(self._model.width * classes)
        return np.eye(len(places))[:, places % classes > 0]

    @cached_property
    def _precision(self) -> Floats:
        classes, slopes = len(self._model.covers), np.arange(self._model.width) > 0
        return np.kron(np.diag(slopes), np.eye(classes - 1) - 1 / classes) / PRIOR_SD**2


def _flat(information: Floats) -> Flags:
    curvature = np.linalg.eigvalsh(information)
    return np.asarray(~holds_information(curvature).all(axis=1))
