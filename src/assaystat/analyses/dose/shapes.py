"""What the answer says of the curves' fit, and of the curves that stood in for the usual ones."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from assaystat.core.arrays import Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listed, p_equals, share_cell
from assaystat.models.dose.methods import METHODS
from assaystat.models.dose.series import Series
from assaystat.models.dose.study import DoseStudy
from assaystat.numerics.tails import LEVEL

_SIGNS = {
    "plateau": "The effect levels off short of 100%",
    "hormesis": "Low concentrations {} the response (hormesis)",
    "tails": "The curve has another shape",
}


def source_of_shape(study: DoseStudy, test: int) -> str | None:
    """Where the average's figures come from, unless it is the usual curves alone."""
    if study.settings.models[0] != "average":
        return None
    rivals = study.rivals
    if rivals.none_fits[test]:
        return f"No curve fits {_lack(rivals.best_p[test])}, so the doses only bracket the effect."
    weights = {each.name: study.curve_weights[each.name][test] for each in rivals.tried}
    names = sorted(filter(weights.get, weights), key=weights.__getitem__, reverse=True)
    if not names:
        return None
    curves = listed(f"{METHODS[n].description} (weight {share_cell(weights[n])})" for n in names)
    usual = "the usual curves"
    source = f"the average of {usual} and of {curves}" if rivals.weights[0, test] else curves
    text = f"These come from {source}. {effects_are(study)}"
    if not (rivals.needed[test] and rivals.leader[test]):
        return text
    sign = _SIGNS[METHODS[names[0]].rival or ""].format(
        "raise" if study.series.sign > 0 else "lower"
    )
    return f"{sign}, and {usual} do not fit {_lack(rivals.usual_p[test])}. {text}"


def effects_are(study: DoseStudy) -> str:
    if study.settings.absolute:
        return "Effects are absolute levels of survival."
    return f"Effects are {'falls' if study.series.sign > 0 else 'rises'} from the control."


def rise_is_described(study: DoseStudy, test: int) -> bool:
    """Whether the figures come from a curve for hormesis, or from no curve at all."""
    name = study.settings.models[0]
    if name == "average" and study.rivals.none_fits[test]:
        return True
    leader = study.rivals.leader[test] if name == "average" else ""
    return METHODS[leader or name].rival == "hormesis"


def warnings_of_fit(study: DoseStudy, test: int) -> Iterator[str]:
    first = study.settings.models[0]
    if not study.has_curve[test]:
        return
    if first in study.curves and (p := study.lack_of_fit(first).p_value[test]) < LEVEL:
        yield (
            f"The {first} curve does not fit these results {_lack(p)}, so its figures "
            f"may be wrong. Without {named('model')}, other shapes are tried."
        )
    elif first == "average" and study.rivals.doubtful[test]:
        p = study.rivals.best_p[test]
        yield f"Even the best curve fits poorly {_lack(p)}. Look at the chart."


def check_floor(floor: float, models: Sequence[str], series: Series) -> None:
    option = named("floor")
    if series.traits.quantal:
        raise InputError(f"{option} is not for survival: name a {named('response')}.", "floor")
    if "nec" in models:
        raise InputError(f"The threshold model fits its own lower limit: drop {option}.", "floor")
    if floor < 0 and not series.traits.continuous:
        raise InputError(f"Counts cannot be negative, so neither can {option}.", "floor")
    if not (np.isfinite(floor) and (series.sign * (series.measured_mean[:, 0] - floor) > 0).all()):
        side = "below" if series.sign > 0 else "above"
        raise InputError(f"{option} has to be a number {side} the control's mean.", "floor")


def fit_rows(study: DoseStudy) -> tuple[Integers, dict[str, Any]]:
    """The test of each curve's fit, with the rivals where they were tried."""
    if not study.curves:  # limit tests
        return np.arange(0), {}
    everyone = np.arange(len(study.series))
    tried = [(name, everyone, study.lack_of_fit(name)) for name in study.curves]
    if study.averaged:
        others = (each for each in study.rivals.tried if each.name not in study.curves)
        tried += [(each.name, each.tests, each.lack_of_fit) for each in others]
    columns = {
        column: np.concatenate([getattr(found, column) for *_, found in tried])
        for column in ("deviance", "df", "p_value")
    }
    models = [name for name, tests, _ in tried for _ in tests]
    return np.concatenate([tests for _, tests, _ in tried]), {"model": models, **columns}


def _lack(p_value: float) -> str:
    return f"(lack of fit, {p_equals(p_value)})"
