from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pytest

import assaystat
from assaystat.commands import load
from assaystat.web import catalogue
from assaystat.web.fields import form_of


def toy(
    *,
    ward: str | None = None,
    level: Literal["low", "high"] = "low",
    doses: Sequence[float] = (),
    runs: int = 3,
    ecoff: float | str | None = None,
    exact: bool = True,
    plot: bool = False,
    weights: Path | None = None,
    cache: str | None = None,
):
    """Is it new?

    Args:
        ward: Column of wards.
        cache: A folder for finished work.
    """


FORM = form_of(toy)


def test_new_options_get_their_controls_and_places_are_withheld():
    assert {name: field.kind for name, field in FORM.fields.items()} == {
        "ward": "column",
        "level": "choice",
        "doses": "text",
        "runs": "text",
        "ecoff": "text",
        "exact": "choice",
        "plot": "switch",
        "weights": "file",
    }


def test_entries_become_typed_options():
    entries = {"doses": ["0,5", "1, 2"], "runs": ["7"], "ecoff": ["0,06"], "exact": ["no"]}
    options = FORM.options({**entries, "weights": ["a.csv"], "cache": ["here"]})
    assert options == {"doses": [0.5, 1.0, 2.0], "runs": 7, "ecoff": "0,06", "exact": False}


@pytest.mark.parametrize(
    ("name", "text"), [("runs", "2.5"), ("doses", "1e999"), ("doses", "1,000"), ("level", "mid")]
)
def test_a_wrong_entry_names_its_field(name, text):
    with pytest.raises(assaystat.InputError) as raised:
        FORM.options({name: [text]})
    assert raised.value.option == name


def test_flags_become_labels():
    assert FORM.in_own_words('Give --ecoff, not "--runs".') == 'Give “ECOFF”, not "--runs".'


@pytest.mark.parametrize("command", assaystat.ANALYSES)
def test_forms_lack_only_what_they_may_not_set(command):
    fields = catalogue.form(command).fields
    options = load(command).__annotations__.keys() - {"return"}
    assert fields.keys() == options - {"save", "resume", "scheduler", "jobs"}
    assert all(field.help for field in fields.values())
