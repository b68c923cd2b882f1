"""The yearly resistance report, as users call it."""

from typing import Annotated

from assaystat.analyses import options as shared
from assaystat.analyses.definition import RESISTANCE, Listing, analysis, from_source
from assaystat.analyses.headings import SURVEILLANCE
from assaystat.analyses.rehearsal import before_fit, taking
from assaystat.core.options import Data, Label
lazy from assaystat.analyses.antibiogram.breakpoints import Breakpoints
lazy from assaystat.analyses.antibiogram.distribution import distribution_section
lazy from assaystat.analyses.antibiogram.multidrug import multidrug_section
lazy from assaystat.analyses.antibiogram.names import with_names
lazy from assaystat.analyses.antibiogram.read import read_panel
lazy from assaystat.analyses.antibiogram.susceptibility import susceptibility_section
lazy from assaystat.analyses.antibiogram.weights import weighted
lazy from assaystat.analyses.cutoffs import Cutoffs
lazy from assaystat.core.result import Result
lazy from assaystat.tables.files.source import open_table, read_option_table
lazy from assaystat.tables.surveillance.export import read_export
lazy from assaystat.tables.surveillance.layouts import GivenColumns
lazy from assaystat.tables.surveillance.selection import IsolateChoice


@analysis(
    Listing(RESISTANCE, 3, {"data": ["surveillance.csv"]}, ("drug", "count", "first_isolate")),
    SURVEILLANCE,
)
def antibiogram(
    data: shared.TableOption,
    *,
    breakpoints: Annotated[Data | None, Label("Breakpoints")] = None,
    cutoffs: Annotated[Data | None, Label("Cut-offs")] = None,
    time: shared.Time = None,
    species: shared.ColumnName = None,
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
    breakpoints_sheet: Annotated[str | None, Label("Sheet of the breakpoints")] = None,
    breakpoints_encoding: Annotated[str | None, Label("Encoding of the breakpoints")] = None,
    cutoffs_sheet: Annotated[str | None, Label("Sheet of the cut-offs")] = None,
    cutoffs_encoding: Annotated[str | None, Label("Encoding of the cut-offs")] = None,
    seed: shared.Seed = 0,
) -> Result:
    """How much resistance is there, to each drug and in each species?

    The tables that a yearly report starts with: susceptibility, MIC distributions and multidrug
    resistance.

    Args:
        breakpoints: A table of drug, susceptible (at or below), resistant (above), and optionally
            species and unit. Else the file's own S, I and R calls are used.
        breakpoints_sheet: The sheet that holds the breakpoints, in a workbook with several.
        breakpoints_encoding: The encoding of breakpoints saved as text, if signs come out garbled.
        cutoffs: For drugs with no breakpoints or calls, a table of drug, value, and optionally
            species and unit, or EUCAST's table of distributions. Else they are estimated.
        cutoffs_sheet: The sheet that holds the cut-offs, in a workbook with several.
        cutoffs_encoding: The encoding of cut-offs saved as text, if their signs come out garbled.
        species: Column of species, if its header does not make it plain.
        drug: Report only this drug. May be repeated.
        drug_column: Column that names the drug in a long table, if its header does not.
    """
    given = read_option_table(Cutoffs, "cutoffs", cutoffs, cutoffs_sheet, cutoffs_encoding)
    clinical = read_option_table(
        Breakpoints, "breakpoints", breakpoints, breakpoints_sheet, breakpoints_encoding
    )
    export = read_export(
        open_table(data, sheet, encoding, fill_down, as_written),
        time=time,
        species=species,
        drugs=drug,
        keep={"by": by},
        choice=IsolateChoice(first_isolate, patient, episode, keep_repeats, weight),
        period=period,
        day_first=day_first,
        log2=log2,
        where=where,
        count=count,
        columns=GivenColumns(drug_column, mic, zone, sign),
        calls=True,
    )
    taking(export.source, export.roles)
    panel = read_panel(export, [export.keep[name] for name in by], clinical, given, log2)
    panel = weighted(panel)
    before_fit(export.notes)
    sections = [
        susceptibility_section(panel),
        distribution_section(panel),
        multidrug_section(panel, period, day_first),
    ]
    result = Result(
        "Antibiogram",
        (*[*section.notes for section in sections], *panel.notes),
        (*[*map(with_names, section.tables) for section in sections],),
        (*[*section.charts for section in sections],),
        " ".join(section.methods for section in sections),
    )
    return from_source(result, export.source, export.taken)
