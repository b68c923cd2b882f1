"""The curves and designs of a threshold study: the publication's, the user's, or a pilot's."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from assaystat.analyses.dose import dose
from assaystat.core.errors import InputError
from assaystat.core.options import Data, named, renamed
from assaystat.models.dose.simulation import TrueCurve, TrueShape, residual_sd

PUBLISHED_THRESHOLD, PUBLISHED_SLOPES, PUBLISHED_CONTROLS = 0.2, (3, 5, 10), (0.95, 0.9, 0.85)
_PILOT_OPTIONS = (
    "dose",
    "total",
    "alive",
    "affected",
    "response",
    "cells",
    "endpoint",
    "where",
    "sheet",
    "encoding",
)


@dataclass(frozen=True)
class Truths:
    """What a study takes to be true. The published designs are scaled to reach `highest`.

    The `dispersion` is that of vessels with this many `organisms`.
    """

    curves: list[TrueCurve]
    endpoint: str
    sd: float
    dispersion: float
    organisms: float
    highest: float = 1.0
    provenance: dict[str, Any] = field(default_factory=dict)


def given_truths(
    shapes: Sequence[TrueShape],
    slopes: Sequence[float],
    controls: Sequence[float],
    threshold: float | None,
    ec50: float | None,
    apparent_ec5: bool,
) -> list[TrueCurve]:
    """As published, a smooth curve without its own EC50 takes that of the threshold curve."""
    if not shapes:
        given: dict[TrueShape, float | None] = {"nec": threshold, "log-logistic": ec50}
        shapes = [shape for shape in given if given[shape]] or list(given)
    if "nec" in shapes and ec50 and not threshold:
        raise InputError(f"A threshold curve needs {named('threshold')}.", "threshold")
    start = threshold or PUBLISHED_THRESHOLD
    apparent = None if apparent_ec5 or (ec50 and not threshold) else start
    curves = []
    for shape, slope, control in product(dict.fromkeys(shapes), slopes, controls):
        location = start if shape == "nec" else ec50 or start + math.log(2) / slope
        curves.append(TrueCurve(shape, slope, location, control, apparent))
    return curves


def fit_pilot(data: Data, options: Iterable[str], shapes: Sequence[TrueShape]) -> Truths:
    """The named curves, or else the one that fits the pilot better."""
    given: dict[str, Any] = dict(each.partition("=")[::2] for each in options)
    if not given.keys() <= {*_PILOT_OPTIONS}:
        takes = f"takes NAME=VALUE for {', '.join(_PILOT_OPTIONS)}"
        raise InputError(f"{named('pilot_option')} {takes}.", "pilot_option")
    models: list[TrueShape] = list(shapes) or ["log-logistic", "nec"]
    with renamed(dict.fromkeys(_PILOT_OPTIONS, "pilot_option"), as_pairs=True):
        report = dose(data, model=models, **given).as_polars()
    if len(report["summary"]) > 1:
        time, endpoint = (
            named("pilot_option", way) for way in ("where=time=96", "response=weight")
        )
        raise InputError(
            f"The pilot holds several times or endpoints. Choose one, as in {time} or {endpoint}.",
            "pilot_option",
        )
    fits = (row for row in report["models"].rows(named=True) if row["model"] in models)
    best = max(fits, key=lambda row: row["weight"] or 0)
    curves = []
    for shape in shapes or [best["model"]]:
        terms = dict(report["coefficients"].filter(model=shape).select("term", "estimate").rows())
        nec = report["estimates"].filter(model=shape, quantity="NEC", relation="=")["estimate"]
        location = nec.first() if shape == "nec" else terms.get("ec50", terms.get("scale"))
        if terms["slope"] is None or not location:
            raise InputError(
                f"The pilot does not determine a {shape} curve: it needs two concentrations with "
                f"a partial effect. Give the curve with {named('slope')} and {named('ec50')} or "
                f"{named('threshold')}.",
                "pilot",
            )
        floor = terms.get("floor") or 0
        curves.append(TrueCurve(shape, terms["slope"], location, terms["control"], floor=floor))
    summary = report["summary"].row(0, named=True)
    sd = residual_sd(best["loglik"], summary["n"])
    source = {key: report.provenance[key] for key in ("input", "sha256")}
    doses = report["doses"]
    # A small pilot may scatter less than chance allows by luck, which no plan should count on.
    dispersion = max(summary.get("dispersion") or 1, 1)
    organisms = summary["n"] / sum(doses["replicates"])
    return Truths(curves, summary["endpoint"], sd, dispersion, organisms, doses["dose"][-1], source)
