"""From a group's rows to the sample that the trend models are fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from assaystat.analyses.weighting import Weighting, weighting
from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.core.options import Period, named
from assaystat.core.result import Note
from assaystat.core.scale import Scale
from assaystat.core.wording import listing
from assaystat.models.design import Coding
from assaystat.models.trend.designs import MOST_PARAMETERS
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.timeline import Timeline
from assaystat.tables.columns import roles
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.columns.unnamed import panel_limit, unnamed_times
from assaystat.tables.rows.groupings import Grouping, read_groupings
from assaystat.tables.rows.lone import lone_values
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.mics import read_dilutions, typhoidal_mix
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.time import read_time
from assaystat.tables.rows.variables import MOST_CODES, Variable, cluster_codes
from assaystat.tables.values.cutoff import cutoff_bin
from assaystat.tables.values.dates import period_label


@dataclass(frozen=True)
class TrendColumns:
    mics: ResultLayout
    time: str
    lowest: str | None
    highest: str | None
    adjust: list[str]
    cluster: str | None
    unused: Sequence[str] = ()  # read only to look for a changed mix

    @property
    def needed(self) -> list[str]:
        optional = (self.lowest, self.highest, self.cluster)
        return [self.time, *self.mics.columns, *self.adjust, *self.unused, *filter(None, optional)]

    @property
    def taken(self) -> dict[str, str | None]:
        panel = {"lowest tested": self.lowest, "highest tested": self.highest}
        return {"time": self.time, **self.mics.taken, **panel}


def refuse_for_calls(layout: ResultLayout, **options: object) -> None:
    for option, value in options.items():
        if value:
            raise InputError(
                f'Column "{layout.value}" holds only calls, such as S and R, and {named(option)} '
                "needs MICs or zones. Leave it out.",
                option,
            )


def find_columns(
    mics: ResultLayout,
    time: str | None,
    lowest: str | None,
    highest: str | None,
    adjust: Sequence[str],
    cluster: str | None,
) -> TrendColumns:
    source = mics.source
    if mics.zones and (lowest or highest):
        raise InputError(
            f"Zones have no panel, so leave out {named('lowest')} and {named('highest')}.", "lowest"
        )
    if time is None and not roles.TIME.best(source.columns) and (dated := unnamed_times(source)):
        raise roles.no_column(source, roles.TIME, " or ".join(named("time", c) for c in dated))
    time = roles.find_column(source, roles.TIME, time)
    assert time is not None
    adjust = source.each_column(adjust, "adjust")
    cluster = source.column(cluster, "cluster") if cluster else None
    if time == cluster:
        raise InputError(f'"{time}" cannot be both the effect and the clusters.', "cluster")
    used = [time, *adjust, *filter(None, (cluster, mics.count, lowest, highest))]
    lowest, highest = (
        None
        if not mics.scale.has_panels
        else roles.find_column(source, role, given, required=False)
        or panel_limit(source, mics.value, role, used)
        for role, given in ((roles.LOWEST, lowest), (roles.HIGHEST, highest))
    )
    return TrendColumns(mics, time, lowest, highest, adjust, cluster)


@dataclass(frozen=True)
class TrendReading:
    """One group's usable rows, with notes on those left out."""

    sample: TrendSample
    adjustments: dict[str, float]  # each column that is held fixed, and what it was divided by
    columns: TrendColumns
    notes: list[Note]
    groupings: list[Grouping]  # of the sample's rows, by the unused columns
    pooled: Weighting  # all periods as one sample, in which weights compare across periods


