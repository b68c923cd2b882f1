"""What a worker does for a run: the report at once, and the other downloads when asked for."""

import pickle
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from assaystat.commands import load
from assaystat.core.options import spelled_by
from assaystat.core.result import Result
from assaystat.render.outputs import chart_files, save
from assaystat.web import catalogue
lazy from assaystat.render.html import charts_to_draw

REPORT, WORKBOOK, CHARTS, MODEL = "report.html", "report.xlsx", "charts.zip", "model.json"
_RESULT = "result.pickle"


def analyse(command: str, options: Mapping[str, Any], folder: Path) -> list[str]:
    """Write the report, and return the names of the downloads on offer."""
    with spelled_by(catalogue.form(command).as_label):
        result = load(command)(**options).result
        save(result, [folder / REPORT], ())
        kept = replace(result, charts=tuple(charts_to_draw(result)))
        (folder / _RESULT).write_bytes(pickle.dumps(kept))
    offered = {REPORT: True, WORKBOOK: True, CHARTS: result.charts, MODEL: "save" in options}
    return [name for name in offered if offered[name]]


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
