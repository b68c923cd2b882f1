"""Forward-backward choice of a classifier's terms by AIC, on many sets of its rows at once.

To fit every move at every step would cost terms x steps fits. The derivatives at the present
model foretell each move's change in deviance, and only the promising moves are fitted:

    adding j:    fall = g_j' (I_jj - I_jc I_cc^-1 I_cj)^-1 g_j    (score statistic)
    dropping j:  rise = b_j' ((I_cc^-1)_jj)^-1 b_j                (Wald statistic)

g is the gradient, I the information, b the coefficients, and c the present model. The same I then
serves to fit most of those moves.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.progress import track
from assaystat.models.outbreak.chord import approach
from assaystat.models.outbreak.classifier import Classifier
from assaystat.numerics import criteria
from assaystat.numerics.chunks import chunks

type TermSet = frozenset[int]

_ROUGH = 1e-3  # the error allowed in a log-likelihood that is only compared with others
_NEAR = 1e-5  # the same, as judged by information that may be out of date
# A value far beyond this many sd swamps the information, so that a fit promises little while much
# is still to be gained. Both errors above are then cut in proportion.
_ORDINARY_SDS = 10
# Models that each separate completely tie. The earlier term wins, not the solver's noise.
_TIE = 1e-2
# The additions, and the removals, that are fitted at a step. The statistics only approximate the
# change in deviance, so the runner-up is fitted too.
_SHORTLIST = 2
# A removal is not fitted if its Wald statistic is this many times what it would save in AIC.
_HOPELESS = 2
_RIDGE = 1e-6  # keeps the statistics finite where separation leaves the likelihood flat


class StepwiseSearch:
    """From no terms, add or drop whichever lowers AIC most, until none does.

    There is a search for each row of `kept` [searches, rows], which says what rows it sees.
    Searches that stand at one model step together.
    """

    def __init__(
        self, model: Callable[[TermSet], Classifier], widths: Sequence[int], kept: Floats
    ) -> None:
        self._model, self._kept, self._terms = model, kept, range(len(widths))
        self._full = model(frozenset(self._terms))
        columns = np.repeat(np.arange(-1, len(widths)), [1, *widths])  # the intercept is -1
        self._term_of = columns.repeat(self._full.size // len(columns))
        self._strictness = max(1, float(np.abs(self._full.features).max()) / _ORDINARY_SDS)
        self._fits: dict[tuple[TermSet, int], tuple[float, Floats]] = {}

    def paths(self) -> list[list[TermSet]]:
        """Each search's steps, from no terms to the chosen ones."""
        paths: list[list[TermSet]] = [[frozenset()] for _ in self._kept]
        active = list(range(len(paths)))
        self._fit(frozenset(), np.array(active), np.zeros((len(active), self._full.size)))
        while active and self._terms:
            label = f"Choosing predictors, step {len(paths[active[0]])}"
            groups, active = grouped([path[-1] for path in paths], active), []
            for current, members in track(list(groups.items()), label):
                for part in chunks(len(members), self._full.size**2):
                    for member, best in self._step(current, members[part]).items():
                        if best != current:
                            paths[member].append(best)
                            active.append(member)
        return paths

    def _step(self, current: TermSet, members: Integers) -> dict[int, TermSet]:
        at = np.array([self._fits[current, member][1] for member in members.tolist()])
        _, gradient, information = self._full.on_rows(self._kept, at, members)
        information += _RIDGE * np.eye(self._full.size)
        model = _Quadratic(self._places(current), at, gradient, information)
        promising = self._promising(current, model)
        self._fit_moves(current, members, promising, model)
        best = {}
        for member, moves in zip(members.tolist(), promising, strict=True):
            near = [current, *(current ^ {term} for term in np.flatnonzero(moves).tolist())]
            aic = np.array([self._fits[chosen, member][0] for chosen in near])
            best[member] = near[(aic <= aic.min() + _TIE).argmax()]
        return best

    def _promising(self, current: TermSet, model: _Quadratic) -> Flags:
        """The moves to fit, as [members, terms]."""
        adding, dropping = np.full((2, len(model.at), len(self._terms)), np.inf)
        for term in self._terms:
            own = np.flatnonzero(self._term_of == term)
            change, cost = model.statistic(own), 2 * len(own)
            if term in current:
                dropping[:, term] = np.where(change < _HOPELESS * cost, change - cost, np.inf)
            else:
                adding[:, term] = cost - change
        return _lowest(adding) | _lowest(dropping)

    def _fit_moves(
        self, current: TermSet, members: Integers, promising: Flags, model: _Quadratic
    ) -> None:
        """Most moves settle on the present information, and the solver takes the rest."""
        moves = [
            (row, term)
            for row, term in np.argwhere(promising).tolist()
            if (current ^ {term}, members[row]) not in self._fits
        ]
        if not moves:
            return
        rows, terms = np.transpose(moves)
        foreseen = (model.after(row, np.flatnonzero(self._term_of == term)) for row, term in moves)
        start, inverse = map(np.array, zip(*foreseen, strict=True))
        kept, tolerance = self._kept[members[rows]], _NEAR / self._strictness
        near = approach(lambda at, own: self._full.score(kept[own], at), start, inverse, tolerance)
        # A separated model less one term can lie so far out that the solver finds no way back.
        at_zero = -kept.sum(axis=1) * np.log(self._full.classes.max() + 1)
        start = np.where((near.loglik > at_zero)[:, None], near.parameters, 0)
        for term in set(terms.tolist()):
            chosen, own = current ^ {term}, terms == term
            self._keep(chosen, members[rows[own]], near.loglik[own], near.parameters[own])
            if (rest := own & ~near.converged).any():
                self._fit(chosen, members[rows[rest]], start[rest])

    def _fit(self, chosen: TermSet, members: Integers, start: Floats) -> None:
        places, tolerance = self._places(chosen), _ROUGH / self._strictness
        fit = self._model(chosen).maximum(self._kept[members], start[:, places], tolerance)
        parameters = np.zeros_like(start)
        parameters[:, places] = fit.parameters
        self._keep(chosen, members, fit.loglik, parameters)

    def _keep(self, chosen: TermSet, members: Integers, loglik: Floats, found: Floats) -> None:
        """Each AIC, with the parameters laid out as the full model's."""
        places = self._places(chosen)
        aics = criteria.aic(loglik, int(places.sum())).tolist()
        for member, aic, parameters in zip(members.tolist(), aics, found, strict=True):
            self._fits[chosen, member] = aic, parameters * places

    def _places(self, chosen: TermSet) -> Flags:
        return np.array([*(term in chosen for term in self._terms), True])[self._term_of]


