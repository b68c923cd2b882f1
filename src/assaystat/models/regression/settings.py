"""What the user chose for a regression."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from assaystat.models.distributions import (
    LOGISTIC,
    NORMAL,
    SMALLEST_EXTREME,
    Distribution,
    student_t,
)

type Errors = Literal["normal", "logistic", "extreme", "t"]


@dataclass(frozen=True)
class RegressionSettings:
    errors: Errors = "normal"
    t_df: float = 4
    range: Literal["auto", "tested", "common"] = "auto"
    seed: int = 0
    cutoff: float | None = None  # the edge that the user gave

    def distribution(self, errors: Errors) -> Distribution:
        if errors == "t":
            return self._student
        return {"normal": NORMAL, "logistic": LOGISTIC, "extreme": SMALLEST_EXTREME}[errors]

    @cached_property
    def _student(self) -> Distribution:
        return student_t(self.t_df)
