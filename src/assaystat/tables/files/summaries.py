"""Rows and columns that only summarise the others, whatever their labels."""

import re
from collections.abc import Iterator, Sequence
from itertools import batched, pairwise, product
from math import prod
from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Flags, Floats, distinct_rows, sum_by
from assaystat.tables.files.arithmetic import (
    BEYOND_CHANCE,
    Figures,
    SummaryMatch,
    agree,
    agreements,
)
from assaystat.tables.files.texts import TextColumn
from assaystat.tables.spelling import NO_VALUE

MOST_IN_A_RUN = 8  # summaries that follow each other: mean, sd, n and so on
MOST_KEYS = 4  # columns before the results
_FIRST_BLOCKS = 200  # rows
_CELLS_AT_ONCE = 200_000
_STARTS_AS_NUMBER = re.compile(r"[-<>=≤≥ .]*\d")
# A label is no proof, but it makes a match less of a coincidence.
_WORD_AMONG_NUMBERS = 0.02
_USUAL_LABEL = re.compile(r"(?i)\b(?:totals?|sum|mean|average|avg|median|s\.?d|st\.?dev|pooled)\b")


class SummaryColumn(NamedTuple):
    """`statistic` is "sum", "mean", "standard deviation" or the like."""

    statistic: str
    parts: tuple[str, ...]


