"""A drawing as SVG. Written here, since matplotlib takes over ten times as long for a report."""

from collections.abc import Mapping
from hashlib import sha256
from html import escape

import numpy as np

from assaystat.render.charts.drawing import DASHES, Box, Dots, Drawing, Paths, Text


def to_svg(drawing: Drawing, name: str, anchors: Mapping[str, str] = frozendict()) -> str:
    """`name` keeps apart the identifiers of charts on a page, and `anchors` are its groups'."""
    boxes = (item.clip for item in drawing.items if isinstance(item, Paths) and item.clip)
    prefix = sha256(ascii(name).encode()).hexdigest()[:12]
    clips = {box: f"c{prefix}-{index}" for index, box in enumerate(dict.fromkeys(boxes))}
    width, height = f"{drawing.width:.0f}", f"{drawing.height:.0f}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" stroke-linejoin="round">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        *(f'<clipPath id="{clip}">{_rectangle(box)}</clipPath>' for box, clip in clips.items()),
    ]
    for item in drawing.items:
        if isinstance(item, Paths):
            parts.append(_paths(item, clips))
        elif isinstance(item, Dots):
            parts.append(_dots(item))
        elif item.link in anchors:
            parts.append(f'<a href="#{anchors[item.link]}">{_text(item)}</a>')
        else:
            parts.append(_text(item))
    return "\n".join([*parts, "</svg>"])


def _rectangle(box: Box) -> str:
    left, top, right, bottom = (f"{edge:.1f}" for edge in box)
    return f'<path d="M{left} {top}H{right}V{bottom}H{left}z"/>'


def _paths(item: Paths, clips: dict[Box, str]) -> str:
    count, corners, _ = item.paths.shape
    outline = ("M" + "%.1f %.1f " * corners) * count % tuple(item.paths.ravel().tolist())
    style = f'fill="{item.colour}"'
    if item.width:
        style = f'fill="none" stroke="{item.colour}" stroke-width="{item.width}"'
    if item.dashed:
        style += f' stroke-dasharray="{DASHES[0] * item.width:.1f} {DASHES[1] * item.width:.1f}"'
    if item.opacity < 1:
        style += f' opacity="{item.opacity}"'
    if item.clip:
        style += f' clip-path="url(#{clips[item.clip]})"'
    return f'<path d="{outline}" {style}/>'


def _dots(item: Dots) -> str:
    numbers = np.column_stack([item.centres, item.radii]).ravel().tolist()
    circles = '<circle cx="%.1f" cy="%.1f" r="%.2f"/>' * len(item.radii) % tuple(numbers)
    return f'<g fill="{item.colour}" fill-opacity="{item.opacity}">{circles}</g>'


def _text(item: Text) -> str:
    x, y = (f"{value:.1f}" for value in item.baseline)
    style = f'font-size="{item.size}" fill="{item.colour}" text-anchor="{item.anchor}"'
    if item.bold:
        style += ' font-weight="bold"'
    if item.upright:
        style += f' transform="rotate(-90 {x} {y})"'
    return f'<text x="{x}" y="{y}" {style}>{escape(item.text, quote=False)}</text>'
