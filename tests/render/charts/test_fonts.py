import os
import subprocess
import warnings

import pytest
from matplotlib.font_manager import findSystemFonts
from matplotlib.text import Text as Lettering

from assaystat.core.result import Axis, Panel, Points
from assaystat.render.charts import fonts, image
from assaystat.render.charts.figure import draw
from assaystat.render.charts.ticks import text_width, wrapped

HOSPITAL = "โรงพยาบาล"


@pytest.fixture
def drawing():
    return draw([Panel(Axis(), Axis(ticks={1: HOSPITAL}), [Points(1, 1)])], f"{HOSPITAL} ≤ µ")


@pytest.fixture
def thai_font():
    if not any("Loma" in path for path in findSystemFonts()):
        stop = pytest.fail if os.environ.get("ASSAYSTAT_REQUIRE_FONT") else pytest.skip
        stop("needs the Thai font Loma (fonts-tlwg-loma-otf)")


def test_an_installed_font_draws_what_ours_lacks(drawing, thai_font, caplog):
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each missing glyph
        image.painted(drawing).draw_without_rendering()
    assert not caplog.text


def test_a_pdf_embeds_that_font_soundly(drawing, thai_font):
    pdf = image.to_image(drawing, "pdf")
    read = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    assert HOSPITAL in read.stdout.decode()
    assert not read.stderr
    assert b"LastResort" not in pdf


def test_without_a_font_the_picture_says_so_and_the_terminal_once(
    drawing, monkeypatch, caplog, tmp_path
):
    (tmp_path / "broken.ttf").write_text("no font")
    monkeypatch.setattr(fonts, "findSystemFonts", lambda: [str(tmp_path / "broken.ttf")])
    image._warn_once.cache_clear()
    for _ in range(2):
        texts = [text.get_text() for text in image.painted(drawing).findobj(Lettering)]
        assert "No installed font has some characters (Thai)" in texts[-2]
    assert len(caplog.records) == 1


def test_wide_characters_get_their_room():
    assert text_width(["北京医院"]) == text_width(["hospital"])
    assert wrapped("北京大学第一医院", 8) == "北京大学\n第一医院"
