"""Inhibition zones, as intervals [low, high) in mm. No zone is a point mass at the disk."""

import math
import re

from assaystat.core.scale import DISK, LARGEST_ZONE
from assaystat.tables.spelling import NUMBER
from assaystat.tables.values.reading import CellReading, UnreadableError, no_result, split_sign

NOT_ZONES = "measured as MICs, not zones"
ROUNDED = "Zones were rounded to whole millimetres"

_ZONE = re.compile(rf"({NUMBER}) ?(?:mm)?(?:[;, ]*\(?[sir]\)?)?")
_MIC_UNIT = re.compile(r"g ?/ ?m?l|dilution|\bmic\b")


def parse_zone(cell: str, sign_cell: str = "", unit: str = "") -> CellReading:
    """The reading of a cell in lower case. No zone has `low == high == DISK`."""
    sign, text = split_sign(cell, sign_cell)
    if nothing := no_result(text, "zone"):
        return nothing
    if _MIC_UNIT.search(f"{text} {unit}"):
        return CellReading(left_out=NOT_ZONES)
    match = _ZONE.fullmatch(text)
    number = float(match[1].replace(",", ".")) if match else math.nan
    if not (number == 0 or DISK <= number <= LARGEST_ZONE):
        raise UnreadableError(
            f"is not a zone: 0 for none, or {DISK:g} to {LARGEST_ZONE} mm", "zone"
        )
    zone = max(math.floor(number + 0.5), DISK)
    remark = ROUNDED if number % 1 else ""
    if sign.startswith(">"):
        return CellReading(zone + (0.5 if sign == ">" else -0.5), math.inf, remark=remark)
    largest = zone - (sign == "<")
    if largest <= DISK:
        return CellReading(DISK, DISK, remark=remark)
    return CellReading(-math.inf if sign else zone - 0.5, largest + 0.5, remark=remark)
