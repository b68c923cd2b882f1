"""Rows and columns that only summarise the others, whatever their labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, Floats, distinct_rows, sum_by
from assaystat.tables.files.arithmetic import BEYOND_CHANCE, Figures, SummaryMatch, agreements
from assaystat.tables.spelling import NO_VALUE

MOST_IN_A_RUN = 8  # summaries that follow each other: mean, sd, n and so on
MOST_KEYS = 4  # columns before the results
_FIRST_BLOCKS = 200  # rows
# A label is no proof, but it makes a match less of a coincidence.
_WORD_AMONG_NUMBERS = 0.02
_USUAL_LABEL = re.compile(r"(?i)\b(?:totals?|sum|mean|average|avg|median|s\.?d|st\.?dev|pooled)\b")


class SummaryColumn(NamedTuple):
    """`statistic` is "sum", "mean", "standard deviation" or the like."""

    statistic: str
    parts: tuple[str, ...]


def summary_rows(texts: Sequence[pl.Series]) -> dict[int, str]:
    """The positions of the summary rows among columns of text, each with its statistic."""
    figures = Figures.of(texts)
    numeric = np.isfinite(figures.values)
    if len(numeric) < 3 or not numeric.any():
        return {}
    words = words_among_numbers(texts)
    values, figures = figures.values, figures.at(slice(None), numeric.any(axis=0))
    candidates = {marked.tobytes(): marked for marked in _candidates(texts, words)}
    for marked in sorted(candidates.values(), key=np.count_nonzero, reverse=True):
        if (~marked).sum() >= 2 and (found := _summaries(texts, figures, marked, words)):
            return found
    return _pooled_level(texts, values)


def starts_with_summarised_blocks(texts: Sequence[pl.Series]) -> bool:
    """Whether, in the first rows of a long table, one label marks a summary of each block."""
    figures = Figures.of([column[:_FIRST_BLOCKS] for column in texts])
    for column in texts[:MOST_KEYS]:
        labels = column[:_FIRST_BLOCKS].str.extract(r"(\p{L}\S*)$").fill_null("").to_numpy()
        for label, times in Counter(labels).most_common(2 * MOST_IN_A_RUN):
            places = np.flatnonzero(labels == label)
            if not (label and 3 <= times <= len(labels) / 3 and places[0] >= 2):
                continue
            chance = 1.0
            for at in places[:MOST_IN_A_RUN].tolist():
                (fit,) = agreements(figures.at([at]), figures.at(slice(at - places[0], at)))
                if not fit:
                    break
                if (chance := chance * fit.chance) < BEYOND_CHANCE:
                    return True
    return False


def _pooled_level(texts: Sequence[pl.Series], values: Floats) -> dict[int, str]:
    """The rows of a level such as "All laboratories", whose counts add up those of the others."""
    counts = np.nan_to_num(values)
    for at, end in product(range(len(texts[:MOST_KEYS])), (0, -1)):
        pooled = (texts[at] == texts[at][end]).to_numpy()
        own, rest = counts[pooled].sum(axis=0), counts[~pooled].sum(axis=0)
        summed = (own == rest) & (own > 0)
        if not summed.any() or texts[at].n_unique() < 3 or np.isfinite(values[end, at]):
            continue
        keys = [column for other, column in enumerate(texts) if other != at and not summed[other]]
        codes = (key.rank("dense").to_numpy().astype(np.intp) for key in keys)
        place = distinct_rows(np.zeros(len(pooled), np.intp), *codes)[1]
        signed = np.where(pooled[:, None], counts, -counts)[:, summed]
        chance = np.prod(1 / (1 + np.abs(counts[pooled][:, summed])))
        balanced = not sum_by(place, signed, int(place.max()) + 1).any()
        if balanced and 1 < len(set(place[pooled])) == pooled.sum() and chance < BEYOND_CHANCE:
            return dict.fromkeys(np.flatnonzero(pooled).tolist(), "sum")
    return {}


def summary_columns(names: Sequence[str], texts: Sequence[pl.Series]) -> dict[str, SummaryColumn]:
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
            if not fit or fit.statistic == "number" or _USUAL_LABEL.search(names[int(parts[-1])]):
                continue
            chance = fit.chance * (BEYOND_CHANCE / 2 if _USUAL_LABEL.search(names[at]) else 1)
            if chance < found.get(names[at], (BEYOND_CHANCE,))[0]:
                summary = SummaryColumn(fit.statistic, tuple(names[int(each)] for each in parts))
                found[names[at]] = chance, summary
    # Beside their mean, a replicate can be the median of the rest: a part is no summary.
    surest: dict[str, SummaryColumn] = {}
    for name, (_, summary) in sorted(found.items(), key=lambda item: item[1][0]):
        if not any(name in other.parts and each in summary.parts for each, other in surest.items()):
            surest[name] = summary
    return surest


def words_among_numbers(texts: Sequence[pl.Series]) -> Flags:
    """The rows with a word in one of the first columns, which otherwise holds numbers."""
    found = np.zeros(len(texts[0]), dtype=bool)
    for column in texts[:MOST_KEYS]:
        if 3 * column.str.contains(r"^[-<>=≤≥ .]*\d").sum() >= len(column):
            worded = column.str.contains(r"^\p{L}") & ~column.str.to_lowercase().is_in(NO_VALUE)
            found |= worded.to_numpy()
    return found


def _candidates(texts: Sequence[pl.Series], words: Flags) -> Iterator[Flags]:
    """Sets of rows that could be all the summaries: those at an end, and their namesakes."""
    height = len(words)
    places = np.arange(height)
    yield words
    for run in range(1, min(MOST_IN_A_RUN, height - 2) + 1):
        yield places >= height - run
        yield places < run
    for column in texts[:MOST_KEYS]:
        # "Lab A total" and "Lab B total" share a word.
        last_words = column.str.extract(r"(\S*)$")
        first_words = column.str.extract(r"^(\S*)")
        for labels in [column, last_words, first_words][: 3 if (column != last_words).any() else 1]:
            codes = labels.rank("dense").to_numpy()
            worded = labels.str.contains(r"^$|^[^\d<>=]").to_numpy()
            for ends in (places[::-1], places):
                marked = np.zeros(height, dtype=bool)
                for at in ends[:MOST_IN_A_RUN]:
                    if not worded[at]:
                        break
                    marked = marked | (codes == codes[at])
                    yield marked


def _summaries(
    texts: Sequence[pl.Series], figures: Figures, marked: Flags, words: Flags
) -> dict[int, str]:
    """The marked rows if each summarises its block or the table, beyond chance. Otherwise none."""
    if not marked.any() or marked[0] == marked[-1]:
        return {}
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
    labels = [column for column in texts if not _USUAL_LABEL.search(column[plain])]
    if all(any(_USUAL_LABEL.search(column[at]) for column in labels) for at in nearest):
        chance = 0
    elif words[nearest].all() and marked[-1]:  # at the top, such a word is the control
        chance = _WORD_AMONG_NUMBERS * prod(fit.chance for fit in fits.values())
    return {at: fits[at].statistic for at in sorted(fits)} if chance < BEYOND_CHANCE else {}
