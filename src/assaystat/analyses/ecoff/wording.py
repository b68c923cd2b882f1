"""The answer of an ECOFF analysis in plain words, and the methods paragraph."""

import math
from collections.abc import Iterator

from assaystat.core.options import named
from assaystat.core.result import Conclusion, Note
from assaystat.core.scale import Scale
from assaystat.core.wording import counted, listing, percent
from assaystat.models.ecoff.doubts import doubts_of
from assaystat.models.ecoff.estimator import FEWEST_WILD_TYPE
from assaystat.models.ecoff.labs import FEWEST_POOLED, TENTATIVE_LABS, LabFault
from assaystat.models.ecoff.study import EcoffStudy

_SMALL_MINORITY = 0.25  # so small a first peak may be another species among resistant isolates


def notes(study: EcoffStudy) -> Iterator[Note]:
    cutoff, scale = study.cutoff, study.scale
    if cutoff.reason:
        yield Note("answer", f"No cut-off can be given: {cutoff.reason}.")
    else:
        side = "or more" if scale.zones else "or less"
        yield Note(
            "answer",
            f"The wild type ends at {scale.cutoff(cutoff.point):g} {scale.unit}: "
            f"{percent(study.wild_type_share)} of the {counted(study.n, 'isolate')} "
            f"have that {side}.",
        )
        yield from (Note("answer", text) for text in _doubts(study))
        yield Note("answer", _precision(study))
        yield Note("answer", _standing(study))
        if study.wild_type_share < _SMALL_MINORITY:
            yield Note(
                "warning",
                "The wild type is a small minority here. Check on the histogram that its peak is "
                "not a few misidentified isolates.",
            )
    yield from _faults(study)
    for at, count in study.point_masses.items():
        if count:
            share = f"{counted(count, 'isolate')}, {percent(count / study.n)}"
            yield Note("info", f"Set aside at {scale.cutoff(at):g} {scale.unit}: {share}.")


def conclusion(study: EcoffStudy) -> Conclusion:
    if study.cutoff.reason:
        return Conclusion(math.inf, "No cut-off can be given")
    end = study.scale.cutoff(study.cutoff.point)
    return Conclusion(end, f"The wild type ends at {end:g} {study.scale.unit}")


def _doubts(study: EcoffStudy) -> Iterator[str]:
    doubts, scale = doubts_of(study), study.scale

    def at(bin_: float) -> str:
        return f"{scale.label(bin_)} {scale.unit}"

    if doubts.span:
        reasons = [f"the {name} method gives {at(end)}" for name, end in doubts.dissent.items()]
        if reasons:
            reasons[0] = f"the methods differ: {reasons[0]}"
        if gap := doubts.inner_gap:
            reasons.insert(0, f"a second peak, at {at(gap.right)}, lies inside this wild type")
        lower, upper = scale.ascending(*doubts.span)
        yield (
            f"It could end anywhere from {scale.label(lower)} to {at(upper)}, because "
            f"{', and '.join(reasons)}. Check the histogram."
        )
    if doubts.one_peak:
        yield (
            "There is only one peak, and one peak alone cannot show that it is the wild type: "
            "isolates that were all resistant would look the same."
        )


def _precision(study: EcoffStudy) -> str:
    cutoff, scale = study.cutoff, study.scale
    text = f"Unrounded it is {scale.words(cutoff.point)} {scale.unit}"
    if math.isnan(cutoff.lower) and math.isnan(cutoff.upper):
        return text + "."
    lower, upper = scale.ascending(cutoff.lower, cutoff.upper)
    return f"{text} (95% interval {scale.words(lower)} to {scale.words(upper)})."


def _standing(study: EcoffStudy) -> str:
    if not study.labs:
        lab = named("lab")
        return f"It is a local cut-off unless the results come from several laboratories ({lab})."
    usable = len(study.lab_points(study.settings.method))
    if not study.by_lab:
        return (
            f"It is only a local cut-off, from the pooled results: {len(study.accepted) or 'none'} "
            f"of the {len(study.labs)} laboratories gave a usable distribution."
        )
    if study.status == "ECOFF":
        verdict = "enough to support an ECOFF"
    elif study.status == "tentative":
        verdict = "enough for a tentative ECOFF; five would support a full one"
    elif usable < TENTATIVE_LABS:
        verdict = "so this is a local cut-off; a tentative ECOFF needs three"
    else:
        verdict = (
            f"but their {study.accepted_wild_type} wild-type isolates are too few for an ECOFF, "
            f"which needs {FEWEST_POOLED}. This is a local cut-off"
        )
    return f"{usable} of the {len(study.labs)} laboratories gave a usable distribution, {verdict}."


def fault_words(fault: LabFault, scale: Scale) -> str:
    apart = "3 mm from the middle one" if scale.zones else "one dilution from the commonest"
    return {
        "few": f"the wild type has fewer than {FEWEST_WILD_TYPE} isolates",
        "truncated": "the wild type is cut off by the end of the tested range",
        "mode": f"the wild type's mode is more than {apart}",
    }[fault]


def _faults(study: EcoffStudy) -> Iterator[Note]:
    faults = {name: review.fault for name, review in study.reviews.items() if review.fault}
    for fault in dict.fromkeys(faults.values()):
        names = [name for name in faults if faults[name] == fault]
        words = fault_words(fault, study.scale)
        if len(names) == len(study.labs):
            yield Note("answer", f"In every laboratory, {words}.")
        elif names[0] in study.left_out:
            yield Note("warning", f"Left out, as {words}: {listing(names)}.")
        else:
            yield Note("warning", f"Not usable for an ECOFF, as {words}: {listing(names)}.")


def methods(study: EcoffStudy) -> str:
    settings = study.settings
    text = {
        "auto": "A normal curve was fitted robustly to the core of the first peak. Each possible "
        "cut-off was scored on its distance from that core and on how the counts fall away, with "
        "weights calibrated on EUCAST's ECOFFs, and the median was taken.",
        "iterative": "A normal distribution was fitted to the cumulative counts by the iterative "
        f"method of Turnidge and colleagues (2006), and its {1 - settings.tail:.4g} quantile "
        "taken.",
        "t-mixture": "A mixture of t distributions was fitted to the binned results by penalised "
        "maximum likelihood. The most susceptible components, up to a weight of at least "
        f"{settings.wild_type_weight:g}, were taken as the wild type, and the cut-off leaves out "
        f"{settings.tail:g} of it.",
    }[settings.method]
    if len(study.lab_points(settings.method)) > 1:
        return f"{text} The laboratories' cut-offs were averaged, with a t interval across them."
    interval = f" The interval is from {settings.draws} bootstrap resamples of the isolates."
    return text + (interval if settings.draws else "")
