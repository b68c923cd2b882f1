"""Where a table keeps a dose-response test: long, or with doses or replicates across columns."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listed
from assaystat.tables.columns.reshape import COUNT_COLUMN, stack
from assaystat.tables.columns.roles import Role, containing, find_column, no_column
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold, parse_number
from assaystat.tables.values.dose import CONTROL, WITH_UNIT

type Outcome = Literal["alive", "affected", "response"]

_NUMBER_OF = r"(?:(?:n|no|num|number)(?: of)? ?)?"
_DOSE = "doses?|conc|concs|concentrations?"
_ALIVE = "alive|live|living|surv|survived|survivors?|surviving|survival"
_AFFECTED = "dead|deaths?|died|killed|mortality|affected|immobile|immobili[sz]ed|responded"
DOSE = Role("dose", "the doses", (_DOSE, containing(_DOSE), "treatment|effluent|x"), never="log|ln")
TOTAL = Role(
    "total",
    "the number of organisms",
    (rf"n|{_NUMBER_OF}(?:total|exposed|tested|organisms|initial)", containing("total|exposed")),
    never=f"{_ALIVE}|{_AFFECTED}",
)
OUTCOMES: dict[Outcome, Role] = {
    "alive": Role("alive", "the survivors", (_NUMBER_OF + f"(?:{_ALIVE})", containing(_ALIVE))),
    "affected": Role(
        "affected", "the dead", (_NUMBER_OF + f"(?:{_AFFECTED})", containing(_AFFECTED))
    ),
    "response": Role(
        "response",
        "the response",
        (containing("response|weight|growth|length|biomass|yield|young|offspring|juveniles"),),
    ),
}
REPLICATE = Role(
    "replicate",
    "the replicate",
    (containing(r"rep|repl|replicates?|vessel|beaker|jar|tank|chamber|cup|well|block|unit|id"),),
)

_REPLICATE_HEADER = re.compile(r"(?:rep|replicate|r)[ ._]?(?:\d+|[a-j])|[a-h]")


@dataclass(frozen=True)
class DoseLayout:
    source: Source
    dose: str
    value: str
    outcome: Outcome
    total: str | float | None  # a column, or the same number for every row
    dead: str | None = None  # with the survivors, in place of a total
    wide: bool = False

    @property
    def taken(self) -> dict[str, str | None]:
        total = self.total if isinstance(self.total, str) else None
        return {"dose": self.dose, "total": total, self.outcome: self.value, "dead": self.dead}


def find_doses(
    source: Source,
    dose: str | None,
    total: str | None,
    outcomes: dict[Outcome, str | None],
    cells: Outcome | None,
) -> DoseLayout:
    """`outcomes` holds the columns that the user gave, and `cells` what a wide sheet holds."""
    given = {outcome: name for outcome, name in outcomes.items() if name is not None}
    if len(given) > 1:
        raise InputError(f"Give only one of {listed(map(named, OUTCOMES))}.", list(given)[1])
    fixed = None if total is None or total in source.columns else parse_number(fold(total))
    if not given and (wide := _stacked(source, dose)):
        source, dose = wide
        size = fixed or find_column(source, TOTAL, total, required=False)
        if size and cells is None:
            either = f"{named('cells', 'alive')} or {named('cells', 'affected')}"
            raise InputError(f"Say what the sheet's cells count: {either}.", "cells")
        outcome = cells or "response"
        return _checked(DoseLayout(source, dose, COUNT_COLUMN, outcome, size, wide=True))

    dose = find_column(source, DOSE, dose)
    size = (
        None if "response" in given else fixed or find_column(source, TOTAL, total, required=False)
    )
    for outcome, name in given.items():
        return _checked(DoseLayout(source, dose, source.column(name, outcome), outcome, size))
    for outcome in ("alive", "affected"):
        if column := find_column(source, OUTCOMES[outcome], None, required=False):
            return _checked(DoseLayout(source, dose, column, outcome, size))
    if size:
        either = f"{named('alive')} or {named('affected')}"
        raise no_column(source, Role("affected", "the survivors or the dead"), either)
    return DoseLayout(source, dose, _response_column(source, dose), "response", None)


def _stacked(source: Source, dose: str | None) -> tuple[Source, str] | None:
    """A wide sheet made long, and its column of doses. A blank cell is a missing replicate."""
    doses = [
        header
        for header in source.columns
        if CONTROL.fullmatch(fold(header)) or WITH_UNIT.fullmatch(fold(header))
    ]
    dose = find_column(source, DOSE, dose, required=False)
    if dose is None:
        labels = dict(zip(doses, doses, strict=True))
        return (stack(source, labels, "dose", blank=""), "dose") if len(doses) >= 3 else None
    replicates = [header for header in source.columns if _REPLICATE_HEADER.fullmatch(fold(header))]
    replicates += [header for header in doses if fold(header).isdecimal()]
    if len(replicates) < 2:
        return None
    return stack(source, {header: header for header in replicates}, "replicate", blank=""), dose


def _checked(layout: DoseLayout) -> DoseLayout:
    if layout.outcome == "response":
        return replace(layout, total=None)
    dead = OUTCOMES["affected"].best(layout.source.columns)
    if layout.total is None and layout.outcome == "alive" and len(dead) == 1:
        return replace(layout, dead=dead[0])
    if layout.total is None:
        raise InputError(
            f"{layout.source.name} does not say how many organisms each row had. Give "
            f"{named('total')} with a column or a number. {layout.source.describe_columns()}",
            "total",
        )
    return layout


def _response_column(source: Source, dose: str) -> str:
    """One that is named like a response, or else the only other column of numbers."""
    others = [c for c in source.columns if c != dose and REPLICATE.rank(c) is None]
    numeric = [
        c for c in others if all(parse_number(text) is not None for text in source.sample(c))
    ]
    if len(numeric) == 1 and not OUTCOMES["response"].best(others):
        return numeric[0]
    return find_column(source, OUTCOMES["response"], None)
