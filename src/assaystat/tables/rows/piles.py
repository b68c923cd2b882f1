"""Finds the piles that censored results leave behind when their signs are stripped.

The counts of a population fall away smoothly. Where they stop at a cliff instead, the results at
the edge stand for all those beyond it. Censoring them is true even if they were exact.

With counts n0, n1, n2 from the edge inwards, a bell curve expects

    n0 * (n0 / n1) * c,    c = n0 * n2 / n1^2 = exp(-1 / sd^2)

isolates one dilution beyond the edge. The edge is a cliff when too many of them are missing. A few
counts give a poor curve, so the periods that go beyond that dilution must show as many missing.
"""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers

# How many isolates have to be missing beyond an edge before it counts as a cliff: in general,
# and at a dilution where another period shows that a panel ended.
_MISSING = 7.0
_MISSING_AT_KNOWN_LIMIT = 2.0
# The share of a pile that may carry a sign, or lie beyond it, from a laboratory that differed.
_STRAYS = 0.05
# The least c: that of a bell curve with a standard deviation of 0.43 dilutions.
_NARROWEST_BELL = 0.005
# Some wild types fill one dilution and leave less than this share beside it.
_STEEP = 0.25
# The evidence is this many times harder to meet where the signs seem to be intact.
_DOUBT = 5.0
# A period, or a column, in which more than this share has a sign has kept its signs.
_SIGNED = 0.01
# Where fewer signs than this are expected, chance alone can leave none (exp(-3) is 5%).
_FEWEST_EXPECTED = 3
# Fewer isolates than this in one dilution may be a small resistant peak, or a clone.
_SMALLEST_PILE = 10


@dataclass(frozen=True)
class _Known:
    """For each dilution, what the periods that kept their signs show, and `_missing_beyond`."""

    limit: list[bool]
    steep: list[bool]
    missing: list[float]


def stripped_signs(
    low: Floats, high: Floats, count: Integers, within: Integers | None
) -> tuple[Flags, Flags]:
    """The rows in a pile at the bottom of their period's range, and those in one at the top."""
    if within is None and _ends_are_signed(low, high, count):
        return np.zeros(len(low), bool), np.zeros(len(low), bool)
    period = np.zeros(len(low), np.intp) if within is None else np.unique_inverse(within)[1]
    isolates = np.bincount(period, count * ~np.isnan(low))
    signs = np.bincount(period, count * np.isinf(high - low))
    # A period with signs has kept them, and a small one in a column with signs needs none.
    share = signs.sum() / max(isolates.sum(), 1)
    intact = (signs > _SIGNED * isolates) | (
        (share > _SIGNED) & (isolates * share < _FEWEST_EXPECTED)
    )
    bottom = _bottom_piles(low, high, count, period, intact)
    return bottom, _bottom_piles(-high, -low, count, period, intact) & ~bottom


def _ends_are_signed(low: Floats, high: Floats, count: Integers) -> bool:
    """Whether results with signs are all that there is at both ends, as in most tables."""
    inside = np.isfinite(high - low)
    lowest, highest = high[inside].min(initial=np.inf), low[inside].max(initial=-np.inf)
    return bool(count[high < lowest].any() and count[low > highest].any())


def _bottom_piles(
    low: Floats, high: Floats, count: Integers, period: Integers, intact: Flags
) -> Flags:
    bounded = np.isfinite(high)
    exact = bounded & np.isfinite(low)
    # Two values have no shape to fall away from.
    if not exact.any() or not ((high > np.nanmin(high)) & (high < np.nanmax(high))).any():
        return np.zeros_like(exact)
    place = np.where(bounded, high - high[bounded].min(), 0).astype(np.intp)
    # Two empty dilutions are added, so that every edge has two neighbours.
    periods, width = int(period.max()) + 1, int(place.max()) + 3
    cell = (2 * period + ~exact) * width + place
    table: Floats = np.bincount(cell, count * bounded, 2 * periods * width).astype(float)
    table = table.reshape(periods, 2, width)

    signed_cells = table[:, 1] > _STRAYS * table[:, 0]
    if signed_cells[:, 0].all():
        return np.zeros_like(exact)
    kept_signs = np.any(signed_cells, axis=1)
    plain, signed = table[kept_signs].sum(axis=0)
    beyond = np.cumsum(plain + signed) - plain
    known = _Known(
        (signed > 0).tolist(), (beyond < _STEEP * plain).tolist(), _missing_beyond(table)
    )
    found = [
        _pile(counts, signs, known, _DOUBT if doubted else 1)
        for (counts, signs), doubted in zip(table.tolist(), intact, strict=True)
    ]
    kept_signs |= intact
    if periods > 1:
        # Periods that are too small to show a pile each may show one together.
        counts, signs = table[~kept_signs].sum(axis=0).tolist()
        found.append(_pile(counts, signs, replace(known, limit=[False] * width), 1))
    # A pile in one period shows where a panel ended, for those that stop at the same dilution.
    edges = table.any(axis=1).argmax(axis=1).tolist()
    piles = [
        edge if pile < 0 and edge in found and not kept else pile
        for edge, pile, kept in zip(edges, found, kept_signs, strict=False)
    ]
    return exact & (place == np.array(piles)[period])


def _missing_beyond(table: Floats) -> list[float]:
    """How many results the periods that stop at each dilution lack, going by those that go on."""
    plain = table[:, 0]
    beyond = np.cumsum(plain + table[:, 1], axis=1) - plain
    reaching = beyond > _STRAYS * plain
    at, past = (plain * reaching).sum(axis=0), (beyond * reaching).sum(axis=0)
    stopping = plain.sum(axis=0) - at
    # Each count is moved by its Poisson error, towards expecting fewer.
    missing = (stopping - np.sqrt(stopping)) * past / (at + np.sqrt(at) + 1)
    return list(np.where(at > 0, missing, np.inf))


def _pile(counts: list[float], signs: list[float], known: _Known, doubt: float) -> int:
    """The place of a pile at or near the start of `counts`, or -1."""
    strays = 0.0
    for place, pile in enumerate(counts[:-2]):
        if signs[place] > _STRAYS * pile:
            break
        # Strays beyond a pile are few, and leave the cliff lopsided as no narrow bell is.
        at_edge = not strays or (strays <= _STRAYS * pile and 2 * strays + 10 < counts[place + 1])
        if pile and at_edge and _is_cliff(counts, place, strays, known, doubt):
            return place
        strays += pile
    return -1


def _is_cliff(counts: list[float], place: int, strays: float, known: _Known, doubt: float) -> bool:
    pile, inner, further, *rest = counts[place:]
    if known.steep[place] and pile == max(counts):
        return False
    if not known.limit[place] and (pile < _SMALLEST_PILE or pile == sum(counts)):
        return False
    # Each count is moved by its Poisson error, towards expecting fewer.
    pile, inner, further = pile - sqrt(pile), inner + sqrt(inner) + 1, further + any(rest)
    curvature = min(max(pile * further / inner**2, _NARROWEST_BELL), 1)
    needed = _MISSING_AT_KNOWN_LIMIT if known.limit[place] else _MISSING
    if not known.limit[place] and known.missing[place] <= _MISSING:
        return False
    return pile * (pile / inner) * curvature > doubt * needed + 10 * strays
