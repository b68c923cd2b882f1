import os
from dataclasses import replace
from pathlib import Path

import pytest

from assaystat.core.errors import InputError
from assaystat.core.result import Table
from assaystat.render.folder import FolderRecord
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


@pytest.mark.parametrize("name", ["counts.csv", "report.json", "report.html"])
def test_a_folder_keeps_a_file_that_is_not_ours(result, name):
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    with pytest.raises(InputError, match=f"{name}: it is not a file as assaystat left it"):
        save(result, ["out"], [])
    assert [path.read_text() for path in Path("out").iterdir()] == ["mine"]


def test_a_folders_record_is_read_once(result, monkeypatch):
    read, folders = FolderRecord.of, []
    monkeypatch.setattr(FolderRecord, "of", lambda path: folders.append(path) or read(path))
    save(replace(result, charts=()), ["out"], [])
    assert folders == [Path("out")]


def test_a_folder_replaces_its_own_files_until_one_is_edited(result):
    save(result, ["out"], [])
    save(replace(result, tables=result.tables[:1]), ["out"], [])
    save(replace(result, title="Third"), ["out"], [])
    assert "Third" in Path("out/report.html").read_text("utf-8")
    Path("out/counts.csv").write_text("edited")
    with pytest.raises(InputError, match=r"counts\.csv"):
        save(result, ["out"], [])


@pytest.mark.parametrize(("cell", "written"), [("≤1", "\ufeffmic\n≤1\n"), ("<=1", "mic\n<=1\n")])
def test_only_a_csv_that_excel_would_garble_has_a_byte_order_mark(result, cell, written):
    save(replace(result, tables=(Table("t", "", lambda: {"mic": [cell]}),)), ["t.csv"], [])
    assert Path("t.csv").read_bytes() == written.encode()