def read_group(
    rows: Rows,
    columns: TrendColumns,
    period: Period,
    day_first: bool | None,
    log2: bool,
    pool_species: bool,
) -> TrendReading:
    years = read_time(rows, columns.time, period, day_first)
    time = Variable.read(rows, columns.time) if years is None else Variable(columns.time, years)
    if time.labels is not None:
        time = time.with_absent_first()
    within = None if years is None else np.unique(years // 1, return_inverse=True)[1]
    # A trend checks the mix of serovars itself, so typhoidal ones do not stop it.
    mics = read_measurements(rows, replace(columns.mics, serovars=None), log2, pool_species, within)
    accounted = pool_species or columns.mics.serovars in columns.adjust
    if not accounted and (doubt := typhoidal_mix(rows, columns.mics, ~np.isnan(mics.low))):
        mics.notes.append(Note("warning", doubt))
    adjust = [Variable.read(rows, column) for column in columns.adjust]
    clusters = [Variable.levels(rows, columns.cluster)] if columns.cluster else []
    missing = {f'with no "{v.column}"': np.isnan(v.values) for v in (time, *adjust, *clusters)}
    lone = lone_values(rows, [time, *adjust])
    used, account = rows.usable(mics.left_out, missing | lone.left_out)

    rows, scale = rows.take(used), columns.mics.scale
    low, high = scale.working(mics.low[used], mics.high[used])
    lowest = highest = None
    if columns.lowest:
        # A result in the lowest well is censored, with a sign or without.
        limit = read_dilutions(rows, columns.lowest, log2=log2)
        _refuse(rows, columns.lowest, high < limit, "is above this row's MIC")
        low = np.where(high == limit, -np.inf, low)
        lowest = _if_complete(np.where(np.isinf(low), high, limit))
    if columns.highest:
        # Growth in every well is often recorded as the next dilution, without a sign.
        limit = read_dilutions(rows, columns.highest, log2=log2)
        beyond = np.where(np.isinf(low), high, low) > limit
        _refuse(rows, columns.highest, beyond, "is below this row's MIC")
        high = np.where(low == limit, np.inf, high)
        highest = _if_complete(np.where(np.isinf(high), low, limit))

    values, codes = np.unique(time.values[used], return_inverse=True)
    if years is not None:
        labels = [period_label(year, period) for year in values.tolist()]
        timeline = Timeline.of_dates(time.column, values, labels)
    elif time.labels is None:
        timeline = Timeline.of_numbers(time.column, values)
    else:
        _check_levels(time.column, len(values), "time")
        timeline = Timeline.of_levels(time.column, [time.labels[int(v)] for v in values])
    weights = weighting(rows, columns.mics.weight, timeline.period_of[codes])
    counts = Counts(low, high, weights.count, scale)
    sample = TrendSample.of(counts, timeline, codes)
    sample = replace(sample, lowest=lowest, highest=highest, weight=weights.each)
    adjustments: dict[str, float] = {}
    if adjust:
        pattern, patterns, adjustments = _patterns(adjust, used, counts.count)
        sample = replace(sample, pattern=pattern, patterns=patterns)
        if sample.confounded:
            raise InputError(
                f'"{time.column}" follows entirely from {listing(columns.adjust)}, so no effect '
                f"of it is left once that is held fixed. Leave out {named('adjust')}.",
                "adjust",
            )
    if clusters:
        sample = replace(sample, cluster=cluster_codes(clusters[0], used))
    groupings = list(read_groupings(rows, columns.unused))
    notes = [*weights.notes, *lone.notes, *mics.notes, account]
    pooled = weighting(rows, columns.mics.weight)
    return TrendReading(sample, adjustments, columns, notes, groupings, pooled)


def parse_score(text: str, scale: Scale) -> tuple[float, float]:
    dilution, _, value = text.rpartition("=")
    try:
        score = float(value.replace(",", "."))
    except ValueError:
        score = float("nan")
    if not dilution or not abs(score) < 1e9:
        raise InputError(
            f"Write {named('score')} as MIC=SCORE, such as 0.25=1.5, not {text!r}.", "score"
        )
    above = dilution.strip().startswith(">") and "=" not in dilution
    return cutoff_bin(dilution.strip(" <=>"), scale, "score") + (above and not scale.zones), score


def _if_complete(limit: Floats) -> Floats | None:
    return None if np.isnan(limit).any() else limit


def _refuse(rows: Rows, column: str, wrong: Flags, problem: str) -> None:
    if wrong.any():
        raise rows.error(int(wrong.argmax()), column, problem)


def _check_levels(column: str, levels: int, option: str) -> None:
    if levels > MOST_PARAMETERS:
        raise InputError(
            f'"{column}" has {levels:,} levels, and a model may have {MOST_PARAMETERS} parameters. '
            f"Merge its levels, or give it as {named('cluster')}.",
            option,
        )


def _patterns(
    variables: Sequence[Variable], used: Flags, count: Floats
) -> tuple[Integers, Floats, dict[str, float]]:
    """Each row's combination of the adjusting columns, and the design row of each combination."""
    first, pattern = distinct_rows(*(variable.values[used] for variable in variables))
    sizes = np.bincount(pattern, count).astype(float)
    design: list[Floats] = [np.ones(len(first))]
    adjustments: dict[str, float] = {}
    for variable in variables:
        values = variable.values[used][first]
        levels, code = np.unique(values, return_inverse=True)
        # If a few whole numbers are not codes, taking them as levels still adjusts for them.
        coded = len(levels) == 1 or (len(levels) <= MOST_CODES and not (levels % 1).any())
        if variable.labels is None and not coded:
            coding = Coding.standardised(variable.column, values, sizes)
        else:
            _check_levels(variable.column, len(levels), "adjust")
            labels = [variable.labels[int(at)] if variable.labels else f"{at:.0f}" for at in levels]
            coding = Coding(variable.column, labels, int(np.bincount(code, sizes).argmax()))
            values = code.astype(float)
        design.append(coding.matrix(values))
        adjustments |= dict.fromkeys(coding.names, coding.spread)
    return pattern, np.column_stack(design), adjustments
