"""Where a table keeps its MICs or zones."""

from dataclasses import dataclass

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.scale import CALL_SCALE, MICS, ZONES, Scale
from assaystat.core.wording import listing
from assaystat.tables.columns import roles
from assaystat.tables.columns.content import measure
from assaystat.tables.columns.counts import find_count
from assaystat.tables.columns.distributions import LAB_COLUMN, side_by_side, what_differs
from assaystat.tables.columns.headings import heading, named_for
from assaystat.tables.columns.mic_columns import (
    check_drug,
    check_unit,
    content_of,
    drug_column,
    drug_filter,
    holds_counts,
    holds_zones,
    is_coded_drug,
    mic_column,
    plain_zones,
    sign_column,
)
from assaystat.tables.columns.reshape import (
    COUNT_COLUMN,
    dilution_headers,
    stack,
    year_headers,
    zone_headers,
)
from assaystat.tables.columns.roles import find_column
from assaystat.tables.columns.unnamed import drugs_column, species_column, stray_signs, unit_column
from assaystat.tables.files.source import Source
from assaystat.tables.values.mic import NOT_MICS, parse_mic
from assaystat.tables.values.reading import attempt


@dataclass(frozen=True)
class ResultLayout:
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
    serovars: str | None = None  # may be the column of species
    lab: str | None = None  # made from the headers of a sheet with a column for each
    calls: str | None = None  # the laboratory's own, which may stand in the column of results
    calls_only: bool = False  # `value` holds calls, and no MICs or zones
    weight: str | None = None
    patient: str | None = None  # only if first isolates were chosen by it

    @property
    def scale(self) -> Scale:
        return CALL_SCALE if self.calls_only else ZONES if self.zones else MICS

    @property
    def columns(self) -> list[str]:
        """What reading the results needs the rows to hold."""
        roles = (self.value, self.sign, self.unit, self.species, self.drugs, self.potency)
        others = (self.genus, self.serovars, self.calls, self.weight)
        return [each for each in dict.fromkeys((*roles, *others)) if each]

    @property
    def taken(self) -> dict[str, str]:
        roles = {
            self.scale.name: self.value,
            "sign": self.sign,
            "count": self.count,
            "drug": self.drugs,
        }
        roles |= {"weight": self.weight, "patient": self.patient}
        return {role: column for role, column in roles.items() if column}


def find_mics(
    source: Source,
    *,
    mic: str | None = None,
    sign: str | None = None,
    drug: str | None = None,
    count: str | None = None,
) -> ResultLayout:
    """Recognise the layout from the headers and from the options that the user gave."""
    if mic is None and count is None and (dilutions := dilution_headers(source.columns)):
        source, mic, count = stack(source, dilutions, "MIC"), "MIC", COUNT_COLUMN
    elif drug is not None and not drugs_column(source, drug):
        own = named_for(source.columns, drug) if mic else [drug_column(source, drug)]
        plain = [each for each in source.columns if roles.MIC.rank(each) == 0 and each not in own]
        mic = source.column(mic, "mic") if mic else None
        scale = mic or next(iter(plain), None)
        if not (scale and own and _counts_of(source, own[0], scale)):
            scale = mic or own[0]
        mic, count = scale, _drug_count(source, drug, scale, "mic", count)
    mic = mic_column(source, mic)
    check_unit(source, mic)
    return layout_around(source, mic, sign, drug, count)


def _drug_count(
    source: Source, drug: str, value: str, option: str, count: str | None
) -> str | None:
    """The column of counts, once `value` or those counts are known to be the drug's own."""
    own = named_for(source.columns, drug)
    if own and value not in own and _counts_of(source, own[0], value):
        count = value = source.column(count or own[0], "count")
        option = "count"
    check_drug(source, drug, value, option)
    return count


def _counts_of(source: Source, column: str, scale: str) -> bool:
    """Whether the results run down the `scale`, and a drug's counts down the `column`."""
    title, cells = heading(scale), source.sample(scale)
    plain = roles.MIC.rank(scale) == 0 or not title.drug
    listed = not (title.known or title.coded) and len(set(cells)) == len(cells)
    return (plain or listed) and holds_counts(source, column)


