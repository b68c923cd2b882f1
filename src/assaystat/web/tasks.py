"""What a worker does for a run: the report at once, and the other downloads when asked for."""

import pickle
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from assaystat.commands import load
from assaystat.core.options import spelled_by
from assaystat.core.result import Note, Result
from assaystat.render.outputs import chart_files, file_stem, save
from assaystat.web import catalogue
lazy from assaystat.render.html import charts_to_draw

REPORT, WORKBOOK, CHARTS, MODEL = "report.html", "report.xlsx", "charts.zip", "model.json"
_RESULT, _TITLE = "result.pickle", "title.txt"
_KEEP_THE_MODEL = Note(
    "warning",
    "Download the model now, with the Model button above this report. "
    "The server keeps nothing once it stops.",
)


def analyse(command: str, options: Mapping[str, Any], folder: Path) -> list[str]:
    """Write the report, and return the names of the downloads on offer."""
    with spelled_by(catalogue.form(command).as_label):
        result = load(command)(**options).result
        if "save" in options:
            result = replace(result, notes=(*result.notes, _KEEP_THE_MODEL))
        save(result, [folder / REPORT], ())
        (folder / _TITLE).write_text(file_stem(result.title), "utf-8")
        kept = replace(result, charts=tuple(charts_to_draw(result)))
        (folder / _RESULT).write_bytes(pickle.dumps(kept))
    offered = {REPORT: True, WORKBOOK: True, CHARTS: result.charts, MODEL: "save" in options}
    return [name for name in offered if offered[name]]


def download_name(path: Path) -> str:
    """Led by the report's title, so that the files of different runs can be told apart."""
    return f"{path.with_name(_TITLE).read_text('utf-8')}-{path.name}"


def export(folder: Path, name: str) -> None:
    result: Result = pickle.loads((folder / _RESULT).read_bytes())
    if name == WORKBOOK:
        save(result, [folder / name], ())
        return
    draft = folder / ".draft.zip"
    with ZipFile(draft, "w") as archive:
        for file_name, content in chart_files(result.charts):
            archive.writestr(file_name, content())
    draft.replace(folder / name)
