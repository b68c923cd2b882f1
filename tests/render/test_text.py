from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat.core.result import Note, Result, Table
from assaystat.render.text import to_text


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def shown(columns):
    return to_text(Result("", (), (Table("t", "Title", lambda: columns, main=True),)))


def test_answer_then_warnings_then_main_tables_then_remarks(result):
    assert to_text(result).splitlines() == [
        "It rose.",
        "",
        "Warning: Take care.",
        "",
        "Estimates",
        "Term    Estimate",
        "-----  ---------",
        "slope      0.333",
        "empty  -infinity",
        "",
        "Note: A remark.",
    ]


@given(st.lists(st.integers(-(10**15), 10**15), min_size=1, max_size=30))
def test_wide_tables_continue_below_with_every_number_whole(numbers):
    columns = {f"column_{index}": [number, 0] for index, number in enumerate(numbers)}
    lines = shown({"term": ["first", "second"], **columns}).splitlines()
    assert max(map(len, lines)) <= 80
    printed = [int(word) for line in lines if line.startswith("first") for word in line.split()[1:]]
    assert printed == numbers


def test_long_text_wraps_within_its_column():
    text = shown({"group": ["a"], "reason": ["no isolates " * 20], "n": [7]})
    assert max(map(len, text.splitlines())) <= 80
    assert text.count("isolates") == 20


def test_a_long_table_is_cut_and_says_so():
    assert shown({"n": range(100)}).endswith(
        "24\n(First 25 of 100 rows; a saved table has them all.)"
    )


def test_many_groups_stay_short_and_shared_notes_are_said_once(result):
    said = [("answer", "It rose."), ("answer", "By much."), ("warning", "Few years.")]
    notes = [Note(level, text, f"lab {index}") for index in range(300) for level, text in said]
    text = to_text(replace(result, notes=tuple(notes)))
    assert text.startswith("lab 0: It rose.\nlab 1: It rose.")
    assert "more on each group" in text
    assert text.count("Few years.") == 1
    assert len(text.splitlines()) < 25


def test_a_warning_of_some_groups_keeps_their_names(result):
    notes = (*(Note("answer", "Up.", group) for group in "abc"), Note("warning", "Thin.", "b"))
    assert "Warning: b: Thin." in to_text(replace(result, notes=notes))


def test_text_cannot_act_on_the_terminal(saying):
    text = to_text(saying("[red]x\x1b[2J\x9b\u202e"))
    assert r"[red]x\x1b[2J\x9b\u202e" in text
    assert text.isascii()
    assert "\x1b" not in text
