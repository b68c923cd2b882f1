"""The prediction of an outbreak's agent, as users call it."""

from assaystat.analyses import options as shared
from assaystat.analyses.definition import OUTBREAKS, Listing, analysis, from_source
from assaystat.analyses.outbreak.headings import HEADINGS
from assaystat.analyses.outbreak.options import ModelFile, TimeUnit
from assaystat.analyses.rehearsal import before_fit, taking
from assaystat.core.errors import InputError
from assaystat.core.options import Pairs, named
lazy from assaystat.analyses.outbreak.adviser import load_adviser
lazy from assaystat.analyses.outbreak.predict.many_outbreaks import assess_many
lazy from assaystat.analyses.outbreak.predict.one_outbreak import (
    assess_one,
    further_values,
)
lazy from assaystat.analyses.outbreak.predict.read import (
    outbreak_columns,
    read_outbreaks,
)
lazy from assaystat.analyses.outbreak.wording import label
lazy from assaystat.core.result import Result
lazy from assaystat.models.outbreak.agent_model import STANDARD
lazy from assaystat.tables.files.source import open_table
lazy from assaystat.tables.spelling import tidy
lazy from assaystat.tables.values.durations import unit_hours

_EXAMPLE = {
    "incubation": ["7.6h"],
    "diarrhea": ["19/24"],
    "fever": ["25"],
    "vomiting": ["79.2"],
    "abdominal_pain": ["58.3"],
}


@analysis(Listing(OUTBREAKS, 11, _EXAMPLE, ("model",)), HEADINGS)
def predict(
    data: shared.TableOption | None = None,
    *,
    incubation: str | None = None,
    diarrhea: float | str | None = None,
    fever: float | str | None = None,
    vomiting: float | str | None = None,
    abdominal_pain: float | str | None = None,
    patients: int | str | None = None,
    median: bool = False,
    neurological: bool = False,
    bloody_stools: bool = False,
    flushing: bool = False,
    mushrooms: bool = False,
    fish: bool = False,
    mix: Pairs = (),
    model: ModelFile = None,
    value: Pairs = (),
    unit: TimeUnit = None,
    outbreak: shared.ColumnName = None,
    by: shared.By = (),
    where: shared.Where = (),
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    fill_down: shared.FillDown = (),
    as_written: shared.AsWritten = False,
    seed: shared.Seed = 0,
) -> Result:
    """Which agent is likely behind an outbreak?

    Names the agents of food poisoning to test for, from the incubation time and the symptoms. Leave
    out a symptom that was not recorded. With a file, the options for values name its columns.

    Args:
        data: A table with an outbreak in each row, if there are many.
        incubation: The mean time from meal to onset, with its unit: 7.6h, 2d or 40min.
        median: The incubation time is a median, not a mean.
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
        mix: How common an agent is in your region's outbreaks, as AGENT=NUMBER. May be repeated.
        model: A model saved by "outbreak train", in place of the published one.
        value: A further predictor of that model, as NAME=VALUE. May be repeated.
        unit: The unit of incubation times that are plain numbers, if no header gives it.
        outbreak: Column of the outbreaks' names.
        by: A column to put in front of each outbreak's rows. May be repeated.
    """
    adviser = load_adviser(model, mix)
    chosen = adviser.model
    options = dict(
        zip(STANDARD, (incubation, diarrhea, fever, vomiting, abdominal_pain), strict=True)
    )
    options |= {"patients": patients, "outbreak": outbreak}
    given = {name: tidy(text) for name, text in options.items() if text is not None}
    given |= further_values(chosen, value)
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
        source = open_table(data, sheet, encoding, fill_down, as_written)
        columns = outbreak_columns(chosen, source, given)
        taking(source, columns)
        outbreaks = read_outbreaks(adviser, source, columns, signs, hours, median, by, where)
        before_fit(outbreaks.notes)
        result = assess_many(adviser, outbreaks)
        return from_source(result, source, {label(name): each for name, each in columns.items()})
    for_file = {
        "outbreak": outbreak,
        "by": by,
        "where": where,
        "sheet": sheet,
        "encoding": encoding,
        "fill_down": fill_down,
        "as_written": as_written,
    }
    for name, option in for_file.items():
        if option:
            raise InputError(f"{named(name)} applies only to a file of outbreaks.", name)
    return assess_one(adviser, given, signs, hours, median)
