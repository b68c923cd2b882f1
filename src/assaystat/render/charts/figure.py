"""A chart as a drawing: its title, one legend, and the panels in a grid."""

from collections.abc import Sequence

from assaystat.core.result import Chart, Mark, Panel
from assaystat.render.charts.drawing import LINE, Box, Drawing, Item, Text
from assaystat.render.charts.layout import MARGIN, WIDTH, Grid
from assaystat.render.charts.marks import drawn, heaviest, swatch
from assaystat.render.charts.ticks import LEADING, text_width, wrapped
from assaystat.render.charts.traces import TracedPanel

_SWATCH, _ENTRY_ROOM = 15, 32


def titled_drawing(chart: Chart) -> Drawing:
    """For a chart that stands alone, outside a report."""
    return draw(chart.panels(), chart.full_title)


def draw(panels: Sequence[Panel], title: str = "", width: float = WIDTH) -> Drawing:
    return laid_out(list(map(TracedPanel, panels)), title, width)


def laid_out(panels: Sequence[TracedPanel], title: str, width: float) -> Drawing:
    if not panels:
        return Drawing(width, 72, [Text(width / 2, 36, "Nothing to draw.")])
    lines = wrapped(title, 80).splitlines()
    items: list[Item] = [
        Text(MARGIN, MARGIN + (1.5 * row + 0.5) * LINE, line, "start", size=11, bold=True)
        for row, line in enumerate(lines)
    ]
    legend, header = _legend([p.panel for p in panels], MARGIN + 1.5 * LINE * len(lines), width)
    grid = Grid(panels, header, width)
    items += [*legend, *grid.behind()]
    zoom, top_weight = (width / WIDTH / grid.columns) ** 1.5, heaviest(panels)
    for each, frame in zip(grid.panels, grid.frames, strict=True):
        for trace in each.traces:
            items += drawn(trace, each.panel, frame, zoom, top_weight)
    return Drawing(width, grid.height, items)


def _legend(panels: Sequence[Panel], top: float, width: float) -> tuple[list[Item], float]:
    """The entries in one row or else in columns, and where they end."""
    entries: dict[str, Mark] = {}
    for mark in (mark for panel in panels for mark in panel.marks if mark.label):
        entries.setdefault(wrapped(mark.label, (width - _ENTRY_ROOM) / text_width("x")), mark)
    widths = [text_width([label]) + _ENTRY_ROOM for label in entries]
    if sum(widths) > width:
        widths = [max(widths)] * max(1, int((width - 2 * MARGIN) / max(widths)))
    items: list[Item] = []
    bottom = top
    for index, (label, mark) in enumerate(entries.items()):
        column = index % len(widths)
        top = top if column else bottom
        left, middle = MARGIN + sum(widths[:column]), top + LINE / 2
        items.append(swatch(mark, Box(left, middle - 3, left + _SWATCH, middle + 3)))
        for row, line in enumerate(label.split("\n")):
            items.append(Text(left + _SWATCH + 4, middle + row * LEADING, line, "start"))
            bottom = max(bottom, middle + row * LEADING + 0.75 * LINE)
    return items, bottom
