"""The trend analysis, as users call it."""

from collections.abc import Sequence
from typing import Literal

from assaystat.analyses.definition import RESISTANCE, Listing, analysis, check_range, from_source
from assaystat.analyses.groups import each_group
from assaystat.analyses.options import (
    Adjust,
    By,
    Cluster,
    Count,
    DayFirst,
    DrugName,
    Log2,
    Mic,
    PeriodOption,
    PoolSpecies,
    Seed,
    Sheet,
    Sign,
    TableOption,
    Time,
    Where,
    Zone,
)
from assaystat.analyses.trend import candidates
from assaystat.analyses.trend.candidates import Candidate
from assaystat.analyses.trend.charts import charts
from assaystat.analyses.trend.parts import Parts, find_parts
from assaystat.analyses.trend.read import Reading, find_columns
from assaystat.analyses.trend.study import Settings, Study
from assaystat.analyses.trend.tables import tables
from assaystat.analyses.trend.wording import methods, notes
from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.core.options import Data as Data
from assaystat.core.options import Period as Period
from assaystat.core.result import Result
from assaystat.core.scale import Scale
from assaystat.models.ecoff.study import local_cutoff
from assaystat.tables.columns.layout import find_measurements
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import tally
from assaystat.tables.values.cutoff import cutoff_bin


@analysis(Listing(RESISTANCE, 3, {"data": ["salmonella_ciprofloxacin.csv"], "ecoff": ["0.06"]}))
def trend(
    data: TableOption,
    *,
    ecoff: float | str | None = None,
    time: Time = None,
    mic: Mic = None,
    zone: Zone = None,
    sign: Sign = None,
    drug: DrugName = None,
    lowest: str | None = None,
    highest: str | None = None,
    adjust: Adjust = (),
    cluster: Cluster = None,
    model: Sequence[str] = (),
    criterion: Literal["bic", "aic"] = "bic",
    split: Sequence[str] = (),
    score: Sequence[str] = (),
    period: PeriodOption = "year",
    cycle: float = 1.0,
    day_first: DayFirst = None,
    log2: Log2 = False,
    pool_species: PoolSpecies = False,
    count: Count = None,
    by: By = (),
    where: Where = (),
    sheet: Sheet = None,
    seed: Seed = 0,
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
    check_range("cycle", cycle, 1e-6, 1e6)
    source = open_table(data, sheet)
    layout = find_measurements(source, mic=mic, zone=zone, sign=sign, drug=drug, count=count)
    scale = layout.scale
    cutoff = None if ecoff is None else cutoff_bin(ecoff, scale, "ecoff")
    splits = sorted({cutoff_bin(value, scale, "split") for value in split}.difference([cutoff]))
    scores = dict(_parse_score(text, scale) for text in score)
    named = candidates.parse_all(model, len(splits) + 2)
    columns = find_columns(layout, time, lowest, highest, adjust, cluster)
    by = layout.source.each_column(by, "by")
    rows = tally(layout.source, [*columns.needed, *by], where=where, count=layout.count)

    def analyse(group: Rows) -> Result:
        reading = Reading(group, columns, period, day_first, log2, pool_species)
        own = cutoff
        if own is None:
            own = local_cutoff(Counts(reading.low, reading.high, reading.count, scale))
        settings = Settings(own, splits, scores, criterion, scale, local=cutoff is None)
        study = study_of(reading, settings, named, cycle)
        title = f"Trend in {scale.name}s" + (f": {drug}" if drug else "")
        return result_of(study, find_parts(study), reading, title)

    return from_source(each_group(by, rows, analyse), source, columns.taken)


def study_of(
    reading: Reading, settings: Settings, named: Sequence[Candidate] = (), cycle: float = 1.0
) -> Study:
    timeline = reading.timeline
    offered = named or candidates.defaults(
        len(timeline.labels), timeline.ordered, len(settings.splits) + 2, bool(settings.user_scores)
    )
    effects = timeline.effects(offered, cycle)
    return Study(reading.sample(effects), timeline, effects, offered, settings)


def result_of(study: Study, parts: Parts, reading: Reading, title: str) -> Result:
    return Result(
        title,
        (*notes(study, parts), *reading.notes),
        tables(study, parts, reading.adjustments),
        charts(study),
        methods(study, reading.adjust, reading.cluster),
    )


def _parse_score(text: str, scale: Scale) -> tuple[float, float]:
    dilution, _, value = text.rpartition("=")
    try:
        score = float(value.replace(",", "."))
    except ValueError:
        score = float("nan")
    if not dilution or not abs(score) < 1e9:
        raise InputError(f"Write --score as MIC=SCORE, such as 0.25=1.5, not {text!r}.", "score")
    above = dilution.strip().startswith(">") and "=" not in dilution
    return cutoff_bin(dilution.strip(" <=>"), scale, "score") + (above and not scale.zones), score
