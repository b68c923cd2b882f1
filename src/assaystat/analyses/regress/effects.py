"""One effect of a regression in a sentence."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from assaystat.analyses.regress.terms import subject_of
from assaystat.core.wording import counted, number, with_limits
from assaystat.models.regression.study import RegressionStudy
from assaystat.numerics.inference import Intervals

_MOST_EFFECTS = 8


def strongest(clear: list[int], intervals: Intervals, say: Callable[[int], str]) -> Iterator[str]:
    p_values = np.fmax(intervals.p_value, 0).tolist()
    shown = sorted(clear, key=p_values.__getitem__)[:_MOST_EFFECTS]
    yield from map(say, sorted(shown))
    if len(clear) > len(shown):
        yield f"The table has {counted(len(clear) - len(shown), 'further clear effect')}."


def shift(study: RegressionStudy, at: int) -> str:
    (relations, intervals), scale = study.effects, study.scale
    subject, relation = subject_of(study.design, at), relations[at]
    values = _for_its_span(study, intervals, at)
    if scale.base:
        estimate, lower, upper = _ratios(scale.base, values)
        size = f"{estimate} times the {scale.kind}"
    else:
        estimate, lower, upper = with_limits(values, 3)
        size = f"{'+' * (values[0] > 0)}{estimate}{' mm' * scale.zones}"
    if relation != "=":
        return f"{subject}: {'more' if relation == '>' else 'less'} than {size}."
    return f"{subject}: {size} (95% interval {lower} to {upper})."


def odds_ratio(study: RegressionStudy, at: int) -> str:
    estimate, lower, upper = _ratios(math.e, _for_its_span(study, study.log_odds_ratios, at))
    return f"{estimate} times the odds (95% interval {lower} to {upper})"


def mean_and_spread(study: RegressionStudy, sample: str) -> str:
    intervals, scale, errors = study.effects[1], study.scale, study.settings.errors
    values = np.array([intervals.estimate[0], intervals.lower[0], intervals.upper[0]])
    mean, lower, upper = with_limits(scale.base**values if scale.base else values, 3)
    centre = "modal" if errors == "extreme" else "geometric mean" if scale.base else "mean"
    unit = "" if scale.kind == "value" else f" {scale.unit}"
    spread = "standard deviation" if errors == "normal" else "errors' scale"
    blend = " The results have two peaks, which these blend." * study.two_peaks
    return (
        f"The {centre} {scale.kind} is {mean}{unit} (95% interval {lower} to {upper}; {sample}). "
        f"The {spread} is {number(study.fit.scale, 3)}, in {scale.read_unit}.{blend}"
    )


def _for_its_span(study: RegressionStudy, intervals: Intervals, at: int) -> list[float]:
    span = float(study.design.spans[at])
    return [span * each.item(at) for each in (intervals.estimate, intervals.lower, intervals.upper)]


def _ratios(base: float, logs: list[float]) -> list[str]:
    """With enough digits to tell the first from 1."""
    digits = 3 + max(0, min(5, -1 - math.floor(math.log10(abs(logs[0]) or 1))))
    texts = with_limits((base ** min(log, 99) for log in logs), digits)
    return [
        "beyond the panel" if math.isinf(log) else text
        for log, text in zip(logs, texts, strict=True)
    ]
