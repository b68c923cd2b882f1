"""The fitted model that Python users get as `report.fit`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from assaystat.core.arrays import Floats


@dataclass(frozen=True)
class Fit(ABC):
    """`coefficients` are by term, and the rows and columns of `vcov` follow their order.

    What the data cannot estimate is NaN or infinite in both, never where the solver stopped.
    """

    model: str
    coefficients: Mapping[str, float]
    vcov: Floats
    loglik: float

    @abstractmethod
    def predict(self, at: Any, /) -> Any:
        """The model's response at new times, doses or factors."""
