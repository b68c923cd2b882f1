"""The columns of a table of toxicity values, or of one of `dose`'s results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables.columns.dose_roles import EXPOSURE_TIME
from assaystat.tables.columns.roles import SIGN_WORDS, Role, containing, find_column
from assaystat.tables.files.arithmetic import Figures, agreements
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import words

_SUSPICIOUS = 0.005  # the chance of a match with a summary, below which the user is asked
_FIGURE = r"[eli][cd] ?\d+|[nl]oe[cl]|ns?ec|matc"
_VALUE = Role(
    "value",
    "the toxicity values",
    ("conc|concentration|(?:toxicity )?value", containing(f"conc|concentration|value|{_FIGURE}")),
    never=f"{SIGN_WORDS}|relation|units?|lower|upper|method|type|p",
)
_SPECIES = Role(
    "species",
    "the species",
    (
        "species(?: name)?|(?:species )?(?:scientific|latin) name",
        "(?:test )?(?:species|organism)|taxon",
    ),
)
_UNIT = Role("unit", "the unit", ("(?:conc\\w* |value |toxicity )?units?",))
_SIGN = Role("sign", "the signs", (containing(f"{SIGN_WORDS}|relation|censored|censoring"),))
_CHEMICAL = Role(
    "by",
    "the chemical",
    ("(?:test )?(?:chemical|substance|compound|toxicant|pesticide|metal|analyte|cas)(?: \\w+)?",),
)


@dataclass(frozen=True)
class SpeciesLayout:
    """`single` are columns that must have one value in a distribution, such as the chemical."""

    value: str
    species: str | None
    sign: str | None
    unit: str | None
    limits: Sequence[str]
    outcome: str | None
    valid: str | None
    single: Sequence[str]
    time: str | None

    @property
    def taken(self) -> dict[str, str | None]:
        return {"value": self.value, "species": self.species, "sign": self.sign, "unit": self.unit}

    @property
    def columns(self) -> list[str]:
        return [
            *filter(None, [*self.taken.values(), self.outcome, self.valid, self.time]),
            *self.limits,
            *self.single,
        ]

    @property
    def figure(self) -> str:
        """What the values are, such as EC10, if the header says."""
        found = re.search(rf"\b(?:{_FIGURE})\b", words(self.value))
        return found[0].upper() if found else ""


def find_layout(source: Source, value: str | None, species: str | None) -> SpeciesLayout:
    headers = source.columns
    from_dose = any(f"{header}_relation" in headers for header in headers)
    if value is None and "EC10_relation" in headers:
        value = "EC10"
    if from_dose and value and value not in headers:  # dose says LC50, and its tables EC50
        value = re.sub(r"(?i)^[li]c(?=\d)", "EC", value)
    by_figure = {"quantity", "relation", "estimate"} <= set(headers)
    if value is None and by_figure:
        raise InputError(
            f"{source.name} has a row for each figure, and lacks the units and each test's "
            "validity. Run dose again, save its answer as a workbook such as tests.xlsx, and give "
            "that file.",
            "data",
        )
    value = find_column(source, _VALUE, value)
    _check_last_rows(source, value)
    others = [each for each in headers if each != value and _CHEMICAL.rank(each) is None]
    species = find_column(source, _SPECIES, species, required=bool(others))
    signs = _SIGN.best(others)
    if len(signs) > 1 or from_dose:
        signs = [each for each in signs if words(each).startswith(f"{words(value)} ")] or signs
    if len(signs) > 1:
        raise InputError(
            f'The signs of "{value}" could be in any of {listing(signs)}. Keep only one of those '
            f"columns, or choose another {named('value')}.",
            "value",
        )
    limits = [f"{value}_lower", f"{value}_upper"]
    return SpeciesLayout(
        value,
        species,
        next(iter(signs), None),
        _UNIT.first(others),
        limits if set(limits) <= set(headers) else (),
        "outcome" if from_dose and "outcome" in headers else None,
        "valid" if from_dose and "valid" in headers else None,
        [*_CHEMICAL.best(headers)[:1], *(["quantity"] if by_figure else [])],
        EXPOSURE_TIME.first(others) if from_dose else None,
    )


def _check_last_rows(source: Source, value: str) -> None:
    """One column is too little proof to leave a summary out, but it must not pass for a species."""
    figures = Figures.of([source.cells.first_texts[value]])
    for run in (1, 2) if len(figures.values) > 4 and not source.as_written else ():
        first, *rest = agreements(figures.at(slice(-run, None)), figures.at(slice(-run)))
        central = first and first.statistic in ("sum", "mean", "geometric mean")
        if first and central and first.chance < _SUSPICIOUS and all(rest):
            raise InputError(
                f'In column "{value}" of {source.name}, {figures.values[-run, 0]:g} is the '
                f"{first.statistic} of the values above it. Delete that row, or give "
                f"{named('as_written')} if it is a species.",
                "as_written",
            )
