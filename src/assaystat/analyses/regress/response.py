"""What is regressed: MICs in log2, zones in mm, or measured values."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.scale import dilution_label, dilution_value
from assaystat.core.wording import number
from assaystat.tables.spelling import fold, parse_number
from assaystat.tables.values.mic import parse_cutoff


@dataclass(frozen=True)
class Response:
    kind: Literal["MIC", "zone", "value"]
    base: float | None  # of the logarithm, if one is taken

    @property
    def unit(self) -> str:
        if self.kind == "value":
            return "log10 units" if self.base else "the value's unit"
        return "log2 mg/L" if self.kind == "MIC" else "mm"

    def shown(self, points: Floats) -> Floats:
        """Points of the fitted scale as a lab would report them."""
        if self.kind == "MIC":
            wells = np.ceil(points - 1e-9).tolist()
            return np.array([dilution_value(int(at)) if math.isfinite(at) else at for at in wells])
        return self.base**points if self.base else points

    def limit_words(self, edge: float, upper: bool) -> str:
        if self.kind == "MIC":
            return f"{'>' if upper else '<='}{dilution_label(round(edge))} mg/L"
        return f"{'>' if upper else '<'}{number(float(self.shown(np.array([edge]))[0]), 3)}"

    def recorded(self, low: Floats, high: Floats) -> Floats:
        """The number in the cell, without its sign."""
        edge = np.where(np.isinf(high), low, high)
        return edge - np.where(np.isinf(high), -0.5, 0.5) if self.kind == "zone" else edge

    def edge_above(self, cutoff: float | str) -> float:
        """Where results above a cut-off begin."""
        if self.kind == "MIC":
            return parse_cutoff(cutoff, "cutoff")
        value = parse_number(fold(cutoff))
        if value is None or (self.base and value <= 0):
            raise InputError(f'--cutoff: "{cutoff}" is not a possible {self.kind}.', "cutoff")
        return math.log10(value) if self.base else value + 0.5 * (self.kind == "zone")
