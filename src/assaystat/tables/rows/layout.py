"""Where a table keeps its MICs, and the intervals that its rows stand for."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.result import Note
from assaystat.core.scale import MICS, ZONES, Scale, dilution_label
from assaystat.core.wording import counted, listing
from assaystat.tables.columns.mic_columns import (
    check_unit,
    drug_column,
    holds_counts,
    mic_column,
    sign_column,
)
from assaystat.tables.columns.reshape import COUNT_COLUMN, dilution_headers, stack, year_headers
from assaystat.tables.columns.roles import (
    COUNT,
    DRUG,
    GENUS,
    MIC,
    POTENCY,
    SPECIES,
    UNIT,
    find_column,
)
from assaystat.tables.files.source import Source
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import Filter
from assaystat.tables.values.mic import HALF_STEP, OFF_SERIES, ZERO, parse_dilution, parse_mic
from assaystat.tables.values.piles import stripped_signs
from assaystat.tables.values.reading import Measurements, Readings, read_cells
from assaystat.tables.values.species import distinct_species


@dataclass(frozen=True)
class Layout:
    """The columns of `source` that bear on its results. `drug` alone is a name, not a column."""

    source: Source
    value: str
    sign: str | None
    count: str | None
    unit: str | None
    species: str | None
    drugs: str | None
    drug: str | None
    zones: bool = False
    potency: str | None = None
    genus: str | None = None

    @property
    def scale(self) -> Scale:
        return ZONES if self.zones else MICS

    @property
    def columns(self) -> list[str]:
        """What reading the results needs the rows to hold."""
        roles = (self.value, self.sign, self.unit, self.species, self.drugs, self.potency)
        return [each for each in (*roles, self.genus) if each]

    @property
    def taken(self) -> dict[str, str]:
        value = "zone" if self.zones else "MIC"
        roles = {value: self.value, "sign": self.sign, "count": self.count, "drug": self.drugs}
        return {role: column for role, column in roles.items() if column}


def find_mics(
    source: Source,
    *,
    mic: str | None = None,
    sign: str | None = None,
    drug: str | None = None,
    count: str | None = None,
) -> Layout:
    """Recognise the layout from the headers and from the options that the user gave."""
    drugs = DRUG.first(source.columns)
    if mic is None and count is None and (dilutions := dilution_headers(source.columns)):
        source, mic, count = stack(source, dilutions, "MIC"), "MIC", COUNT_COLUMN
    elif mic is None and drug is not None and not drugs:
        mic = drug_column(source, drug)
        plain = [each for each in source.columns if MIC.rank(each) == 0 and each != mic]
        if plain and holds_counts(
            source, mic
        ):  # the dilutions run down one column, and each drug's counts down another
            mic, count = plain[0], count or mic
    mic = mic_column(source, mic)
    check_unit(source, mic)
    return layout_around(source, mic, sign, drug, count)


def layout_around(
    source: Source,
    value: str,
    sign: str | None,
    drug: str | None,
    count: str | None,
    zones: bool = False,
) -> Layout:
    """The other columns that belong with a column of results."""
    drugs = DRUG.first(source.columns)
    if drug is not None and drugs:
        source = source.only(Filter(drugs, (drug,), "drug"))
    count = find_column(source, COUNT, count, required=False)
    if count is None and (years := year_headers(source.columns)):
        source, count = stack(source, years, "year"), COUNT_COLUMN
    return Layout(
        source,
        value,
        sign=sign_column(source, value) if sign is None else source.column(sign, "sign"),
        count=count,
        unit=UNIT.first(source.columns),
        species=SPECIES.first(source.columns),
        drugs=drugs,
        drug=drug,
        zones=zones,
        potency=POTENCY.first(source.columns),
        genus=GENUS.first(source.columns),
    )


def read_mics(
    rows: Rows,
    layout: Layout,
    *,
    log2: bool = False,
    within: Integers | None = None,
    pooled_species: bool = False,
) -> Measurements:
    """Each row's MIC as (low, high] in log2 mg/L.

    `within` numbers the periods, each of which is searched for stripped signs.
    """
    readings = read_cells(
        rows, layout.value, [layout.sign, layout.unit], partial(parse_mic, log2=log2)
    )
    mics = readings.measurements(MICS)
    measured = ~np.isnan(mics.low)
    refuse_pooling(rows, layout, measured, pooled_species)
    notes = [*mics.notes, *_check_scale(readings, mics, log2)]

    bottom = top = np.zeros(len(rows), dtype=bool)
    # Signs in a column of their own are not lost with the numbers' formatting.
    if not (layout.sign and np.isinf(mics.high - mics.low).any()):
        bottom, top = stripped_signs(mics.low, mics.high, rows.count, within)
    for pile, sign in ((bottom, "<="), (top, ">=")):
        if pile.any():
            notes.append(_pile_note(layout.value, mics.high[pile], rows.count[pile], sign))
    low, high = np.where(bottom, -np.inf, mics.low), np.where(top, np.inf, mics.high)
    return replace(mics, low=low, high=high, notes=notes, guessed=bool((bottom | top).any()))


def read_dilutions(rows: Rows, column: str, *, log2: bool = False) -> Floats:
    """A column of panel limits in log2 mg/L, NaN where missing."""
    return read_cells(rows, column, [], partial(parse_dilution, log2=log2)).measurements(MICS).high


def refuse_pooling(rows: Rows, layout: Layout, measured: Flags, pooled_species: bool) -> None:
    if layout.drugs and len(drugs := rows.take(measured).text(layout.drugs)[0]) > 1:
        raise InputError(
            f'Column "{layout.drugs}" of {rows.name} holds several drugs: {listing(drugs, 30)}. '
            f'Choose one with --drug or --where, or take each in turn with --by "{layout.drugs}".',
            "drug",
        )
    for column in () if pooled_species else filter(None, (layout.genus, layout.species)):
        species = distinct_species(rows.take(measured).text(column)[0])
        if len(species) > 1:
            raise InputError(
                f'Column "{column}" of {rows.name} holds several species, whose results '
                f"cannot be pooled: {listing(species)}. Choose one with "
                f'--where "{column}={species[0]}", or take each in turn with '
                f'--by "{column}".',
                "where",
            )


def _check_scale(readings: Readings, mics: Measurements, log2: bool) -> list[Note]:
    """Refuses a column that is not in mg/L as a whole, and warns of single values that are not."""
    rows, notes = readings.rows, []
    if not log2 and (odd := _logarithms(readings, mics)).any():
        problem = "is one of many small whole numbers. If the MICs are already log2, give --log2"
        raise rows.error(rows.first(odd), readings.column, problem, "log2")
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
                f"{cause}, so they cannot be analysed. For log2 values, give --log2"
            )
            raise rows.error(rows.first(chosen), readings.column, problem, "log2")
        notes.append(Note("warning", f"Left out, {reason}: {readings.describe(chosen)}."))
    return notes


def _logarithms(readings: Readings, mics: Measurements) -> Flags:
    """The rows that give away log2 values which are all positive, and so pass for MICs."""
    rows, odd = readings.rows, readings.marked(HALF_STEP) | readings.marked(OFF_SERIES)
    measured = odd | ~np.isnan(mics.low)
    if rows.count[odd].sum() >= max(10, 0.1 * rows.count[measured].sum()):
        written = set(rows.take(measured).text(readings.column)[0])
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
