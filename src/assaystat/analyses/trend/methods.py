"""The methods paragraph of a trend analysis."""

from collections.abc import Sequence

from assaystat.core.wording import listed
from assaystat.models.trend.study import TrendStudy

_WITH_SCATTER = (
    "Each of these parts was regressed on time, as a line or as one step, with a normal effect for "
    "each period. Its standard deviation was integrated over a prior set on surveillance data, and "
    "up to two periods could be outliers. The parts' p-values are posterior tail areas. They and "
    "the parts' intervals are simultaneous, by weighted Bonferroni, and the smallest p-value is "
    "the overall test. The candidate models were fitted to a likelihood in which each period was "
    "weighted down to allow for the same scatter. "
)
_INDEPENDENT = (
    "Any change was tested by one score test of all the slopes that the candidate models use, "
    "which does not depend on the model chosen. "
)


def _of_calls(study: TrendStudy) -> str:
    text = "The log odds of being called resistant were regressed on time"
    if not study.scatters:
        return f"{text}, and any change was tested by a score test. "
    return (
        f"{text}, as a line or as one step, with a normal effect for each period. Its standard "
        "deviation was integrated over a prior set on surveillance data, and up to two periods "
        "could be outliers. The p-value is a posterior tail area. "
    )


def _of_results(study: TrendStudy) -> str:
    text = (
        "Results were analysed with the baseline-category logit of Aerts and colleagues (2022, "
        f"PLOS ONE 17: e0277866), with the cut-off of {study.scale.label(study.cutoff)} "
        f"{study.scale.unit} as the baseline. "
        "A censored result contributed the summed probability of the dilutions that it covers. "
        "The resistant share was described by its log odds, and shifts within the wild type and "
        "the resistant tail by an adjacent-category logit on each side alone. "
    )
    text += _WITH_SCATTER if study.scatters else _INDEPENDENT
    if len(study.candidates) > 1:
        among = ", by default among those that agree with the parts" * study.scatters
        text += f"The model was chosen by {study.criterion.upper()}{among}. "
    return text


def methods(study: TrendStudy, adjust: Sequence[str], cluster: str | None) -> str:
    text = _of_calls(study) if study.scale.calls else _of_results(study)
    if adjust:
        text += f"Each category's intercept was allowed to vary with {listed(adjust)}. "
    if cluster:
        text += f"Standard errors allow for clustering by {cluster} through the one-step jackknife "
        text += "with t limits"
        text += ". " if study.scatters else ", and score tests through Rao and Scott's correction. "
    return text + "Intervals are 95% and p-values two-sided."
