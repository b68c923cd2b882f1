"""From a group's rows to the sample that the trend models are fitted to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from assaystat.analyses.trend.study import MOST_PARAMETERS
from assaystat.analyses.trend.timeline import Effect, Timeline
from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import Period
from assaystat.core.wording import listing
from assaystat.models.trend.baseline_logit import Sample
from assaystat.tables.columns import roles
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.mics import read_dilutions
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.time import read_time
from assaystat.tables.rows.variables import Variable, cluster_codes

# Whole numbers with few values are usually codes for labs or regions, and if they are not, taking
# them as levels still adjusts for them.
_MOST_CODES = 20


@dataclass(frozen=True)
class TrendColumns:
    mics: ResultLayout
    time: str
    lowest: str | None
    highest: str | None
    adjust: list[str]
    cluster: str | None

    @property
    def needed(self) -> list[str]:
        optional = (self.lowest, self.highest, self.cluster)
        return [self.time, *self.mics.columns, *self.adjust, *filter(None, optional)]

    @property
    def taken(self) -> dict[str, str | None]:
        panel = {"lowest tested": self.lowest, "highest tested": self.highest}
        return {"time": self.time, **self.mics.taken, **panel}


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
        raise InputError("Zones have no panel, so leave out --lowest and --highest.", "lowest")
    time = roles.find_column(source, roles.TIME, time)
    assert time is not None
    adjust = source.each_column(adjust, "adjust")
    cluster = source.column(cluster, "cluster") if cluster else None
    if time == cluster:
        raise InputError(f'"{time}" cannot be both the effect and the clusters.', "cluster")
    return TrendColumns(
        mics,
        time,
        None if mics.zones else roles.find_column(source, roles.LOWEST, lowest, required=False),
        None if mics.zones else roles.find_column(source, roles.HIGHEST, highest, required=False),
        adjust,
        cluster,
    )


@dataclass(frozen=True)
class Adjustment:
    """A column of the design that is held fixed, and what it was divided by."""

    name: str
    scale: float = 1.0


class Reading:
    """One group's usable rows, with notes on those left out."""

    def __init__(
        self,
        rows: Rows,
        columns: TrendColumns,
        period: Period,
        day_first: bool | None,
        log2: bool,
        pool_species: bool,
    ) -> None:
        years = read_time(rows, columns.time, period, day_first)
        time = Variable.read(rows, columns.time) if years is None else Variable(columns.time, years)
        if time.labels is not None:
            time = time.with_absent_first()
        within = None if years is None else np.unique(years // 1, return_inverse=True)[1]
        mics = read_measurements(rows, columns.mics, log2, pool_species, within)
        adjust = [Variable.read(rows, column) for column in columns.adjust]
        clusters = [Variable.levels(rows, columns.cluster)] if columns.cluster else []
        missing = {f'with no "{v.column}"': np.isnan(v.values) for v in (time, *adjust, *clusters)}
        used, account = rows.usable({**mics.left_out, **missing})
        self.adjust, self.cluster = columns.adjust, columns.cluster
        self.notes = [*mics.notes, account]

        rows = rows.take(used)
        self.count = rows.count.astype(float)
        self.scale = columns.mics.scale
        self.low, self.high = self.scale.working(mics.low[used], mics.high[used])
        self._lowest = self._censor_below(rows, columns.lowest, log2)
        self._highest = self._censor_above(rows, columns.highest, log2)
        values, self._time = np.unique(time.values[used], return_inverse=True)
        if years is not None:
            self.timeline = Timeline.of_dates(time.column, values, period)
        elif time.labels is None:
            self.timeline = Timeline.of_numbers(time.column, values)
        else:
            _check_levels(time.column, len(values), "time")
            self.timeline = Timeline.of_levels(time.column, [time.labels[int(v)] for v in values])
        self._pattern, self._patterns, self.adjustments = _patterns(adjust, used, self.count)
        self._check_confounding(columns.adjust)
        self._cluster = cluster_codes(clusters[0], used) if clusters else None

    def sample(self, effects: Mapping[str, Effect]) -> Sample:
        return Sample(
            self.low,
            self.high,
            self.count,
            self._time,
            self._pattern,
            np.hstack([effect.columns for effect in effects.values()]),
            self.timeline.period_of,
            self._patterns,
            self._cluster,
            self._lowest,
            self._highest,
        )

    def _check_confounding(self, adjust: Sequence[str]) -> None:
        if not adjust or len(self.timeline.values) < 2:
            return
        first = distinct_rows(self._pattern, self._time)[0]
        design = self._patterns[self._pattern[first]]
        time = self.timeline.effect("t", 1).columns[self._time[first]]
        if np.abs(time - design @ np.linalg.lstsq(design, time)[0]).max() < 1e-8:
            raise InputError(
                f'"{self.timeline.column}" follows entirely from {listing(adjust)}, so no effect '
                "of it is left once that is held fixed. Leave out --adjust.",
                "adjust",
            )

    def _censor_below(self, rows: Rows, column: str | None, log2: bool) -> Floats | None:
        """A result in the lowest well is censored, with a sign or without."""
        if column is None:
            return None
        limit = read_dilutions(rows, column, log2=log2)
        _refuse(rows, column, self.high < limit, "is above this row's MIC")
        self.low = np.where((self.high == limit), -np.inf, self.low)
        limit = np.where(np.isinf(self.low), self.high, limit)
        return None if np.isnan(limit).any() else limit

    def _censor_above(self, rows: Rows, column: str | None, log2: bool) -> Floats | None:
        """Growth in every well is often recorded as the next dilution, without a sign."""
        if column is None:
            return None
        limit = read_dilutions(rows, column, log2=log2)
        beyond = np.where(np.isinf(self.low), self.high > limit, self.low > limit)
        _refuse(rows, column, beyond, "is below this row's MIC")
        self.high = np.where(self.low == limit, np.inf, self.high)
        limit = np.where(np.isinf(self.high), self.low, limit)
        return None if np.isnan(limit).any() else limit


def _refuse(rows: Rows, column: str, wrong: Flags, problem: str) -> None:
    if wrong.any():
        raise rows.error(int(wrong.argmax()), column, problem)


def _check_levels(column: str, levels: int, option: str) -> None:
    if levels > MOST_PARAMETERS:
        raise InputError(
            f'"{column}" has {levels:,} levels, and a model may have {MOST_PARAMETERS} parameters. '
            "Merge its levels, or give it as --cluster.",
            option,
        )


def _patterns(
    variables: Sequence[Variable], used: Flags, count: Floats
) -> tuple[Integers, Floats, list[Adjustment]]:
    """Each row's combination of the adjusting columns, and the design row of each combination."""
    if not variables:
        return np.zeros(len(count), dtype=np.intp), np.ones((1, 1)), []
    first, pattern = distinct_rows(*(variable.values[used] for variable in variables))
    sizes = np.bincount(pattern, count)
    design, adjustments = [np.ones(len(first))], []
    for variable in variables:
        values = variable.values[used][first]
        levels, code = np.unique(values, return_inverse=True)
        coded = len(levels) == 1 or (len(levels) <= _MOST_CODES and not (levels % 1).any())
        if variable.labels is None and not coded:
            centred = values - np.average(values, weights=sizes)
            scale = float(np.sqrt(np.average(centred**2, weights=sizes)))
            design.append(centred / scale)
            adjustments.append(Adjustment(variable.column, scale))
            continue
        _check_levels(variable.column, len(levels), "adjust")
        commonest = np.bincount(code, sizes).argmax()
        for level in np.delete(levels, commonest):
            label = variable.labels[int(level)] if variable.labels else f"{level:.0f}"
            design.append((values == level).astype(float))
            adjustments.append(Adjustment(f"{variable.column}={label}"))
    return pattern, np.column_stack(design), adjustments
