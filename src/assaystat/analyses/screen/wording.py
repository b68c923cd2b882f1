"""The first page of a screen, and its methods paragraph."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from assaystat.analyses.screen.drug import MM_PER_DILUTION
from assaystat.analyses.screen.ranking import Entry, in_context
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.scale import CALL_SCALE
from assaystat.core.wording import counted, listing
from assaystat.models.trend.finding import FELL, MIXED, ROSE, STEADY, UNCLEAR, UNTESTED
from assaystat.tables.surveillance.problems import Problem

_MOST_DESCRIBED = 10
_MOST_NAMED = 30


def only_calls(entries: Sequence[Entry]) -> bool:
    return all(entry.key[2] == CALL_SCALE.name for entry in entries)


def notes(entries: Sequence[Entry], rate: float, timed: bool) -> Iterator[Note]:
    sets = counted(len(entries), "set") + " of results"
    if not timed:
        given = "Resistant shares" if only_calls(entries) else "Distributions and cut-offs"
        yield Note(
            "answer",
            f"{given} are given for {sets}. There is no trend, because "
            f"no column plainly holds the time: name one with {named('time')}.",
        )
        return
    if all(entry.finding.row.get("periods", 1) == 1 for entry in entries):
        yield Note(
            "answer",
            f"Distributions are given for {sets}. There is no trend, because none has enough "
            "results in more than one period.",
        )
        return
    flagged = sum(entry.flagged for entry in entries)
    yield Note(
        "answer",
        f"Of {sets}, one for each drug and species, {flagged or 'none'} changed, with false "
        f"discoveries held to {rate:.0%}.",
    )
    for verdict in (MIXED, ROSE, FELL, UNCLEAR):
        yield from _each(
            verdict.capitalize(), [(e, e.moves) for e in entries if e.verdict == verdict]
        )
    yield from _each(
        "Unusual latest period",
        [(e, e.finding.headlines.latest) for e in entries if e.latest_stands_out],
    )
    for verdict, words in (
        (STEADY, "No clear change"),
        (UNTESTED, "Cannot be told from these results"),
    ):
        if own := [entry for entry in entries if entry.verdict == verdict]:
            yield Note("answer", f"{words}: {_names(own)}.")


def _each(heading: str, details: Sequence[tuple[Entry, str]]) -> Iterator[Note]:
    """A line for each of the first drugs, and one for the rest if they are several."""
    described = _MOST_DESCRIBED + (len(details) == _MOST_DESCRIBED + 1)
    for entry, words in details[:described]:
        yield Note("answer", f"{heading}: {', '.join(filter(None, (entry.name, words)))}.")
    if rest := [entry for entry, _ in details[described:]]:
        yield Note("answer", f"{heading}, also: {_names(rest)}.")


def _names(entries: Sequence[Entry]) -> str:
    """The drugs of one species together."""
    drugs: defaultdict[str, list[str]] = defaultdict(list)
    for entry in entries[:_MOST_NAMED]:
        drugs[entry.context].append(entry.key[0])
    names = "; ".join(in_context(", ".join(own), context) for context, own in drugs.items())
    rest = len(entries) - _MOST_NAMED
    return names + (f" and {rest} more" if rest > 0 else "")


def warnings(problems: Sequence[Problem], unused: Sequence[str]) -> Iterator[Note]:
    if kinds := Counter(problem.kind for problem in problems):
        counts = ", ".join(f"{kind} ({number:,})" for kind, number in kinds.items())
        yield Note("warning", f"The data-quality table lists {counts}.")
    if unused:
        cutoffs = counted(len(unused), "cut-off")
        yield Note("warning", f"{cutoffs} matched no results: {listing(unused)}.")


def methods(timed: bool, scatters: bool, calls: bool) -> str:
    text = "Each drug, species and kind of measurement was analysed apart."
    if not timed:
        return text
    scatter = (
        "Each part of a distribution had a random effect for each period, and the prior of its "
        "standard deviation was learned from the other drugs."
        if scatters
        else "Isolates were taken as independent, with no scatter between the periods."
    )
    if calls:
        return (
            f"{text} The log odds of being called resistant were regressed on time, and the tests "
            f"were adjusted by Benjamini and Hochberg's method. {scatter}"
        )
    return (
        f"{text} The overall tests were adjusted by Benjamini and Hochberg's method. A change's "
        "size adds those of the parts that moved in its direction (the wild type, the resistant "
        f"share and the resistant tail), with {MM_PER_DILUTION} mm of zone counted as one "
        "dilution.\n\n"
        "Trends were modelled by the baseline-category logit of Aerts and colleagues (2022, PLOS "
        "ONE 17: e0277866), which counts a censored result for all the dilutions that it covers. "
        f"{scatter}"
    )
