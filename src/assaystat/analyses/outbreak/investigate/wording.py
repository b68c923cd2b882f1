"""What the foods say, in words, and the methods paragraph."""

import math

from assaystat.analyses.outbreak.investigate.exposures import Exposures, StratifiedExposure
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import counted, listed, listing, p_equals, percent
from assaystat.models.outbreak.attack_rates import Exposure, Ratio
from assaystat.models.outbreak.case_times import LONGER, OUTLIER_SDS
from assaystat.numerics.tails import LEVEL

METHODS = (
    "Each exposure was compared with illness among those who answered for it, by Fisher's exact "
    "test. Risk and odds ratios have 95% limits on the log scale; with an empty cell, they have "
    "Koopman's score limits and exact conditional limits. Stratified ratios are those of "
    "Mantel and Haenszel, tested with a continuity correction. Symptom shares are of the cases "
    f"who answered. Incubation times that were impossible, or more than {OUTLIER_SDS} robust "
    f"standard deviations from the median on the log scale and also over {LONGER} times or under "
    "a tenth of it, were left out of the mean. An onset with only a date was taken as an "
    "interval, under a lognormal distribution of incubation times."
)


def exposure_notes(exposures: Exposures) -> list[Note]:
    people = exposures.people
    cases, well = people.number(people.cases), people.number(people.ill == 0)
    size = (
        f"{counted(cases, 'case')} and {counted(well, 'control')} were compared."
        if exposures.case_control
        else f"{cases:,} of {cases + well:,} people were ill ({percent(cases / (cases + well))})."
    )
    foods = f"Columns taken as foods: {listing(people.foods, len(people.foods)) or 'none'}."
    if not (tested := exposures.tested):
        lacking = "people who stayed well" if not well else "food that some ate and others did not"
        text = f"No dish can be named: the list has no {lacking}. {size}"
        return [Note("answer", text), Note("answer", foods)]
    notes = [Note("answer", f"{_headline(exposures, tested)} {size}")]
    notes += [Note("answer", text) for text in _rivals(exposures)]
    first = tested[0]
    for each in exposures.requested:
        if each.exposure is first:
            text = f'Allowing for "{each.by}", "{first.name}" has {_adjusted(exposures, each)}.'
            notes.append(Note("answer", text))
    notes.append(Note("answer", foods))
    if exposures.suspects and not first.table[1]:
        text = (
            f'Nobody with "{first.name}" stayed well. If it is a symptom or a result of illness, '
            f"name it with {named('symptom')} or {named('ignore')}."
        )
        notes.append(Note("warning", text))
    if universal := [f'"{each.name}"' for each in exposures.ranked if each.nearly_universal]:
        text = f"Too few went without {listed(universal)} for a comparison to clear it."
        notes.append(Note("warning", text))
    return notes


def _headline(exposures: Exposures, tested: list[Exposure]) -> str:
    first = tested[0]
    if not first.harmful:
        return "No dish stands out: none was eaten more by the ill than by the well."
    a, b, c, d = first.table.astype(int).tolist()
    counts = (
        f"{a:,} of {a + c:,} cases had it, against {b:,} of {b + d:,} controls"
        if exposures.case_control
        else f"{a:,} of {a + b:,} who had it fell ill, against {c:,} of {c + d:,} who did not"
    )
    evidence = (
        f"{counts}; {_ratio(exposures.measure, exposures.ratio(first))}, {p_equals(first.p_value)}."
    )
    if not exposures.case_control:
        evidence += f" {percent(a / (a + c))} of the cases had it."
    if first.p_value * len(tested) < LEVEL:  # Bonferroni's correction
        return f'The likely dish is "{first.name}": {evidence}'
    if first.p_value < LEVEL:
        doubt = f"though among {len(tested)} foods that could be chance"
        return f'The leading dish is "{first.name}", {doubt}: {evidence}'
    return f'No dish stands out. The nearest is "{first.name}": {evidence}'


def _rivals(exposures: Exposures) -> list[str]:
    """Whether each further suspect was merely eaten along with the first."""
    verdicts: dict[str, list[StratifiedExposure]] = {}
    for rival, first in exposures.rivals:
        crude, left = (
            exposures.ratio(rival.exposure).estimate,
            exposures.ratio(rival.pooled).estimate,
        )
        linked = left > 1 and (
            rival.pooled.p_value < LEVEL or exposures.ratio(rival.pooled).lower > 1
        )
        if not linked and not first.pooled.p_value < LEVEL:
            verdict = "cannot be told apart, in these data, from that of"
        elif left < math.sqrt(crude) < math.inf:  # it lost over half of its log ratio
            verdict = "is mostly, but not wholly, explained by" if linked else "is explained by"
        else:
            verdict = f"{'still holds' if linked else 'is in doubt'} after allowing for"
        verdicts.setdefault(verdict, []).append(rival)
    return [_link(exposures, verdict, rivals) for verdict, rivals in verdicts.items()]


def _link(exposures: Exposures, verdict: str, rivals: list[StratifiedExposure]) -> str:
    names = [f'"{each.exposure.name}"' for each in rivals]
    ratios = [_adjusted(exposures, each) for each in rivals]
    if len(rivals) > 1:
        ratios = [f"for {name}, {ratio}" for name, ratio in zip(names, ratios, strict=True)]
    link = f"The link of {listed(names)} to illness"
    return f'{link} {verdict} "{rivals[0].by}": {"; ".join(ratios)}.'


def _adjusted(exposures: Exposures, adjusted: StratifiedExposure) -> str:
    return _ratio(f"Mantel-Haenszel {exposures.measure}", exposures.ratio(adjusted.pooled))


def _ratio(measure: str, ratio: Ratio) -> str:
    if math.isnan(ratio.estimate):
        return f"no estimable {measure}"
    if math.isinf(ratio.estimate):
        bound = "" if math.isnan(ratio.lower) else f" (at least {ratio.lower:.2f})"
        return f"{measure} infinite{bound}"
    limits = "" if math.isnan(ratio.lower) else f" ({ratio.lower:.2f} to {ratio.upper:.2f})"
    return f"{measure} {ratio.estimate:.2f}{limits}"
