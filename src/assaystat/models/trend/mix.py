"""Whether a trend is only a changed mix of serovars, sources, labs or the like.

    score of an isolate = effect of its period + effect of its group
    the mix's own slope = sum over groups of effect x slope of the group's share

Groups are compared within periods, so no trend, step or batch can pass for a difference between
them. A mix whose own slope is beyond chance is then held fixed in the trend's own model.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, cross_tabulate, distinct_rows, ratio
from assaystat.core.errors import InputError
from assaystat.models.categories import position
from assaystat.models.trend.candidates import NO_CHANGE
from assaystat.models.trend.parts import Part
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.scatter_prior import SHARE, WILD_TYPE
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.tails import LEVEL, two_sided

_MIX_LEVEL = 0.01  # over all columns: explaining a real trend away is the worse mistake
_WORTH_A_FIT = 1 / 3  # of the trend; the mix's own slope is only a rough guide to what is left
_MOST_LEFT = 0.5  # "most of the trend" must go
_MOST_LEFT_IF_CLEAR = 0.25  # and more, where what is left is still significant
_LEAST_FILLED = 0.5  # of any period, or the column was not recorded throughout
_FEW_ISOLATES = 10  # a period or group with fewer settles nothing
_RESTATES = 0.8  # a column that leaves under a fifth of something's variance only restates it
_ALL_RESISTANT = 0.97  # as the carriers of a gene are, but for errors of testing


@dataclass(frozen=True)
class MixColumn:
    """Each row's group, -1 for none. `origin` says that the groups are known to be no outcome."""

    codes: Integers
    origin: bool


@dataclass(frozen=True)
class MixEffect:
    part: Part
    held: Part  # the same part with the mix held fixed
    p_value: float  # that the mix has no slope of its own


@dataclass(frozen=True)
class ChangedMix:
    """`column` is the place of the one that explains the trend, and `group` the one to name."""

    column: int
    effects: list[MixEffect]
    group: int
    counts: Floats  # [periods, groups]


def moved_parts(study: TrendStudy) -> list[Part]:
    """Those that a mix might account for, the shares first."""
    if study.timeline.kind != "calendar" or not study.p_value < LEVEL:
        return []
    moved = [part for part in study.parts.changes if part.moved and 0 < abs(part.estimate) < np.inf]
    return sorted(moved, key=lambda part: part.kind != SHARE)


def changed_mix(
    study: TrendStudy, sample: TrendSample, columns: Sequence[MixColumn]
) -> ChangedMix | None:
    """The column that explains most. `sample` is the study's, in the rows of the columns."""
    found = [
        mix
        for at, column in enumerate(columns)
        if _is_a_mix(sample, column, study.cutoff)
        and (mix := _explaining(study, sample, at, column.codes, len(columns)))
    ]

    def merit(mix: ChangedMix) -> tuple[bool, int, bool, float]:
        share = any(each.part is study.parts.share for each in mix.effects)
        return share, len(mix.effects), columns[mix.column].origin, -mix.effects[0].p_value

    return max(found, key=merit, default=None)


def _is_a_mix(sample: TrendSample, column: MixColumn, cutoff: float) -> bool:
    """Not a column of later years only, nor one that restates the time, the result or the panel."""
    group, filled = column.codes, column.codes >= 0
    n = sample.per_period()
    if (sample.per_period(filled) < _LEAST_FILLED * n)[n >= _FEW_ISOLATES].any():
        return False

    def table(rows: Flags, values: Floats | Integers) -> Floats:
        rows = rows & filled
        kinds, kind = np.unique(values[rows], return_inverse=True)
        return cross_tabulate(
            kind, group[rows], sample.count[rows], (len(kinds), int(group.max()) + 1)
        )

    if _kruskal_tau(table(filled, sample.period)) > _RESTATES:
        return False
    if column.origin:
        return True
    calls = table((sample.low >= cutoff) | (sample.high <= cutoff), 1.0 * (sample.low >= cutoff))
    sizes = calls.sum(axis=0)
    carriers = len(calls) == 2 and ((calls[1] >= _ALL_RESISTANT * sizes) & (sizes >= _FEW_ISOLATES))
    restated = (
        calls.T,
        table(filled, position(sample.low, sample.high)),
        table(np.isinf(sample.low), sample.high).T,
    )
    return not np.any(carriers) and max(map(_kruskal_tau, restated)) <= _RESTATES


def _kruskal_tau(table: Floats) -> float:
    """Goodman and Kruskal's tau: how much of the variation between columns the rows account for."""
    n = table.sum()
    if (table.sum(axis=0) > 0).sum() < 2:
        return 0.0
    alone = (table.sum(axis=0) ** 2).sum() / n
    return float((ratio((table**2).sum(axis=1), table.sum(axis=1)).sum() - alone) / (n - alone))


