"""The answer of an ECOFF analysis in plain words, and the methods paragraph."""

import math
from collections.abc import Iterator

from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import counted, listing, percent
from assaystat.models.ecoff.study import EcoffStudy

_STATUS = {
    "ECOFF": "enough to support an ECOFF",
    "tentative": "enough for a tentative ECOFF; five would support a full one",
    "local": "so this is a local cut-off; a tentative ECOFF needs three",
}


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
        yield Note("answer", _precision(study))
        yield Note("answer", _standing(study))
        if study.wild_type_share < 0.25:
            yield Note(
                "warning",
                "The wild type is a small minority here. Check on the histogram that its peak is "
                "not a few misidentified isolates.",
            )
    if study.aberrant_labs:
        yield Note(
            "warning",
            f"Left out, as their peaks lie far from the others: {listing(study.aberrant_labs)}.",
        )
    for at, count in study.point_masses.items():
        if count:
            share = f"{counted(count, 'isolate')}, {percent(count / study.n)}"
            yield Note("info", f"Set aside at {scale.cutoff(at):g} {scale.unit}: {share}.")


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
    verdict = _STATUS[study.status or "local"]
    return f"{usable} of the {len(study.labs)} laboratories gave a usable distribution, {verdict}."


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
