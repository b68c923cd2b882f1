"""A result as one page that needs no network."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from html import escape
from itertools import repeat

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from assaystat.core.progress import track
from assaystat.core.result import CellStyle, Chart, Note, Result, has_many_groups
from assaystat.render.cells import ReadableColumn, styled_columns
from assaystat.render.characters import printable
from assaystat.render.charts.figure import laid_out
from assaystat.render.charts.layout import PHONE_WIDTH, WIDTH
from assaystat.render.charts.svg import to_svg
from assaystat.render.charts.traces import TracedPanel
from assaystat.render.notes import at_level, without_repeats
from assaystat.render.provenance import facts
from assaystat.render.table_parts import LONGEST_UNWRAPPED, in_parts, least_width

MOST_ROWS = 1000
# There may be thousands of groups, and a browser has to open the page.
MOST_CHARTS = 300

_templates = Environment(
    loader=PackageLoader("assaystat.render"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: printable(value) if type(value) is str else value,
)


def _rows(columns: Sequence[ReadableColumn], anchors: Mapping[str, str]) -> Iterator[Markup]:
    """Written here, since a template takes several times as long over a large table."""
    cell = cache(partial(_cell, anchors=anchors))
    cells = [
        map(cell, each.cells, repeat(each.numeric), each.styles or repeat(None), strict=False)
        for each in columns
    ]
    return (Markup("".join(row)) for row in zip(*cells, strict=True))


def _cell(text: str, numeric: bool, style: CellStyle | None, anchors: Mapping[str, str]) -> str:
    style = style or CellStyle()
    kind = "number" if numeric else "prose" * (len(text) > LONGEST_UNWRAPPED)
    classes = " ".join(filter(None, (kind, "shaded" * style.shaded, style.bar)))
    content = escape(text)
    if style.link in anchors:
        content = f'<a href="#{anchors[style.link]}">{content}</a>'
    return f'<td class="{classes}">{content}</td>' if classes else f"<td>{content}</td>"


_templates.filters.update(
    at_level=at_level,
    styled_columns=styled_columns,
    rows=_rows,
    in_parts=in_parts,
    least_width=least_width,
)


@dataclass
class _Section:
    """What belongs to one group, or to the whole result."""

    notes: list[Note] = field(default_factory=list)
    figures: list[tuple[Chart, Markup]] = field(default_factory=list)


def to_html(result: Result) -> str:
    sections: defaultdict[str, _Section] = defaultdict(_Section)
    for note in without_repeats(result):
        sections[note.group].notes.append(note)
    charts = charts_to_draw(result)
    groups = dict.fromkeys(filter(None, (*sections, *(chart.group for chart in charts))))
    anchors = {group: f"group-{number}" for number, group in enumerate(groups, 1)}
    for chart in track(charts, "Drawing charts"):
        sections[chart.group].figures.append((chart, _for_each_width(chart, anchors)))
    shown = [table for table in result.tables if table.main or table.style().dense]
    charted = {chart.group for chart in charts} - {""}
    return _templates.get_template("report.html").render(
        result=result,
        whole=sections.pop("", _Section()),
        groups=sections,
        anchors=anchors,
        overview=shown[:1] if groups else [],
        shown_tables=shown[1:] if groups else shown,
        many_groups=has_many_groups(result.notes),
        charted_groups=len(charted)
        if charted < {each.group for each in result.charts} - {""}
        else None,
        without_detail=any(each.detail for each in result.charts)
        and not any(each.detail for each in charts),
        most_rows=MOST_ROWS,
        facts=list(facts(result.provenance)),
    )


def _for_each_width(chart: Chart, anchors: Mapping[str, str]) -> Markup:
    """A drawing for screens and paper, then one for phones. The style sheet shows one of them."""
    panels = list(map(TracedPanel, chart.panels()))
    return Markup("\n").join(
        Markup(to_svg(laid_out(panels, "", w), f"{chart.name} {chart.group} {w}", anchors))
        for w in (WIDTH, PHONE_WIDTH)
    )


def charts_to_draw(result: Result) -> list[Chart]:
    many = has_many_groups(result.notes)
    charts = [chart for chart in result.charts if not (many and chart.detail)]
    grouped = [chart.group for chart in charts if chart.group]
    drawn = {"", *grouped[:MOST_CHARTS]}
    return [chart for chart in charts if chart.group in drawn]
