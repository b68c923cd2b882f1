"""A drawing as PNG or PDF, painted by matplotlib."""

import logging
import unicodedata
import warnings
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import rcParams, style
from matplotlib.artist import Artist
from matplotlib.collections import CircleCollection, LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.text import Text as Lettering
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform, Transform, TransformedBbox

from assaystat.core.wording import listed
from assaystat.render.charts.drawing import DASHES, LINE, Dots, Drawing, Item, Paths, Text
from assaystat.render.charts.fonts import fonts_for
from assaystat.render.charts.layout import MARGIN

_ALIGNMENTS: dict[str, Any] = {"start": "left", "middle": "center", "end": "right"}
_SCRIPTS = frozendict(CJK="Chinese or Japanese", HANGUL="Korean")  # Unicode's names, in plain words


def to_image(drawing: Drawing, kind: str) -> bytes:
    output = BytesIO()
    # The user's own matplotlib settings must not change a report.
    with style.context("default"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = painted(drawing)
        # Type 42 can be edited, but only holds TrueType, which an installed font may not be.
        borrowed = any(len(text.get_fontfamily()) > 1 for text in figure.findobj(Lettering))
        rcParams["pdf.fonttype"] = 3 if borrowed else 42
        # Without a date, the same run gives the same bytes.
        metadata = {"CreationDate": None} if kind == "pdf" else None
        figure.savefig(output, format=kind, dpi=200, metadata=metadata)
    return output.getvalue()


def painted(*drawings: Drawing) -> Figure:
    """The drawings in one figure, each below the last."""
    texts = [item.text for each in drawings for item in each.items if isinstance(item, Text)]
    families, missing = fonts_for("".join(texts))
    if missing:
        drawings += (_notice(missing, drawings[0].width),)
    top = sum(drawing.height for drawing in drawings)
    figure = Figure(figsize=(drawings[0].width / 72, top / 72))
    for drawing in drawings:
        place = Affine2D().translate(0, -top).scale(1 / 72, -1 / 72) + figure.dpi_scale_trans
        for item in drawing.items:
            artist = figure.add_artist(_artist(item, place, families))
            artist.set_zorder(1)
            if isinstance(item, Paths) and item.clip:
                corners = [[item.clip.left, item.clip.bottom], [item.clip.right, item.clip.top]]
                artist.set_clip_box(TransformedBbox(Bbox(corners), place))
        top -= drawing.height
    return figure


def _notice(missing: set[str], width: float) -> Drawing:
    """In the picture itself, since that may be all that its reader gets."""
    scripts = sorted({unicodedata.name(each, "unnamed").split()[0] for each in missing})
    kinds = listed(_SCRIPTS.get(script, script.title()) for script in scripts[:3])
    lines = (
        f"No installed font has some characters ({kinds}), so PNG and PDF charts show boxes.",
        "Install a font that has them, such as one of the Noto fonts, or save as SVG or HTML.",
    )
    _warn_once(" ".join(lines))
    items = [Text(MARGIN, LINE * (row + 0.5), line, "start") for row, line in enumerate(lines)]
    return Drawing(width, 2 * LINE + MARGIN, items)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("assaystat").warning("Warning: %s", message)


def _artist(item: Item, place: Transform, families: list[str]) -> Artist:
    if isinstance(item, Paths):
        shared: dict[str, Any] = {"color": item.colour, "alpha": item.opacity, "transform": place}
        if not item.width:
            return PolyCollection(list(item.paths), linewidth=0, **shared)
        dashes = (0, DASHES) if item.dashed else "solid"
        return LineCollection(list(item.paths), linewidth=item.width, linestyle=dashes, **shared)
    if isinstance(item, Dots):
        return CircleCollection(
            np.pi * item.radii**2,
            offsets=item.centres,
            offset_transform=place,
            transform=IdentityTransform(),
            color=item.colour,
            alpha=item.opacity,
            linewidth=0,
        )
    return Lettering(
        *item.baseline,
        item.text,
        color=item.colour,
        horizontalalignment=_ALIGNMENTS[item.anchor],
        rotation=90 * item.upright,
        rotation_mode="anchor",
        family=families,
        size=item.size,
        weight="bold" if item.bold else "normal",
        parse_math=False,  # in users' text, a dollar sign is not mathematics
        transform=place,
    )
