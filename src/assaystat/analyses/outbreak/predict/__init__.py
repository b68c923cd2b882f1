"""The prediction of an outbreak's agent, as users call it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from assaystat.analyses.definition import OUTBREAKS, Listing, Taken, analysis
from assaystat.analyses.options import By, ColumnName, Seed, Sheet, TableOption, Where
from assaystat.analyses.outbreak.agent_model import (
    INCUBATION,
    PUBLISHED,
    STANDARD,
    SYMPTOMS,
    AgentModel,
)
from assaystat.analyses.outbreak.options import ModelFile, TimeUnit
from assaystat.analyses.outbreak.predict.assessment import assess
from assaystat.analyses.outbreak.predict.many_outbreaks import ROLES, assess_table
from assaystat.analyses.outbreak.predict.typed_values import read_values
from assaystat.analyses.outbreak.predict.wording import label
from assaystat.core.errors import InputError
from assaystat.core.options import Pairs, named
from assaystat.core.result import Note, Result
from assaystat.core.wording import listed, listing
from assaystat.tables.columns.roles import find_column
from assaystat.tables.files.source import Source, open_table
from assaystat.tables.spelling import fold, tidy, words
from assaystat.tables.values.durations import unit_hours

_EXAMPLE = {
    "incubation": ["7.6h"],
    "diarrhea": ["19/24"],
    "fever": ["25"],
    "vomiting": ["79.2"],
    "abdominal_pain": ["58.3"],
}


def _columns(source: Source, _: Mapping[str, Any]) -> Taken:
    for role in ROLES.values():
        with suppress(InputError):
            yield role.option, find_column(source, role, None, required=False)


@analysis(Listing(OUTBREAKS, 11, _EXAMPLE, _columns))
def predict(
    data: TableOption | None = None,
    *,
    incubation: str | None = None,
    diarrhea: float | str | None = None,
    fever: float | str | None = None,
    vomiting: float | str | None = None,
    abdominal_pain: float | str | None = None,
    patients: int | str | None = None,
    neurological: bool = False,
    bloody_stools: bool = False,
    flushing: bool = False,
    mushrooms: bool = False,
    fish: bool = False,
    model: ModelFile = None,
    value: Pairs = (),
    unit: TimeUnit = None,
    outbreak: ColumnName = None,
    by: By = (),
    where: Where = (),
    sheet: Sheet = None,
    seed: Seed = 0,
) -> Result:
    """Which agent is likely behind an outbreak?

    Ranks the agents of food poisoning from the incubation time and the patients' symptoms. Leave
    out a symptom that was not recorded. With a file, the options for values name its columns.

    Args:
        data: A table with an outbreak in each row, if there are many.
        incubation: The mean time from meal to onset, with its unit: 7.6h, 2d or 40min.
        diarrhea: Patients with diarrhea, as a percentage (79.2) or a count (19/24).
        fever: Patients with fever, as a percentage or a count.
        vomiting: Patients who vomited, as a percentage or a count.
        abdominal_pain: Patients with abdominal pain, as a percentage or a count.
        patients: The number of patients.
        neurological: Someone has double vision, slurred speech, tingling, weakness or the like.
        bloody_stools: Someone has blood in their stools.
        flushing: Someone has a flushed face.
        mushrooms: The patients ate mushrooms.
        fish: The patients ate fish or shellfish.
        model: A model saved by "outbreak train", in place of the published one.
        value: A further predictor of that model, as NAME=VALUE. May be repeated.
        unit: The unit of incubation times that are plain numbers, if no header gives it.
        outbreak: Column of the outbreaks' names.
        by: A column to put in front of each outbreak's rows. May be repeated.
    """
    chosen = PUBLISHED if model is None else AgentModel.load(model)
    options = dict(
        zip(STANDARD, (incubation, diarrhea, fever, vomiting, abdominal_pain), strict=True)
    )
    options |= {"patients": patients, "outbreak": outbreak}
    given = {name: tidy(text) for name, text in options.items() if text is not None}
    given |= _further(chosen, value)
    findings = {
        "neurological": neurological,
        "bloody_stools": bloody_stools,
        "flushing": flushing,
        "mushrooms": mushrooms,
        "fish": fish,
    }
    signs = [name for name, present in findings.items() if present]
    hours = unit_hours(unit) if unit else None
    if data is not None:
        return assess_table(chosen, open_table(data, sheet), given, signs, hours, by, where)
    for name, option in {"outbreak": outbreak, "by": by, "where": where, "sheet": sheet}.items():
        if option:
            raise InputError(f"{named(name)} applies only to a file of outbreaks.", name)
    return _one_outbreak(chosen, given, signs, hours)


def _one_outbreak(
    model: AgentModel, given: Mapping[str, str], signs: Sequence[str], unit: float | None
) -> Result:
    def refusal(name: str, problem: str) -> InputError:
        if name in model.inputs and name not in STANDARD:
            return InputError(f'--value {name}: "{given[name][:80]}" {problem}.', "value")
        return InputError(f'{named(name)}: "{given[name][:80]}" {problem}.', name)

    typed = read_values({name: fold(text) for name, text in given.items()}, refusal, unit)
    # A warning sign is worth an answer even before the incubation time is known.
    if INCUBATION in model.inputs and INCUBATION not in typed.values and not signs:
        raise InputError(
            "Give the mean incubation time, such as --incubation 7.6h, or a file of outbreaks.",
            INCUBATION,
        )
    result = assess(model, typed.values, signs, typed.patients)
    if unused := [
        label(name) for name in SYMPTOMS if name in given and name not in model.predictors
    ]:
        note = Note("info", f"This model's formula does not use {listed(unused)}.")
        return replace(result, notes=(*result.notes, note))
    return result


def _further(model: AgentModel, pairs: Pairs) -> dict[str, str]:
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
            raise InputError(f'--value takes NAME=VALUE, not "{pair}".', "value")
        matches = [name] if name in further else [n for n in further if words(n) == words(name)]
        if len(matches) != 1:
            known = f"It has {listing(further)}." if further else "It has only the standard five."
            raise InputError(
                f'--value: the model has no further predictor "{name}". {known}', "value"
            )
        (name,) = matches
        values = model.indicators(name, text) if name in model.levels else {name: text}
        if values is None:
            raise InputError(
                f'--value: "{name}" is one of {listing(model.levels[name])}, not "{text}".', "value"
            )
        given |= values
    return given
