import pytest

from assaystat.tables.values.durations import header_hours, parse_hours


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("7.6h", 7.6),
        ("7,6 H", 7.6),
        (" 2 days ", 48),
        ("45min", 0.75),
        ("1h30m", 1.5),
        ("4 weeks", 672),
    ],
)
def test_durations(text, hours):
    assert parse_hours(text) == pytest.approx(hours)


@pytest.mark.parametrize(
    "text", ["", "7.6", "h", "-2h", "2 months", "1h30", "2h 3h", "6-8h", "1,440min"]
)
def test_what_is_not_plainly_a_duration(text):
    assert parse_hours(text) is None


def test_units_in_headers():
    headers = ["incubation_hours", "Incubation (d)", "IncubationDays", "INCUBATION_H", "incubation"]
    assert list(map(header_hours, headers)) == [1, 24, 24, 1, None]
