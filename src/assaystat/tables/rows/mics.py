"""The intervals that a column of MICs stands for."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.scale import MICS, dilution_label
from assaystat.core.wording import counted, listing
from assaystat.tables.columns.headings import heading
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.columns.roles import DRUG
from assaystat.tables.rows.piles import stripped_signs
from assaystat.tables.rows.readings import ColumnReadings, Measurements, read_cells
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values.mic import (
    HALF_STEP,
    OFF_SERIES,
    ZERO,
    if_logged,
    parse_dilution,
    parse_mic,
)
from assaystat.tables.values.reading import CellReading
from assaystat.tables.values.species import distinct_species, typhoidal_name


def read_mics(
    rows: Rows,
    layout: ResultLayout,
    *,
    log2: bool = False,
    within: Integers | None = None,
    pooled_species: bool = False,
) -> Measurements:
    """Each row's MIC as (low, high] in log2 mg/L.

    `within` numbers the periods, each of which is searched for stripped signs.
    """
    readings = read_cells(rows, layout.value, *mic_parser(layout, log2), "mic")
    mics = readings.measurements(MICS)
    measured = ~np.isnan(mics.low)
    refuse_pooling(rows, layout, measured, pooled_species)
    notes = [*mics.notes, *_check_scale(readings, mics, log2)]

    bottom = top = np.zeros(len(rows), dtype=bool)
    # Signs in a column of their own are not lost with the numbers' formatting.
    if not (layout.sign and mics.censored.any()):
        bottom, top = stripped_signs(mics.low, mics.high, rows.count, within)
    for pile, sign in ((bottom, "<="), (top, ">=")):
        if pile.any():
            notes.append(_pile_note(layout.value, mics.high[pile], rows.count[pile], sign))
    low, high = np.where(bottom, -np.inf, mics.low), np.where(top, np.inf, mics.high)
    return replace(mics, low=low, high=high, notes=notes, guessed=bool((bottom | top).any()))


def mic_parser(
    layout: ResultLayout, log2: bool
) -> tuple[list[str | None], Callable[..., CellReading]]:
    """The columns that bear on an MIC's meaning, and what reads it with their cells."""
    if layout.drugs:
        return [layout.sign, layout.unit, layout.drugs], partial(parse_mic, log2=log2)
    drug = layout.drug or heading(layout.value).drug
    return [layout.sign, layout.unit], partial(parse_mic, drug=drug, log2=log2)


def read_dilutions(rows: Rows, column: str, *, log2: bool = False) -> Floats:
    """A column of panel limits in log2 mg/L, NaN where missing."""
    return read_cells(rows, column, [], partial(parse_dilution, log2=log2)).measurements(MICS).high


def refuse_pooling(rows: Rows, layout: ResultLayout, measured: Flags, pooled_species: bool) -> None:
    # Under another header, the drugs may be the patients' treatments, and the user may overrule.
    apart = layout.drugs and not (pooled_species and DRUG.rank(layout.drugs) is None)
    if layout.drugs and apart and len(drugs := rows.labels(layout.drugs, measured)) > 1:
        raise InputError(
            f'Column "{layout.drugs}" of {rows.name} holds several drugs: {listing(drugs, 30)}. '
            f"Choose one with {named('drug')} or {named('where')}, or take each in turn with "
            f"{named('by', layout.drugs)}.",
            "drug",
        )
    for column in () if pooled_species else filter(None, (layout.genus, layout.species)):
        if len(species := distinct_species(rows.labels(column, measured))) > 1:
            raise InputError(
                f'Column "{column}" of {rows.name} holds several species, whose results '
                f"cannot be pooled: {listing(species)}. Choose one with "
                f"{named('where', f'{column}={species[0]}')}, or take each in turn with "
                f"{named('by', column)}.",
                "where",
            )
    if not pooled_species and (doubt := typhoidal_mix(rows, layout, measured)):
        raise InputError(f"{doubt} To pool them, give {named('pool_species', True)}.", "where")


def typhoidal_mix(rows: Rows, layout: ResultLayout, measured: Flags) -> str | None:
    """What to tell the user if the Salmonella of enteric fever stand among others."""
    column = layout.serovars
    labels = rows.labels(column, measured) if column else []
    if len(set(map(typhoidal_name, labels))) < 2:
        return None
    typhoidal = list(filter(typhoidal_name, labels))
    return (
        f'Column "{column}" of {rows.name} holds typhoidal Salmonella ({listing(typhoidal)}) among '
        "other serovars, which are a different population. Choose one with "
        f"{named('where', f'{column}={typhoidal[0]}')}, or take each in turn with "
        f"{named('by', column)}."
    )


def _check_scale(readings: ColumnReadings, mics: Measurements, log2: bool) -> list[Note]:
    """Refuses a column that is not in mg/L as a whole, and warns of single values that are not."""
    rows, notes = readings.rows, []
    if not log2:
        problem = f"is one of many small whole numbers. {if_logged()}"
        rows.refuse(_logarithms(readings, mics), readings.column, problem, "log2")
    for reason, share, cause in (
        (ZERO, 0.02, "the values were rounded, or are already log2"),
        (OFF_SERIES, 1.0, "the values may be zones, in another unit, or already log2"),
    ):
        if reason not in mics.left_out:
            continue
        chosen = mics.left_out[reason]
        wrong, right = rows.count[chosen].sum(), rows.count[~np.isnan(mics.low)].sum()
        if wrong >= 3 and wrong > share * right:
            problem = (
                f"is not a dilution in mg/L. With {wrong:,} results {reason} and {right:,} others, "
                f"{cause}, so they cannot be analysed. For log2 values, give {named('log2', True)}"
            )
            rows.refuse(chosen, readings.column, problem, "log2")
        notes.append(Note("warning", f"Left out, {reason}: {readings.describe(chosen)}."))
    return notes


def _logarithms(readings: ColumnReadings, mics: Measurements) -> Flags:
    """The rows that give away log2 values which are all positive, and so pass for MICs."""
    rows = readings.rows
    odd = readings.where(lambda one: one.remark == HALF_STEP or one.left_out == OFF_SERIES)
    if not odd.any():
        return odd
    measured = odd | ~np.isnan(mics.low)
    if rows.count[odd].sum() >= max(10, 0.1 * rows.count[measured].sum()):
        written = set(rows.labels(readings.column, measured))
        # A strip gives 2, 3, 4, 6 and 8 too, but has 1.5 next to 1, and nothing at 5, 7 or 9.
        if written <= set(map(str, range(1, 12))) and written & {"1", "5", "7", "9"}:
            return odd
    return np.zeros_like(odd)


def _pile_note(column: str, dilutions: Floats, count: Integers, sign: str) -> Note:
    labels = [dilution_label(int(each)) for each in np.unique(dilutions)]
    return Note(
        "warning",
        f'Signs seem to have been stripped from column "{column}": results pile up at '
        f"{' and '.join(labels)} mg/L with few or none beyond. Read as "
        f"{' and '.join(sign + label for label in labels)}, which is true either way: "
        f"{counted(int(count.sum()), 'isolate')}.",
    )