def _explaining(
    study: TrendStudy, sample: TrendSample, at: int, group: Integers, tried: int
) -> ChangedMix | None:
    suspects = {}
    for part in moved_parts(study):
        rows, score = _scored(part, sample)
        rows &= group >= 0
        by_group, crude, p_value = mix_slope(
            sample[rows], score[rows], group[rows], int(group.max()) + 1
        )
        # A side's plain slope follows the panel, so its fitted one is the measure.
        whole = crude if part.kind == SHARE else part.recorded
        p_value = min(1.0, p_value * tried)
        if p_value < _MIX_LEVEL and whole and by_group.sum() / whole > _WORTH_A_FIT:
            suspects[part.name] = part, p_value, int((by_group * whole).argmax())
    if not suspects:
        return None
    sample, group = sample[group >= 0], group[group >= 0]
    try:
        held = {each.name: each for each in _holding(study, sample, group).parts.changes}
    except InputError:  # too many parameters, so nothing can be claimed
        return None
    effects = [
        MixEffect(part, held[name], p_value)
        for name, (part, p_value, _) in suspects.items()
        if held[name].recorded / part.recorded
        < (_MOST_LEFT_IF_CLEAR if held[name].moved else _MOST_LEFT)
    ]
    if not effects:
        return None
    counts = cross_tabulate(
        sample.period, group, sample.count, (sample.periods, int(group.max()) + 1)
    )
    return ChangedMix(at, effects, suspects[effects[0].part.name][2], counts)


def _scored(part: Part, sample: TrendSample) -> tuple[Flags, Floats]:
    """The rows that show a part, and every row's score."""
    below, above = sample.high <= part.cutoff, sample.low >= part.cutoff
    shown = np.isin(sample.period, part.periods)
    if part.kind == SHARE:
        return shown & (below | above), 1.0 * above
    return shown & (below if part.kind == WILD_TYPE else above), position(sample.low, sample.high)


def mix_slope(
    sample: TrendSample, score: Floats, group: Integers, groups: int
) -> tuple[Floats, float, float]:
    """Each group's part of the mix's own slope, the score's plain slope, and a p-value.

    The p-value is the larger of two: the groups must differ, and their shares must have moved.
    """
    shape = (sample.periods, groups)
    n, total, square = (
        cross_tabulate(sample.period, group, sample.count * score**power, shape)
        for power in range(3)
    )
    sizes, isolates = n.sum(axis=1), n.sum()
    if (sizes > 0).sum() < 2:
        return np.zeros(groups), 0.0, 1.0
    time = sample.timeline.values[sample.timeline.shown]
    time = time - np.average(time, weights=sizes)
    weights = time / (sizes @ time**2)  # of each isolate in a least-squares slope
    shares, drift = ratio(n, sizes[:, None]), weights @ n
    crude = float(weights @ total.sum(axis=1))

    information = np.diag(n.sum(axis=0)) - n.T @ shares
    inverse = np.linalg.pinv(information, rtol=1e-10, hermitian=True)
    effects = inverse @ (total.sum(axis=0) - total.sum(axis=1) @ shares)
    effects -= np.average(effects, weights=n.sum(axis=0))

    # The mix's slope is a weighted sum of the scores. Their variance is the larger of the cell's
    # and the period's, since a small cell can be all alike by chance.
    means = ratio(total.sum(axis=1), sizes)
    pooled = (ratio(square.sum(axis=1), sizes) - means**2)[:, None]
    fitted = (means - shares @ effects)[:, None] + effects
    variance = np.maximum(ratio(square - 2 * fitted * total, n) + fitted**2, pooled)
    leverage = inverse @ drift - (shares @ inverse @ drift)[:, None]
    errors = np.sqrt(
        [(n * leverage**2 * variance).sum(), sizes @ weights**2 * (n @ effects**2).sum() / isolates]
    )
    statistic = ratio(np.abs(effects @ drift), errors.max())
    return effects * drift, crude, float(two_sided(np.atleast_1d(statistic))[0])


def _holding(study: TrendStudy, sample: TrendSample, group: Integers) -> TrendStudy:
    first, pattern = distinct_rows(sample.pattern, group)
    indicators = group[first, None] == np.unique(group)[1:]
    patterns = np.hstack([sample.patterns[sample.pattern[first]], indicators])
    held = replace(sample, pattern=pattern, patterns=patterns)
    return replace(study, sample=held, candidates=[NO_CHANGE])  # only its parts are read
