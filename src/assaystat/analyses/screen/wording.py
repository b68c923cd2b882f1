"""The first page of a screen, and its methods paragraph."""

from collections import Counter
from collections.abc import Iterator, Sequence

from assaystat.analyses.screen.drug import MM_PER_DILUTION
from assaystat.analyses.screen.ranking import FELL, ROSE, STEADY, UNCLEAR, UNTESTED, Entry
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import counted, listing
from assaystat.tables.surveillance.problems import Problem

_MOST_NAMED = 10


def notes(entries: Sequence[Entry], rate: float, timed: bool) -> Iterator[Note]:
    sets = counted(len(entries), "set") + " of results"
    if not timed:
        yield Note(
            "answer",
            f"Distributions and cut-offs are given for {sets}. There is no trend, because "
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
    with_verdict = {
        v: [e for e in entries if e.verdict == v] for v in (ROSE, FELL, UNCLEAR, STEADY, UNTESTED)
    }
    flagged = sum(entry.flagged for entry in entries)
    yield Note(
        "answer",
        f"Of {sets}, one for each drug and species, {flagged or 'none'} changed, with false "
        f"discoveries held to {rate:.0%}.",
    )
    for verdict in (ROSE, FELL):
        own = with_verdict[verdict]
        for entry in own[:_MOST_NAMED]:
            yield Note("answer", f"{verdict.capitalize()}: {entry.name}, {entry.moves}.")
        if own[_MOST_NAMED:]:
            yield Note("answer", f"Also {verdict}, by less: {_names(own[_MOST_NAMED:])}.")
    for verdict, words in (
        (UNCLEAR, "Changed, but not steadily or only along with the panel"),
        (STEADY, "No clear change"),
        (UNTESTED, "Cannot be told from these results"),
    ):
        if with_verdict[verdict]:
            yield Note("answer", f"{words}: {_names(with_verdict[verdict])}.")


def _names(entries: Sequence[Entry]) -> str:
    rest = len(entries) - 3 * _MOST_NAMED
    return ", ".join(entry.name for entry in entries[: 3 * _MOST_NAMED]) + (
        f" and {rest} more" if rest > 0 else ""
    )


def warnings(problems: Sequence[Problem], unused: Sequence[str]) -> Iterator[Note]:
    if kinds := Counter(problem.kind for problem in problems):
        counts = ", ".join(f"{kind} ({number:,})" for kind, number in kinds.items())
        yield Note("warning", f"The data-quality table lists {counts}.")
    if unused:
        cutoffs = counted(len(unused), "cut-off")
        yield Note("warning", f"{cutoffs} matched no results: {listing(unused)}.")


def methods(timed: bool) -> str:
    return (
        "Each drug, species and kind of measurement was analysed apart. The overall tests were "
        "adjusted by Benjamini and Hochberg's method. A change's size adds those of the wild type, "
        f"the resistant share and the resistant tail, with {MM_PER_DILUTION} mm of zone counted as "
        "one dilution.\n\n"
    ) + timed * (
        "Trends were modelled by the baseline-category logit of Aerts and colleagues (2022, PLOS "
        "ONE 17: e0277866), which counts a censored result for all the dilutions that it covers."
    )
