"""The investigation of a line list, as users call it."""

from dataclasses import replace
from typing import Annotated, Literal

from assaystat.analyses import options as shared
from assaystat.analyses.definition import OUTBREAKS, Listing, analysis, from_source
from assaystat.analyses.outbreak.headings import HEADINGS
from assaystat.analyses.outbreak.options import ModelFile
from assaystat.analyses.rehearsal import before_fit, taking
from assaystat.core.options import Header, Pairs
lazy from assaystat.analyses.groups import each_group
lazy from assaystat.analyses.outbreak.adviser import load_adviser
lazy from assaystat.analyses.outbreak.investigate.columns import find_layout
lazy from assaystat.analyses.outbreak.investigate.course import (
    course_notes,
    course_tables,
)
lazy from assaystat.analyses.outbreak.investigate.epidemic_curve import curve_charts
lazy from assaystat.analyses.outbreak.investigate.exposures import (
    Exposures,
    read_strata,
)
lazy from assaystat.analyses.outbreak.investigate.foods import (
    exposure_charts,
    exposure_tables,
    summary_table,
)
lazy from assaystat.analyses.outbreak.investigate.people import read_people
lazy from assaystat.analyses.outbreak.investigate.prediction import predict_agent
lazy from assaystat.analyses.outbreak.investigate.roles import (
    check_settled,
    settle_roles,
)
lazy from assaystat.analyses.outbreak.investigate.timing import read_record, time_cases
lazy from assaystat.analyses.outbreak.investigate.unnamed import check_unused
lazy from assaystat.analyses.outbreak.investigate.wording import METHODS, exposure_notes
lazy from assaystat.core.result import Result
lazy from assaystat.tables import limits
lazy from assaystat.tables.columns.roles import COUNT, Role, find_column
lazy from assaystat.tables.files.source import open_table
lazy from assaystat.tables.rows.answers import Codes
lazy from assaystat.tables.rows.rows import Rows
lazy from assaystat.tables.rows.tally import tally

_MOST_PEOPLE = 1_000_000


def _count_role() -> Role:
    return replace(COUNT, patterns=COUNT.patterns[:1])


@analysis(
    Listing(OUTBREAKS, 1, {"data": ["picnic.csv"]}, ("served", "food", "symptom", "count")),
    HEADINGS,
)
def investigate(
    data: shared.TableOption,
    *,
    ill: shared.ColumnName = None,
    missing: Pairs = (),
    stratify: shared.ColumnNames = (),
    design: Literal["auto", "cohort", "case-control"] = "auto",
    served: str | None = None,
    meal: shared.ColumnNames = (),
    onset: shared.ColumnNames = (),
    incubation: shared.ColumnName = None,
    incubation_unit: Literal["auto", "minutes", "hours", "days"] = "auto",
    day_first: shared.DayFirst = None,
    attended: shared.ColumnName = None,
    case: shared.ColumnNames = (),
    symptom: Annotated[Pairs, Header(or_typed=True)] = (),
    food: shared.ColumnNames = (),
    ignore: shared.ColumnNames = (),
    yes: Pairs = (),
    no: Pairs = (),
    mix: Pairs = (),
    model: ModelFile = None,
    count: shared.Count = None,
    by: shared.By = (),
    where: shared.Where = (),
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    fill_down: shared.FillDown = (),
    as_written: shared.AsWritten = False,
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
        symptom: A symptom column besides those found, or COLUMN=fever. May be repeated.
        food: A food or other exposure column besides those found. May be repeated.
        ignore: Column to leave alone. May be repeated.
        yes: A code for yes, or COLUMN=CODE. May be repeated.
        no: A code for no, such as 2 or "blank", or COLUMN=CODE. May be repeated.
        mix: How common an agent is in your region's outbreaks, as AGENT=NUMBER. May be repeated.
        model: A model saved by "outbreak train", in place of the published model.
        count: Column of frequencies, if a row stands for several people.
    """
    adviser = load_adviser(model or None, mix)
    source = open_table(data, sheet, encoding, fill_down, as_written)
    codes = Codes.declared(source, tuple(yes), tuple(no), tuple(missing))
    by, stratify = source.each_column(by, "by"), source.each_column(stratify, "stratify")
    count = find_column(source, _count_role(), count, required=False)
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
    taking(source, {**layout.taken, "meal": layout.meal, "onset": layout.onset, "count": count})
    check_unused(source, layout, served is not None, count is not None)
    rows = tally(source, [*layout.columns, *stratify, *by], where=where, count=count, noun="person")
    limits.check_size(source.name, int(rows.count.sum()), _MOST_PEOPLE, "people")
    layout = settle_roles(rows, layout, codes)
    taking(source, {"ill": layout.ill, "symptom": list(layout.symptoms)})
    check_settled(source.name, layout)
    unit = None if incubation_unit == "auto" else incubation_unit
    labels = rows.text(layout.ill)[0] if layout.ill else []
    sampled = design == "case-control" or (design == "auto" and "control" in map(str.lower, labels))

    def analyse(group: Rows) -> Result:
        record = read_record(group, layout, codes, served, unit, day_first)
        people = read_people(group, layout, codes, record.has_onset)
        timing = time_cases(record, people.cases, people.count)
        strata = {column: read_strata(group, people, codes, column) for column in stratify}
        taking(source, {"food": list(people.foods)})
        before_fit(people.notes)
        exposures = Exposures(people, sampled, strata)
        prediction = predict_agent(adviser, layout, exposures, timing)
        notes = (*exposure_notes(exposures), *course_notes(group, people, timing))
        return Result(
            "Outbreak investigation",
            (*notes, *people.notes, *prediction.notes),
            (
                *exposure_tables(exposures),
                summary_table(exposures, timing),
                *course_tables(group, people, timing, adviser.model),
                *prediction.tables,
            ),
            (
                *curve_charts(timing, people.number(people.cases)),
                *exposure_charts(exposures),
                *prediction.charts,
            ),
            f"{METHODS} {prediction.methods}".strip(),
        )

    return from_source(each_group(by, rows, analyse), source, {**layout.taken, "count": count})
