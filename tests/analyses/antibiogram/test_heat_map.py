"""The heat map shows every column, or says on itself that it does not."""

import polars as pl
import pytest

import assaystat


@pytest.mark.parametrize(
    ("wards", "shown", "title"),
    [(16, 16, ""), (40, 40, ""), (100, 96, "Only 96 of the 100 columns are shown.")],
)
def test_every_group_is_drawn_or_owned_up_to(wards, shown, title):
    rows = [(f"W{ward}", call) for ward in range(wards) for call in "SSR"]
    table = pl.DataFrame(rows, ["ward", "Ampicillin"], orient="row")
    panels = assaystat.antibiogram(table, by="ward").result.charts[0].panels()
    assert len({*panel.x.ticks.values() for panel in panels}) == shown
    assert sum(len(panel.marks[0].texts) for panel in panels) == shown
    assert panels[0].title == title
