"""Which levels differ, where the time is a column such as region: in words and as a table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from assaystat.core.arrays import ratio
from assaystat.core.result import Table
from assaystat.core.wording import from_to, listed, number, percent
from assaystat.models.trend.levels import LevelContrasts, share_contrasts, wild_type_contrasts
from assaystat.models.trend.parts import Part
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.tails import LEVEL

_MOST_NAMED = 8


@dataclass(frozen=True)
class LevelComparison:
    study: TrendStudy

    @cached_property
    def share(self) -> LevelContrasts | None:
        return share_contrasts(self.study)

    @cached_property
    def wild_type(self) -> LevelContrasts | None:
        return wild_type_contrasts(self.study)

    def words(self, part: Part) -> str:
        """What follows the sentence that says the part differs."""
        if part is self.study.parts.share:
            return self._share_words()
        return self._wild_type_words() if part is self.study.parts.wild_type else ""

    def _share_words(self) -> str:
        if not self.share:
            return ""
        n = self.share.n
        shares = ratio(self.study.sample.resistant(self.study.cutoff), n)
        facts = [f"{percent(share)} of {size:,.0f}" for share, size in zip(shares, n, strict=True)]
        sizes = [
            f"; odds ratio {number(odds[0])}, 95% interval {from_to(odds[1], odds[2])}"
            if np.isfinite(odds).all()
            else ""
            for odds in np.exp(_limits(self.share))
        ]
        return self._words(self.share, facts, sizes, ("lower", "higher"))

    def _wild_type_words(self) -> str:
        if not self.wild_type:
            return ""
        scale = self.study.scale
        sizes = [
            f"; by at least {number(size)} {scale.steps}, 95% interval {number(min(ends))} or more"
            if np.isinf(ends).any()
            else f"; by {number(size)} {scale.steps}, 95% interval {from_to(*sorted(ends))}"
            for size, *ends in np.abs(_limits(self.wild_type))
        ]
        facts = [f"n = {size:,.0f}" for size in self.wild_type.n]
        ways = ("at larger zones", "at smaller zones") if scale.zones else ("lower", "higher")
        return self._words(self.wild_type, facts, sizes, ways)

    def _words(
        self, found: LevelContrasts, facts: list[str], sizes: list[str], ways: tuple[str, str]
    ) -> str:
        labels, estimate = self.study.timeline.labels, found.intervals.estimate
        against = f"{labels[found.reference]} ({facts[found.reference]})"
        clear = np.flatnonzero(found.intervals.p_value < LEVEL)
        if not len(clear):
            known = [found.reference, *found.levels[~np.isnan(estimate)]]
            ranked = np.append(found.levels, found.reference)[np.argsort(np.append(estimate, 0))]
            ends = (f"{labels[at]} ({facts[at]})" for at in ranked[np.isin(ranked, known)][[0, -1]])
            return f" Furthest apart are {listed(ends)}, but none differs clearly from {against}."
        named = clear[np.argsort(-np.abs(estimate[clear]), kind="stable")][:_MOST_NAMED]
        clauses = [
            f"{ways[up]} in "
            + listed(
                f"{labels[found.levels[at]]} ({facts[found.levels[at]]}{sizes[at]})" for at in own
            )
            for up in (1, 0)
            if len(own := named[(estimate[named] > 0) == up])
        ]
        text = f" Against {against}, it is {', and '.join(clauses)}."
        if len(clear) > len(named):
            text += f" The levels table has {len(clear) - len(named)} more that differ."
        elif len(clear) < len(found.levels):
            text += " No other level differs clearly."
        return text

    @property
    def table(self) -> Table:
        scale = self.study.scale
        shift = f", and the shift of the wild type's mean in {scale.steps} towards resistance"
        return Table(
            "levels",
            "Each level against the reference",
            self._columns,
            f"The resistant share's odds ratio{'' if scale.calls else shift}. Limits (95%) and "
            "p-values allow for the number of comparisons.",
            main=True,
        )

    def _columns(self) -> dict[str, Any]:
        sample, cutoff = self.study.sample, self.study.cutoff
        n, resistant = sample.per_period(), sample.resistant(cutoff)
        odds, shifts = (_by_level(each, sample.periods) for each in (self.share, self.wild_type))
        odds[:3] = np.exp(odds[:3])
        shown = np.isin(np.arange(len(n)), self.study.parts.share.periods)
        return {
            "level": self.study.timeline.labels,
            "n": n.round().astype(int),
            "resistant": resistant.round().astype(int),
            "share": np.where(shown, resistant / n, np.nan),
            **dict(zip(("odds_ratio", "lower", "upper", "p_value"), odds, strict=True)),
            **dict(
                zip(("shift", "shift_lower", "shift_upper", "shift_p_value"), shifts, strict=True)
            ),
        }


def _limits(found: LevelContrasts) -> Any:
    each = found.intervals
    return np.column_stack([each.estimate, each.lower, each.upper])


def _by_level(found: LevelContrasts | None, levels: int) -> Any:
    """Estimate, limits and p-value [4, levels]. The reference has a difference of zero."""
    columns = np.full((4, levels), np.nan)
    if found:
        columns[:, found.levels] = [*_limits(found).T, found.intervals.p_value]
        columns[0, found.reference] = 0
    return columns
