"""A user's table with a row for each drug, and perhaps species: cut-offs or breakpoints."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from assaystat.core.errors import InputError
from assaystat.core.scale import Scale
from assaystat.tables.columns.roles import POTENCY, SPECIES, UNIT, find_column
from assaystat.tables.columns.unnamed import species_column
from assaystat.tables.files.source import Source
from assaystat.tables.rows.tally import tally
from assaystat.tables.spelling import NO_VALUE, fold, words
from assaystat.tables.values.antimicrobials import antimicrobial, same_drug
from assaystat.tables.values.species import distinct_species, typhoidal_name

_NOT_SET = NO_VALUE | {"id", "ie", "note"}  # EUCAST's insufficient data, or evidence
_MILLIMETRES = re.compile("mm(?![a-z])")  # and not those of "recommended"
# A disk of two drugs goes by their sum in EUCAST's table, and by the first alone in WHONET.
_FIRST_OF_SUM: frozendict[str, dict[float, float]] = frozendict(
    {
        "amoxicillin-clavulanic acid": {3: 2, 30: 20},
        "ampicillin-sulbactam": {20: 10},
        "ceftazidime-avibactam": {14: 10, 50: 30},
        "ceftolozane-tazobactam": {40: 30},
        "piperacillin-tazobactam": {36: 30, 110: 100},
        "ticarcillin-clavulanic acid": {85: 75},
        "trimethoprim-sulfamethoxazole": {25: 1.25},
    }
)


@dataclass
class DrugRow:
    drug: str
    species: str
    potency: str
    values: list[str]  # empty text where none is set
    zones: bool | None  # None where the table does not say
    place: str
    used: bool = False


def drug_rows(source: Source, drug: str, values: Sequence[str]) -> Iterator[DrugRow]:
    """The rows that set a value. A tentative one, in brackets, is taken as it is."""
    species, unit = (find_column(source, role, None, required=False) for role in (SPECIES, UNIT))
    optional = [species or species_column(source), unit, POTENCY.first(source.columns)]
    rows = tally(source, [drug, *values, *filter(None, optional)])
    for at in range(len(rows)):
        species, unit, potency = (rows.cell(at, column) if column else "" for column in optional)
        cells = [rows.cell(at, column) for column in values]
        texts = ["" if fold(cell) in _NOT_SET else cell.strip("() ") for cell in cells]
        said = fold(" ".join([*texts, unit, *values]))
        zones = True if _MILLIMETRES.search(said) else False if "g/" in said else None
        if any(texts) and cells != values:  # EUCAST repeats the header among the rows
            place = f"{source.name}, {rows.place(at)}"
            yield DrugRow(rows.cell(at, drug), species, _amount(potency), texts, zones, place)


def covers(listed: str, species: str) -> bool:
    """A row for Salmonella covers the typhoidal ones too, but not the other way round."""
    if typhoidal := typhoidal_name(listed):
        return typhoidal == typhoidal_name(species)
    return len(distinct_species([listed, species])) == 1


@dataclass(frozen=True)
class DrugTable:
    """`kinships` say whether a row's species takes in another, the closest kind first."""

    rows: list[DrugRow]
    option: str
    noun: str
    kinships: Sequence[Callable[[str, str], bool]] = (covers,)

    def find[Value](
        self,
        drug: str,
        species: str,
        scale: Scale,
        both: bool,
        potency: str,
        parse: Callable[[DrugRow], Value],
    ) -> Value | None:
        """A row for the species wins over one for all. `both` says the drug has MICs and zones."""
        own = [
            row
            for row in self.rows
            if same_drug(row.drug, drug)
            and (scale.zones == row.zones or (row.zones is None and not (both and scale.zones)))
            and (not (row.potency and potency) or _same_disk(drug, row.potency, _amount(potency)))
        ]
        kindred = (
            [row for row in own if row.species and (not species or takes_in(row.species, species))]
            for takes_in in self.kinships
        )
        fitting = next(filter(None, kindred), [row for row in own if not row.species])
        preferences: list[Callable[[DrugRow], object]] = [
            lambda row: typhoidal_name(row.species),
            lambda row: species and words(row.species) == words(species),
            # Rather the species than a part of it, such as "Staphylococcus aureus MRSA".
            lambda row: species and len(row.species.split()) <= 2,
            lambda row: fold(row.drug) == fold(drug),
            lambda row: words(row.drug) == words(drug),
            # EUCAST lists an inhibitor at a fixed concentration and in a ratio.
            lambda row: ("(ratio)" in fold(row.drug)) == ("(ratio)" in fold(drug)),
        ]
        for preferred in preferences:
            fitting = [*filter(preferred, fitting)] or fitting
        found = set()
        for row in fitting:
            row.used = True
            try:
                found.add(parse(row))
            except InputError as error:
                raise InputError(f"{row.place}: {error}", self.option) from None
        if len(found) > 1:
            text = f"{fitting[-1].place}: {drug} has several {self.noun} that could apply."
            raise InputError(text, self.option)
        return found.pop() if found else None

    @property
    def unused(self) -> list[str]:
        return [f"{row.drug} {row.species}".strip() for row in self.rows if not row.used]


def _amount(potency: str) -> str:
    """That of a combination's first drug."""
    found = re.search(r"\d+(?:[.,]\d+)?", potency)
    return found[0].replace(",", ".") if found else ""


def _same_disk(drug: str, one: str, other: str) -> bool:
    """WHONET cuts 1.25 to 1.2."""
    if not other:
        return True
    agent = antimicrobial(drug)
    firsts = _FIRST_OF_SUM.get(agent.name if agent else "", {})
    listed, used = (firsts.get(amount, amount) for amount in map(float, (one, other)))
    return abs(listed - used) <= 0.05 * listed
