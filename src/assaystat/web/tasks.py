"""What a worker does for a run: the report at once, and the other downloads when asked for."""

import pickle
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from assaystat.commands import load
from assaystat.core.result import Result
from assaystat.render.html import charts_to_draw
from assaystat.render.outputs import chart_files, save

REPORT, WORKBOOK, CHARTS, MODEL = "report.html", "report.xlsx", "charts.zip", "model.json"
_RESULT = "result.pickle"


def analyse(command: str, options: Mapping[str, Any], folder: Path) -> list[str]:
    """Write the report, and return the names of the downloads on offer."""
    result = load(command)(**options).result
    # The download holds the report's charts, each worked out only once.
    result = replace(
        result, charts=tuple(replace(c, panels=cache(c.panels)) for c in result.charts)
    )
    save(result, [folder / REPORT], ())
    kept = replace(result, charts=tuple(charts_to_draw(result.charts)))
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
