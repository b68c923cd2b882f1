"""Whether a survival test is valid. Every control counts, also one that the curves leave out."""

import math
from collections.abc import Iterator

from assaystat.core.wording import percent
from assaystat.models.dose.study import DoseStudy

_ROUNDING = 1e-9


def validity(study: DoseStudy) -> dict[str, list[bool | str | None]]:
    """The columns `valid` and `criterion`, which are empty for a test without a control."""
    if not study.series.traits.quantal:
        return {}
    least, worst = study.settings.control_survival, study.series.worst_control.tolist()
    criterion = f"control survival at least {percent(least)}"
    return {
        "valid": [None if math.isnan(each) else each >= least - _ROUNDING for each in worst],
        "criterion": [None if math.isnan(each) else criterion for each in worst],
    }


def invalidity(study: DoseStudy, test: int) -> Iterator[str]:
    series, least = study.series, study.settings.control_survival
    if series.traits.quantal and (worst := series.worst_control[test]) < least - _ROUNDING:
        yield (
            f"The test is not valid. Control survival is {percent(worst)}, under the "
            f"{percent(least)} that a valid test needs."
            + " That is in one of its two controls, and each has to pass."
            * bool(worst < series.mean[test, 0] - _ROUNDING)
        )
