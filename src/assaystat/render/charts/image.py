"""A drawing as PNG or PDF, painted by matplotlib."""

import warnings
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.collections import CircleCollection, LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.text import Text as Lettering
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform, Transform, TransformedBbox

from assaystat.render.charts.drawing import DASHES, Dots, Drawing, Item, Paths

_ALIGNMENTS: dict[str, Any] = {"start": "left", "middle": "center", "end": "right"}


def to_image(drawing: Drawing, kind: str) -> bytes:
    output = BytesIO()
    # The user's own matplotlib settings must not change a report.
    with style.context(["default", {"pdf.fonttype": 42}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        # Without a date, the same run gives the same bytes.
        metadata = {"CreationDate": None} if kind == "pdf" else None
        painted(drawing).savefig(output, format=kind, dpi=200, metadata=metadata)
    return output.getvalue()


def painted(*drawings: Drawing) -> Figure:
    """The drawings in one figure, each below the last."""
    top = sum(drawing.height for drawing in drawings)
    figure = Figure(figsize=(drawings[0].width / 72, top / 72))
    for drawing in drawings:
        place = Affine2D().translate(0, -top).scale(1 / 72, -1 / 72) + figure.dpi_scale_trans
        for item in drawing.items:
            artist = figure.add_artist(_artist(item, place))
            artist.set_zorder(1)
            if isinstance(item, Paths) and item.clip:
                corners = [[item.clip.left, item.clip.bottom], [item.clip.right, item.clip.top]]
                artist.set_clip_box(TransformedBbox(Bbox(corners), place))
        top -= drawing.height
    return figure


def _artist(item: Item, place: Transform) -> Artist:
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
        size=item.size,
        weight="bold" if item.bold else "normal",
        parse_math=False,  # in users' text, a dollar sign is not mathematics
        transform=place,
    )
