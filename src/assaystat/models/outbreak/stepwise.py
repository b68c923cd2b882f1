"""Forward-backward choice of a classifier's terms by AIC, on many sets of its rows at once.

To fit every move at every step would cost terms x steps fits. The derivatives at the present
model foretell each move's change in deviance, and only the promising moves are fitted:

    adding j:    fall = g_j' (I_jj - I_jc I_cc^-1 I_cj)^-1 g_j    (score statistic)
    dropping j:  rise = b_j' ((I_cc^-1)_jj)^-1 b_j                (Wald statistic)

g is the gradient, I the information, b the coefficients, and c the present model.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.progress import track
from assaystat.models.outbreak.classifier import Classifier
from assaystat.numerics import criteria
from assaystat.numerics.chunks import chunks

type TermSet = frozenset[int]

_ROUGH = 1e-3  # the error allowed in a log-likelihood that is only compared with others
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
        promising = self._promising(current, members, at)
        for term in np.flatnonzero(promising.any(axis=0)).tolist():
            self._fit(current ^ {term}, members[promising[:, term]], at[promising[:, term]])
        best = {}
        for member, moves in zip(members.tolist(), promising, strict=True):
            near = [current, *(current ^ {term} for term in np.flatnonzero(moves).tolist())]
            aic = np.array([self._fits[chosen, member][0] for chosen in near])
            best[member] = near[(aic <= aic.min() + _TIE).argmax()]
        return best

    def _fit(self, chosen: TermSet, members: Integers, start: Floats) -> None:
        """Keep each AIC, with the parameters laid out as the full model's."""
        new = [(chosen, member) not in self._fits for member in members.tolist()]
        if not any(new):
            return
        model, places, members = self._model(chosen), self._places(chosen), members[new]
        fit = model.maximum(self._kept[members], start[new][:, places], _ROUGH)
        parameters = np.zeros((len(members), self._full.size))
        parameters[:, places] = fit.parameters
        for member, loglik, found in zip(members.tolist(), fit.loglik, parameters, strict=True):
            self._fits[chosen, member] = float(criteria.aic(loglik, model.size)), found

    def _promising(self, current: TermSet, members: Integers, at: Floats) -> Flags:
        """The moves to fit, as [members, terms]."""
        _, gradient, information = self._full.on_rows(self._kept, at, members)
        information += _RIDGE * np.eye(self._full.size)
        inside = self._places(current)
        covariance = np.linalg.inv(information[:, inside][:, :, inside])
        left = information - information[:, :, inside] @ covariance @ information[:, inside]
        adding, dropping = np.full((2, len(members), len(self._terms)), np.inf)
        for term in self._terms:
            own = self._term_of == term
            cost = 2 * own.sum()
            if term in current:
                rise = _statistic(at[:, inside], covariance, own[inside])
                dropping[:, term] = np.where(rise < _HOPELESS * cost, rise - cost, np.inf)
            else:
                adding[:, term] = cost - _statistic(gradient, left, own)
        return _lowest(adding) | _lowest(dropping)

    def _places(self, chosen: TermSet) -> Flags:
        return np.isin(self._term_of, [-1, *chosen])


def grouped(terms: list[TermSet], members: Iterable[int]) -> dict[TermSet, Integers]:
    groups: dict[TermSet, list[int]] = {}
    for member in members:
        groups.setdefault(terms[member], []).append(member)
    return {chosen: np.array(group) for chosen, group in groups.items()}


def _statistic(values: Floats, variance: Floats, own: Flags) -> Floats:
    solved = np.linalg.solve(variance[:, own][:, :, own], values[:, own, None])
    return np.asarray(np.vecdot(values[:, own], solved[..., 0]))


def _lowest(change: Floats) -> Flags:
    place = change.argsort(axis=1, kind="stable").argsort(axis=1)
    return np.asarray((place < _SHORTLIST) & np.isfinite(change))
