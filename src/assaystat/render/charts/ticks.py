"""Ticks that fit the room they have. Lengths are in points."""

import itertools
import math
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from assaystat.core.result import Axis
from assaystat.core.wording import plain_number
from assaystat.render.characters import display_width, printable
from assaystat.render.charts.drawing import FONT_SIZE, LINE

LONGEST_LINE = 32  # characters
_MOST_LINES = 4
LEADING = 0.8 * LINE  # between the lines of one label
_NUMBER = re.compile(r"[<>≤≥= ]*-?\d[\d.,/-]*%?")


@dataclass(frozen=True)
class Ticks:
    labels: dict[float, str]
    upright: bool = False


def text_width(texts: Iterable[str]) -> float:
    """About the width of the widest text. An SVG's font is its viewer's choice."""
    return 0.64 * FONT_SIZE * max(map(display_width, "\n".join(texts).split("\n")))


def text_lines(texts: Iterable[str]) -> int:
    return 1 + max((text.count("\n") for text in texts), default=0)


def wrapped(text: str, longest: float) -> str:
    """In lines of about `longest` letters at most."""
    text, width = printable(text), max(int(longest), 4)
    if (taken := display_width(text)) <= width:
        return text
    width = max(width * len(text) // taken, 2)
    return "\n".join(textwrap.wrap(text, width, max_lines=_MOST_LINES, placeholder="…"))


def choose_ticks(
    axis: Axis,
    limits: tuple[float, float],
    room: float,
    *,
    across: bool,
    longest: int = LONGEST_LINE,
) -> Ticks:
    """Ticks for an axis `room` long. Crowded labels are thinned, turned upright, or both."""
    low, high = sorted(limits)
    slack = (high - low) * 1e-9 if axis.scale != "log" else 0
    offered = axis.ticks
    if offered is None:
        offered = _round_ticks(axis, low, high, max(3, round(room / (55 if across else 36))))
    labels = {
        at: wrapped(label, longest)
        for at, label in sorted(offered.items())
        if low - slack <= at <= high + slack
    }
    place = math.log if axis.scale == "log" else float
    scale = room / (place(high) - place(low))

    def apart(left: float, right: float, end_to_end: bool) -> bool:
        pair = [labels[left]], [labels[right]]
        if end_to_end:
            needed = sum(map(text_width, pair)) / 2 + 4
        else:
            needed = sum(map(text_lines, pair)) / 2 * LEADING + 0.05 * LINE
        return (place(right) - place(left)) * scale >= needed

    def thinned(end_to_end: bool) -> dict[float, str]:
        """Every tick, or every second or third and so on: the most that do not touch."""
        choices = (list(labels)[::step] for step in itertools.count(1))
        kept = next(
            ticks
            for ticks in choices
            if all(apart(*pair, end_to_end) for pair in itertools.pairwise(ticks))
        )
        return {at: labels[at] for at in kept}

    level = thinned(end_to_end=across)
    # A reader can fill in skipped years, and dilutions from five that are shown, but not names.
    linear = not axis.ticks or all(label == plain_number(at) for at, label in labels.items())
    guessable = linear or (len(level) >= 5 and all(map(_NUMBER.fullmatch, labels.values())))
    if across and len(level) < len(labels) and not guessable:
        return Ticks(thinned(end_to_end=False), upright=True)
    return Ticks(level)


def _round_ticks(axis: Axis, low: float, high: float, count: int) -> dict[float, str]:
    """Multiples of 1, 2 or 5 times a power of ten, with about `count` steps or fewer."""
    if axis.scale == "log" and high / low > 8:
        steps = (1, 2, 5) if high / low < 10 ** max(count / 2, 2) else (1,)
        powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
        values = [step * 10.0**power for power in powers for step in steps]
    else:
        least = (high - low) / count * (1 - 1e-9)
        power = 10.0 ** math.floor(math.log10(least))
        sizes = [step * power for step in (1, 2, 5, 10)]
        # A single tick would not show the scale.
        useful = [size for size in sizes if high // size + -low // size >= 1]
        size = next((size for size in useful if size >= least), useful[-1])
        # Values far from zero over a short span are years, which read best whole.
        size = max(size, 1) if low > 1000 and 2 <= high - low < 100 else size
        values = [size * at for at in range(math.floor(low / size), math.ceil(high / size) + 1)]
    factor, unit = (100, "%") if axis.scale == "percent" else (1, "")
    return {at: plain_number(float(f"{at * factor:.10g}")) + unit for at in values}
