"""How well cross-validated probabilities agree with the agents that were found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from assaystat.analyses.columns import from_rows
from assaystat.analyses.outbreak.predict.comparison import DECISIVE_LEAD
from assaystat.core.arrays import Flags, Floats, Integers, cross_tabulate

_BANDS = 10


@dataclass(frozen=True)
class Agreement:
    probability: Floats  # [outbreaks, classes]
    actual: Integers

    @cached_property
    def order(self) -> Integers:
        return np.argsort(-self.probability, axis=1, kind="stable")

    @cached_property
    def rank(self) -> Integers:
        """The place of the true class, from 1."""
        return np.asarray((self.order == self.actual[:, None]).argmax(axis=1) + 1)

    @cached_property
    def lead(self) -> Floats:
        ranked = np.take_along_axis(self.probability, self.order, axis=1)
        return ranked[:, 0] - ranked[:, 1]

    @property
    def decisive(self) -> Flags:
        return self.lead >= DECISIVE_LEAD

    def within(self, places: int, chosen: Flags | slice = slice(None)) -> float:
        """The share of the chosen outbreaks whose true class is among the first `places`."""
        ranks = self.rank[chosen]
        return float(np.mean(ranks <= places)) if len(ranks) else np.nan

    def row(self, chosen: Flags | bool = True) -> tuple[float, ...]:
        """A line of the paper's Table 3."""
        among = np.broadcast_to(chosen, self.rank.shape)
        decisive = among & self.decisive
        shares = (self.within(places, among) for places in (1, 2, 3))
        return int(among.sum()), *shares, int(decisive.sum()), self.within(1, decisive)

    def by(self, heading: str, names: Sequence[str], codes: Integers) -> dict[str, list[Any]]:
        rows = [(name, *self.row(codes == at)) for at, name in enumerate(names)]
        return agreement_columns(heading, [*rows, ("Total", *self.row())])

    @property
    def confusion(self) -> Integers:
        """By true class and class ranked first."""
        size = self.probability.shape[1]
        ones = np.ones(len(self.actual))
        return cross_tabulate(self.actual, self.order[:, 0], ones, (size, size)).astype(np.intp)

    @property
    def calibration(self) -> dict[str, Any]:
        """Every class's probability in every outbreak, in bands, against how often it came true."""
        chance = self.probability.ravel()
        true = np.eye(self.probability.shape[1])[self.actual].ravel()
        bands, band = np.unique(np.minimum(chance * _BANDS // 1, _BANDS - 1), return_inverse=True)
        count = np.bincount(band)
        return {
            "from": bands / _BANDS,
            "to": (bands + 1) / _BANDS,
            "predictions": count,
            "predicted": np.bincount(band, chance) / count,
            "observed": np.bincount(band, true) / count,
        }


def agreement_columns(heading: str, rows: list[tuple[Any, ...]]) -> dict[str, list[Any]]:
    return from_rows(f"{heading} n first top_two top_three clear_n clear_first", rows)
