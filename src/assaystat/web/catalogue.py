"""How each analysis is presented: its place on the home page, and its example."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from assaystat.commands import load
from assaystat.web.fields import Entries, Form, form_of

# A wheel holds the examples beside this file. A checkout has them at its top.
_PACKED = Path(__file__).with_name("examples")
EXAMPLES = _PACKED if _PACKED.is_dir() else Path(__file__).parents[3] / "examples"


@dataclass(frozen=True)
class Listing:
    """`unfolded` is how many of the leading options are always in view."""

    topic: str = "More"
    unfolded: int = 4
    example_file: str | None = None
    example: Entries = field(default_factory=dict)


_RESISTANCE, _TOXICITY = "Antimicrobial resistance", "Toxicity tests"
_OUTBREAKS, _PLANNING = "Food-poisoning outbreaks", "Planning and checking a study"
_LISTINGS = {
    "trend": Listing(_RESISTANCE, 3, "salmonella_ciprofloxacin.csv", {"ecoff": ["0.06"]}),
    "ecoff": Listing(_RESISTANCE, 4, "salmonella_ceftiofur.csv"),
    "regress": Listing(
        _RESISTANCE, 2, "mic_hospitals.csv", {"on": ["age", "beds", "los"], "cluster": ["hospital"]}
    ),
    "screen": Listing(_RESISTANCE, 4, "surveillance.csv"),
    "outbreak predict": Listing(
        _OUTBREAKS,
        11,
        example={
            "incubation": ["7.6h"],
            "diarrhea": ["19/24"],
            "fever": ["25"],
            "vomiting": ["79.2"],
            "abdominal_pain": ["58.3"],
        },
    ),
    "outbreak investigate": Listing(_OUTBREAKS, 1, "picnic.csv"),
    "outbreak train": Listing(_OUTBREAKS, 1, "outbreaks_simulated.csv"),
    "dose": Listing(_TOXICITY, 5, "effluent.csv"),
    "simulate threshold": Listing(
        _TOXICITY,
        6,
        example={
            "design": ["0,5,10,20,40,80", "0,10,20,30,40,60:6x5"],
            "ec50": ["30"],
            "slope": ["3"],
            "method": ["nec"],
            "replicates": ["50"],
        },
    ),
    "simulate trend": Listing(_PLANNING, 5, example={"replicates": ["50"]}),
    "simulate censoring": Listing(_PLANNING, 2, example={"replicates": ["20"]}),
}
ORDER = list(_LISTINGS)


def listing(command: str) -> Listing:
    return _LISTINGS.get(command, Listing())


@cache
def form(command: str) -> Form:
    return form_of(load(command))
