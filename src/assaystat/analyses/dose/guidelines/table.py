"""The guidelines, each a row of data. docs/guidelines.md gives the source of every limit."""

import re
from dataclasses import dataclass
from typing import Literal

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listed
from assaystat.models.dose.methods import DoseModel, NoecChoice

type ControlMeasure = Literal[
    "survival",
    "loss",
    "deaths",
    "increase",
    "section variation",
    "rate variation",
    "young",
    "weight",
]
type DerivedEndpoint = Literal[
    "growth rate", "yield", "young per parent", "young per surviving parent"
]


@dataclass(frozen=True)
class ValidityCriterion:
    """One without a `measure` concerns the water or the chemistry, which no sheet here shows.

    A value past the `limit` is left open, for the reason `depends`, if it is within the `lenient`
    one, or if the criterion `spares_one` and no control lost more than one organism.
    Of a guideline's `alternative` criteria, only the one that the sheet has data for applies.
    """

    subject: str
    measure: ControlMeasure | None = None
    relation: Literal["at least", "at most"] = "at least"
    limit: float | None = None
    unit: str = ""
    lenient: float | None = None
    spares_one: bool = False
    depends: str = ""
    alternative: bool = False

    def __str__(self) -> str:
        limit = "" if self.limit is None else f" {self.relation} {self.limit:g}{self.unit}"
        return self.subject + limit


@dataclass(frozen=True)
class Guideline:
    """`outcome` is what the test has to count or measure, if only one of them will do."""

    name: str
    criteria: tuple[ValidityCriterion, ...]
    percents: tuple[float, ...]
    noec: NoecChoice = "auto"
    derives: tuple[DerivedEndpoint, ...] = ()
    outcome: Literal["survivors or deaths", "growth"] | None = None
    models: tuple[DoseModel, ...] = ()


_Rule = ValidityCriterion

GUIDELINES = (
    Guideline(
        "OECD 201",
        (
            _Rule("control growth in 72 hours", "increase", "at least", 16, "-fold"),
            _Rule(
                "mean CV of the control's growth rates by section",
                "section variation",
                "at most",
                35,
                "%",
            ),
            _Rule(
                "CV of the control's growth rates",
                "rate variation",
                "at most",
                7,
                "%",
                lenient=10,
                depends="species other than Raphidocelis subcapitata and Desmodesmus subspicatus "
                "are allowed 10%",
            ),
        ),
        (10, 20, 50),
        derives=("growth rate", "yield"),
        outcome="growth",
    ),
    Guideline(
        "OECD 202",
        (
            _Rule("control immobilisation", "loss", "at most", 10, "%"),
            _Rule("dissolved oxygen", None, "at least", 3, " mg/L"),
        ),
        (50,),
        outcome="survivors or deaths",
    ),
    Guideline(
        "OECD 203",
        (
            _Rule(
                "control mortality",
                "loss",
                "at most",
                10,
                "%",
                spares_one=True,
                depends="see whether the guideline allows one death in a control this small",
            ),
            _Rule("dissolved oxygen", None, "at least", 60, "% of saturation"),
            _Rule("concentrations measured by analysis"),
        ),
        (50,),
        outcome="survivors or deaths",
    ),
    Guideline(
        "OECD 211",
        (
            # The usual limit of any survival test, which no source confirmed for this guideline.
            _Rule("survival of the control's parents", "survival", "at least", 80, "%"),
            _Rule("young per surviving control parent", "young", "at least", 60),
        ),
        (10, 20, 50),
        derives=("young per parent", "young per surviving parent"),
    ),
    Guideline(
        "EPA acute",
        (_Rule("control survival", "survival", "at least", 90, "%"),),
        (50,),
        "pairwise",
        outcome="survivors or deaths",
    ),
    Guideline(
        "EPA chronic",
        (
            _Rule("control survival", "survival", "at least", 80, "%"),
            _Rule(
                "for water fleas, young per surviving control female",
                "young",
                "at least",
                15,
                alternative=True,
            ),
            _Rule(
                "for fathead minnows, control dry weight",
                "weight",
                "at least",
                0.25,
                " mg",
                alternative=True,
            ),
        ),
        (25, 50),
        "pairwise",
        derives=("young per parent",),
        models=("interpolation",),
    ),
)


def guideline_named(name: str) -> Guideline:
    """By any usual spelling: "OECD 201", "oecd-201", "OECD TG201" or "201"."""
    for guideline in GUIDELINES:
        agency, test = guideline.name.lower().split()
        spelling = rf"(?:(?:us)?{agency})?(?:tg|test|guideline|no)*{test}"
        if re.fullmatch(spelling, re.sub(r"[\W_]", "", name.lower())):
            return guideline
    offered = listed(each.name for each in GUIDELINES)
    raise InputError(f'{named("guideline")} knows {offered}, but not "{name}".', "guideline")