def layout_around(
    source: Source,
    value: str,
    sign: str | None,
    drug: str | None,
    count: str | None,
    zones: bool = False,
) -> ResultLayout:
    """The other columns that belong with a column of results."""
    drugs = drugs_column(source, drug)
    if drug is not None and drugs:
        if heading(value).known:
            check_drug(source, drug, value, "zone" if zones else "mic")
        source = source.only(drug_filter(source, drugs, [drug]))
    sign = sign_column(source, value) if sign is None else source.column(sign, "sign")
    sign = sign or stray_signs(source, value)
    kind = None
    if count is None and (headers := side_by_side(source, value, zones)):
        kind = what_differs(headers)
        source, count = stack(source, {each: each for each in headers}, kind), COUNT_COLUMN
    given, count = count, find_count(source, count, value, sign)
    if count and not given and is_coded_drug(source, count):
        count = None
    if count is None and (years := year_headers(source.columns)):
        source, count = stack(source, years, "year"), COUNT_COLUMN
    return ResultLayout(
        source,
        value,
        sign=sign,
        count=count,
        unit=unit_column(source, value),
        species=species_column(source),
        drugs=drugs or roles.DRUG.first(source.columns),
        drug=drug,
        zones=zones,
        potency=roles.POTENCY.first(source.columns),
        genus=roles.GENUS.first(source.columns),
        serovars=roles.SEROVAR.first(source.columns) or species_column(source),
        lab=kind if kind == LAB_COLUMN else None,
    )


def find_measurements(
    source: Source,
    *,
    mic: str | None = None,
    zone: str | None = None,
    sign: str | None = None,
    drug: str | None = None,
    count: str | None = None,
) -> ResultLayout:
    """The table's zones if they were asked for or it has no MICs, and otherwise its MICs."""
    if mic is not None and zone is not None:
        either = f"{named('mic')} or {named('zone')}"
        raise InputError(f"MICs and zones cannot be pooled: give {either}.", "zone")
    own = named_for(source.columns, drug) if drug and not drugs_column(source, drug) else []
    if mic is None and zone is None:
        if count is None and (sizes := zone_headers(source.columns)):
            stacked = stack(source, sizes, "zone")
            return layout_around(stacked, "zone", sign, drug, COUNT_COLUMN, zones=True)
        zone = _only_zones(source, own)
    if zone is None:
        layout = find_mics(source, mic=mic, sign=sign, drug=drug, count=count)
        zone = None if mic else _zones_instead(layout)
        if zone is None:
            return layout
    zone = source.column(zone, "zone")
    if drug and not drugs_column(source, drug):
        count = _drug_count(source, drug, zone, "zone", count)
    layout = layout_around(source, zone, sign, drug, count, zones=True)
    if layout.count is None and _is_a_scale(source.sample(zone)):
        raise InputError(
            f'Column "{zone}" of {source.name} lists each zone once, so another column must hold '
            f"the counts. Choose it with {named('count')}. {source.describe_columns()}",
            "count",
        )
    return layout


def _only_zones(source: Source, own: list[str]) -> str | None:
    """The column of zones, where the table or the drug's `own` columns have no MICs."""
    kinds = {
        each: measure(heading(each), content_of(source, each), signs=False, asked=True)
        for each in ([] if own and _counts_beside_scale(source, own) else own)
    }
    filled = [each for each in kinds if kinds[each]] or own
    if own and all(kinds.get(each) == "zone" or holds_zones(each) for each in filled):
        if len(filled) > 1:
            advice = f"Choose one with {named('zone')}."
            raise InputError(f"Disks cannot be pooled: {listing(filled)}. {advice}", "zone")
        return filled[0]
    if any(kinds.values()):
        return None
    mics = [column for column in roles.MIC.best(source.columns) if not holds_zones(column)]
    zones = roles.ZONE.best(source.columns)
    if mics or dilution_headers(source.columns) or not zones or (own and len(zones) > 1):
        return None
    return find_column(source, roles.ZONE, None)


def _counts_beside_scale(source: Source, own: list[str]) -> bool:
    """Beside a plain column of results, those named for drugs hold counts."""
    return all(holds_counts(source, each) for each in own) and any(
        not heading(each).drug and (not holds_zones(each) or content_of(source, each).are_zones)
        for each in roles.MIC.best(source.columns) + roles.ZONE.best(source.columns)
    )


def _zones_instead(layout: ResultLayout) -> str | None:
    """The column of zones in a long table where the drug has them, and no MICs."""
    beside = plain_zones(layout.source)
    if not layout.drugs or not (beside or layout.unit):
        return None
    cells = layout.source.distinct([each for each in (layout.value, layout.unit) if each])
    readings = [attempt(parse_mic, value, "", *unit) for value, *unit in cells]
    if any(one.error or not one.left_out for one in readings):
        return None
    in_mm = any(one.left_out == NOT_MICS for one in readings)
    return layout.value if in_mm else next(iter(beside), None)


def _is_a_scale(cells: list[str]) -> bool:
    return len(cells) >= 12 and len(set(cells)) == len(cells)
