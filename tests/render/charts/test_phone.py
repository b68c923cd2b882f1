import pytest

from assaystat.core.result import Axis, Panel, Points, Tiles
from assaystat.render.charts.drawing import Text
from assaystat.render.charts.figure import draw
from assaystat.render.charts.layout import PHONE_WIDTH, WIDTH

LABEL = "↑ Trimethoprim-sulfamethoxazole (K. pneumoniae), North"


def texts(panel, width):
    return [item for item in draw([panel], width=width).items if isinstance(item, Text)]


@pytest.mark.parametrize("width", [WIDTH, PHONE_WIDTH])
def test_a_heat_map_shows_each_tile_once_and_its_labels_whole(width):
    counts = range(101, 126)
    x, y = Axis(limits=(-0.5, 24.5)), Axis(ticks={0: LABEL}, limits=(-0.5, 0.5))
    shown = texts(Panel(x, y, [Tiles(range(25), 0, 0.5, counts)]), width)
    assert [t.text for t in shown if t.text in map(str, counts)] == list(map(str, counts))
    assert min(text.size for text in shown) >= 5.5
    assert all(0 < text.x < width for text in shown)
    assert LABEL.replace(" ", "") in "".join(text.text for text in shown).replace(" ", "")


def test_a_short_log_axis_still_shows_its_scale():
    panel = Panel(Axis(scale="log"), Axis(ticks={0: LABEL}), [Points([0.19, 5.1], 0)])
    assert len([text for text in texts(panel, PHONE_WIDTH) if text.text[:1].isdigit()]) >= 2
