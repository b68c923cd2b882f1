"""Classes in order of probability, and how well that order agrees with the agents found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers

# The paper pursues one agent alone if it leads by this much.
DECISIVE_LEAD = 0.5
_BANDS = 10


@dataclass(frozen=True)
class RankedClasses:
    probability: Floats  # [outbreaks, classes]

    @cached_property
    def order(self) -> Integers:
        """Each outbreak's classes, the likeliest first."""
        return np.argsort(-self.probability, axis=1, kind="stable")

    @cached_property
    def descending(self) -> Floats:
        return np.take_along_axis(self.probability, self.order, axis=1)

    @cached_property
    def lead(self) -> Floats:
        return self.descending[:, 0] - self.descending[:, 1]

    @cached_property
    def decisive(self) -> Flags:
        return self.lead >= DECISIVE_LEAD


@dataclass(frozen=True)
class Agreement(RankedClasses):
    """`named` is false where an outbreak's class, "others", does not name its agent."""

    actual: Integers
    named: Flags | bool = True

    @cached_property
    def rank(self) -> Floats:
        """The place of the true agent, from 1; NaN if no class names it."""
        place = (self.order == self.actual[:, None]).argmax(axis=1) + 1
        return np.where(self.named, place, np.nan)

    def within(self, places: int, chosen: Flags | slice = slice(None)) -> float:
        """The share of the chosen outbreaks whose true agent is among the first `places`."""
        ranks = self.rank[chosen]
        return float(np.mean(ranks <= places)) if len(ranks) else np.nan

    def row(self, chosen: Flags | bool = True) -> tuple[float, ...]:
        """A line of the paper's Table 3."""
        among = np.broadcast_to(chosen, self.rank.shape)
        decisive = among & self.decisive
        shares = (self.within(places, among) for places in (1, 2, 3))
        return int(among.sum()), *shares, int(decisive.sum()), self.within(1, decisive)

    @property
    def confusion(self) -> Integers:
        """By true class and class ranked first."""
        each = np.eye(self.probability.shape[1], dtype=np.intp)
        return each[self.actual].T @ each[self.order[:, 0]]

    @property
    def calibration(self) -> dict[str, Floats | Integers]:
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


def rough_limits(share: Floats | Integers, n: Floats | Integers) -> tuple[Floats, Floats]:
    """Agresti and Coull's 95% interval, which keeps a width at 0 and 1: add two of each outcome."""
    centre = (n * share + 2) / (n + 4)
    margin = 2 * np.sqrt(centre * (1 - centre) / (n + 4))
    return (centre - margin).clip(0, 1), (centre + margin).clip(0, 1)
