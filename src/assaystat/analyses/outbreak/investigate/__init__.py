"""The investigation of a line list, as users call it."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np

from assaystat.analyses.definition import OUTBREAKS, Listing, Taken, analysis, from_source
from assaystat.analyses.groups import each_group
from assaystat.analyses.options import (
    By,
    ColumnName,
    ColumnNames,
    Count,
    DayFirst,
    Sheet,
    TableOption,
    Where,
)
from assaystat.analyses.outbreak.agent_model import INCUBATION, PUBLISHED, SYMPTOMS, AgentModel
from assaystat.analyses.outbreak.investigate.columns import Layout, find_layout
from assaystat.analyses.outbreak.investigate.course import (
    course_charts,
    course_notes,
    course_tables,
    mean_incubation,
    symptom_share,
)
from assaystat.analyses.outbreak.investigate.exposures import (
    Exposures,
    Strata,
    answer_strata,
    exposure_charts,
    exposure_tables,
)
from assaystat.analyses.outbreak.investigate.people import People, read_people
from assaystat.analyses.outbreak.investigate.timing import Timing, read_record, time_cases
from assaystat.analyses.outbreak.investigate.wording import METHODS, exposure_notes
from assaystat.analyses.outbreak.options import ModelFile
from assaystat.analyses.outbreak.predict.assessment import assess
from assaystat.analyses.outbreak.predict.warning_signs import SIGNS
from assaystat.analyses.outbreak.predict.wording import sign_notes
from assaystat.core.errors import InputError
from assaystat.core.options import Header, Pairs
from assaystat.core.result import Columns, Note, Result, Table
from assaystat.tables import limits
from assaystat.tables.columns.roles import COUNT, containing, find_column
from assaystat.tables.files.source import Source, open_table
from assaystat.tables.rows.answers import Codes
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import tally
from assaystat.tables.spelling import words

_MOST_PEOPLE = 1_000_000
_MOST_STRATA = 1_000
_FOOD_SIGNS = ("mushrooms", "fish")


def _columns(source: Source, _: Mapping[str, Any]) -> Taken:
    found = find_layout(source)
    yield from {"ill": found.ill, "attended": found.attended, INCUBATION: found.incubation}.items()
    repeated = {"meal": found.meal, "onset": found.onset, "symptom": list(found.symptoms)}
    yield from ((option, column) for option, columns in repeated.items() for column in columns)


@analysis(Listing(OUTBREAKS, 1, {"data": ["picnic.csv"]}, _columns))
def investigate(
    data: TableOption,
    *,
    ill: ColumnName = None,
    missing: Pairs = (),
    stratify: ColumnNames = (),
    design: Literal["auto", "cohort", "case-control"] = "auto",
    served: str | None = None,
    meal: ColumnNames = (),
    onset: ColumnNames = (),
    incubation: ColumnName = None,
    incubation_unit: Literal["auto", "minutes", "hours", "days"] = "auto",
    day_first: DayFirst = None,
    attended: ColumnName = None,
    case: ColumnNames = (),
    symptom: Annotated[Pairs, Header(or_typed=True)] = (),
    food: ColumnNames = (),
    ignore: ColumnNames = (),
    yes: Pairs = (),
    no: Pairs = (),
    model: ModelFile = None,
    count: Count = None,
    by: By = (),
    where: Where = (),
    sheet: Sheet = None,
) -> Result:
    """Which dish, and which agent?

    Turns the line list of a food-poisoning outbreak into attack rates for each food, symptom
    shares, incubation times, an epidemic curve and a prediction of the agent.

    Args:
        data: The line list, one person a row: CSV or similar text, a workbook or Parquet.
        ill: Column that says who was ill. Without one, cases are found from symptoms and onset.
        missing: A code for no answer, such as 9, or COLUMN=CODE. May be repeated.
        stratify: Column to allow for, by Mantel-Haenszel ratios. May be repeated.
        design: "case-control" gives odds ratios only. "auto" takes it if the list says "control".
        served: The meal's date, time or both, for everyone whose own is not given.
        meal: Column of the meal's date or time. Repeat it if they stand apart.
        onset: Column of the onset's date or time. Repeat it if they stand apart.
        incubation: Column of incubation times.
        incubation_unit: The unit of that column, if its header does not give it.
        day_first: Whether 03/04/2024 is in April, where the dates do not settle it.
        attended: Column that says who was at the meal. The others are left out.
        case: Symptom column in which a yes makes a case. May be repeated.
        symptom: A symptom column, or COLUMN=fever and the like. May be repeated.
        food: An exposure column. May be repeated. Otherwise every other yes/no column is one.
        ignore: Column to leave alone. May be repeated.
        yes: A code for yes, or COLUMN=CODE. May be repeated.
        no: A code for no, such as 2 or "blank", or COLUMN=CODE. May be repeated.
        model: A model saved by "outbreak train", in place of the published model.
        count: Column of frequencies, if a row stands for several people.
    """
    agents = AgentModel.load(model) if model else PUBLISHED
    source = open_table(data, sheet)
    codes = Codes.declared(source, yes, no, missing)
    by, stratify = source.each_column(by, "by"), source.each_column(stratify, "stratify")
    count = find_column(source, replace(COUNT, patterns=COUNT.patterns[:1]), count, required=False)
    layout = find_layout(
        source,
        ill=ill,
        attended=attended,
        incubation=incubation,
        meal=meal,
        onset=onset,
        symptom=symptom,
        case=case,
        food=food,
        ignore=[*ignore, *by, *([count] if count else [])],
    )
    rows = tally(source, [*layout.columns, *stratify, *by], where=where, count=count, noun="person")
    limits.check_size(source.name, int(rows.count.sum()), _MOST_PEOPLE, "people")
    unit = None if incubation_unit == "auto" else incubation_unit
    labels = rows.text(layout.ill)[0] if layout.ill else []
    sampled = design == "case-control" or (design == "auto" and "control" in map(str.lower, labels))

    def analyse(group: Rows) -> Result:
        record = read_record(group, layout, codes, served, unit, day_first)
        people = read_people(group, layout, codes, record.has_onset)
        timing = time_cases(record, people.cases, people.count)
        strata = {column: _strata(group, people, codes, column) for column in stratify}
        exposures = Exposures(people, sampled, strata)
        prediction = _prediction(agents, layout, exposures, timing)
        notes = (*exposure_notes(exposures), *course_notes(group, people, timing))
        return Result(
            "Outbreak investigation",
            (*notes, *people.notes, *prediction.notes),
            (
                *exposure_tables(exposures),
                _summary(exposures, timing),
                *course_tables(group, people, timing, agents),
                *prediction.tables,
            ),
            (*course_charts(timing), *exposure_charts(exposures), *prediction.charts),
            f"{METHODS} {prediction.methods}".strip(),
        )

    return from_source(each_group(by, rows, analyse), source, {**layout.taken, "count": count})


def _strata(rows: Rows, people: People, codes: Codes, column: str) -> Strata:
    if column in people.foods:
        return answer_strata(people.foods[column])
    levels, places = rows.text(column)
    if len(levels) > _MOST_STRATA:
        raise InputError(f'--stratify: "{column}" has over {_MOST_STRATA:,} values.', "stratify")
    meanings = codes.of(None) | codes.of(column)
    kept = np.array([not np.isnan(meanings.get(level.lower(), 0)) for level in levels] + [False])
    renumbered = np.where(kept, kept.cumsum() - 1, -1)
    return [levels[at] for at in np.flatnonzero(kept)], renumbered[places]


def _prediction(model: AgentModel, layout: Layout, exposures: Exposures, timing: Timing) -> Result:
    people = exposures.people
    shares: dict[str, float | None] = {}
    for name in dict.fromkeys(layout.symptoms[column] for column in people.symptoms):
        # Cramps and abdominal pain, asked apart, are one symptom to the model.
        alike = [
            each for column, each in people.symptoms.items() if layout.symptoms[column] == name
        ]
        shares[name] = symptom_share(people, np.fmax.reduce(alike))[2]
    values = {INCUBATION: mean_incubation(timing), **{name: shares.get(name) for name in SYMPTOMS}}
    signs = [name for name in SIGNS if shares.get(name)]
    for dish in exposures.suspects:
        signs += [
            name
            for name in _FOOD_SIGNS
            if re.fullmatch(containing(SIGNS[name].header), words(dish.name))
        ]
    if all(value is None for value in values.values()):
        text = (
            "No agent is predicted: that needs incubation times, diarrhea, fever, vomiting or pain."
        )
        return Result("", (*sign_notes(signs), Note("answer", text)), ())
    return assess(model, values, signs, people.number(people.cases))


def _summary(exposures: Exposures, timing: Timing) -> Table:
    people = exposures.people
    columns: Columns = {
        "n": [people.number(people.ill >= 0)],
        "cases": [people.number(people.cases)],
        "design": ["case-control" if exposures.case_control else "cohort"],
        "leading_exposure": [next((each.name for each in exposures.suspects), None)],
        "mean_incubation": np.array([mean_incubation(timing)], dtype=float),
    }
    return Table("summary", "Summary", lambda: columns)