class _Quadratic:
    """The log-likelihood around each search's present model, whose parameters are `inside`."""

    def __init__(self, inside: Flags, at: Floats, gradient: Floats, information: Floats) -> None:
        self.at, self._inside, self._gradient = at, inside, gradient
        present = np.flatnonzero(inside)
        covariance = np.linalg.inv(information[:, present[:, None], present])
        self._covariance = np.zeros_like(information)
        self._covariance[:, present[:, None], present] = covariance
        # Each further parameter's direction, in which the present ones make way for it.
        self._directions = np.eye(len(inside)) - self._covariance @ information
        # The efficient information: what they leave to the further ones.
        self._efficient = information @ self._directions

    def statistic(self, own: Integers) -> Floats:
        """Wald's for parameters that are in the model, and the score statistic for others."""
        wald, score = (self.at, self._covariance), (self._gradient, self._efficient)
        values, variance = wald if self._inside[own[0]] else score
        solved = np.linalg.solve(variance[:, own[:, None], own], values[:, own, None])
        return np.asarray(np.vecdot(values[:, own], solved[..., 0]))

    def after(self, row: int, own: Integers) -> tuple[Floats, Floats]:
        """One search's start and inverse information, with these parameters dropped or added."""
        at, covariance = self.at[row], self._covariance[row]
        if self._inside[own[0]]:
            tied = np.linalg.solve(covariance[own[:, None], own], covariance[own])
            return at - at[own] @ tied, covariance - covariance[:, own] @ tied
        directions = self._directions[row][:, own]
        efficient = self._efficient[row][own[:, None], own]
        return at, covariance + directions @ np.linalg.solve(efficient, directions.T)


def grouped(terms: list[TermSet], members: Iterable[int]) -> dict[TermSet, Integers]:
    groups: dict[TermSet, list[int]] = {}
    for member in members:
        groups.setdefault(terms[member], []).append(member)
    return {chosen: np.array(group) for chosen, group in groups.items()}


def _lowest(change: Floats) -> Flags:
    place = change.argsort(axis=1, kind="stable").argsort(axis=1)
    return np.asarray((place < _SHORTLIST) & np.isfinite(change))
