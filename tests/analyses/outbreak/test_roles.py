"""A column's role follows from who said yes, with its header as a hint."""

from pathlib import Path

import polars as pl
import pytest

from assaystat import InputError
from assaystat.outbreak import investigate
from assaystat.web.preview import preview

CASES = Path(__file__).parents[2] / "cases/outbreak"
STOMACH, CONSEQUENCES = CASES / "dish_named_like_a_symptom.csv", CASES / "consequence_columns.csv"
MENU = ["egg_salad", "bread_rolls", "grilled_chicken", "coleslaw", "watermelon", "lemonade"]


def foods(report):
    return report["exposures"]["exposure"].to_list()


def one_column(header, *cells):
    columns = {"ill": ["y", "n", "y", "n"], header: ["y", "y", "n", "n"], "count": cells}
    return pl.DataFrame(columns)


@pytest.mark.parametrize(
    "header",
    ["Pork stomach", "Blood cake", "Sweet treat", "Fever-Tree tonic", "Pain", "Doctor Pepper"],
)
@pytest.mark.parametrize("without", [[], ["Ill"]])
def test_a_dish_named_like_something_else(header, without):
    report = investigate(pl.read_csv(STOMACH).rename({"Pork stomach": header}).drop(without))
    assert f'The likely dish is "{header}"' in report.answer
    assert report["exposures"][0, "risk_ratio"] == pytest.approx((35 / 49) / (8 / 31))
    assert len(report["symptoms"]) == 4


@pytest.mark.parametrize("header", ["missed_work", "Off work", "Krankgeschrieben", "Needed a drip"])
def test_a_consequence_is_not_the_dish(header):
    report = investigate(pl.read_csv(CONSEQUENCES).rename({"missed_work": header}))
    assert 'The likely dish is "egg_salad"' in report.answer
    assert set(foods(report)) == set(MENU)
    assert "Columns taken as foods: " + ", ".join(f'"{each}"' for each in MENU) in report.answer


@pytest.mark.parametrize("header", ["Kibbeh", "Goat stomach", "Blood cake"])
def test_a_near_perfect_vehicle_is_asked_about(header):
    table = one_column(header, 20, 1, 1, 20)
    with pytest.raises(InputError, match=f'almost only the ill said yes to "{header}"'):
        investigate(table)
    assert foods(investigate(table, food=header)) == [header]
    assert (
        foods(investigate(table, symptom=header)) == foods(investigate(table, ignore=header)) == []
    )


def test_a_plain_header_needs_no_question():
    assert foods(investigate(one_column("Rice salad", 20, 1, 1, 20))) == ["Rice salad"]
    report = investigate(one_column("Headache", 15, 8, 6, 13))
    assert foods(report) == []
    assert any("though many of the well" in note.text for note in report.notes)


def test_a_symptom_that_the_prediction_lacks_is_asked_about():
    table = pl.read_csv(STOMACH).rename({"Vomiting": "Erbrechen"})
    with pytest.raises(InputError, match="Erbrechen"):
        investigate(table)
    report = investigate(table, symptom="Erbrechen=vomiting")
    assert report["ranking"].equals(investigate(STOMACH)["ranking"])


def test_naming_a_food_adds_to_the_rest():
    assert set(foods(investigate(CONSEQUENCES, food="saw_gp"))) == {*MENU, "saw_gp"}


def test_the_food_table_leads_with_counts_and_attack_rates():
    top = investigate(STOMACH)["exposures"].row(0, named=True)
    leading = [35, 49, 35 / 49, 8, 31, 8 / 31, 2.768]
    assert list(top.values())[1:8] == pytest.approx(leading, abs=1e-3)
    assert list(top)[3] == "attack_rate_exposed"


def test_the_preview_shows_the_foods_of_the_run():
    for path in (STOMACH, CONSEQUENCES):
        guesses = preview("outbreak investigate", {"data": path}, {}).guesses
        assert set(guesses["food"]) == set(foods(investigate(path)))
        assert len(guesses["symptom"]) == 4


def test_a_consequence_that_some_of_the_well_share_does_not_lead():
    cells = [(1, 1, 1, 86), (1, 1, 0, 4), (1, 0, 1, 10), (0, 1, 1, 3), (0, 1, 0, 22), (0, 0, 1, 8)]
    names = ["ill", "Kibbeh", "Thuisgebleven", "count"]
    with pytest.raises(InputError, match='yes to "Thuisgebleven"'):
        investigate(pl.DataFrame([*cells, (0, 0, 0, 67)], names, orient="row"))


def test_a_second_vehicle_is_no_consequence_of_the_first():
    cells = [(1, 1, 1, 15), (1, 1, 0, 32), (1, 0, 1, 28), (0, 1, 0, 8), (0, 0, 1, 9), (0, 0, 0, 70)]
    table = pl.DataFrame(cells, ["ill", "Kibbeh", "Labneh", "count"], orient="row")
    assert foods(investigate(table)) == ["Kibbeh", "Labneh"]


@pytest.mark.parametrize(
    ("order", "settled"),
    [
        ("ill Labneh Kibbeh Ayran diarrhea fever", True),
        ("ill diarrhea fever Labneh Kibbeh Ayran", True),
        ("ill Kibbeh Labneh Ayran diarrhea fever", True),
        ("ill Labneh Ayran Kibbeh diarrhea fever", False),
        ("ill diarrhea fever Kibbeh Labneh Ayran", False),
        ("ill diarrhea Labneh Kibbeh Ayran fever", False),
        ("Labneh ill Kibbeh Ayran diarrhea fever", False),
    ],
)
def test_a_place_among_the_foods_settles_a_near_perfect_vehicle(order, settled):
    ill = [1] * 20 + [0] * 20
    columns = {"ill": ill, "Kibbeh": [0, *ill[1:-1], 1], "diarrhea": ill, "fever": ill}
    columns |= {"Labneh": [0, 1] * 20, "Ayran": [0, 0, 1, 1] * 10}
    table = pl.DataFrame(columns).select(order.split())
    if settled:
        report = investigate(table)
        assert 'The likely dish is "Kibbeh"' in report.answer
        assert any("for its place" in note.text for note in report.notes)
    else:
        with pytest.raises(InputError, match='yes to "Kibbeh"'):
            investigate(table)


def test_serial_numbers_from_zero_are_no_portions():
    table = pl.read_csv(STOMACH).with_row_index("Nr")
    assert foods(investigate(table)) == foods(investigate(STOMACH))


def test_without_an_incubation_time_no_agent_is_called_incompatible():
    report = investigate(pl.DataFrame({"ill": [1, 1, 0, 0], "diarrhea": [1, 1, 0, 0]}))
    assert report["profiles"]["compatible"].null_count() == len(report["profiles"]) == 10


def test_an_unused_column_is_listed_once(examples):
    table = pl.read_csv(examples / "picnic.csv").with_columns(village=pl.format("V{}x", "id"))
    said = " ".join(note.text for note in investigate(table).notes)
    assert [said.count(f'"{name}"') for name in ("id", "age_group", "village")] == [1, 1, 1]


def test_the_case_definition_quotes_a_header_as_it_is_written():
    sick, fever = ["y", "n", "n", "n"], ["n", "y", "n", "n"]
    people = pl.DataFrame({"nausea and vomiting": sick, "fever": fever, "rice": list("yyny")})
    notes = investigate(people, case=["nausea and vomiting", "fever"]).notes
    assert 'A case is anyone with "nausea and vomiting" or "fever".' in [n.text for n in notes]
