"""Which files an output path stands for, and what goes in each."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from unicodedata import category, normalize

from assaystat.core.files import check_writable, expanded, refusal, write_all
from assaystat.core.progress import track
from assaystat.core.result import Chart, Result, Table
from assaystat.render.folder import RECORD, FolderRecord
from assaystat.render.json import to_json
lazy from assaystat.render.charts.figure import titled_drawing
lazy from assaystat.render.charts.image import to_image
lazy from assaystat.render.charts.svg import to_svg
lazy from assaystat.render.csv import to_csv
lazy from assaystat.render.excel import to_excel
lazy from assaystat.render.html import to_html

type Output = str | os.PathLike[str]
_REPORTS = (".html", ".xlsx", ".json")
_EXTENSIONS = (*_REPORTS, ".csv", ".png", ".svg", ".pdf")


def check_outputs(outputs: Iterable[Output], inputs: Collection[Path]) -> dict[Path, FolderRecord]:
    """Refuse what is plainly wrong before there is a result. Returns each folder's record."""
    records = {}
    for output in outputs:
        path = expanded(output)
        if _is_folder(output):
            check_writable(path / "report.html", inputs)
            records[path] = FolderRecord.of(path)
            records[path].check(f"report{extension}" for extension in _REPORTS)
            continue
        check_writable(path, inputs)
        if path.suffix.lower() not in _EXTENSIONS:
            raise refusal(path, f"the name must end in {', '.join(_EXTENSIONS)}, or / for a folder")
        if not path.parent.is_dir():
            raise refusal(path, f"there is no folder {path.parent}")
    return records


def save(result: Result, outputs: Collection[Output], inputs: Collection[Path]) -> list[Path]:
    """Write every output, or none of them. Returns the files written."""
    records = check_outputs(outputs, inputs)
    files: dict[Path, Callable[[], bytes]] = {}
    for path in map(expanded, outputs):
        files.update(_folder(result, records[path]) if path in records else [_file(result, path)])
    for path in files:
        check_writable(path, inputs)
    for folder, record in records.items():
        record.check(path.name for path in files if path.parent == folder)
    write_all((path, content()) for path, content in track(files.items(), "Writing files"))
    return list(files)


def _is_folder(output: Output) -> bool:
    if not os.fspath(output):
        raise refusal(Path('""'), "the name is empty")
    named_so = os.fspath(output).endswith(("/", os.sep)) or not Path(output).suffix
    return named_so or expanded(output).is_dir()


def _file(result: Result, path: Path) -> tuple[Path, Callable[[], bytes]]:
    extension = path.suffix.lower()
    if extension in _REPORTS:
        return path, partial(_report, result, extension)
    if extension == ".csv":
        return path, partial(_table, result.tables[0])
    if not result.charts:
        raise refusal(path, "this result has no chart")
    return path, partial(_image, result.charts[0], extension)


def _folder(result: Result, record: FolderRecord) -> Iterator[tuple[Path, Callable[[], bytes]]]:
    contents: dict[str, Callable[[], bytes]] = {
        **{f"report{kind}": partial(_report, result, kind) for kind in (".html", ".xlsx")},
        **{f"{table.name}.csv": partial(_table, table) for table in result.tables},
        **dict(chart_files(result.charts)),
    }
    for name, content in contents.items():
        yield record.folder / name, partial(record.noted, name, content)
    # Last, since it lists the others.
    yield record.folder / RECORD, lambda: _report(record.added_to(result), ".json")


def chart_files(charts: Iterable[Chart]) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Each chart's file name, and what draws it as a PNG.

    The names stay in their folder and differ, even where case and accents' forms do not.
    """
    taken: set[str] = set()
    for chart in charts:
        stem = wanted = file_stem(f"{chart.name} {chart.group}")
        numbers = count(2)
        while stem.casefold() in taken:
            stem = f"{wanted}-{next(numbers)}"
        taken.add(stem.casefold())
        yield f"{stem}.png", partial(_image, chart, ".png")


def file_stem(text: str) -> str:
    """Its words. Thai and Indian scripts write vowels as marks, which `\\w` does not match."""
    kept = (c if c == "_" or category(c)[0] in "LMN" else " " for c in normalize("NFKC", text))
    return "-".join("".join(kept).split())[:60]


def _table(table: Table) -> bytes:
    text = to_csv(table.frame)
    # Without a byte order mark, Excel garbles ≤ and µ.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _report(result: Result, extension: str) -> bytes:
    if extension == ".xlsx":
        return to_excel(result)
    return (to_html(result) if extension == ".html" else to_json(result)).encode()


def _image(chart: Chart, extension: str) -> bytes:
    drawing = titled_drawing(chart)
    if extension != ".svg":
        return to_image(drawing, extension.removeprefix("."))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{to_svg(drawing, chart.full_title)}'.encode()
