"""The object that users hold."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

from assaystat.core.result import Note, Result
from assaystat.render.json import to_json
from assaystat.render.notes import at_level, labelled
from assaystat.render.outputs import Output, save
from assaystat.render.text import to_text


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """What an analysis found. Print it, read `report["estimates"]`, or `save` it.

    Tables are pandas frames if the data came as one, and polars frames otherwise.
    """

    result: Result
    _inputs: tuple[Path, ...] = ()
    _pandas: bool = False

    @property
    def answer(self) -> str:
        """The finding in plain words."""
        return "\n".join(map(labelled, at_level(self.notes, "answer")))

    @property
    def notes(self) -> tuple[Note, ...]:
        """The answer, warnings and remarks, each with its `level`, `text` and `group`."""
        return self.result.notes

    @property
    def provenance(self) -> Mapping[str, Any]:
        """The version, input and options that gave this report."""
        return self.result.provenance

    @property
    def fits(self) -> dict[str, Any]:
        """Each group's fitted model, by the group's name."""
        return {group: fit() for group, fit in self.result.fits.items()}

    @property
    def fit(self) -> Any:
        """The model that the answer rests on."""
        if "" not in self.result.fits:
            many = "has one for each group, in `fits`" if self.result.fits else "has none"
            raise AttributeError(f"There is no single fit: this report {many}.")
        return self.result.fits[""]()

    @property
    def tables(self) -> Mapping[str, Any]:
        """The frames by name, each computed when first read."""
        return _Tables(self.result, self._pandas)

    def __getitem__(self, name: str) -> Any:
        return self.tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.tables)

    def as_pandas(self) -> Report:
        """The same report, giving its tables as pandas frames."""
        return replace(self, _pandas=True)

    def as_polars(self) -> Report:
        """The same report, giving its tables as polars frames."""
        return replace(self, _pandas=False)

    def to_json(self) -> str:
        """The tables, notes and provenance as strict JSON."""
        return to_json(self.result)

    def to_html(self) -> str:
        """The whole report as one page that needs no network."""
        from assaystat.render.html import to_html

        return to_html(self.result)

    def save(self, *paths: Output) -> list[Path]:
        """Write .html, .xlsx, .json, .csv, .png, .svg or .pdf files, or a folder of everything.

        Returns the files written. A CSV file or an image holds the first table or chart.
        """
        return save(self.result, paths, self._inputs)

    def __repr__(self) -> str:
        return to_text(self.result)

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        return (
            f'<iframe title="Report" sandbox srcdoc="{escape(self.to_html())}" '
            'style="width: 100%; height: 42rem; border: 0"></iframe>'
        )


class _Tables(Mapping[str, Any]):
    def __init__(self, result: Result, pandas: bool) -> None:
        self._tables = {table.name: table for table in result.tables}
        self._pandas = pandas

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(f"There is no table {name!r}. The tables are: {', '.join(self)}.")
        frame = self._tables[name].frame
        if not self._pandas:
            return frame.clone()
        import pandas as pd

        # polars' own conversion needs pyarrow.
        return pd.DataFrame({column.name: column.to_numpy() for column in frame})

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return f"<tables: {', '.join(self)}>"
