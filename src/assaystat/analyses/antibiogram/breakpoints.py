"""The user's table of clinical breakpoints."""

import math
import re

from assaystat.analyses.drug_table import DrugRow, DrugTable, covers, drug_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.scale import DISK, Scale
from assaystat.models.calls import Breakpoint
from assaystat.tables.columns.roles import Role, containing
from assaystat.tables.columns.unnamed import drugs_column
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold, parse_number, words
from assaystat.tables.values.cutoff import cutoff_bin
from assaystat.tables.values.organisms import genus_of

_OPTION = "breakpoints"
_COLUMNS = [
    Role(_OPTION, f"the {word} breakpoints", (word, containing(f"{word}|{word[0]}")))
    for word in ("susceptible", "resistant")
]
_SIGN = re.compile(r"[<>]=?")
# What each sign adds to the named bin. The first is that of a bare number.
_STEPS = frozendict(
    {
        "MIC": ({"<=": 0, "<": -1}, {">": 0, ">=": -1}),
        "zone": ({">=": 0, ">": -1}, {"<": 0, "<=": -1}),
    }
)
_ENTEROBACTERALES = re.compile(
    "citrobacter|cronobacter|edwardsiella|enterobacter|escherichia|hafnia|klebsiella|kluyvera"
    "|leclercia|morganella|pantoea|plesiomonas|proteus|providencia|raoultella|salmonella|serratia"
    "|shigella|yersinia"
)


class Breakpoints:
    def __init__(self, source: Source | None) -> None:
        rows = [] if source is None else _read(source)
        self._table = DrugTable(rows, _OPTION, "breakpoints", (covers, _of_genus, _of_order))

    def find(self, drug: str, species: str, scale: Scale, potency: str) -> Breakpoint | None:
        return self._table.find(drug, species, scale, True, potency, lambda row: _parse(row, scale))

    @property
    def unused(self) -> list[str]:
        return self._table.unused


def _of_genus(listed: str, species: str) -> bool:
    return re.sub(r" (?:spp?|species)$", "", words(listed)) == genus_of(species)


def _of_order(listed: str, species: str) -> bool:
    """Older tables call the whole order Enterobacteriaceae."""
    order = words(listed) in ("enterobacterales", "enterobacteriaceae")
    return order and bool(_ENTEROBACTERALES.fullmatch(genus_of(species)))


def _read(source: Source) -> list[DrugRow]:
    drug, found = drugs_column(source), [role.best(source.columns) for role in _COLUMNS]
    if not drug or any(len(each) != 1 for each in found):
        raise InputError(
            f"{named(_OPTION)} needs one column each for drug, susceptible and resistant, and may "
            f"have species and unit. {source.describe_columns()}",
            _OPTION,
        )
    headers = [*each for each in found]
    rows = [*drug_rows(source, drug, headers)]
    for row in rows:
        # A header such as "R >=" lends its sign to the bare numbers under it.
        row.values = [
            cell and f"{_sign(cell) or _sign(header)}{_bare(cell)}"
            for cell, header in zip(row.values, headers, strict=True)
        ]
        if row.zones is None:
            row.zones = bool(row.potency) or _are_zones(*row.values)
    return rows


def _sign(text: str) -> str:
    return found[0] if (found := _SIGN.search(fold(text))) else ""


def _bare(cell: str) -> str:
    return _SIGN.sub("", fold(cell), count=1).strip()


def _are_zones(susceptible: str, resistant: str) -> bool:
    """Zones run the other way, and seldom are powers of two."""
    if susceptible.startswith(">") or resistant.startswith("<"):
        return True
    sizes = [parse_number(each) or 0 for each in (susceptible, resistant) if each]
    return min(sizes) >= DISK and any(math.log2(size) % 1 for size in sizes)


def _parse(row: DrugRow, scale: Scale) -> Breakpoint:
    """With no susceptible breakpoint nothing is susceptible. With no resistant one, it is open."""
    edges = [-math.inf, math.nan]
    for at, (cell, steps) in enumerate(zip(row.values, _STEPS[scale.name], strict=True)):
        if not cell:
            continue
        if (sign := _sign(cell) or next(iter(steps))) not in steps:
            raise InputError(f'"{cell}" points the wrong way for a breakpoint in {scale.unit}.')
        edges[at] = cutoff_bin(_bare(cell), scale, _OPTION) + steps[sign]
    if edges[0] > edges[1]:
        raise InputError(f"a result of {row.drug} would be both susceptible and resistant.")
    return Breakpoint(*edges)
