"""A chart as Python users hold it."""

from dataclasses import dataclass

lazy from matplotlib.figure import Figure

from assaystat.core.result import Chart
from assaystat.core.wording import counted, listing
lazy from assaystat.render.charts.figure import titled_drawing
lazy from assaystat.render.charts.image import painted
lazy from assaystat.render.charts.svg import to_svg

_MOST_IN_A_NOTEBOOK = 20


@dataclass(frozen=True, repr=False)
class ChartView:
    """One chart, or that of every group. A notebook shows it, and `[group]` picks one group's."""

    _charts: tuple[Chart, ...]

    @property
    def groups(self) -> list[str]:
        return [chart.group for chart in self._charts if chart.group]

    def __getitem__(self, group: str) -> ChartView:
        if group not in self.groups:
            known = listing(self.groups) or "none"
            raise KeyError(f"This chart has no group {group!r}. Its groups are: {known}.")
        return ChartView(tuple(chart for chart in self._charts if chart.group == group))

    def figure(self) -> Figure:
        """A new matplotlib figure, with each group's chart below the last."""
        return painted(*map(titled_drawing, self._charts))

    def __repr__(self) -> str:
        groups = f", {counted(len(self.groups), 'group')}" if self.groups else ""
        return f"<chart {self._charts[0].name}{groups}>"

    def _repr_html_(self) -> str:
        shown = self._charts[:_MOST_IN_A_NOTEBOOK]
        # Any two charts may share a notebook, so each takes its identifiers from its content.
        parts = [to_svg(drawing, repr(drawing)) for drawing in map(titled_drawing, shown)]
        if len(shown) < len(self._charts):
            parts.append(f"The first {len(shown)} of {len(self._charts):,} groups are shown.")
        return "".join(f"<div>{part}</div>" for part in parts)
