"""One outbreak, whose values are given as options."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from assaystat.analyses.outbreak.adviser import Adviser
from assaystat.analyses.outbreak.assessment import assess
from assaystat.analyses.outbreak.typed_values import level_indicators, read_values
from assaystat.analyses.outbreak.wording import label
from assaystat.core.errors import InputError
from assaystat.core.options import Pairs, named
from assaystat.core.result import Note, Result
from assaystat.core.wording import listed, listing
from assaystat.models.outbreak.agent_model import (
    INCUBATION,
    PATIENTS,
    STANDARD,
    SYMPTOMS,
    AgentModel,
)
from assaystat.tables.spelling import fold, words


def assess_one(
    adviser: Adviser,
    given: Mapping[str, str],
    signs: Sequence[str],
    unit: float | None,
    median: bool,
) -> Result:
    model = adviser.model

    def refusal(name: str, problem: str) -> InputError:
        if name in model.inputs and name not in (*STANDARD, PATIENTS):
            return _bad_value(f' {name}: "{given[name][:80]}" {problem}.')
        return InputError(f'{named(name)}: "{given[name][:80]}" {problem}.', name)

    typed = read_values({name: fold(text) for name, text in given.items()}, refusal, unit)
    # A warning sign is worth an answer even before the incubation time is known.
    if INCUBATION in model.inputs and INCUBATION not in typed.values and not signs:
        raise InputError(
            f"Give the mean incubation time, such as {named(INCUBATION, '7.6h')}, or a file of "
            "outbreaks.",
            INCUBATION,
        )
    result = assess(adviser, typed.values, signs, typed.patients, median)
    if unused := [
        label(name) for name in SYMPTOMS if name in given and name not in model.predictors
    ]:
        note = Note("info", f"This model's formula does not use {listed(unused)}.")
        return replace(result, notes=(*result.notes, note))
    return result


def further_values(model: AgentModel, pairs: Pairs) -> dict[str, str]:
    """What was given for the predictors beyond the standard five, under the model's names."""
    numbers = [
        name
        for name in model.inputs
        if name not in STANDARD and name.partition("=")[0] not in model.levels
    ]
    further = [*numbers, *model.levels]
    given: dict[str, str] = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise _bad_value(f' takes NAME=VALUE, not "{pair}".')
        matches = [name] if name in further else [n for n in further if words(n) == words(name)]
        if len(matches) != 1:
            known = f"It has {listing(further)}." if further else "It has only the standard five."
            raise _bad_value(f': the model has no further predictor "{name}". {known}')
        (name,) = matches
        values = level_indicators(model, name, text) if name in model.levels else {name: text}
        if values is None:
            raise _bad_value(f': "{name}" is one of {listing(model.levels[name])}, not "{text}".')
        given |= values
    return given


def _bad_value(problem: str) -> InputError:
    return InputError(named("value") + problem, "value")
