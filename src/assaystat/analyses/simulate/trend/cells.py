"""A surveillance plan as a cell of a study, with its panels as users write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from assaystat.analyses.simulate.engine import Sums
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.trend.power import SurveillancePlan
from assaystat.numerics import sums
from assaystat.tables.values.mic import parse_cutoff


@dataclass(frozen=True)
class PlanCell(SurveillancePlan):
    stream: int

    chunk: ClassVar[int] = 100

    def run(self, random: np.random.Generator, size: int) -> Sums:
        return {"found": sums.moments(self.simulate(random, size))}


def parse_panels(texts: Sequence[str], years: int) -> tuple[tuple[int, int], ...]:
    starts = {}
    for text in texts:
        match = re.fullmatch(r"(?:(\d+):)?([\d.,]+)-([\d.,]+)", text.replace(" ", ""))
        limits = (
            (parse_cutoff(match[2], "panel"), parse_cutoff(match[3], "panel")) if match else (1, 0)
        )
        if not match or limits[0] > limits[1] or not 1 <= int(match[1] or 1) <= years:
            raise InputError(
                f"{named('panel')} takes LOW-HIGH, or YEAR:LOW-HIGH for years 1 to {years}, "
                f'not "{text}".',
                "panel",
            )
        starts[int(match[1] or 1)] = limits
    if 1 not in starts:
        raise InputError(f"Give the first year's {named('panel')} too.", "panel")
    return tuple(starts[max(s for s in starts if s <= year)] for year in range(1, years + 1))
