"""What a cut-off's interval does not show: that the wild type may be another one."""

import math
from dataclasses import dataclass

import numpy as np

from assaystat.models.ecoff.estimator import EcoffMethod
from assaystat.models.ecoff.gaps import Gap, gaps_in
from assaystat.models.ecoff.labs import tolerance
from assaystat.models.ecoff.study import EcoffStudy

# The t-mixture strays as often from a right cut-off as from a wrong one, so it casts no doubt.
_WITNESSES: tuple[EcoffMethod, ...] = ("auto", "iterative")


@dataclass(frozen=True)
class CutoffDoubts:
    """In bins of the working scale."""

    cutoff: int
    dissent: dict[EcoffMethod, int]  # the methods that end the wild type far from the cut-off
    inner_gap: Gap | None  # before a second peak that the cut-off calls wild type
    one_peak: bool

    @property
    def span(self) -> tuple[float, float] | None:
        """Where the wild type could end, if that is in doubt."""
        others = [*self.dissent.values(), *([self.inner_gap.trough] if self.inner_gap else [])]
        return (min(self.cutoff, *others), max(self.cutoff, *others)) if others else None


def doubts_of(study: EcoffStudy) -> CutoffDoubts:
    """For a study that gave a cut-off."""
    cutoff, reach = math.ceil(study.cutoff.point), tolerance(study.scale.zones)
    ends = {method: np.ceil(study.cutoff_by(method).point) for method in _WITNESSES}
    gap = next(gaps_in(study.pooled), None)
    return CutoffDoubts(
        cutoff,
        {method: int(end) for method, end in ends.items() if abs(end - cutoff) > reach},
        gap if gap and gap.right <= cutoff else None,
        gap is None and not any(study.point_masses.values()),
    )
