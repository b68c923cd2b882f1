from io import BytesIO
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imread
from matplotlib.text import Text as Lettering

from assaystat.core.result import Axis, Band, Bars, Line, Panel, Points, Rule, Segments, Tiles
from assaystat.render.charts.drawing import Dots, Paths, Text
from assaystat.render.charts.figure import draw
from assaystat.render.charts.image import painted, to_image
from assaystat.render.charts.svg import to_svg


def items(drawing, kind):
    return [item for item in drawing.items if isinstance(item, kind)]


def test_labels_stay_text(chart):
    text = "_$a^$ <b>&\x07 菌"
    drawing = draw(chart(text).panels(), text)
    texts = [node.text for node in ElementTree.fromstring(to_svg(drawing, text)).iter()]
    assert texts.count("_$a^$ <b>&\\x07 菌") == 6


@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_an_image_repeats_whatever_the_users_settings(chart, kind):
    drawing = draw(chart("$a^$ 菌").panels(), "Title")
    image = to_image(drawing, kind)
    with rc_context({"font.family": "serif", "savefig.bbox": "tight", "text.usetex": True}):
        assert to_image(drawing, kind) == image


@given(
    st.lists(st.sampled_from([np.nan, np.inf, None, -1, 0, 0.016, 1, 2019, 1e18]), max_size=3),
    st.sampled_from(["linear", "log", "percent"]),
    st.sampled_from([(None, None), (0.5, None), (None, 0), (1, 1)]),
)
def test_every_mark_tolerates_missing_and_degenerate_values(values, scale, limits):
    marks = [
        Line(values, values, label="a"),
        Band(values, values, values, label="b"),
        Points(values, values, values, label="c"),
        Points(values, values, shape="up"),
        Bars(values, values, label="d"),
        Segments(values, values, values, values, label="e"),
        Tiles(values, values, 0.5, values),
        *(Rule("y", value) for value in values),
    ]
    axis = Axis(scale=scale, limits=limits)
    drawing = draw([Panel(axis, axis, marks)])
    svg = to_svg(drawing, "")
    assert "nan" not in svg
    assert "inf" not in svg
    painted(drawing).draw_without_rendering()


@pytest.mark.parametrize(
    ("x", "y", "labels"),
    [
        (Axis(limits=(0, 10)), Axis(scale="log", limits=(0.001, 1000)), ("4", "100")),
        (Axis(scale="log", limits=(1, 20)), Axis(limits=(20, 0)), ("5", "15")),
    ],
)
def test_a_point_lies_where_its_ticks_cross_in_svg_and_png(x, y, labels):
    drawing = draw([Panel(x, y, [Points(*map(float, labels), colour="fit")])])
    ticks = {(text.text, text.anchor): text for text in items(drawing, Text)}
    expected = ticks[labels[0], "middle"].x, ticks[labels[1], "end"].y
    circle = ElementTree.fromstring(to_svg(drawing, "")).find(".//{*}circle")
    assert (float(circle.get("cx")), float(circle.get("cy"))) == pytest.approx(expected, abs=0.1)
    pixels = imread(BytesIO(to_image(drawing, "png")))
    down, across = np.nonzero(pixels[..., 0] - pixels[..., 2] > 0.4)
    assert np.array([across.mean(), down.mean()]) * 72 / 200 == pytest.approx(expected, abs=0.6)


def test_a_line_breaks_at_a_missing_value():
    drawing = draw([Panel(Axis(), Axis(), [Line(range(6), [1, 2, np.nan, 3, 4, 5])])])
    assert [len(run) for each in items(drawing, Paths) if each.clip for run in each.paths] == [2, 3]


def test_bubbles_share_one_scale_and_panels_one_x_range():
    drawing = draw([Panel(Axis(), Axis(), [Points([n], [1], [n])]) for n in (100, 400)])
    small, large = items(drawing, Dots)
    assert large.radii == pytest.approx(2 * small.radii)
    labels = [text.text for text in items(drawing, Text)]
    assert labels.count("100") == labels.count("400") == 2


@pytest.mark.parametrize("alike", [True, False])
@pytest.mark.parametrize("count", [1, 5, 14])
def test_no_text_overlaps_or_leaves_the_figure(count, alike):
    ticks = {step: f"{2.0 ** (step - 9):.3g}" for step in range(20)}
    marks = [Bars(range(20), 1, label=f"A series of bars {n}", colour=n) for n in range(7)]
    names = ["" if alike else str(n) for n in range(count)]
    panels = [
        Panel(Axis(f"MIC{name}", ticks=ticks), Axis(f"n{name}", limits=(0, 10**n)), marks, "Year")
        for n, name in enumerate(names)
    ]
    figure = painted(draw(panels, "Title"))
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in figure.findobj(Lettering)]
    assert len(boxes) > 5 * count
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
