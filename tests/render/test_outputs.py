import os
from dataclasses import replace
from pathlib import Path

import pytest

from assaystat.core.errors import InputError
from assaystat.render.outputs import check_outputs, save


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.html", b"<!doctype html>"),
        ("a.XLSX", b"PK"),
        ("a.json", b'{"tables"'),
        ("a.csv", b"term,relation,estimate\n"),
        ("a.png", b"\x89PNG"),
        ("a.svg", b"<?xml"),
        ("a.pdf", b"%PDF"),
    ],
)
def test_the_extension_chooses_the_format(result, name, start):
    assert save(result, [name], []) == [Path(name)]
    assert Path(name).read_bytes().startswith(start)


def test_a_folder_takes_everything_under_names_that_stay_inside_and_apart(result, chart):
    charts = tuple(chart(group=group) for group in ["../../a", "A", "a 2", "é" * 300])
    save(replace(result, charts=charts), ["new/v1.2/"], [])
    assert {path.name for path in Path("new/v1.2").iterdir()} == {
        *("report.html", "report.xlsx", "report.json", "estimates.csv", "counts.csv"),
        *("share-a.png", "share-A-2.png", "share-a-2-2.png", f"share-{'é' * 54}.png"),
    }


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("a.docx", "must end in"),
        ("missing/a.html", "no folder missing"),
        ("plain", "plain is not a folder"),
        ("pipe.json", "not an ordinary file"),
        ("x" * 300 + ".csv", "too long"),
        ("", "empty"),
    ],
)
def test_bad_paths_are_refused_without_a_result(output, reason):
    Path("plain").touch()
    os.mkfifo("pipe.json")
    with pytest.raises(InputError, match=reason):
        check_outputs([output], [])


@pytest.mark.parametrize("output", ["counts.csv", "soft.csv", "hard.csv", "."])
def test_an_input_is_never_overwritten(result, output):
    source = Path("counts.csv")
    source.write_text("data")
    Path("soft.csv").symlink_to(source)
    Path("hard.csv").hardlink_to(source)
    with pytest.raises(InputError, match="is an input"):
        save(result, ["first.json", output], [source])
    assert [path.read_text() for path in Path().iterdir()] == ["data"] * 3


def test_an_image_of_a_result_without_charts_is_refused(result):
    with pytest.raises(InputError, match="no chart"):
        save(replace(result, charts=()), ["a.png"], [])


def test_a_tilde_is_the_home_folder(result, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert save(result, ["~/a.csv"], []) == [tmp_path / "a.csv"]
