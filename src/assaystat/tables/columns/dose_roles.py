"""The words by which the headers of a dose-response test are known."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from assaystat.tables.columns.roles import Role, containing, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold, parse_number
from assaystat.tables.values.dose import Treatment, is_dose, treatment_named

type Outcome = Literal["alive", "affected", "response"]

NUMBER_OF = r"(?:(?:n|no|num|number)(?: of)? ?)?"
_DOSE = r"doses?|dosis|concs?|concentrations?|concentra(?:ci|zi|ç|tie)\w*|kon[cz](?:entr\w+)?"
VESSEL_WORDS = "rep|repl|replicates?|vessel|beaker|jar|tank|flask|chamber|cup|well"
ORGANISM_WORDS = r"fish|daphni\w+|animals|individuals|larvae|embryos|insects|bees|worms|snails"
ALIVE_WORDS = "alive|live|living|surv|survived|survivors?|surviving|survival"
AFFECTED_WORDS = "dead|deaths?|died|killed|mortality|affected|immobile|immobili[sz]ed|responded"
YOUNG_WORDS = "young|offspring|juveniles|neonates|n?repro|reproduction"
CUMULATIVE = r"cum(?:ul\w*)?\b"
_LOWERED = f"weight|growth|length|biomass|yield|{YOUNG_WORDS}"
_INHIBITION = "inhibition|inhib|inh|effect|reduction"
_SD, _SE = (
    "sd|stdev|stddev|std(?! length)|standard deviation",
    "se|sem|stderr|std err|std error|standard error",
)
_IN_EACH = f"(?:per |in each )?(?:{VESSEL_WORDS})"
DOSE = Role("dose", "the doses", (_DOSE, containing(_DOSE), "treatment|effluent|x"), never="log|ln")
TOTAL = Role(
    "total",
    "the number of organisms",
    (
        rf"n|{NUMBER_OF}(?:total|exposed|tested|organisms|initial)",
        containing("total|exposed"),
        rf"{NUMBER_OF}(?:organisms|{ORGANISM_WORDS}) {_IN_EACH}",
        f"(?:n|no|number) per (?:{VESSEL_WORDS})",
    ),
    never=f"{ALIVE_WORDS}|{AFFECTED_WORDS}",
)
OUTCOMES: dict[Outcome, Role] = {
    "alive": Role(
        "alive", "the survivors", (NUMBER_OF + f"(?:{ALIVE_WORDS})", containing(ALIVE_WORDS))
    ),
    "affected": Role(
        "affected", "the dead", (NUMBER_OF + f"(?:{AFFECTED_WORDS})", containing(AFFECTED_WORDS))
    ),
    "response": Role(
        "response",
        "the response",
        (containing(f"response|{_LOWERED}"), containing(_INHIBITION), "mean|average"),
        never=f"{_SD}|{_SE}|cv|initial|start",
    ),
}
LOWERED = Role("response", "a response that harm lowers", (containing(_LOWERED),))
YOUNG = Role("response", "the young", (containing(YOUNG_WORDS),), never="weight|length|biomass")
INHIBITION = Role("response", "a percent effect", (containing(_INHIBITION),), never="zones?")
SD = Role("sd", "the standard deviations", (containing(_SD), containing(_SE)), never=_DOSE)
STANDARD_ERROR = Role("sd", "the standard errors", (containing(_SE),))
REPLICATES = Role("total", "the number of replicates", (rf"n|{NUMBER_OF}(?:replicates|reps)",))
_TIME_WORDS = "time|timepoint|days?|hours?|hrs?|weeks?|duration"
EXPOSURE_TIME = Role(
    "by",
    "the time of exposure",
    (f"{_TIME_WORDS}|[thd]|exposure", containing(_TIME_WORDS)),
    never="to|per|age|light|length|dead|deaths?|survival|alive",
)
REPLICATE = Role(
    "replicate", "the replicate", (containing(f"{VESSEL_WORDS}|block|unit|id"),), never="per"
)
ANIMAL = Role(
    "replicate",
    "the animal",
    ("(?:parent|animal|individual|female|mother|adult|daphnid)(?: no| number)?",),
)


def names_replicates(header: str, labels: Collection[str]) -> bool:
    """Animals do if they are numbered or lettered. Two codes may be sexes, and words species."""
    if ANIMAL.rank(header) is None:
        return REPLICATE.rank(header) is not None
    return len({*labels}) > 2 and all(re.fullmatch(r".*\d|.", label) for label in labels)


def find_dose(source: Source, given: str | None) -> str | None:
    """Whatever its header, the one column of numbers that also names the control holds doses."""
    if column := find_column(source, DOSE, given, required=False):
        return column
    fitting = [each for each in source.columns if _doses_with_control({*source.sample(each)})]
    return source.settled(fitting[0]) if len(fitting) == 1 else None


def _doses_with_control(labels: Collection[str]) -> bool:
    controlled = any(treatment_named(label) == Treatment.CONTROL for label in labels)
    return controlled and len(labels) > 2 and all(map(is_dose, labels))


def find_total(
    source: Source, given: str | None, results: Sequence[str], role: Role = TOTAL
) -> str | float | None:
    """A number is not the header of `results` that happens to be the same."""
    fixed = (
        None
        if given is None or given in {*source.columns} - {*results}
        else parse_number(fold(given))
    )
    return fixed or find_column(source, role, given, required=False)
