"""MICs or zones, for the analyses that take either."""

import math
from dataclasses import replace

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.scale import DISK, MILLIMETRES
from assaystat.core.wording import counted, listing
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.rows.calls import read_resistance
from assaystat.tables.rows.mics import read_mics, refuse_pooling
from assaystat.tables.rows.readings import Measurements, read_cells
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values.zone import parse_zone


def read_measurements(
    rows: Rows, layout: ResultLayout, log2: bool, pool_species: bool, within: Integers | None = None
) -> Measurements:
    if layout.calls_only:
        calls = read_resistance(rows, layout.value)
        refuse_pooling(rows, layout, ~np.isnan(calls.low), pool_species)
        return calls
    if not layout.zones:
        return read_mics(rows, layout, log2=log2, within=within, pooled_species=pool_species)
    zones = read_zones(
        rows, layout.value, sign=layout.sign, unit=layout.unit, potency=layout.potency
    )
    refuse_pooling(rows, layout, ~np.isnan(zones.low), pool_species)
    return zones


def read_weights(rows: Rows, column: str) -> Floats:
    weights = rows.numbers(column)
    rows.refuse(~(weights > 0), column, "is not a sampling weight: a number above 0", "weight")
    return weights


def read_zones(
    rows: Rows,
    column: str,
    *,
    sign: str | None = None,
    unit: str | None = None,
    potency: str | None = None,
) -> Measurements:
    """Each row's zone, with a pile at the largest value censored as a reader's ceiling."""
    zones = read_cells(rows, column, [sign, unit], parse_zone, "zone").measurements(MILLIMETRES)
    if potency and len(disks := rows.labels(potency, ~np.isnan(zones.low))) > 1:
        raise InputError(
            f'Column "{potency}" of {rows.name} holds several disk potencies, whose zones cannot '
            f"be pooled: {listing(disks)}. Choose one with {named('where')}, or give "
            f"{named('by', potency)}.",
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
