"""MICs or zones, for the analyses that take either."""

import numpy as np

from assaystat.core.arrays import Integers
from assaystat.core.errors import InputError
from assaystat.core.wording import listing
from assaystat.tables.columns.content import measure
from assaystat.tables.columns.headings import heading
from assaystat.tables.columns.mic_columns import (
    columns_of,
    content_of,
    holds_counts,
    holds_zones,
    plain_zones,
)
from assaystat.tables.columns.reshape import COUNT_COLUMN, dilution_headers, stack, zone_headers
from assaystat.tables.columns.roles import DRUG, MIC, ZONE, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.rows.layout import Layout, find_mics, layout_around, read_mics, refuse_pooling
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values.mic import NOT_MICS, parse_mic
from assaystat.tables.values.reading import Measurements, attempt_cells
from assaystat.tables.values.zone import read_zones


def find_measurements(
    source: Source,
    *,
    mic: str | None = None,
    zone: str | None = None,
    sign: str | None = None,
    drug: str | None = None,
    count: str | None = None,
) -> Layout:
    """The table's zones if they were asked for or it has no MICs, and otherwise its MICs."""
    if mic is not None and zone is not None:
        raise InputError("MICs and zones cannot be pooled: give --mic or --zone.", "zone")
    named = columns_of(source, drug) if drug and not DRUG.best(source.columns) else []
    if mic is None and zone is None:
        if count is None and (sizes := zone_headers(source.columns)):
            return layout_around(
                stack(source, sizes, "zone"), "zone", sign, drug, COUNT_COLUMN, True
            )
        zone = _only_zones(source, named)
    if zone is None:
        layout = find_mics(source, mic=mic, sign=sign, drug=drug, count=count)
        zone = None if mic else _zones_instead(layout)
        if zone is None:
            return layout
    zone = source.column(zone, "zone")
    if (
        named and zone not in named
    ):  # the zones run down one column, and each drug's counts beside it
        count = count or named[0]
    layout = layout_around(source, zone, sign, drug, count, zones=True)
    if layout.count is None and _is_a_scale(source.sample(zone)):
        raise InputError(
            f'Column "{zone}" of {source.name} lists each zone once, so another column must hold '
            f"the counts. Choose it with --count. {source.describe_columns()}",
            "count",
        )
    return layout


def read_measurements(
    rows: Rows, layout: Layout, log2: bool, pool_species: bool, within: Integers | None = None
) -> Measurements:
    if not layout.zones:
        return read_mics(rows, layout, log2=log2, within=within, pooled_species=pool_species)
    zones = read_zones(
        rows, layout.value, sign=layout.sign, unit=layout.unit, potency=layout.potency
    )
    refuse_pooling(rows, layout, ~np.isnan(zones.low), pool_species)
    return zones


def _only_zones(source: Source, named: list[str]) -> str | None:
    # Beside a plain column of results, those named for drugs hold counts.
    plain = MIC.best(source.columns) + ZONE.best(source.columns)
    scale = all(holds_counts(source, each) for each in named) and any(
        not heading(each).drug and (not holds_zones(each) or content_of(source, each).are_zones)
        for each in (plain if named else [])
    )
    kinds = {
        each: measure(heading(each), content_of(source, each), signs=False, asked=True)
        for each in ([] if scale else named)
    }
    filled = [each for each in kinds if kinds[each]] or named
    if named and all(kinds.get(each) == "zone" or holds_zones(each) for each in filled):
        if len(filled) > 1:
            raise InputError(
                f"Disks cannot be pooled: {listing(filled)}. Choose one with --zone.",
                "zone",
            )
        return filled[0]
    if any(kinds.values()):
        return None
    mics = [column for column in MIC.best(source.columns) if not holds_zones(column)]
    zones = ZONE.best(source.columns)
    if mics or dilution_headers(source.columns) or not zones or (named and len(zones) > 1):
        return None
    return find_column(source, ZONE, None)


def _zones_instead(layout: Layout) -> str | None:
    """The column of zones in a long table where the drug has them, and no MICs."""
    beside = plain_zones(layout.source)
    if not layout.drugs or not (beside or layout.unit):
        return None
    rows = layout.source.tally([each for each in (layout.value, layout.unit) if each])
    readings = attempt_cells(rows, layout.value, [None, layout.unit], parse_mic)
    if readings.where(lambda one: not one.left_out or bool(one.error)).any():
        return None
    return layout.value if readings.marked(NOT_MICS).any() else next(iter(beside), None)


def _is_a_scale(cells: list[str]) -> bool:
    return len(cells) >= 12 and len(set(cells)) == len(cells)
