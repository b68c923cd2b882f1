"""What the answer and the methods paragraph say of the NOEC and the LOEC."""

import math
from collections.abc import Iterator, Sequence

from assaystat.core.wording import listed, percent
from assaystat.models.dose.noec.groups import Adjustment
from assaystat.models.dose.noec.procedure import NOEC_TESTS, Noec, Reason

_NOTABLE = 0.05  # the gap between the EC5 and the EC10, which a reader would notice
_ROUNDING = 0.01  # two shares this close may be written alike

_REASONS: dict[Reason, str] = {
    "requested": "as asked",
    "one concentration": "as there is one concentration",
    "no replicates": "as there are no replicate groups that differ",
    "falling survival": "as no higher concentration has clearly better survival",
    "not monotone": "as survival rises somewhere, which rules out a test for trend",
    "normal": "as the replicates are normal with equal variances",
    "monotone": "as the means lie in order and the replicates are normal",
    "not normal": "chosen because the replicates are not normal",
    "unequal variances": "as the variances differ",
    "only means": "as only means and their scatter are given",
}
_ADJUSTMENTS: dict[Adjustment, str] = {
    "each alone": "makes no adjustment for the number of concentrations",
    "step-down": "steps down from the highest concentration",
    "many doses": "is adjusted for the number of concentrations by Dunnett's method",
    "smoothed means": "pools means that are out of order",
    "own variances": "takes each group's own variance",
    "rao-scott": "allows for variation between replicates (Rao-Scott)",
    "half": "counts a fall of 50% or more as an effect, though it was not significant",
    "angles": "compares arcsine square roots of survival",
}


def noec_sentences(found: Noec, figures: Sequence[str], fitted: float) -> Iterator[str]:
    """`figures` are the NOEC and the LOEC in words, and `fitted` the effect by the ECx, or NaN."""
    test = NOEC_TESTS[found.test].description
    yield f"{listed(figures)}, by {test}, {_REASONS[found.reason]}. {_adjusted(found)}"
    first = "the lowest concentration" if len(found.doses) > 1 else "this concentration"
    where = "the NOEC" if found.noec else first
    effect = max(found.effect_at_noec if found.noec else found.effect[0], 0)
    seen = f"The effect observed at {where} was {percent(effect)}"
    if effect == 0:
        seen = f"No harmful effect was observed at {where}"
    if abs(fitted - effect) >= _NOTABLE:
        seen += f", but the reported curve puts it at about {percent(fitted)}"
    if found.noec and found.detectable - effect < _ROUNDING:
        yield f"{seen}; only a larger one would have been significant."
    elif found.detectable <= 1:
        yield f"{seen}; the smallest that the test could have found is {percent(found.detectable)}."
    else:
        yield f"{seen}; the test is too small or noisy to have found even an effect of 100% there."


def _adjusted(found: Noec) -> str:
    made = [_ADJUSTMENTS[each] for each in found.adjustments]
    return f"The test {listed(['is one-sided at 5%', *made])}."


def noec_columns(noecs: Sequence[Noec | None]) -> dict[str, list[float]]:
    """For the summary. The effects are shares of the control."""
    fields = {
        "effect_at_noec": "effect_at_noec",
        "smallest_detectable_effect": "detectable",
        "minimum_significant_difference": "msd",
    }
    return {
        column: [getattr(found, field) if found else math.nan for found in noecs]
        for column, field in fields.items()
    }