def summary_rows(texts: Sequence[TextColumn]) -> dict[int, str]:
    """The positions of the summary rows among columns of text, each with its statistic."""
    figures = Figures.of(texts)
    numeric = np.isfinite(figures.values)
    if len(numeric) < 3 or not numeric.any():
        return {}
    words = words_among_numbers(texts)
    values, figures = figures.values, figures.at(slice(None), numeric.any(axis=0))
    candidates = {
        marked.tobytes(): marked
        for marked in _candidates(texts, words)
        if marked[0] != marked[-1] and len(marked) - np.count_nonzero(marked) >= 2
    }
    largest_first = sorted(candidates.values(), key=np.count_nonzero, reverse=True)
    for some in batched(largest_first, _CELLS_AT_ONCE // figures.values.size + 1, strict=False):
        for marked in _ending_in_a_summary(figures, np.array(some)):
            if found := _summaries(texts, figures, marked, words):
                return found
    return _pooled_level(texts, values)


def starts_with_summarised_blocks(texts: Sequence[TextColumn]) -> bool:
    """Whether, in the first rows of a long table, one label marks a summary of each block."""
    texts = [column.head(_FIRST_BLOCKS) for column in texts]
    figures = Figures.of(texts)
    for column in texts[:MOST_KEYS]:
        labels = column.mapped(lambda label: re.sub(r"^[\W\d_]+", "", _last_word(label)))
        times = np.bincount(labels.codes)
        for code in np.argsort(-times, kind="stable")[: 2 * MOST_IN_A_RUN].tolist():
            places = np.flatnonzero(labels.codes == code)
            if not (labels.labels[code] and 3 <= len(places) <= len(labels) / 3 and places[0] >= 2):
                continue
            chance = 1.0
            for at in places[:MOST_IN_A_RUN].tolist():
                (fit,) = agreements(figures.at([at]), figures.at(slice(at - places[0], at)))
                if not fit:
                    break
                if (chance := chance * fit.chance) < BEYOND_CHANCE:
                    return True
    return False


def _pooled_level(texts: Sequence[TextColumn], values: Floats) -> dict[int, str]:
    """The rows of a level such as "All laboratories", whose counts add up those of the others."""
    counts = np.nan_to_num(values)
    for at, end in product(range(len(texts[:MOST_KEYS])), (0, -1)):
        if len(texts[at].labels) < 3 or np.isfinite(values[end, at]):
            continue
        pooled = texts[at].codes == texts[at].codes[end]
        own, rest = counts[pooled].sum(axis=0), counts[~pooled].sum(axis=0)
        summed = (own == rest) & (own > 0)
        if not summed.any():
            continue
        keys = [column for other, column in enumerate(texts) if other != at and not summed[other]]
        codes = (key.codes for key in keys)
        place = distinct_rows(np.zeros(len(pooled), np.intp), *codes)[1]
        signed = np.where(pooled[:, None], counts, -counts)[:, summed]
        chance = np.prod(1 / (1 + np.abs(counts[pooled][:, summed])))
        balanced = not sum_by(place, signed, int(place.max()) + 1).any()
        if balanced and 1 < len(set(place[pooled])) == pooled.sum() and chance < BEYOND_CHANCE:
            return dict.fromkeys(np.flatnonzero(pooled).tolist(), "sum")
    return {}


def summary_columns(names: Sequence[str], texts: Sequence[TextColumn]) -> dict[str, SummaryColumn]:
    """The columns that summarise a run of other columns of numbers."""
    figures = Figures.of(texts).turned()
    numeric = np.flatnonzero(2 * np.isfinite(figures.values).sum(axis=1) > len(texts[0]))
    size = len(numeric)
    found: dict[str, tuple[float, SummaryColumn]] = {}
    for start, end in product(range(MOST_KEYS + 1), range(size, size - MOST_IN_A_RUN, -1)):
        parts, others = numeric[start:end], [*numeric[:start], *numeric[end:]]
        if end - start < 2 or not others:
            continue
        fits = agreements(figures.at(others), figures.at(parts), exact=True)
        for at, fit in zip(others, fits, strict=True):
            # The number of replicates is also the number of organisms in many a test.
            if not fit or fit.statistic == "number" or is_usual_label(names[int(parts[-1])]):
                continue
            chance = fit.chance * (BEYOND_CHANCE / 2 if is_usual_label(names[at]) else 1)
            if chance < found.get(names[at], (BEYOND_CHANCE,))[0]:
                summary = SummaryColumn(fit.statistic, tuple(names[int(each)] for each in parts))
                found[names[at]] = chance, summary
    # Beside their mean, a replicate can be the median of the rest: a part is no summary.
    surest: dict[str, SummaryColumn] = {}
    for name, (_, summary) in sorted(found.items(), key=lambda item: item[1][0]):
        if not any(name in other.parts and each in summary.parts for each, other in surest.items()):
            surest[name] = summary
    return surest


def is_usual_label(label: str) -> bool:
    return bool(_USUAL_LABEL.search(label))


def words_among_numbers(texts: Sequence[TextColumn]) -> Flags:
    """The rows with a word in one of the first columns, which otherwise holds numbers."""
    found = np.zeros(len(texts[0]), dtype=bool)
    for column in texts[:MOST_KEYS]:
        worded = column.where(lambda label: label[:1].isalpha() and label.lower() not in NO_VALUE)
        if worded.any() and 3 * column.where(_STARTS_AS_NUMBER.match).sum() >= len(column):
            found |= worded
    return found


def _candidates(texts: Sequence[TextColumn], words: Flags) -> Iterator[Flags]:
    """Sets of rows that could be all the summaries: those at an end, and their namesakes."""
    height = len(words)
    places = np.arange(height)
    yield words
    for run in range(1, min(MOST_IN_A_RUN, height - 2) + 1):
        yield places >= height - run
        yield places < run
    for column in texts[:MOST_KEYS]:
        # "Lab A total" and "Lab B total" share a word.
        spaced = any(" " in label for label in column.labels)
        parts = [column.mapped(_last_word), column.mapped(_first_word)] if spaced else []
        for labels, ends in product([column, *parts], (places[::-1], places)):
            marked = np.zeros(height, dtype=bool)
            for at in ends[:MOST_IN_A_RUN].tolist():
                if re.match(r"[\d<>=]", labels[at]):
                    break
                marked = marked | (labels.codes == labels.codes[at])
                yield marked


def _first_word(label: str) -> str:
    return label.partition(" ")[0]


def _last_word(label: str) -> str:
    return label.rpartition(" ")[2]


def _ending_in_a_summary(figures: Figures, candidates: Flags) -> Flags:
    """Those whose first run starts with a match for its block. This rules out most at one go."""
    upwards, places = candidates[:, 0], np.arange(candidates.shape[1])
    size = np.where(upwards, candidates[:, ::-1].argmax(axis=1), candidates.argmax(axis=1))
    blocks = np.where(upwards, places[::-1, None], places[:, None]) < size
    return candidates[agree(figures, np.where(upwards, places[-1] - size, size).tolist(), blocks)]


def _summaries(
    texts: Sequence[TextColumn], figures: Figures, marked: Flags, words: Flags
) -> dict[int, str]:
    """The marked rows if each summarises its block or the table, beyond chance. Otherwise none."""
    # Summaries above their blocks are those below them, read upwards.
    order = np.arange(len(marked))[:: -1 if marked[0] else 1]
    edges = [0, *(np.flatnonzero(np.diff(marked[order])) + 1).tolist(), len(marked)]
    runs = [order[start:end] for start, end in pairwise(edges)]
    fits: dict[int, SummaryMatch] = {}
    for block, run in zip(runs[::2], runs[1::2], strict=True):
        if len(run) > 2 * MOST_IN_A_RUN:
            return {}
        own = agreements(figures.at(run), figures.at(block))
        if None in own and run is runs[-1] and len(runs) > 2:
            grand = agreements(figures.at(run), figures.at(~marked))
            own = [one or other for one, other in zip(own, grand, strict=True)]
        for at, fit in zip(run.tolist(), own, strict=True):
            if fit is None:
                return {}
            fits[at] = fit
    # The row beside the data could be a last replicate, so it needs evidence of its own.
    nearest = [int(run[0]) for run in runs[1::2]]
    # Copies of one block are one coincidence.
    blocks = (figures.values[block].tobytes() for block in runs[::2])
    chance = prod(fits[at].chance for at in dict(zip(blocks, nearest, strict=True)).values())
    plain = int(runs[0][0])
    labels = [column for column in texts if not is_usual_label(column[plain])]
    if all(any(is_usual_label(column[at]) for column in labels) for at in nearest):
        chance = 0
    elif words[nearest].all() and marked[-1]:  # at the top, such a word is the control
        chance = _WORD_AMONG_NUMBERS * prod(fit.chance for fit in fits.values())
    return {at: fits[at].statistic for at in sorted(fits)} if chance < BEYOND_CHANCE else {}
