"""A saved report, as a browser lays it out."""

import pytest

from assaystat.core.result import Axis, Chart, Line, Note, Panel, Result, Table
from assaystat.render.html import to_html

A4_TEXT_WIDTH = 680  # pixels in 180 mm
OVERFLOW = "all => all.map(each => each.scrollWidth - each.clientWidth)"


@pytest.fixture
def report(browser):
    columns = {"lab": ["North"], **{f"concentration_{n}": [1234.5] for n in range(30)}}
    line = Line([0, 1], [0, 1], label="the fitted share of isolates above the cut-off, each year")
    result = Result(
        "Wide",
        (Note("answer", "It rose."), Note("answer", "Up.", "lab North")),
        (Table("summary", "Summary", lambda: columns, main=True),),
        (Chart("share", "Share", lambda: [Panel(Axis("year"), Axis("share"), [line])]),),
    )
    with browser.new_page() as page:
        page.set_content(to_html(result))
        yield page


@pytest.mark.parametrize(("media", "width"), [("screen", 1280), ("print", A4_TEXT_WIDTH)])
def test_a_wide_table_fits_a_laptop_and_a4(report, media, width):
    report.emulate_media(media=media)
    report.set_viewport_size({"width": width, "height": 800})
    assert set(report.locator("html, .rows").evaluate_all(OVERFLOW)) == {0}


def test_a_chart_fits_a_phone_in_readable_type(report):
    report.set_viewport_size({"width": 390, "height": 800})
    assert report.locator("html").evaluate_all(OVERFLOW) == [0]
    boxes = [text.bounding_box() for text in report.locator("svg:visible text").all()]
    assert min(box["height"] for box in boxes) >= 11
    assert all(16 <= box["x"] <= 374 - box["width"] for box in boxes)


def test_the_contents_lead_somewhere_and_the_overview_comes_before_the_groups(report):
    links = report.locator("nav a").evaluate_all("all => all.map(each => each.hash)")
    tops = {link: report.locator(link).bounding_box()["y"] for link in links}
    assert tops["#table-summary"] < tops["#chart-1"] < tops["#groups"] < tops["#group-1"]
