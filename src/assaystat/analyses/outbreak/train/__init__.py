"""The training of a model on a department's own outbreaks, as users call it."""

from collections.abc import Sequence
from typing import Annotated, Literal

from assaystat.analyses import options as shared
from assaystat.analyses.definition import OUTBREAKS, Listing, analysis, from_source
from assaystat.analyses.outbreak.headings import HEADINGS
from assaystat.analyses.outbreak.options import MOST_RECORDS, ModelFile, TimeUnit
from assaystat.analyses.rehearsal import before_fit, taking
from assaystat.core.errors import InputError
from assaystat.core.options import Withheld, Within, named
lazy from assaystat.analyses.groups import each_group
lazy from assaystat.analyses.outbreak.model_file import save_model
lazy from assaystat.analyses.outbreak.train.charts import calibration_chart
lazy from assaystat.analyses.outbreak.train.fit import AgentClasses, TrainedAgents
lazy from assaystat.analyses.outbreak.train.read import (
    PastOutbreaks,
    RecordColumns,
    read_periods,
)
lazy from assaystat.analyses.outbreak.train.tables import tables_of
lazy from assaystat.analyses.outbreak.train.wording import methods, notes, origin, saved
lazy from assaystat.analyses.outbreak.unnamed_values import check_absent
lazy from assaystat.analyses.outbreak.wording import label
lazy from assaystat.core.result import Note, Result
lazy from assaystat.models.outbreak.agent_model import STANDARD
lazy from assaystat.tables.columns.roles import COUNT, find_column
lazy from assaystat.tables.files.source import open_table
lazy from assaystat.tables.rows.rows import Rows
lazy from assaystat.tables.rows.tally import tally
lazy from assaystat.tables.values.durations import unit_hours

type StandardPredictor = Literal["incubation", "diarrhea", "fever", "vomiting", "abdominal-pain"]


@analysis(Listing(OUTBREAKS, 1, {"data": ["outbreaks_simulated.csv"]}, ("count",)), HEADINGS)
def train(
    data: shared.TableOption,
    *,
    agent: shared.ColumnName = None,
    save: Annotated[ModelFile, Withheld()] = None,
    predictor: shared.ColumnNames = (),
    min_outbreaks: Annotated[int | None, Within(2, MOST_RECORDS)] = None,
    incubation: shared.ColumnName = None,
    diarrhea: shared.ColumnName = None,
    fever: shared.ColumnName = None,
    vomiting: shared.ColumnName = None,
    abdominal_pain: shared.ColumnName = None,
    without: Sequence[StandardPredictor] = (),
    unit: TimeUnit = None,
    time: shared.Time = None,
    period_start: Sequence[int] = (),
    patients: shared.ColumnName = None,
    outbreak: shared.ColumnName = None,
    count: shared.Count = None,
    by: shared.By = (),
    where: shared.Where = (),
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    fill_down: shared.FillDown = (),
    as_written: shared.AsWritten = False,
    seed: shared.Seed = 0,
) -> Result:
    """How well do your own outbreaks' symptoms tell their agent?

    Fits a model of the agent to past outbreaks, one to a row, and cross-validates it.

    Args:
        agent: Column of the confirmed agents.
        save: Write the model to this JSON file, for "outbreak predict".
        predictor: A further column to offer, of numbers or of levels. May be repeated.
        min_outbreaks: Agents with fewer outbreaks are merged into "others". By default 25,
            or fewer in a file of under 529 outbreaks.
        incubation: Column of mean incubation times.
        diarrhea: Column of patients with diarrhea, as percentages (79.2) or counts (19/24).
        fever: Column of patients with fever.
        vomiting: Column of patients who vomited.
        abdominal_pain: Column of patients with abdominal pain.
        without: One of those five to ignore. May be repeated.
        unit: The unit of incubation times that have none, if their header gives none either.
        time: Column of years, dates or named periods, for the agreement by period.
        period_start: A year that starts a period; otherwise there are three. May be repeated.
        patients: Column of the number of patients. Outbreaks of fewer than five are left out.
        outbreak: Column of the outbreaks' names.
        count: Column of frequencies, if a row stands for several outbreaks.
    """
    if save is not None and by:
        advice = f"Pick a group with {named('where')}, not {named('by')}."
        raise InputError(f"{named('save')} writes one model. {advice}", "save")
    source = open_table(data, sheet, encoding, fill_down, as_written)
    given = dict(
        zip(STANDARD, (incubation, diarrhea, fever, vomiting, abdominal_pain), strict=True)
    )
    given |= {"agent": agent, "time": time, "patients": patients, "outbreak": outbreak}
    ignored = [name.replace("-", "_") for name in without]
    layout = RecordColumns.of(source, given, predictor, ignored, unit_hours(unit or ""))
    taking(source, layout.columns)
    time = layout.columns.get("time")
    if period_start and not time:
        advice = f"name it with {named('time')}"
        raise InputError(f"{named('period_start')} needs a column of years: {advice}.", "time")
    by = source.each_column(by, "by")
    needed = [*layout.columns.values(), *layout.further, *by]
    count = count and find_column(source, COUNT, count, required=False)
    absent = [name for name in STANDARD if name not in (*layout.columns, *ignored)]
    taken_up = [*needed, *filter(None, [count])]
    check_absent(source, absent, taken_up, lambda name: named("without", name.replace("_", "-")))
    rows = tally(source, needed, where=where, count=count, noun="outbreak", merge=False)

    def analyse(group: Rows) -> Result:
        records = PastOutbreaks.read(group, layout)
        before_fit(records.notes)
        periods = read_periods(records.rows, time, period_start) if time else None
        classes = AgentClasses.merging(records, min_outbreaks)
        study = TrainedAgents(records.terms, classes.of, classes.named, seed, records, classes)
        said = list(notes(study))
        if save is not None:
            save_model(study.agent_model(origin(study)), save, [source.path] if source.path else [])
            said.append(Note("answer", saved(study, save)))
        return Result(
            "Outbreak: a model of the agent",
            tuple(said),
            tables_of(study, periods),
            (calibration_chart(study.agreement),),
            methods(study),
        )

    taken = {label(name): column for name, column in layout.columns.items()}
    return from_source(each_group(by, rows, analyse), source, taken)
