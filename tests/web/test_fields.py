import os
import re
from collections.abc import Sequence
from typing import Annotated, Literal

import pytest

import assaystat
from assaystat.commands import command_names, load
from assaystat.core.options import Header, Label, Withheld, named, options_of, spelled_by
from assaystat.web import catalogue
from assaystat.web.fields import form_of
from assaystat.web.preview import preview


def toy(
    *,
    host: Annotated[str | None, Header(), Label("Animal")] = None,
    remark: str = "",
    level: Literal["low", "high"] = "low",
    doses: Sequence[float] = (),
    runs: int = 3,
    ecoff: float | str | None = None,
    exact: bool = True,
    plot: bool = False,
    weights: str | os.PathLike[str] | None = None,
    cache: Annotated[str | None, Withheld()] = None,
):
    """Is it new?

    Args:
        host: Column of the host species.
        remark: Text for the last column.
        cache: A folder for finished work.
    """


FORM = form_of(toy)


def test_new_options_get_their_controls_and_places_are_withheld():
    assert {name: field.kind for name, field in FORM.fields.items()} == {
        "host": "column",
        "remark": "text",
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


@pytest.mark.parametrize("text", ["10,50", "5, 10,50", "10 100", "10\N{EN DASH}50"])
def test_what_could_be_one_number_or_two_is_refused(text):
    with pytest.raises(assaystat.InputError) as raised:
        FORM.options({"doses": [text]})
    assert raised.value.option == "doses"


@pytest.mark.parametrize(
    ("name", "text", "number"),
    [
        *(("runs", text, 10_000) for text in ("10,000", "10.000", "10\N{NO-BREAK SPACE}000")),
        ("runs", "1,000,000", 1_000_000),
        ("ecoff", "1.000", 1),
        ("doses", "\N{EN DASH}0,5; 10; 50", [-0.5, 10, 50]),
    ],
)
def test_numbers_are_read_as_people_write_them(name, text, number):
    assert FORM.options({name: [text]}) == {name: number}


def test_options_are_named_by_their_labels():
    with spelled_by(FORM.as_label):
        assert [named("ecoff"), named("host"), named("cache")] == ["“ECOFF”", "“Animal”", "“Cache”"]
        assert named("exact", False) == "“Exact” set to no"
        assert named("level", "high") == "“Level” set to high"


def test_a_preview_is_given_the_valid_entries():
    entries = {"host": ["species"], "runs": ["2.5"], "level": ["high"], "cache": ["here"]}
    assert FORM.options_for_preview(entries) == {"host": "species", "level": "high"}


@pytest.mark.parametrize("command", command_names())
def test_forms_lack_only_what_they_may_not_set(command):
    fields = catalogue.form(command).fields
    options = options_of(load(command)).keys()
    assert fields.keys() == options - {"save", "resume", "scheduler", "jobs"}
    assert all(field.help and "--" not in field.help for field in fields.values())


PLACE = re.compile(r"\b(?:file|folder|directory|path|address|url|server|write|save)s?\b", re.I)


def naming_a_place(form):
    """The fields of free text that sound like a place, and so need the Withheld marker."""
    texts = [field for field in form.fields.values() if field.kind == "text" and str in field.types]
    return [f.name for f in texts if PLACE.search(f"{f.name.replace('_', ' ')} {f.help}")]


@pytest.mark.parametrize("command", command_names())
def test_no_offered_text_names_a_place(command):
    assert naming_a_place(catalogue.form(command)) == []


def test_a_place_that_lacks_its_marker_would_be_noticed():
    def careless(*, log_file: str = ""):
        """Does it write?"""

    assert naming_a_place(form_of(careless)) == ["log_file"]


@pytest.mark.parametrize("command", command_names())
def test_an_example_table_is_previewed_with_guesses_for_its_own_fields(command):
    example = catalogue.listing(command).example
    assert example
    for name in example.get("data", ()):
        guesses = preview(command, {"data": catalogue.EXAMPLES / name}, {}).guesses
        assert guesses
        assert guesses.keys() <= catalogue.form(command).fields.keys()


def test_a_guideline_is_picked_from_a_list():
    field = form_of(assaystat.dose).fields["guideline"]
    assert field.kind == "choice"
    assert field.value(["EPA acute"]) == "EPA acute"
    assert "OECD 211" in field.menu
