"""The screen of a whole export, as users call it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, fields, replace

from assaystat.analyses.columns import from_rows
from assaystat.analyses.definition import RESISTANCE, Listing, analysis, check_range, from_source
from assaystat.analyses.groups import Key, joined, led_by
from assaystat.analyses.options import (
    Adjust,
    By,
    Cluster,
    Count,
    DayFirst,
    Jobs,
    Log2,
    Mic,
    PeriodOption,
    Scheduler,
    Seed,
    Sheet,
    Sign,
    TableOption,
    Time,
    Where,
    Zone,
)
from assaystat.analyses.options import DrugName as DrugName
from assaystat.analyses.screen import overview
from assaystat.analyses.screen.cutoffs import Cutoff, Cutoffs
from assaystat.analyses.screen.drug import MM_PER_DILUTION, Finding, Task, analyse
from assaystat.analyses.trend.read import Reading, TrendColumns
from assaystat.core.errors import InputError
from assaystat.core.options import Data
from assaystat.core.options import Period as Period
from assaystat.core.result import Note, Result, Table, as_frame
from assaystat.core.scale import Scale as Scale
from assaystat.core.wording import counted, listing
from assaystat.numerics.parallel import run_all
from assaystat.numerics.tails import LEVEL
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.rows import Rows
from assaystat.tables.surveillance.export import read_export
from assaystat.tables.surveillance.layouts import GivenColumns
from assaystat.tables.surveillance.problems import Problem
from assaystat.tables.surveillance.results import DrugResults

_MOST_SETS = 20_000


@analysis(Listing(RESISTANCE, 4, {"data": ["surveillance.csv"]}))
def screen(
    data: TableOption,
    *,
    cutoffs: Data | None = None,
    time: Time = None,
    species: str | None = None,
    adjust: Adjust = (),
    cluster: Cluster = None,
    drug: Sequence[str] = (),
    first_isolate: bool = False,
    patient: str | None = None,
    drug_column: str | None = None,
    mic: Mic = None,
    zone: Zone = None,
    sign: Sign = None,
    false_discovery_rate: float = 0.05,
    period: PeriodOption = "year",
    day_first: DayFirst = None,
    log2: Log2 = False,
    count: Count = None,
    by: By = (),
    where: Where = (),
    sheet: Sheet = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
) -> Result:
    """Where in my surveillance export should I look?

    Runs the trend analysis on every drug and species in a table, and ranks what changed.

    Args:
        cutoffs: A table of cut-offs: drug, value, and optionally species and unit. Else estimated.
        species: Column of species, if its header does not make it plain.
        drug: Screen only this drug. May be repeated.
        drug_column: Column that names the drug in a long table, if its header does not.
        first_isolate: Keep only each patient's first isolate of a species in each period.
        patient: Column that names the patient, if its header does not make it plain.
        false_discovery_rate: The share of the flagged changes that may be expected to be chance.
    """
    check_range("false_discovery_rate", false_discovery_rate, 0.0001, 0.5)
    check_range("jobs", jobs, 1, 1_024)
    given = Cutoffs(cutoffs)
    source = open_table(data, sheet)
    export = read_export(
        source,
        time=time,
        species=species,
        drugs=drug,
        keep={"adjust": adjust, "cluster": [cluster] if cluster else [], "by": by},
        first_isolate=first_isolate,
        patient=patient,
        period=period,
        day_first=day_first,
        log2=log2,
        where=where,
        count=count,
        columns=GivenColumns(drug_column, mic, zone, sign),
    )
    adjust, by = ([export.keep[name] for name in names] for names in (adjust, by))
    cluster = export.keep[cluster] if cluster else None

    def task(results: DrugResults, rows: Rows, cutoff: Cutoff | None) -> Task:
        layout, scale = results.layout, results.layout.scale
        if export.time:
            columns = TrendColumns(layout, export.time, None, None, list(adjust), cluster)
            reading = Reading(rows, columns, period, day_first, log2, pool_species=True)
            return Task(
                reading.low, reading.high, reading.count, scale, cutoff, reading, reading.notes
            )
        found = read_measurements(rows, layout, log2, pool_species=True)
        used, account = rows.usable(found.left_out)
        low, high = scale.working(found.low[used], found.high[used])
        return Task(low, high, 1.0 * rows.count[used], scale, cutoff, None, [*found.notes, account])

    with_mics = {each.drug for each in export.results if not each.layout.zones}
    tasks: dict[Key, Task] = {}
    findings: dict[Key, Finding] = {}
    for each in export.results:
        scale = each.layout.scale
        cutoff = given.find(
            each.layout.drug or each.drug, each.species, scale, each.drug in with_mics
        )
        for group, rows in each.rows.groups(by):
            key = (each.drug, each.species, f"{scale.name} {each.potency}".strip(), *group)
            try:
                tasks[key] = task(each, rows, cutoff)
            except InputError as error:
                findings[key] = Finding({}, error)
        if len(tasks) > _MOST_SETS:
            raise InputError(
                f"There are over {_MOST_SETS:,} sets of results. Use fewer groups.", "by"
            )
    done = run_all(analyse, list(tasks.values()), "Analysing drugs", jobs, scheduler)
    findings |= dict(zip(tasks, done, strict=True))

    leading = ["drug", "species", "measure", *by]
    entries = overview.ranked(findings, _short_names(list(findings)), false_discovery_rate)
    # Sets that were merely too small have their reason in the summary, and need no section.
    shown = [e for e in entries if getattr(e.finding.result, "option", None) != "cutoffs"]
    details = joined(leading, {e.key: _detail(e) for e in shown}, {e.key: e.name for e in entries})
    notes = [*overview.notes(entries, false_discovery_rate, bool(export.time)), *export.notes]
    if export.problems:
        kinds = Counter(problem.kind for problem in export.problems)
        counts = ", ".join(f"{kind} ({number:,})" for kind, number in kinds.items())
        notes.append(Note("warning", f"The data-quality table lists {counts}."))
    if unused := given.unused:
        notes.append(
            Note(
                "warning",
                f"{counted(len(unused), 'cut-off')} matched no results: {listing(unused)}.",
            )
        )
    tables = (
        Table(
            "summary",
            "Every drug and species",
            lambda: led_by(leading, [e.key for e in entries], as_frame(overview.summary(entries))),
            "The change is that of the mean MIC over the years, in dilutions, towards resistance.",
        ),
        Table(
            "ranking",
            "Ranked by the size of the change",
            lambda: overview.ranking(entries),
            main=True,
        ),
        Table(
            "data_quality",
            "Data quality",
            lambda: from_rows(
                " ".join(f.name for f in fields(Problem)), list(map(astuple, export.problems))
            ),
            main=bool(export.problems),
        ),
        *(replace(table, main=False) for table in details.tables if table.name != "summary"),
    )
    result = Result(
        "Surveillance screen",
        (*notes, *details.notes),
        tables,
        (*overview.heat_maps(entries), *details.charts),
        "Each drug, species and kind of measurement was analysed apart. The overall tests "
        "were adjusted "
        "by Benjamini and Hochberg's method. A change's size adds those of the wild type, "
        "the resistant "
        f"share and the resistant tail, with {MM_PER_DILUTION} mm of zone counted as one "
        "dilution.\n\n" + _TREND_METHODS * bool(export.time),
    )
    return from_source(result, source, export.taken)


_TREND_METHODS = (
    "Trends were modelled by the baseline-category logit of Aerts and colleagues (2022, "
    "PLOS ONE 17: "
    "e0277866), which counts a censored result for all the dilutions that it covers."
)


def _short_names(keys: Sequence[Key]) -> dict[Key, str]:
    """The drug, and whatever else tells the sets apart."""
    varied = [at for at in range(1, len(keys[0])) if len({key[at] for key in keys}) > 1]
    rests = {key: ", ".join(filter(None, (key[at] for at in varied))) for key in keys}
    return {key: f"{key[0]} ({rest})" if rest else key[0] for key, rest in rests.items()}


def _detail(entry: overview.Entry) -> Result | InputError:
    """A drug's own analysis, which must not claim a change that the screen puts down to chance."""
    result = entry.finding.result
    if isinstance(result, InputError) or entry.flagged:
        return result
    caution = "Among this many tests, the change below may well be chance."
    doubted = [Note("answer", caution)] if entry.finding.row.get("p_value", 1) < LEVEL else []
    return replace(result, notes=(*doubted, *result.notes), charts=result.charts[:2])
