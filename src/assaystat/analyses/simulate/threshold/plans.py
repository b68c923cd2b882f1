"""The curves and designs of a threshold study: the publication's, the user's, or a pilot's."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from assaystat.analyses.dose import dose
from assaystat.analyses.simulate.threshold.cells import Design, Shape, Truth
from assaystat.core.errors import InputError
from assaystat.core.options import Data
from assaystat.models.dose.series import MOST_DOSES
from assaystat.tables.spelling import parse_number

PUBLISHED_THRESHOLD = 0.2
PUBLISHED_DESIGNS = {
    "categorical": np.repeat([0, 0.0625, 0.125, 0.25, 0.5, 1], 3),
    "continuous": np.append(np.zeros(3), 2 ** (np.arange(-14, 1) / 3)),
}
_MOST_VESSELS = 2_000
_PILOT_OPTIONS = ("dose", "total", "alive", "affected", "response", "cells", "where", "sheet")


def parse_design(text: str, vessels: int, organisms: int, highest: float) -> Design:
    """A published design's name, or doses with optional sizes: `0, 1, 2, 4, 8 : 4 x 5`."""
    if text in PUBLISHED_DESIGNS:
        return Design(text, tuple((PUBLISHED_DESIGNS[text] * highest).tolist()), organisms)
    match = re.fullmatch(r"([^:]+)(?::\s*(\d+)\s*(?:x\s*(\d+))?\s*)?", text)
    doses = [parse_number(word) for word in re.findall(r"[^\s,;]+", match[1])] if match else []
    known = sorted(each for each in doses if each is not None and 0 <= each < math.inf)
    if not match or len(known) < len(doses) or len({*known} - {0}) < 3:
        raise InputError(
            "--design takes categorical, continuous, or at least three concentrations, as "
            f'in "0,1,2,4,8" or with sizes "0,1,2,4,8:4x5"; not "{text}".',
            "design",
        )
    vessels, organisms = int(match[2] or vessels), int(match[3] or organisms)
    known = known if known[0] == 0 else [0, *known]
    if not (
        0 < vessels * len(known) <= _MOST_VESSELS
        and 0 < organisms < 1e9
        and len(known) <= MOST_DOSES
    ):
        raise InputError(
            f"A design may have {MOST_DOSES} doses and {_MOST_VESSELS:,} vessels, none empty.",
            "design",
        )
    return Design(text, tuple(np.repeat(known, vessels).tolist()), organisms)


def given_truths(
    shapes: Sequence[Shape],
    slopes: Sequence[float],
    controls: Sequence[float],
    threshold: float | None,
    ec50: float | None,
    apparent_ec5: bool,
) -> list[Truth]:
    """As published, a smooth curve without its own EC50 takes that of the threshold curve."""
    if not shapes:
        given: dict[Shape, float | None] = {"nec": threshold, "log-logistic": ec50}
        shapes = [shape for shape in given if given[shape]] or list(given)
    if "nec" in shapes and ec50 and not threshold:
        raise InputError("A threshold curve needs --threshold.", "threshold")
    start = threshold or PUBLISHED_THRESHOLD
    apparent = None if apparent_ec5 or (ec50 and not threshold) else start
    return [
        Truth(
            shape,
            slope,
            start if shape == "nec" else ec50 or start + math.log(2) / slope,
            control,
            apparent,
        )
        for shape, slope, control in product(dict.fromkeys(shapes), slopes, controls)
    ]


@dataclass(frozen=True)
class Pilot:
    truths: list[Truth]
    endpoint: str
    sd: float
    highest: float
    provenance: dict[str, Any]


def fit_pilot(data: Data, options: Sequence[str], shapes: Sequence[Shape]) -> Pilot:
    """The named curves, or else the one that fits the pilot better."""
    named: dict[str, Any] = {
        name: value for name, _, value in (each.partition("=") for each in options)
    }
    if not named.keys() <= {*_PILOT_OPTIONS}:
        raise InputError(
            f"--pilot-option takes NAME=VALUE for {', '.join(_PILOT_OPTIONS)}.", "pilot_option"
        )
    result = dose(data, model=list(shapes) or ["log-logistic", "nec"], **named)
    tables = {table.name: table.frame for table in result.tables}
    best = tables["models"].sort("weight").row(-1, named=True)
    truths = []
    for shape in shapes or [best["model"]]:
        values = dict(tables["coefficients"].filter(model=shape).select("term", "estimate").rows())
        threshold = tables["estimates"].filter(model=shape, quantity="NEC", relation="=")[
            "estimate"
        ]
        location = (next(iter(threshold), None) if shape == "nec" else values["ec50"]) or None
        if values["slope"] is None or location is None:
            raise InputError(
                f"The pilot does not determine a {shape} curve: it needs two concentrations "
                "with a partial "
                "effect. Give the curve with --slope and --ec50 or --threshold.",
                "pilot",
            )
        truths.append(
            Truth(
                shape, values["slope"], location, values["control"], None, values.get("floor") or 0
            )
        )
    summary = tables["summary"].row(0, named=True)
    # For a normal response, the maximised log-likelihood is a function of the variance alone.
    sd = math.exp(-best["loglik"] / summary["n"] - 0.5) / math.sqrt(2 * math.pi)
    sd *= math.sqrt(summary["n"] / max(summary["n"] - 4, 1))
    source = {key: result.provenance[key] for key in ("input", "sha256")}
    return Pilot(truths, summary["endpoint"], sd, tables["doses"]["dose"][-1], source)
