"""The panels' limits in words."""

import numpy as np

from assaystat.core.scale import Scale
from assaystat.core.wording import percent
from assaystat.models.panels import Era, Limits
from assaystat.models.trend.study import TrendStudy


def limit_words(limits: Limits, beyond: str, scale: Scale) -> list[str]:
    """For each period, its limits; `beyond` is "less" or "more", for one that no result hit."""
    words = []
    for era in limits.eras:
        for shares in limits.shares[era.first : era.last + 1]:
            used = [
                (scale.label(value), share)
                for value, share in zip(limits.values, shares, strict=True)
                if share > 0
            ]
            if shares.sum() < 1 - 1e-9:
                used.append(
                    ("wider" if era.seen else _era_limit(era, beyond, scale), 1 - shares.sum())
                )
            mixed = ", ".join(f"{label} ({percent(share)})" for label, share in used)
            words.append(mixed if len(used) > 1 else used[0][0])
    return words


def panel_changes(study: TrendStudy) -> list[str]:
    if not study.scale.has_panels:
        return []
    if study.timeline.kind != "calendar":
        differ = any(len(end.eras) > 1 or end.mixed.any() for end in study.likelihood.limits)
        return ["The panels differ, and the analysis allows for it."] if differ else []
    ends = zip(study.likelihood.limits, ("lowest", "highest"), ("less", "more"), strict=True)
    changes = [
        f"the {end} dilution tested {_history(limits, beyond, study)}"
        for limits, end, beyond in ends
        if len(limits.eras) > 1
    ]
    mixed = np.logical_or(*(limits.mixed for limits in study.likelihood.limits))
    if np.any(mixed):
        changes.append(f"several were in use in {study.timeline.describe(np.flatnonzero(mixed))}")
    return (
        [f"The panels differ, and the analysis allows for it: {'; '.join(changes)}."]
        if changes
        else []
    )


def _history(limits: Limits, beyond: str, study: TrendStudy) -> str:
    """The main limit of each era: 'was 0.06 (2002 to 2007), then 0.016 (2008 to 2013)'."""
    if len(limits.eras) > 5:
        return f"changed {len(limits.eras) - 1} times"
    return "was " + ", then ".join(
        f"{_era_limit(era, beyond, study.scale)} "
        f"({study.timeline.describe(np.arange(era.first, era.last + 1))})"
        for era in limits.eras
    )


def _era_limit(era: Era, beyond: str, scale: Scale) -> str:
    return scale.label(era.limit) + ("" if era.seen else f" or {beyond}")
