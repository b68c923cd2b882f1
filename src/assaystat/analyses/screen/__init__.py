"""The screen of a whole export, as users call it."""

from dataclasses import replace
from typing import Annotated

from assaystat.analyses import options as shared
from assaystat.analyses.definition import RESISTANCE, Listing, analysis, from_source
from assaystat.analyses.headings import SURVEILLANCE
from assaystat.analyses.rehearsal import before_fit, taking
from assaystat.core.options import Data, Label, Within
lazy from assaystat.analyses.cutoffs import Cutoffs
lazy from assaystat.analyses.distribution import distribution_tables
lazy from assaystat.analyses.groups import joined
lazy from assaystat.analyses.screen import read
lazy from assaystat.analyses.screen.charts import heat_maps
lazy from assaystat.analyses.screen.fit import findings_of
lazy from assaystat.analyses.screen.ranking import ranked
lazy from assaystat.analyses.screen.tables import distribution_rows, tables_of
lazy from assaystat.analyses.screen.wording import methods, notes, only_calls, warnings
lazy from assaystat.core.result import Result
lazy from assaystat.tables.files.source import open_table, read_option_table
lazy from assaystat.tables.surveillance.export import read_export
lazy from assaystat.tables.surveillance.layouts import GivenColumns
lazy from assaystat.tables.surveillance.selection import IsolateChoice


@analysis(
    Listing(RESISTANCE, 4, {"data": ["surveillance.csv"]}, ("drug", "count", "first_isolate")),
    SURVEILLANCE,
)
def screen(
    data: shared.TableOption,
    *,
    cutoffs: Annotated[Data | None, Label("Cut-offs")] = None,
    time: shared.Time = None,
    species: shared.ColumnName = None,
    adjust: shared.Adjust = (),
    cluster: shared.Cluster = None,
    scatter: shared.Scatter = "auto",
    drug: shared.DrugNames = (),
    first_isolate: shared.FirstIsolate = False,
    patient: shared.Patient = None,
    episode: shared.Episode = None,
    keep_repeats: shared.KeepRepeats = False,
    weight: shared.Weight = None,
    drug_column: shared.ColumnName = None,
    mic: shared.Mic = None,
    zone: shared.Zone = None,
    sign: shared.Sign = None,
    false_discovery_rate: Annotated[float, Within(0.0001, 0.5)] = 0.05,
    period: shared.PeriodOption = "year",
    day_first: shared.DayFirst = None,
    log2: shared.Log2 = False,
    count: shared.Count = None,
    by: shared.By = (),
    where: shared.Where = (),
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    fill_down: shared.FillDown = (),
    as_written: shared.AsWritten = False,
    cutoffs_sheet: Annotated[str | None, Label("Sheet of the cut-offs")] = None,
    cutoffs_encoding: Annotated[str | None, Label("Encoding of the cut-offs")] = None,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    seed: shared.Seed = 0,
) -> Result:
    """Where in my surveillance export should I look?

    Runs the trend analysis on every drug and species in a table, and ranks what changed.

    Args:
        cutoffs: A table of cut-offs: drug, value, and optionally species and unit. Else estimated.
        cutoffs_sheet: The sheet that holds the cut-offs, in a workbook with several.
        cutoffs_encoding: The encoding of cut-offs saved as text, if their signs come out garbled.
        species: Column of species, if its header does not make it plain.
        drug: Screen only this drug. May be repeated.
        drug_column: Column that names the drug in a long table, if its header does not.
        false_discovery_rate: The share of the flagged changes that may be expected to be chance.
    """
    given = read_option_table(Cutoffs, "cutoffs", cutoffs, cutoffs_sheet, cutoffs_encoding)
    source = open_table(data, sheet, encoding, fill_down, as_written)
    export = read_export(
        source,
        time=time,
        species=species,
        drugs=drug,
        keep={"adjust": adjust, "cluster": [cluster] if cluster else [], "by": by},
        choice=IsolateChoice(first_isolate, patient, episode, keep_repeats, weight),
        period=period,
        day_first=day_first,
        log2=log2,
        where=where,
        count=count,
        columns=GivenColumns(drug_column, mic, zone, sign),
        read_unused=True,
    )
    adjust, by = ([export.keep[name] for name in names] for names in (adjust, by))
    cluster = export.keep[cluster] if cluster else None

    taking(export.source, export.roles)
    tasks = read.tasks_of(export, given, list(adjust), cluster, by, period, day_first, log2)
    before_fit(export.notes)
    entries = ranked(findings_of(tasks, scatter == "auto", jobs, scheduler), false_discovery_rate)

    leading, timed = ["drug", "species", "measure", *by], bool(export.time)
    # Sets that were merely too small have their reason in the summary, and need no section.
    shown = [e for e in entries if getattr(e.finding.result, "option", None) != "cutoffs"]
    details = joined(leading, {e.key: e.detail for e in shown}, {e.key: e.name for e in entries})
    folded = [replace(table, main=False) for table in details.tables if table.name != "summary"]
    distributions = distribution_tables(leading, [*distribution_rows(entries, tasks)])
    said = [*notes(entries, false_discovery_rate, timed), *export.notes]
    result = Result(
        "Surveillance screen",
        (*said, *warnings(export.problems, given.unused), *details.notes),
        (*tables_of(entries, leading, export.problems), *distributions, *folded),
        (*heat_maps(entries), *details.charts),
        methods(timed, scatter == "auto", only_calls(entries)),
    )
    return from_source(result, export.source, export.taken)
