"""The object that users hold."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

lazy import pandas as pd

from assaystat.core.result import Chart, Note, Result, Table
from assaystat.render.charts.view import ChartView
from assaystat.render.json import to_json
from assaystat.render.notes import at_level, labelled
from assaystat.render.outputs import Output, save
from assaystat.render.text import to_text
lazy from assaystat.render.html import to_html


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
    def fits(self) -> Mapping[str, Any]:
        """Each group's fitted model, by the group's name."""
        return _ByName("fit", self.result.fits, lambda fit: fit())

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
        return _ByName("table", {table.name: table for table in self.result.tables}, self._frame)

    @property
    def charts(self) -> Mapping[str, ChartView]:
        """The charts by name. Each shows in a notebook, and has a matplotlib `figure()`."""
        charts: dict[str, list[Chart]] = {}
        for chart in self.result.charts:
            charts.setdefault(chart.name, []).append(chart)
        return _ByName("chart", charts, lambda each: ChartView(tuple(each)))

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

    def _frame(self, table: Table) -> Any:
        if not self._pandas:
            return table.frame.clone()
        # polars' own conversion needs pyarrow.
        return pd.DataFrame({column.name: column.to_numpy() for column in table.frame})


@dataclass(repr=False, eq=False)
class _ByName[Part, Value](Mapping[str, Value]):
    """Parts of a report, each made only when it is read."""

    _noun: str
    _parts: Mapping[str, Part]
    _make: Callable[[Part], Value]

    def __getitem__(self, name: str) -> Value:
        if name not in self:
            known = ", ".join(self) or "none"
            raise KeyError(f"There is no {self._noun} {name!r}. The {self._noun}s are: {known}.")
        return self._make(self._parts[name])

    def __contains__(self, name: object) -> bool:
        return name in self._parts

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __repr__(self) -> str:
        return f"<{self._noun}s: {', '.join(self)}>"
