"""The trend analysis, as users call it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from assaystat.analyses import options as shared
from assaystat.analyses.definition import RESISTANCE, Listing, analysis, from_source
from assaystat.analyses.headings import SURVEILLANCE
from assaystat.analyses.rehearsal import before_fit, taking
from assaystat.core.options import Pairs, Within
lazy from assaystat.analyses.division import division_notes
lazy from assaystat.analyses.groups import attempted, combined
lazy from assaystat.analyses.trend import read
lazy from assaystat.analyses.trend.events import unusual_words as unusual_words
lazy from assaystat.analyses.trend.fit import result_of as result_of
lazy from assaystat.analyses.trend.mix import MixSearch
lazy from assaystat.analyses.trend.mix import MixStory as MixStory
lazy from assaystat.analyses.trend.mix import find_mix as find_mix
lazy from assaystat.analyses.trend.quotes import among as among
lazy from assaystat.analyses.trend.quotes import end_runs as end_runs
lazy from assaystat.analyses.trend.quotes import fitted_ends as fitted_ends
lazy from assaystat.analyses.trend.read import TrendColumns as TrendColumns
lazy from assaystat.analyses.trend.read import TrendReading as TrendReading
lazy from assaystat.analyses.trend.read import read_group as read_group
lazy from assaystat.analyses.trend.tables import finding
lazy from assaystat.analyses.trend.verdict import CONCLUSIONS
lazy from assaystat.core.errors import InputError
lazy from assaystat.core.progress import track
lazy from assaystat.core.result import Deferred, Result
lazy from assaystat.core.scale import CALLED_AT
lazy from assaystat.models.ecoff.division import Division, divide
lazy from assaystat.models.ecoff.study import EcoffStudy
lazy from assaystat.models.trend.candidates import parse_all
lazy from assaystat.models.trend.fit import TrendFit
lazy from assaystat.models.trend.scatter_prior import USUAL_PRIORS
lazy from assaystat.models.trend.study import TrendStudy, fit_together
lazy from assaystat.tables.files.source import open_table
lazy from assaystat.tables.rows.pooling import tally_results
lazy from assaystat.tables.rows.rows import Rows
lazy from assaystat.tables.surveillance.layouts import GivenColumns
lazy from assaystat.tables.surveillance.one_drug import results_or_calls
lazy from assaystat.tables.surveillance.selection import (
    IsolateChoice,
    with_chosen_isolates,
)
lazy from assaystat.tables.values.cutoff import cutoff_bin

_EXAMPLE = {"data": ["salmonella_ciprofloxacin.csv"], "ecoff": ["0.06"]}


@analysis(Listing(RESISTANCE, 3, _EXAMPLE, ("drug", "count")), SURVEILLANCE)
def trend(
    data: shared.TableOption,
    *,
    ecoff: float | str | None = None,
    time: shared.Time = None,
    mic: shared.Mic = None,
    zone: shared.Zone = None,
    sign: shared.Sign = None,
    drug: shared.DrugName = None,
    lowest: shared.ColumnName = None,
    highest: shared.ColumnName = None,
    adjust: shared.Adjust = (),
    cluster: shared.Cluster = None,
    scatter: shared.Scatter = "auto",
    model: Sequence[str] = (),
    criterion: Literal["bic", "aic"] = "bic",
    split: Sequence[str] = (),
    score: Pairs = (),
    period: shared.PeriodOption = "year",
    cycle: Annotated[float, Within(1e-6, 1e6)] = 1.0,
    day_first: shared.DayFirst = None,
    log2: shared.Log2 = False,
    pool_species: shared.PoolSpecies = False,
    first_isolate: shared.FirstIsolate = False,
    patient: shared.Patient = None,
    episode: shared.Episode = None,
    keep_repeats: shared.KeepRepeats = False,
    weight: shared.Weight = None,
    count: shared.Count = None,
    by: shared.By = (),
    where: shared.Where = (),
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    fill_down: shared.FillDown = (),
    as_written: shared.AsWritten = False,
    seed: shared.Seed = 0,
) -> Result:
    """Is resistance creeping up, although the test panel changed?

    Models the whole MIC distribution over time, with each censored result counted for all the
    dilutions that it covers (Aerts et al. 2022).

    Args:
        ecoff: The highest MIC in mg/L, or smallest zone, that is not resistant. Else estimated.
        time: Column of years or dates, or any other column whose effect is wanted.
        lowest: Column of each panel's lowest dilution. Otherwise inferred from the signs.
        highest: Column of each panel's highest dilution. Otherwise inferred from the signs.
        model: Fit this model, such as "0/x", in place of the usual candidates. May be repeated.
        criterion: The criterion that chooses among the candidates.
        split: A further cut-off in mg/L, for more than two subpopulations. May be repeated.
        score: MIC=SCORE, your own score for a dilution in "user" models. Repeat for each.
        cycle: The length of the "season" effect's cycle, in years or the time column's unit.
    """
    source = open_table(data, sheet, encoding, fill_down, as_written)
    layout = results_or_calls(source, GivenColumns(None, mic, zone, sign), drug, count)
    taking(layout.source, {**layout.taken, "species": layout.species})
    choice = IsolateChoice(first_isolate, patient, episode, keep_repeats, weight)
    layout = with_chosen_isolates(layout, choice, where, time, day_first, period)
    scale = layout.scale
    cutoff = None if ecoff is None else cutoff_bin(ecoff, scale, "ecoff")
    if scale.calls:
        read.refuse_for_calls(
            layout,
            ecoff=ecoff,
            split=split,
            score=score,
            model=model,
            lowest=lowest,
            highest=highest,
        )
        cutoff = CALLED_AT
    splits = sorted({cutoff_bin(value, scale, "split") for value in split}.difference([cutoff]))
    scores = dict(read.parse_score(text, scale) for text in score)
    offered = parse_all(model, len(splits) + 2)
    priors = USUAL_PRIORS if scatter == "auto" else None
    columns = read.find_columns(layout, time, lowest, highest, adjust, cluster)
    by = layout.source.each_column(by, "by")
    taking(layout.source, columns.taken)
    rows = tally_results(layout, columns.needed, where, by, pool_species)

    def read_rows(group: Rows, wanted: TrendColumns) -> TrendReading:
        return read_group(group, wanted, period, day_first, log2, pool_species)

    mixes = MixSearch(columns, by, where, read_rows)

    def prepare(group: Rows) -> tuple[TrendStudy, Rows, TrendReading, Division]:
        reading = read_rows(group, columns)
        before_fit(reading.notes)
        own = divide(EcoffStudy(reading.sample), "ecoff") if cutoff is None else Division(cutoff)
        study = TrendStudy(
            reading.sample, own.bin, offered, splits, scores, criterion, cycle, priors
        )
        return study, group, reading, own

    def analyse(study: TrendStudy, group: Rows, reading: TrendReading, own: Division) -> Result:
        mix = mixes.story(study, group)
        result = result_of(study, reading, division_notes(own, scale, "ecoff"), mix)
        fit = Deferred(lambda: TrendFit.of(study, reading.adjustments))
        return replace(result, fits={"": fit}, conclusions=(CONCLUSIONS[finding(study, mix)],))

    prepared = attempted(by, rows, prepare)
    fit_together(each[0] for each in prepared.values() if not isinstance(each, InputError))
    outcomes = {
        key: each if isinstance(each, InputError) else analyse(*each)
        for key, each in (track(prepared.items(), "Fitting groups") if by else prepared.items())
    }
    return from_source(combined(by, rows, outcomes), layout.source, columns.taken)
