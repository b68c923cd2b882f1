"""Inhibition zones, as intervals [low, high) in mm. No zone is a point mass at the disk."""

import math
import re
from dataclasses import replace

import numpy as np

from assaystat.core.errors import InputError
from assaystat.core.result import Note
from assaystat.core.scale import DISK, LARGEST_ZONE, ZONES
from assaystat.core.wording import counted, listing
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import NUMBER
from assaystat.tables.values.reading import (
    Measurements,
    Reading,
    UnreadableError,
    no_result,
    read_cells,
    split_sign,
)

NOT_ZONES = "measured as MICs, not zones"
ROUNDED = "Zones were rounded to whole millimetres"

_ZONE = re.compile(rf"({NUMBER}) ?(?:mm)?(?:[;, ]*\(?[sir]\)?)?")
_MIC_UNIT = re.compile(r"g ?/ ?m?l|dilution|\bmic\b")


def parse_zone(cell: str, sign_cell: str = "", unit: str = "") -> Reading:
    """The reading of a cell in lower case. No zone has `low == high == DISK`."""
    sign, text = split_sign(cell, sign_cell)
    if nothing := no_result(text, "zone"):
        return nothing
    if _MIC_UNIT.search(f"{text} {unit}"):
        return Reading(left_out=NOT_ZONES)
    match = _ZONE.fullmatch(text)
    number = float(match[1].replace(",", ".")) if match else math.nan
    if not (number == 0 or DISK <= number <= LARGEST_ZONE):
        raise UnreadableError(
            f"is not a zone: 0 for none, or {DISK:g} to {LARGEST_ZONE} mm", "zone"
        )
    zone = max(math.floor(number + 0.5), DISK)
    remark = ROUNDED if number % 1 else ""
    if sign.startswith(">"):
        return Reading(zone + (0.5 if sign == ">" else -0.5), math.inf, remark=remark)
    largest = zone - (sign == "<")
    if largest <= DISK:
        return Reading(DISK, DISK, remark=remark)
    return Reading(-math.inf if sign else zone - 0.5, largest + 0.5, remark=remark)


def read_zones(
    rows: Rows,
    column: str,
    *,
    sign: str | None = None,
    unit: str | None = None,
    potency: str | None = None,
) -> Measurements:
    """Each row's zone, with a pile at the largest value censored as a reader's ceiling."""
    zones = read_cells(rows, column, [sign, unit], parse_zone).measurements(ZONES)
    if potency and len(disks := rows.take(~np.isnan(zones.low)).text(potency)[0]) > 1:
        raise InputError(
            f'Column "{potency}" of {rows.name} holds several disk potencies, whose zones cannot '
            f'be pooled: {listing(disks)}. Choose one with --where, or give --by "{potency}".',
            "where",
        )
    exact = zones.high - zones.low == 1
    largest = zones.high[exact].max(initial=DISK)
    at_top, next_down = (exact & (zones.high == largest - step) for step in (0, 1))
    pile, neighbour = int(rows.count[at_top].sum()), int(rows.count[next_down].sum())
    # A tail thins out, so a last count that stands well above the one before it is a pile.
    is_pile = pile - neighbour > 2 * math.sqrt(pile + neighbour)
    if not is_pile or (zones.low >= largest).any() or not (exact & ~at_top).any():
        return zones
    note = Note(
        "warning",
        f'Zones in column "{column}" pile up at {largest - 0.5:g} mm, as at a reader\'s ceiling. '
        f"Read as that or more: {counted(pile, 'isolate')}.",
    )
    high = np.where(at_top, np.inf, zones.high)
    return replace(zones, high=high, notes=[*zones.notes, note], guessed=True)
