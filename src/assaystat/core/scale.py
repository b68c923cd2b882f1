"""What the numbers of a `Counts` are, and how they are written.

Readers give MICs in log2 mg/L, zones in mm, and measured values as they are or in log10. Trends and
cut-offs use the *working scale*, which has the wild type on the left, in bins (k - 1, k]. MICs are
on it as read, and zones are mirrored: x mm stands at 0.5 - x. A `point`, `bin_` or `cutoff` below
is on the working scale, and an `edge` is as read.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.result import Axis
from assaystat.core.wording import number

DISK = 6.0
LARGEST_ZONE = 80
# In log2 mg/L: 0.00006 to 16,384 mg/L.
DILUTIONS = range(-14, 15)
# Calls have two bins, and the resistant ones lie beyond this point.
CALLED_AT = 0
_LABELS = {-3: "0.125", -4: "0.06", -5: "0.03", -6: "0.016"}


@dataclass(frozen=True)
class Scale:
    """`base` is that of the logarithm, if any. `mirrored` zones are on the working scale."""

    kind: Literal["MIC", "zone", "value", "call"]
    base: float | None = None
    mirrored: bool = False

    @property
    def zones(self) -> bool:
        return self.kind == "zone"

    @property
    def calls(self) -> bool:
        return self.kind == "call"

    @property
    def has_panels(self) -> bool:
        return not (self.zones or self.calls)

    @property
    def unit(self) -> str:
        return "mm" if self.zones else "mg/L"

    @property
    def read_unit(self) -> str:
        """The unit of the numbers as read."""
        if self.kind == "value":
            return "log10 units" if self.base else "the value's unit"
        return "mm" if self.zones else "log2 mg/L"

    @property
    def name(self) -> str:
        return self.kind

    @property
    def steps(self) -> str:
        return "mm" if self.zones else "dilutions"

    def label(self, bin_: float) -> str:
        return f"{1 - bin_:.0f}" if self.zones else dilution_label(int(bin_))

    def interval(self, low: float, high: float) -> str:
        if self.calls:
            return "R" if low >= CALLED_AT else "S or I" if high <= CALLED_AT else "I or R"
        if not self.zones or (math.isinf(low) and math.isinf(high)):
            return interval_label(low, high)
        if math.isinf(high - low):
            return f">={self.label(high)}" if math.isinf(low) else f"<={self.label(low + 1)}"
        return "\N{EN DASH}".join(dict.fromkeys(map(self.label, (high, low + 1))))

    def beyond(self, cutoff: float) -> str:
        """The results that a cut-off calls resistant."""
        if self.calls:
            return "called R"
        return f"{'under' if self.zones else 'above'} {self.label(cutoff)} {self.unit}"

    def working(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        if not self.zones:
            return low, high
        no_zone = low == high
        return np.where(no_zone, -DISK, 0.5 - high), np.where(no_zone, np.inf, 0.5 - low)

    def holds(self, point: float) -> bool:
        """Whether a cut-off there could be measured."""
        if self.zones:
            return -LARGEST_ZONE < point <= -DISK
        return DILUTIONS[0] <= point <= DILUTIONS[-1]

    def value(self, point: float) -> float:
        """A point of the working scale in the user's unit."""
        return 0.5 - point if self.zones else 2.0 ** min(point, 1000)

    def cutoff(self, point: float) -> float:
        """The dilution or whole millimetre that holds the point."""
        if math.isnan(point) or self.calls:
            return math.nan
        return 1.0 - math.ceil(point) if self.zones else dilution_value(math.ceil(point))

    def ascending[End](self, lower: End, upper: End) -> tuple[End, End]:
        return (upper, lower) if self.zones else (lower, upper)

    def words(self, point: float) -> str:
        return "off the scale" if math.isnan(point) else number(self.value(point), 3)

    def place(self, points: Floats) -> Floats:
        """Where points are drawn, so that each bin is centred on its label."""
        return 0.5 - points if self.zones else points + 0.5

    def axis(self, bins: Floats) -> Axis:
        if self.zones:
            return Axis("Zone (mm)")
        return Axis(
            "MIC (mg/L)", ticks={at: dilution_label(int(at)) for at in np.unique(bins).tolist()}
        )

    def reported(self, edge: float) -> float:
        """A number on the scale as read, as a lab would report it."""
        if self.kind == "MIC" and math.isfinite(edge):
            return dilution_value(math.ceil(edge - 1e-9))
        return self.base**edge if self.base else edge

    def limit(self, edge: float, upper: bool) -> str:
        """The results beyond an end of the tested range."""
        if self.kind == "MIC":
            return f"{'>' if upper else '<='}{dilution_label(round(edge))} mg/L"
        return f"{'>' if upper else '<'}{number(self.reported(edge), 3)}"


MICS = Scale("MIC", 2)
MILLIMETRES = Scale("zone")
ZONES = Scale("zone", mirrored=True)
CALL_SCALE = Scale("call")


def dilution_label(dilution: int) -> str:
    """A log2 dilution in mg/L, as laboratories write it."""
    if dilution >= -2:
        return f"{2.0**dilution:g}"
    digits = 1 if dilution > -12 else 2
    return _LABELS.get(dilution) or format(Decimal(f"{2.0**dilution:.{digits}g}"), "f")


def dilution_value(dilution: int) -> float:
    return float(dilution_label(dilution))


def interval_label(low: float, high: float) -> str:
    """An interval (low, high] in log2 mg/L, as a lab would write it."""
    if math.isinf(low):
        return "any" if math.isinf(high) else f"<={dilution_label(int(high))}"
    if math.isinf(high):
        return f">{dilution_label(int(low))}"
    return "\N{EN DASH}".join(dict.fromkeys(dilution_label(int(at)) for at in (low + 1, high)))
