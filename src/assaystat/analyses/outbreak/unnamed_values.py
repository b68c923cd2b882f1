"""Asks before a table of outbreaks loses a predictor that stands under an unknown header."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from assaystat.analyses.outbreak.symptoms import symptom_name
from assaystat.analyses.outbreak.typed_values import OUT_OF
from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.analyses.outbreak.wording import label
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listed, listing
from assaystat.models.outbreak.agent_model import INCUBATION
from assaystat.tables.columns.first_rows import Glimpse, first_rows
from assaystat.tables.columns.roles import TIME, containing
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import parse_number, words
from assaystat.tables.values.durations import parse_hours

_OTHER_FACTS = containing(
    r"id|age|n|no|number|count|cases|ill|patients|exposed|attack|deaths?|died|hospital\w*|male"
    r"|female|month|week|duration|sd|range|shortest|longest|min(?:imum)?|max(?:imum)?"
)


def check_absent(
    source: Source, absent: Sequence[str], used: Collection[str], waiver: Callable[[str], str]
) -> None:
    """`absent` are predictors with no column. `waiver` gives the option that confirms that."""
    unknown = {
        column: glimpse
        for column, glimpse in (first_rows(source) if absent else {}).items()
        if column not in used and not _is_explained(column)
    }
    for name in absent:
        if fitting := [column for column, glimpse in unknown.items() if _fits(name, glimpse)]:
            raise InputError(
                f"No column of {source.name} plainly holds the {label(name)}, but "
                f"{listing(fitting)} could. Name it with {named(name)}. For what was not "
                f"recorded, give {listed([waiver(each) for each in absent])}.",
                name,
            )


def _is_explained(column: str) -> bool:
    patterns = (_OTHER_FACTS, *(sign.header for sign in SIGNS.values()))
    known = any(re.fullmatch(pattern, words(column)) for pattern in patterns)
    return known or TIME.rank(column) is not None or symptom_name(column) == ""


def _fits(name: str, glimpse: Glimpse) -> bool:
    """Whether most cells could be this predictor's. Flags and serial numbers could not."""
    numbers = glimpse.numbers
    if glimpse.filled.keys() <= {"0", "1"} or (len(numbers) > 2 and (np.diff(numbers) == 1).all()):
        return False
    could_be = _is_duration if name == INCUBATION else _is_share
    fitting = sum(n for text, n in glimpse.filled.items() if could_be(text))
    return 2 * fitting > glimpse.filled.total()


def _is_duration(text: str) -> bool:
    return (parse_number(text) or parse_hours(text) or 0) > 0


def _is_share(text: str) -> bool:
    number = parse_number(text.removesuffix("%").strip())
    return bool(OUT_OF.fullmatch(text)) if number is None else 0 <= number <= 100
