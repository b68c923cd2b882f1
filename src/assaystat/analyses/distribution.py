"""The distribution tables of a yearly report, which the antibiogram and the screen share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from assaystat.analyses.groups import Key, led_by
from assaystat.core.calls import RESISTANT
from assaystat.core.counts import Counts
from assaystat.core.result import Bar, CellStyle, Table, TableStyle, as_frame
from assaystat.core.scale import DISK, MICS, ZONES, Scale
from assaystat.models.calls import Breakpoint, CallShares
from assaystat.models.distribution import PlacedResults, distribution_of
from assaystat.models.percentiles import percentile_intervals
from assaystat.models.shares import FEWEST_ISOLATES

METHODS = (
    "In the distribution tables, a censored result was counted at the end of its panel, and not "
    "divided among the dilutions that it covers. MIC50 and MIC90 are the narrowest ranges that "
    "must hold those percentiles."
)
_PERCENTAGE = CellStyle(decimals=1)
_MIC_CAPTION = (
    "The percentage of isolates at each MIC, in mg/L. ◂ includes results that may be lower, such "
    "as <=2, which is counted at 2. ▸ includes results that may be higher, such as >8, which is "
    "counted at 16. Shaded dilutions were not tested. Where no result lay beyond an end of the "
    "panel, that end is not known and is not shaded."
)
_ZONE_CAPTION = (
    "The percentage of isolates at each zone diameter, in mm, where 6 means no zone. ◂ and ▸ "
    "include results that may be smaller or larger. zone50 and zone90 count from the largest zone."
)
_BARS = (
    "A double bar is the breakpoint for resistance, and a single bar that for susceptibility or "
    "a cut-off. The 95% interval allows for undetermined results being on either side. "
    f"* marks a share of under {FEWEST_ISOLATES} isolates."
)


@dataclass(frozen=True)
class DistributionRow:
    key: Key  # drug, species, measure and groups
    results: Counts  # on the working scale
    shares: CallShares | None
    bars: Breakpoint | None
    source: str  # of the calls
    called: str = "beyond cut-off"  # what the results past the last bar are


def distribution_tables(leading: Sequence[str], rows: Sequence[DistributionRow]) -> Iterator[Table]:
    """One for MICs and one for zones, if there are any."""
    ordered = sorted(rows, key=lambda row: (row.key[1], row.key[0].casefold()))
    for scale, name, title, caption in (
        (MICS, "distribution", "MIC distributions", _MIC_CAPTION),
        (ZONES, "zone_distribution", "Zone distributions", _ZONE_CAPTION),
    ):
        if own := [row for row in ordered if row.results.scale.zones == scale.zones]:
            grid = _Grid(leading, own, scale)
            yield Table(name, title, grid.frame, f"{caption} {_BARS}", style=grid.style)
    if rows:
        title = "The distributions' results, as reported"
        yield Table("distribution_counts", title, partial(_reported, leading, ordered))


def _reported(leading: Sequence[str], rows: Sequence[DistributionRow]) -> pl.DataFrame:
    """Here `<=4` and `4` stay apart, which share a cell of the distribution."""
    keys: list[Key] = []
    results: list[str] = []
    counts: list[int] = []
    for row in rows:
        own = row.results.distinct()
        keys += [row.key] * len(own)
        results += map(own.scale.interval, own.low, own.high, strict=True)
        counts += map(round, own.count.tolist())
    return led_by(leading, keys, as_frame({"result": results, "count": counts}))


class _Grid:
    """The rows over the same columns, in ascending mg/L or mm."""

    def __init__(self, leading: Sequence[str], rows: list[DistributionRow], scale: Scale) -> None:
        self.leading, self.rows, self.scale = leading, rows, scale

    @cached_property
    def distributions(self) -> list[PlacedResults]:
        return [distribution_of(row.results) for row in self.rows]

    @cached_property
    def bins(self) -> range:
        scale, bars = self.scale, {*_bars(row) for row in self.rows}
        held = {*each.shares for each in self.distributions}
        held |= {int(at) + scale.zones for at in bars if scale.holds(at)}
        return range(min(held), max(held) + 1)[:: -1 if scale.zones else 1]

    def frame(self) -> pl.DataFrame:
        columns: dict[str, Any] = {
            self.scale.label(at): [100.0 * each.shares.get(at, 0) for each in self.distributions]
            for at in self.bins
        }
        summaries: defaultdict[str, list[Any]] = defaultdict(list)
        for row in self.rows:
            for name, value in self._summary(row).items():
                summaries[name].append(value)
        frame = led_by(self.leading, [row.key for row in self.rows], as_frame(columns | summaries))
        # Only disks differ in their measure, by their potency.
        return frame if self.scale.zones else frame.drop("measure")

    def _summary(self, row: DistributionRow) -> dict[str, Any]:
        ends = percentile_intervals(row.results, (0.5, 0.9))
        median, ninetieth = map(self.scale.interval, *ends, strict=True)
        least, most = row.shares.span(RESISTANT) if row.shares else (np.nan, np.nan)
        lower, upper = row.shares.interval(RESISTANT) if row.shares else (np.nan, np.nan)
        return {
            "n": round(row.results.total),
            f"{self.scale.name.lower()}50": median,
            f"{self.scale.name.lower()}90": ninetieth,
            "percent_resistant": float(100 * least),
            "lower": 100 * lower,
            "upper": 100 * upper,
            "percent_undetermined": float(100 * (most - least)),
            "source": row.source,
        }

    def style(self) -> TableStyle:
        cells = {
            self.scale.label(at): [
                self._cell(row, each, at)
                for row, each in zip(self.rows, self.distributions, strict=True)
            ]
            for at in self.bins
        }
        words = " or ".join(sorted({row.called for row in self.rows if row.shares}))
        headings = {
            "percent_resistant": f"% {words or 'resistant'}",
            "lower": "95% lower",
            "upper": "95% upper",
            "percent_undetermined": "% undetermined",
        }
        percentages = {name: [_PERCENTAGE] * len(self.rows) for name in headings}
        percentages["percent_resistant"] = [
            CellStyle(decimals=1, after="*" * (row.results.total < FEWEST_ISOLATES))
            for row in self.rows
        ]
        return TableStyle(cells | percentages, headings, dense=True)

    def _cell(self, row: DistributionRow, distribution: PlacedResults, at: int) -> CellStyle:
        zones = self.scale.zones
        smaller, larger = self.scale.ascending(distribution.or_lower, distribution.or_higher)
        no_zone = zones and at == 1 - DISK
        return CellStyle(
            decimals=1,
            blank_zero=True,
            before="◂" if at in smaller and not no_zone else "",
            after="▸" if at in larger else "",
            shaded=not zones and distribution.untested(at),
            bar=_bars(row).get(at - 1 if zones else at, ""),
        )


def _bars(row: DistributionRow) -> dict[float, Bar]:
    """By the bin that each follows on the working scale."""
    if row.bars is None:
        return {}
    resistant: Bar = "double" if row.called == "resistant" else "single"
    return {row.bars.susceptible: "single", row.bars.resistant: resistant}
