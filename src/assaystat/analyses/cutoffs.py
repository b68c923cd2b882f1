"""The user's table of cut-offs."""

from dataclasses import dataclass

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.scale import Scale
from assaystat.models.ecoff.division import Division
from assaystat.tables.columns.roles import DRUG, SPECIES, UNIT, Role, containing, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.rows.tally import tally
from assaystat.tables.spelling import fold, words
from assaystat.tables.values.antimicrobials import same_drug
from assaystat.tables.values.cutoff import cutoff_bin
from assaystat.tables.values.species import distinct_species, typhoidal_name

_VALUE = Role("cutoffs", "the cut-offs", (containing("value|ecoff|ecv|cut ?off|breakpoint"),))


@dataclass
class _Entry:
    drug: str
    species: str
    value: str
    zones: bool | None  # None where the table does not say
    place: str
    used: bool = False


class Cutoffs:
    def __init__(self, source: Source | None) -> None:
        self._entries = [] if source is None else _read(source)

    def find(self, drug: str, species: str, scale: Scale, both: bool) -> Division | None:
        """A row for the species wins over one for all. `both` says the drug has MICs and zones."""
        fitting = [
            entry
            for entry in self._entries
            if same_drug(entry.drug, drug)
            and (scale.zones == entry.zones or (entry.zones is None and not (both and scale.zones)))
            and (not entry.species or not species or _covers(entry.species, species))
        ]
        fitting = [entry for entry in fitting if entry.species] or fitting
        fitting = [entry for entry in fitting if typhoidal_name(entry.species)] or fitting
        fitting = [entry for entry in fitting if words(entry.drug) == words(drug)] or fitting
        try:
            bins = {cutoff_bin(entry.value, scale, "cutoffs") for entry in fitting}
        except InputError as error:
            raise InputError(f"{fitting[0].place}: {error}", "cutoffs") from None
        if len(bins) > 1:
            raise InputError(
                f"{fitting[-1].place}: {drug} has several cut-offs that could apply.", "cutoffs"
            )
        for entry in fitting:
            entry.used = True
        return Division(bins.pop()) if bins else None

    @property
    def unused(self) -> list[str]:
        return [
            f"{entry.drug} {entry.species}".strip() for entry in self._entries if not entry.used
        ]


def _covers(listed: str, species: str) -> bool:
    """A row for Salmonella covers the typhoidal ones too, but not the other way round."""
    if typhoidal := typhoidal_name(listed):
        return typhoidal == typhoidal_name(species)
    return len(distinct_species([listed, species])) == 1


def _read(source: Source) -> list[_Entry]:
    drug, value = DRUG.best(source.columns), _VALUE.best(source.columns)
    if len(drug) != 1 or len(value) != 1:
        raise InputError(
            f"{named('cutoffs')} needs a column drug and a column value, and may have species "
            f"and unit. {source.describe_columns()}",
            "cutoffs",
        )
    optional = [find_column(source, role, None, required=False) for role in (SPECIES, UNIT)]
    rows = tally(source, [*drug, *value, *filter(None, optional)])
    entries = []
    for at in range(len(rows)):
        species, unit = (rows.cell(at, column) if column else "" for column in optional)
        text = rows.cell(at, value[0])
        said = fold(f"{text} {unit}")
        zones = True if "mm" in said else False if "g/" in said else None
        if text:
            place = f"{source.name}, row {rows.row_number[at]}"
            entries.append(_Entry(rows.cell(at, drug[0]), species, text, zones, place))
    return entries
