"""From an export to one task for each drug, species, kind of measurement and group."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from assaystat.analyses.cutoffs import Cutoffs
from assaystat.analyses.groups import Key
from assaystat.analyses.screen.drug import DrugTask
from assaystat.analyses.selection import small_parts
from assaystat.analyses.trend import TrendColumns, read_group
from assaystat.analyses.weighting import weighting
from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.core.options import Period, named
from assaystat.core.scale import CALLED_AT
from assaystat.models.ecoff.division import Division
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.rows import Rows
from assaystat.tables.surveillance.export import Export
from assaystat.tables.surveillance.problems import NOT_A_DILUTION

_MOST_SETS = 20_000


def tasks_of(
    export: Export,
    given: Cutoffs,
    adjust: list[str],
    cluster: str | None,
    by: Sequence[str],
    period: Period,
    day_first: bool | None,
    log2: bool,
) -> dict[Key, DrugTask | InputError]:
    read = partial(read_group, period=period, day_first=day_first, log2=log2, pool_species=True)

    def task(layout: ResultLayout, rows: Rows, wider: Rows, cutoff: Division | None) -> DrugTask:
        if export.time:
            columns = TrendColumns(layout, export.time, None, None, adjust, cluster)
            reading = read(rows, columns)
            sample, pooled = reading.sample, reading.pooled
            with_unused = partial(read, wider, replace(columns, unused=export.unused))
            return DrugTask(
                Counts(sample.low, sample.high, pooled.count, sample.scale),
                cutoff,
                reading,
                reading.notes,
                with_unused if export.unused else None,
                weight=pooled.each,
            )
        found = read_measurements(rows, layout, log2, pool_species=True)
        used, account = rows.usable(found.left_out)
        low, high = layout.scale.working(found.low[used], found.high[used])
        weights = weighting(rows.take(used), layout.weight)
        counts = Counts(low, high, weights.count, layout.scale)
        return DrugTask(
            counts, cutoff, None, [*weights.notes, *found.notes, account], weight=weights.each
        )

    with_mics = {each.drug for each in export.results if each.layout.scale.has_panels}
    tasks: dict[Key, DrugTask | InputError] = {}
    for each, part in zip(export.results, small_parts(export), strict=True):
        scale, drug = each.layout.scale, each.layout.drug or each.drug
        cutoff: Division | None = Division(CALLED_AT)
        if not scale.calls:
            cutoff = given.find(drug, each.species, scale, each.drug in with_mics, each.potency)
        wider = dict(each.with_unused.groups(by))
        for group, rows in each.rows.groups(by):
            key = (each.drug, each.species, f"{scale.name} {each.potency}".strip(), *group)
            try:
                tasks[key] = replace(task(each.layout, rows, wider[group], cutoff), small_part=part)
            except InputError as error:
                tasks[key] = error
        if len(tasks) > _MOST_SETS:
            raise InputError(
                f"There are over {_MOST_SETS:,} sets of results. Use fewer groups.", "by"
            )
    _refuse_if_nothing_reads(export, tasks)
    return tasks


def _refuse_if_nothing_reads(export: Export, tasks: Mapping[Key, DrugTask | InputError]) -> None:
    """A table of other concentrations can hit a few dilutions by chance, so most cells decide."""
    usable: defaultdict[str, float] = defaultdict(float)
    for (drug, *_), task in tasks.items():
        if isinstance(task, DrugTask):
            usable[drug] += task.counts.total
    odd = [problem for problem in export.problems if problem.kind == NOT_A_DILUTION]
    against = Counter(problem.drug for problem in odd)
    if any(results >= against[drug] for drug, results in usable.items()):
        return
    if odd:
        raise InputError(
            f"{export.source.name} holds no MICs or zones that can be screened: values such as "
            f'"{odd[0].value}" in row {odd[0].row} of "{odd[0].column}" are not dilutions in mg/L. '
            f"If they are log2 MICs, give {named('log2')}. If they are test concentrations or "
            "each species' effect concentration, use the dose or ssd analysis."
        )
    for (drug, *_), error in tasks.items():
        if isinstance(error, InputError):
            raise InputError(f"No drug could be analysed. {drug}: {error}", error.option)
