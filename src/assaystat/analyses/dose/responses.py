"""Which way each test's response runs, and whether it is a count or a measurement."""

from dataclasses import replace

import numpy as np

from assaystat.analyses.dose.replicates import ReplicateRows
from assaystat.core.arrays import Flags, Floats
from assaystat.core.options import named
from assaystat.core.wording import plain_number
from assaystat.models.dose.rising import ceilings, rises
from assaystat.models.dose.series import Series
from assaystat.tables.columns.dose_layout import DoseLayout, DoseRequest
from assaystat.tables.columns.dose_roles import INHIBITION, LOWERED

# Inhibitions written as shares pass 1 only by noise; as percentages, the noise alone passes this.
_LARGEST_SHARE = 1.5
# A rise from within this many points of 0 to at most this many over 100 is a percent effect.
_NEAR_END = 10


def counted(found: ReplicateRows, used: Flags, written: str, request: DoseRequest) -> Flags:
    """The tests whose responses are counts: whole numbers, unless the user says otherwise."""
    if request.response_is_count is not None:
        return np.full(found.tests, request.response_is_count)
    value = found.value
    return (found.sums((value < 0) | (value % 1 > 0), used) == 0) & (not written)


def ceilings_of(
    found: ReplicateRows, used: Flags, layout: DoseLayout, written: str, request: DoseRequest
) -> Floats:
    """What each test's rising response is taken from, so that it falls. NaN for the others."""
    ceiling = np.full(found.tests, np.nan)
    if layout.outcome != "response" or request.direction == "falls":
        return ceiling
    in_percent = bool(written) or "%" in layout.value or "percent" in layout.value.lower()
    inhibition = INHIBITION.rank(layout.value) is not None
    if not (inhibition or request.direction or LOWERED.rank(layout.value) is None):
        return ceiling
    own = found.take(used & (found.dose >= 0))
    own = own.take(np.repeat(np.arange(len(own.count)), own.count))
    tests, place = np.unique(own.test, return_inverse=True)
    if not (own.dose > 0).any():
        return ceiling
    plain = Series.of(place, own.dose, own.value, own.total, "gaussian")
    # A test of controls alone has no highest dose to scale by, and is refused later.
    dosed = np.flatnonzero(plain.highest > 0)
    tests, plain = tests[dosed], replace(plain.take(dosed), weighted=False)
    start, top = plain.mean[:, 0] * plain.response_unit, ceilings(plain)
    rising = rises(plain) | (request.direction == "rises")
    if inhibition:
        shares = not in_percent and np.abs(own.value).max() <= _LARGEST_SHARE
        whole = 1 if shares else 100
        # "Effect" may also head what is left of the response, which starts high.
        top, rising = np.full(len(tests), float(whole)), rising | (start < whole / 2)
    elif in_percent:
        top[(np.abs(start) <= _NEAR_END) & (top <= 100 + _NEAR_END)] = 100
    ceiling[tests[rising]] = top[rising]
    return ceiling


def turned(name: str, ceiling: float, control: float) -> str:
    """Says what the effects of a rising response are. `control` is as it was measured."""
    effect = (
        "of the control's mean"
        if np.isclose(ceiling, 2 * control)
        else f"of the way from the control to {plain_number(ceiling)}"
    )
    return (
        f'"{name}" was taken to rise with harm, so an effect of 10% is a rise by 10% {effect}. '
        f"If only a fall is harm, give {named('direction', 'falls')}."
    )
