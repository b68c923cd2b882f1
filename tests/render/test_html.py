import re
from dataclasses import replace

from assaystat.core.result import Note, Table
from assaystat.render import html


def test_the_page_is_self_contained_and_in_order(result, chart):
    page = html.to_html(replace(result, charts=(chart(), replace(chart(), name="other"))))
    parts = ["It rose.", "Take care.", "<svg", "-infinity", "<details", "12345", "A remark."]
    positions = [page.index(part) for part in [*parts, "maximum likelihood", "options.ecoff"]]
    assert positions == sorted(positions)
    assert not re.search(r'(src|href)="[^#]|url\([^#]|<script', page)
    identifiers = re.findall(r' id="(.*?)"', page)
    assert len(identifiers) == len(set(identifiers))


def test_text_stays_text(saying):
    page = html.to_html(saying('"><script>\x00{{ 7 * 7 }}'))
    assert "<script" not in page
    assert "\x00" not in page
    assert "&lt;script&gt;" in page[page.index("<svg") : page.index("</svg>")]


def test_every_group_is_answered_but_only_the_first_are_charted(result, chart, monkeypatch):
    monkeypatch.setattr(html, "MOST_CHARTS", 2)
    groups = [f"lab {index}" for index in range(300)]
    notes = tuple(Note("answer", "It rose.", group) for group in groups)
    page = html.to_html(replace(result, notes=notes, charts=tuple(chart(group=g) for g in groups)))
    assert (page.count("It rose."), page.count("<figure")) == (300, 2)
    assert "first 2 groups" in page


def test_with_many_groups_warnings_stay_in_sight_and_the_rest_is_folded(result):
    said = [("answer", "Up"), ("answer", "By much"), ("warning", "Thin")]
    notes = tuple(Note(level, text + group, group) for group in "abcd" for level, text in said)
    page = html.to_html(replace(result, notes=notes, charts=()))
    assert (
        page.index("Upa") < page.index("Thina") < page.index("<details>") < page.index("By mucha")
    )


def test_a_long_table_is_cut_and_says_so(result):
    tables = (Table("t", "Long", lambda: {"n": range(5000)}),)
    page = html.to_html(replace(result, tables=tables, charts=()))
    assert page.count("<td") == 1000
    assert "First 1000 of 5000 rows" in page
