"""What a trend amounts to, in one word and one size."""

import math
from dataclasses import dataclass

import numpy as np

from assaystat.models.trend.parts import Part
from assaystat.models.trend.scatter_prior import SHARE
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.tails import LEVEL

ROSE, FELL, UNCLEAR = "rose", "fell", "changed, but unclear how"
STEADY, UNTESTED = "no clear change", "cannot be told"
MIXED = "changed mix"  # in place of the direction, where the mix accounts for it


@dataclass(frozen=True)
class Movement:
    """Plain values, so that a screen can judge them once it has adjusted the p-value."""

    direction: str  # ROSE, FELL or UNCLEAR: the finding, if the change is believed
    size: float  # of the mean over the years, in dilutions or mm less
    parts: list[str]  # the names of those that moved, the one that gives the direction first

    def finding(self, p_value: float, level: float = LEVEL) -> str:
        if math.isnan(p_value):
            return UNTESTED
        return self.direction if p_value < level else STEADY


NO_MOVEMENT = Movement(UNCLEAR, math.nan, [])


def finding_of(study: TrendStudy) -> str:
    movement = movement_of(study) if study.p_value < LEVEL else NO_MOVEMENT
    return movement.finding(study.p_value)


def movement_of(study: TrendStudy) -> Movement:
    """The share gives the direction if it moved, and otherwise the part that moved most.

    The size then adds only the parts that went that way, so it never contradicts the direction.
    """
    sizes = contributions(study)
    moved = [
        part
        for part in study.parts.changes
        # A screen may believe a change that misses the usual level.
        if (part.moved or part.p_value == study.p_value)
        and part.name in sizes
        and not at_new_panel(study, part)
    ]
    splits = [part.name for part in study.parts.splits]
    if not moved:
        every = [size for name, size in sizes.items() if name not in splits]
        return Movement(UNCLEAR, sum(every) if every else math.nan, [])
    moved.sort(key=lambda part: (part.name != SHARE, part.name in splits, -abs(sizes[part.name])))
    lead = sizes[moved[0].name]
    main = [part.name for part in moved if part.name not in splits] or [moved[0].name]
    size = sum(sizes[name] for name in main if sizes[name] * lead > 0)
    return Movement(ROSE if lead > 0 else FELL, size, [part.name for part in moved])


def at_new_panel(study: TrendStudy, part: Part) -> bool:
    """Whether a side stepped just when the panel changed: a new panel may read differently."""
    stepped = part.kind != SHARE and part.step_at is not None and not study.scale.zones
    return stepped and part.step_at in study.likelihood.new_panels


def contributions(study: TrendStudy) -> dict[str, float]:
    """What each part adds to the change of the mean over the years, which no new panel can move."""
    likelihood, parts, position = study.likelihood, study.parts, study.categories.position
    shares = likelihood.pooled_shares
    resistant = position > likelihood.baseline
    sizes = {
        part.name: shares[side].sum() * part.estimate * part.span
        for part, side in (
            (parts.wild_type, position <= study.categories.baseline(parts.wild_type.cutoff)),
            (parts.tail, resistant),
        )
    }
    for part in parts.shares:
        if part.tilts and study.timeline.ordered:
            above, (first, last) = position > part.cutoff, part.ends
            among = shares * (position <= parts.ceiling(part))
            upper, lower = (position[s] @ among[s] / among[s].sum() for s in (above, ~above))
            sizes[part.name] = among.sum() * (last - first) * (upper - lower)
    return {name: float(size) for name, size in sizes.items() if np.isfinite(size)}
