"""A chart with everything in its place. Lengths are in points, from the top left corner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from assaystat.core.arrays import Floats

FONT_SIZE = 8.5
LINE = 1.45 * FONT_SIZE
INK = "#1f2a33"
DASHES = (3.7, 1.6)  # in widths of the stroke

type Corners = Floats
"""Rows of (x, y)."""

type Outlines = Floats
"""A stack of lines or shapes that have equally many corners."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Paths(NamedTuple):
    """Strokes of a `width`, or else filled shapes."""

    paths: Outlines
    colour: str
    width: float = 0
    opacity: float = 1
    dashed: bool = False
    clip: Box | None = None


class Dots(NamedTuple):
    centres: Corners
    radii: Floats
    colour: str
    opacity: float


class Text(NamedTuple):
    """One line, with (x, y) at the `anchor` of its middle. If `upright`, it reads upwards."""

    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    upright: bool = False
    size: float = FONT_SIZE
    bold: bool = False
    colour: str = INK
    link: str = ""  # a group

    @property
    def baseline(self) -> tuple[float, float]:
        drop = 0.36 * self.size
        return (self.x + drop, self.y) if self.upright else (self.x, self.y + drop)


type Item = Paths | Dots | Text


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    items: Sequence[Item]
