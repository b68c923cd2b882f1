"""What every analysis returns: notes, tables and chart descriptions, with their provenance."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import Any, Literal

lazy import numpy as np
lazy import polars as pl
lazy from numpy.typing import ArrayLike, NDArray

# A dataclass evaluates its annotations, but not an alias: these keep the libraries unloaded.
type ColumnValues = Sequence[Any] | NDArray[Any] | pl.Series
type Columns = Mapping[str, ColumnValues]
type TableContent = Columns | pl.DataFrame
type Coordinates = ArrayLike
type Headings = Mapping[str, str]
type Bar = Literal["", "single", "double"]

_FEW_GROUPS = 3  # whose full answers fit a screen


class Deferred[Value]:
    """Worked out once, when first asked for. It is pickled as its value, not its recipe."""

    def __init__(self, build: Callable[[], Value]) -> None:
        self._build = build

    @cached_property  # far cheaper to set up than `cache`, and a result may hold thousands
    def _value(self) -> Value:
        return self._build()

    def __call__(self) -> Value:
        return self._value

    def __reduce__(self) -> tuple[Any, ...]:
        return Deferred, (partial(copy, self()),)


@dataclass(frozen=True)
class Note:
    """A statement in plain words. The `answer` notes open every output."""

    level: Literal["answer", "warning", "info"]
    text: str
    group: str = ""


@dataclass(frozen=True, order=True)
class Conclusion:
    """An answer in a clause that groups can share. Across groups, the lowest `rank` is first."""

    rank: float
    clause: str


def has_many_groups(notes: Iterable[Note]) -> bool:
    """Whether there are too many groups to give each its full answer at first sight."""
    return len({note.group for note in notes} - {""}) > _FEW_GROUPS


class Share(str):
    """The heading of a column of fractions, which readers see in percent."""

    __slots__ = ()


@dataclass(frozen=True)
class CellStyle:
    """How a cell looks on a page and in a workbook. Its value stays as it is."""

    decimals: int | None = None
    blank_zero: bool = False
    before: str = ""  # signs beside a number that has `decimals`
    after: str = ""
    shaded: bool = False
    bar: Bar = ""  # at its right edge
    link: str = ""  # the group whose section it leads to


@dataclass(frozen=True)
class TableStyle:
    """For some of the columns, a style for each row and a heading to show for the name."""

    cells: Mapping[str, Sequence[CellStyle]] = frozendict()
    headings: Mapping[str, str] = frozendict()
    dense: bool = False  # many narrow columns, to be seen at once and printed across a page


@dataclass(frozen=True)
class Table:
    """Columns, or a frame made by `as_frame`, built when first read.

    The terminal shows only the `main` tables.
    """

    name: str
    title: str
    build: Callable[[], TableContent]
    caption: str = ""
    main: bool = False
    style: Callable[[], TableStyle] = TableStyle
    headings: Headings = frozendict()  # what readers see for the names of columns

    def __post_init__(self) -> None:
        if not isinstance(self.style, Deferred):
            object.__setattr__(self, "style", Deferred(self.style))
        if not isinstance(build := self.build, Deferred):
            object.__setattr__(self, "build", Deferred(lambda: as_frame(build())))

    @property
    def frame(self) -> pl.DataFrame:
        """The table, with null wherever a number is unknown or infinite."""
        return as_frame(self.build())


def as_frame(columns: TableContent) -> pl.DataFrame:
    if isinstance(columns, pl.DataFrame):
        return columns
    return pl.DataFrame([_series(name, values) for name, values in columns.items()])


def _series(name: str, values: ColumnValues) -> pl.Series:
    if isinstance(values, list | tuple) and values and all(isinstance(v, float) for v in values):
        return pl.Series(name, [v if math.isfinite(v) else None for v in values], pl.Float64)
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        return pl.Series(name, np.where(np.isfinite(values), values, np.nan), nan_to_null=True)
    series = pl.Series(name, values, strict=False)
    return _series(name, series.to_numpy()) if series.dtype.is_float() else series


@dataclass(frozen=True)
class Mark:
    """Something drawn in a panel. A number as `colour` picks from the palette for series."""

    _: KW_ONLY
    label: str = ""
    colour: Literal["data", "fit", "cutoff", "muted"] | int = "data"


@dataclass(frozen=True)
class Line(Mark):
    x: Coordinates
    y: Coordinates
    dashed: bool = False


@dataclass(frozen=True)
class Band(Mark):
    x: Coordinates
    lower: Coordinates
    upper: Coordinates


@dataclass(frozen=True)
class Points(Mark):
    """With `weight`, bubbles whose area follows it, on one scale for the whole chart."""

    x: Coordinates
    y: Coordinates
    weight: Coordinates | None = None
    shape: Literal["circle", "up", "down"] = "circle"


@dataclass(frozen=True)
class PointNames(Mark):
    """Small texts to the right of places, or `before` them. One that would overlap is left out."""

    x: Coordinates
    y: Coordinates
    texts: Sequence[str]
    before: Sequence[bool]


@dataclass(frozen=True)
class Bars(Mark):
    x: Coordinates
    height: Coordinates
    width: Coordinates = 0.8
    base: Coordinates = 0


@dataclass(frozen=True)
class Segments(Mark):
    """Straight strokes from (x0, y0) to (x1, y1): intervals and ranges."""

    x0: Coordinates
    y0: Coordinates
    x1: Coordinates
    y1: Coordinates


@dataclass(frozen=True)
class Tiles(Mark):
    """Unit squares, shaded by a share and labelled with its percentage, above its `n`.

    A square whose share is NaN has only its `n`. `texts` take the place of the percentages.
    """

    x: Coordinates
    y: Coordinates
    share: Coordinates
    n: Coordinates
    texts: Sequence[str] = ()


@dataclass(frozen=True)
class Rule(Mark):
    """A dashed line across the panel, where `axis` has the value `at`."""

    axis: Literal["x", "y"]
    at: float


@dataclass(frozen=True)
class Axis:
    """`ticks` labels chosen positions. On a `percent` axis the values are fractions.

    On a page, the ticks of a y axis lead to the sections of the groups in `links`.
    """

    label: str = ""
    scale: Literal["linear", "log", "percent"] = "linear"
    ticks: Mapping[float, str] | None = None
    limits: tuple[float | None, float | None] = (None, None)
    links: Mapping[float, str] = frozendict()


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    title: str = ""


@dataclass(frozen=True)
class Chart:
    """One panel or a grid of them, described only when the chart is drawn.

    A page of many groups leaves out their charts of `detail`.
    """

    name: str
    title: str
    panels: Callable[[], Sequence[Panel]]
    caption: str = ""
    group: str = ""
    detail: bool = False
    subject: str = ""  # the drug, species or test, for a chart that is seen without its report

    def __post_init__(self) -> None:
        if not isinstance(self.panels, Deferred):
            object.__setattr__(self, "panels", Deferred(self.panels))

    @property
    def full_title(self) -> str:
        about = "; ".join(filter(None, (self.subject, self.group)))
        return f"{self.title} ({about})" if about else self.title


@dataclass(frozen=True)
class Result:
    """The first table and the first chart are the ones that a single CSV or image holds."""

    title: str
    notes: tuple[Note, ...]
    tables: tuple[Table, ...]
    charts: tuple[Chart, ...] = ()
    methods: str = ""
    provenance: Mapping[str, Any] = frozendict()
    fits: Mapping[str, Deferred[Any]] = frozendict()  # by group; the key is "" without groups
    drug: str = ""  # the one that a column of results is named for
    conclusions: tuple[Conclusion, ...] = ()
