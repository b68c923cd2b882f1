"""Callers' data frames, and Parquet files. Numeric columns stay numeric."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import polars as pl
lazy import narwhals as nw

from assaystat.core.errors import InputError
from assaystat.tables import limits
from assaystat.tables.files.cells import Cells
from assaystat.tables.files.header import unique_names
from assaystat.tables.files.turned_frames import upright


def read_frame(name: str, data: Any) -> Cells:
    is_polars = isinstance(data, pl.DataFrame | pl.LazyFrame)
    cells = read_polars(data) if is_polars else _read_foreign(data)
    limits.check_size(name, len(cells.columns), limits.COLUMNS, "columns")
    # The index of a transposed pandas frame holds its names, though it has no name itself.
    index = None if is_polars else nw.maybe_get_index(nw.from_native(data, eager_only=True))
    if index is not None and cells.is_short and not any(index.names):
        return upright(name, cells, [*map(str, index)])
    return upright(name, cells)


def read_polars(frame: pl.DataFrame | pl.LazyFrame) -> Cells:
    if isinstance(frame, pl.DataFrame):
        # Taking columns one by one skips the query engine, which is slow to start.
        return _eager_cells(frame.columns, frame.to_series)
    originals = frame.collect_schema().names()
    names = _names(originals)
    renamed = frame.rename(dict(zip(originals, names, strict=True)))
    return Cells(
        names,
        lambda columns: renamed.select(pl.nth(*map(names.index, columns))),
        lambda positions: positions + 1,
    )


def _read_foreign(data: Any) -> Cells:
    """A frame of pandas or the like. Arrow would be the short way, but may not be installed."""
    try:
        frame = nw.from_native(data, eager_only=True)
    except TypeError as error:
        raise InputError(
            f"The data must be a path, a pandas frame or a polars frame, not {type(data).__name__}."
        ) from error
    except nw.exceptions.DuplicateError as error:
        raise InputError("The data frame has two columns of one name: rename one.") from error
    index = nw.maybe_get_index(frame)
    if index is not None and any(index.names) and set(index.names).isdisjoint(frame.columns):
        frame = nw.from_native(data.reset_index(), eager_only=True)

    @cache
    def convert(place: int) -> pl.Series:
        series = frame[:, place]
        if series.dtype.is_integer() or series.dtype.is_float():
            return pl.Series(series.to_numpy())
        cells = zip(series.to_list(), series.is_null().to_list(), strict=True)
        return pl.Series([None if null else str(cell) for cell, null in cells], dtype=pl.String)

    cells = _eager_cells(frame.columns, convert)
    return replace(
        cells,
        start=cache(lambda rows: _read_foreign(frame.head(rows).to_native())),
        end=lambda rows: _read_foreign(frame.tail(rows).to_native()),
    )


def _eager_cells(originals: Sequence[object], series_at: Callable[[int], pl.Series]) -> Cells:
    places = {name: place for place, name in enumerate(_names(originals))}
    return Cells(
        list(places),
        lambda columns: {name: series_at(places[name]) for name in columns},
        lambda positions: positions + 1,
    )


def _names(originals: Sequence[object]) -> list[str]:
    return unique_names([str(name).strip() for name in originals])
