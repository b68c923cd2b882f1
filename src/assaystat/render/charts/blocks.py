"""A heat map that is too wide for its room, as blocks of its columns."""

import math
from dataclasses import replace

from assaystat.core.result import Tiles
from assaystat.render.charts.traces import TracedPanel

_NARROWEST_TILE = 18  # points; four small digits fit
_PER_CHARACTER = 4.2


def in_blocks(traced: TracedPanel, room: float) -> list[TracedPanel]:
    """Any other panel stays whole."""
    panel = traced.panel
    tiles = [mark for mark in panel.marks if isinstance(mark, Tiles)]
    first, last = panel.x.limits
    if not tiles or first is None or last is None:
        return [traced]
    longest = max([*map(len, mark.texts) for mark in tiles], default=0)
    fitting = max(1, room // max(_NARROWEST_TILE, _PER_CHARACTER * longest))
    blocks = math.ceil((last - first) / fitting)
    size = math.ceil((last - first) / blocks)
    starts = (first + size * block for block in range(blocks))
    return [
        TracedPanel(replace(panel, x=replace(panel.x, limits=(at, at + size)))) for at in starts
    ]
