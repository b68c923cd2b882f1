"""An outbreak's values as people type them, in an option or in a cell."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from assaystat.analyses.outbreak.model_file import LARGEST
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.outbreak.agent_model import INCUBATION, PATIENTS, SYMPTOMS, AgentModel
from assaystat.tables.spelling import AMBIGUOUS_COMMA, NO_VALUE, fold, parse_number
from assaystat.tables.values.durations import parse_hours

# Up to this many patients, percentages that are all below their number are unlikely.
_FEW_PATIENTS = 50
OUT_OF = re.compile(r"(\d{1,9}) ?(?:/|of) ?(\d{1,9})")

# Makes the error for a value's name and a problem that continues "The value ...".
type ValueRefusal = Callable[[str, str], InputError]


@dataclass(frozen=True)
class TypedValues:
    """Values in hours and percent, without those that were not recorded."""

    values: dict[str, float]
    patients: int | None


def level_indicators(model: AgentModel, column: str, level: str) -> dict[str, str] | None:
    """The predictors that a level stands for, as typed values; None if it is not a level."""
    levels = model.levels[column]
    if fold(level) not in map(fold, levels):
        return None
    return {f"{column}={each}": str(int(fold(each) == fold(level))) for each in levels[1:]}


def read_values(
    texts: Mapping[str, str],
    refusal: ValueRefusal,
    unit: float | None = None,
    *,
    fractions: bool = True,
    counts: bool = True,
) -> TypedValues:
    """`texts` are folded. `unit` is the hours in an incubation time that is a bare number.

    Plain shares are percentages. They are refused if they could be `fractions` or `counts`.
    """
    given = {name: text for name, text in texts.items() if text not in NO_VALUE}
    values = {}
    for name, text in given.items():
        try:
            values[name] = _hours(text, unit) if name == INCUBATION else _value(name, text)
        except InputError as error:
            raise refusal(name, str(error)) from error
    shares = {name: given[name] for name in SYMPTOMS if name in given}
    asked = [int(found[2]) for text in shares.values() if (found := OUT_OF.fullmatch(text))]
    patients = int(values[PATIENTS]) if PATIENTS in values else max(asked, default=None)
    bare = {name: values[name] for name, text in shares.items() if parse_number(text) is not None}
    if any(bare.values()):
        largest = max(bare, key=bare.__getitem__)
        number = bare[largest]
        if fractions and number <= 1:
            raise refusal(
                largest,
                f"looks like a fraction, since no plain share is above 1. Write {100 * number:g}% "
                f"if it is one, or else {number:g}%, and likewise for the rest",
            )
        whole = all(value.is_integer() for value in bare.values())
        if counts and patients and whole and number <= patients <= _FEW_PATIENTS:
            raise refusal(
                largest,
                f"could be a number of patients. Write {number:g}/{patients} if it is one, or "
                f"else {number:g}%, and likewise for the rest",
            )
    return TypedValues(values, patients)


def _hours(text: str, unit: float | None) -> float:
    number = parse_number(text)
    if number is None:
        hours = parse_hours(text)
    elif unit is None and 0 < number < np.inf:
        advice = f"write {text}h, {text}d or {text}min, or give {named('unit')}"
        raise InputError(f"needs a unit: {advice}")
    else:
        hours = number * (unit or 1)
    if hours is None or not 0 < hours < LARGEST:
        raise InputError("is not a length of time above zero, such as 7.6h, 2d or 40min")
    return hours


def _value(name: str, text: str) -> float:
    if name in SYMPTOMS:
        return _share(text)
    number = parse_number(text)
    if number is None or abs(number) > LARGEST:
        raise InputError("is not a number")
    if AMBIGUOUS_COMMA.fullmatch(text):
        raise InputError("could hold a decimal comma or a thousands comma. Write it without one")
    if name == PATIENTS and not (number >= 1 and number.is_integer()):
        raise InputError("is not a number of patients")
    return number


def _share(text: str) -> float:
    if count := OUT_OF.fullmatch(text):
        affected, asked = map(int, count.groups())
        if not asked or affected > asked:
            raise InputError("is not a count of those affected out of those asked, such as 19/24")
        return 100 * affected / asked
    number = parse_number(text.removesuffix("%").strip())
    if number is None or not 0 <= number <= 100:
        raise InputError("is not a percentage from 0 to 100, or a count such as 19/24")
    return number
