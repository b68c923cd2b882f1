"""Multidrug resistance in words."""

from collections.abc import Iterator, Sequence

from assaystat.analyses.antibiogram.multidrug.read import CLINICAL_WORDS, IsolateSet, ProfileReading
from assaystat.analyses.antibiogram.multidrug.trends import ShareTrends
from assaystat.analyses.antibiogram.names import drug_name
from assaystat.core.result import Note
from assaystat.core.wording import counted, listed, listing, p_equals, percent
from assaystat.models.multidrug import MULTIDRUG, NEARLY_ALL, ResistanceProfiles
from assaystat.models.shares import FEWEST_ISOLATES
from assaystat.models.trend.parts import Part
from assaystat.models.trend.sample import TrendSample

METHODS = (
    "An isolate resists a class of antimicrobials if it resists any tested drug of it, and is "
    f"multidrug resistant if it resists {MULTIDRUG} or more classes. An undetermined result, or "
    "a class that is untested although most isolates of the period have it, makes a share a range. "
    "The trends of these shares are logistic in time, with scatter between periods, and count "
    "only the drugs that were tested throughout."
)


def share_names(isolates: IsolateSet) -> dict[str, str]:
    resistant, susceptible = isolates.words
    return {
        "multidrug": f"{resistant} to {MULTIDRUG} or more classes",
        "fully_susceptible": f"fully {susceptible}",
    }


def answers(shown: Sequence[ShareTrends], sets: int) -> Iterator[Note]:
    for trends in shown:
        own = trends.isolates
        sentences = _shares(own), _unselective(own), _pattern(own), _pair(own), _courses(trends)
        yield Note("answer", " ".join(filter(None, sentences)))
    if rest := sets - len(shown):
        yield Note(
            "answer", f"The table of multidrug resistance covers {rest:,} more species or groups."
        )


def remarks(reading: ProfileReading) -> Iterator[Note]:
    if any(each.words == CLINICAL_WORDS for each in reading.sets):
        text = "For multidrug resistance, an intermediate result is not resistance"
        yield Note("info", f"{text}, so a fully susceptible isolate may have one.")
    parts = [f"{counted(n, noun)} {why}" for (noun, why), n in reading.left_out.items() if n]
    parts += [
        f"{listing(sorted(map(drug_name, drugs)))} {why}"
        for why, drugs in reading.drugs_left_out.items()
        if drugs
    ]
    if parts:
        yield Note("info", f"Left out of multidrug resistance: {'; '.join(parts)}.")


def _range(profiles: ResistanceProfiles, share: str) -> str:
    ends = (percent(profiles.count @ rows / profiles.total) for rows in profiles.shares[share])
    return " to ".join(dict.fromkeys(ends))


def _shares(own: IsolateSet) -> str:
    profiles = own.profiles
    ranges = {name: _range(profiles, share) for share, name in share_names(own).items()}
    found = " and ".join(f"{ends} are {name}" for name, ends in ranges.items())
    text = (
        f"Of {counted(profiles.total, 'isolate')}{f' of {own.name}' * bool(own.name)}, {found}, "
        f"on {len(profiles.classes)} classes of drugs."
    )
    if any(" to " in ends for ends in ranges.values()):
        open_most = profiles.classes[(profiles.count @ profiles.open_classes).argmax()]
        text += f" A range allows for undetermined and missing results, most often of {open_most}."
    if profiles.total < FEWEST_ISOLATES:
        text += f" Shares of under {FEWEST_ISOLATES} isolates are unreliable."
    return text


def _unselective(own: IsolateSet) -> str:
    if not (drugs := own.resisted_by_all):
        return ""
    return (
        f"That leaves out {listed(drugs)}, to which {NEARLY_ALL:.0%} or more of the species are "
        f"not {own.words[1]}, perhaps by nature; otherwise the first share is "
        f"{_range(own.everything, 'multidrug')}."
    )


def _pattern(own: IsolateSet) -> str:
    if not (patterns := own.profiles.patterns):
        return ""
    classes, n, _ = patterns[0]
    text = f"The commonest pattern is {' + '.join(classes)}{' alone' * (len(classes) == 1)}"
    text += f" ({percent(n / own.profiles.total)})"
    multiple = next((each for each in patterns if len(each[0]) >= MULTIDRUG), patterns[0])
    if multiple is not patterns[0]:
        text += f", and of those with {MULTIDRUG} or more classes, {' + '.join(multiple[0])}"
        text += f" ({percent(multiple[1] / own.profiles.total)})"
    return f"{text}."


def _pair(own: IsolateSet) -> str:
    profiles, resistant = own.profiles, own.words[0]
    if not profiles.patterns:
        return ""
    if not (pair := profiles.closest_pair):
        return "No two drugs of different classes clearly go together."
    n, first, both = profiles.co_resistance
    drug, other = (profiles.drugs[at] for at in pair)
    rest = (first.T[pair] - both[pair]) / (n[pair] - first[pair])
    return (
        f"Of {counted(first[pair], 'isolate')} {resistant} to {drug}, "
        f"{percent(both[pair] / first[pair])} are also {resistant} to {other}, against "
        f"{percent(rest)} of the rest: the strongest link between classes."
    )


def _courses(trends: ShareTrends) -> str:
    if not trends.has_periods:
        return ""
    if not trends.fits:
        return (
            f"No trend is given, since fewer than {MULTIDRUG} classes were tested alike throughout."
        )
    same, names = trends.comparable, share_names(trends.isolates)
    labels = trends.fits["multidrug"][0].timeline.labels
    moves = (f"the share {names[share]} {_course(*fit)}" for share, fit in trends.fits.items())
    return (
        f"From {labels[0]} to {labels[-1]}, on the {len(same.drugs)} drugs of {len(same.classes)} "
        f"classes that were tested alike throughout, {', and '.join(moves)}."
    )


def _course(sample: TrendSample, part: Part) -> str:
    if not part.course:
        return f"stayed at {percent(sample.resistant(0).sum() / sample.total)}"
    if not part.moved:
        return f"shows no clear change ({p_equals(part.p_value)})"
    first, last = map(percent, part.ends)
    at = part.step_at
    step = "" if at is None else f" in one step, in {sample.timeline.labels[at]}"
    way = "rose" if part.estimate > 0 else "fell"
    return f"{way} from {first} to {last}{step} ({p_equals(part.p_value)})"
