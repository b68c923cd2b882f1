"""Whether some rows summarise the blocks beside them, beyond chance."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from math import comb, prod
from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Flags, Integers
from assaystat.tables.files.arithmetic import (
    BEYOND_CHANCE,
    Figures,
    SummaryMatch,
    agree,
    agreements,
)
from assaystat.tables.files.summary_labels import (
    LABEL_COLUMNS,
    MOST_IN_A_RUN,
    has_usual_label,
    is_haphazard,
    is_usual_label,
    promised,
    words_among_numbers,
)
from assaystat.tables.files.texts import TextColumn

type RowStatistics = dict[int, str]  # by position

_RUNS_JUDGED = 24  # the other rows with their labels go with them
_FITS_FOR_A_MISS = 3  # a total may be out of date
_CELLS_AT_ONCE = 200_000
# A label is no proof, but it makes a match less of a coincidence.
_WORD_AMONG_NUMBERS, _USUAL_LABEL = 0.02, 0.01
_LABELS_TRIED = 100  # where no summary ends the table, any of its labels is a candidate


class MarkedRows(NamedTuple):
    """Rows that could be all the summaries. Those with the same code in `kinds` are namesakes."""

    rows: Flags
    kinds: Integers

    @property
    def order(self) -> Integers:
        """Summaries above their blocks are those below them, read upwards from the last block."""
        places = np.arange(len(self.rows))
        return places[-1 - self.rows[::-1].argmin() :: -1] if self.rows[0] else places


class _Judged(NamedTuple):
    """`block` is given for the row beside it."""

    row: int
    fit: SummaryMatch | None
    labelled: bool
    block: bytes | None


def first_fitting(
    texts: Sequence[TextColumn], candidates: Iterable[MarkedRows], sifted: bool = True
) -> RowStatistics:
    """The largest of the `candidates` that holds summaries, if any does."""
    figures = Figures.of(texts)
    figures = figures.at(slice(None), np.isfinite(figures.values).any(axis=0))
    if not figures.values.size:
        return {}
    distinct = {
        each.rows.tobytes(): each
        for each in candidates
        if 0 < np.count_nonzero(each.rows) <= len(each.rows) - 2
    }
    largest_first = sorted(distinct.values(), key=lambda each: -np.count_nonzero(each.rows))
    for some in batched(largest_first, _CELLS_AT_ONCE // figures.values.size + 1, strict=False):
        for marked in _starting_with_a_match(figures, some) if sifted else some:
            if found := _summaries(texts[:LABEL_COLUMNS], figures, marked):
                return found
    return {}


def _starting_with_a_match(figures: Figures, candidates: Sequence[MarkedRows]) -> list[MarkedRows]:
    """Those whose first summary matches its block. This rules out most at one go."""
    blocks, lines = np.zeros((len(figures.values), len(candidates)), dtype=bool), []
    for at, marked in enumerate(candidates):
        order = marked.order
        size = marked.rows[order].argmax()
        blocks[order[:size], at] = True
        lines.append(order[size])
    used = blocks.any(axis=1)
    matching = agree(figures.at(lines), figures.at(used), blocks[used])
    return [each for each, match in zip(candidates, matching, strict=True) if match]


def _summaries(keys: Sequence[TextColumn], figures: Figures, marked: MarkedRows) -> RowStatistics:
    judged: list[_Judged] = []
    for each in _judge(keys, figures, marked):
        judged.append(each)
        if sum(not one.fit for one in judged) > 1 + len(judged) / _FITS_FOR_A_MISS:
            return {}
    # A usual label says which statistic to expect. Any other must at least stand for only one.
    usual = [each for each in judged if each.labelled]
    fits = {each.row: each.fit for each in usual if each.fit}
    if not judged or len(fits) < (_FITS_FOR_A_MISS - 1) * (len(usual) - len(fits)):
        return {}
    namesakes = defaultdict(list)
    for each in judged:
        if not each.labelled:
            namesakes[marked.kinds[each.row]].append(each)
    for alike in namesakes.values():
        times = Counter(name for each in alike if each.fit for name in sorted(each.fit.fitting))
        name = max(times, key=times.__getitem__, default="")
        if times[name] < _FITS_FOR_A_MISS * (len(alike) - times[name]):
            return {}
        fits |= {each.row: each.fit for each in alike if each.fit and name in each.fit.fitting}
    if _chance(keys, marked, judged, fits) >= BEYOND_CHANCE:
        return {}
    statistics = {marked.kinds[row]: fit.statistic for row, fit in fits.items()}
    order = marked.order
    return {
        row: fits[row].statistic if row in fits else statistics.get(marked.kinds[row], "summary")
        for row in sorted(order[marked.rows[order]].tolist())
    }


def _judge(keys: Sequence[TextColumn], figures: Figures, marked: MarkedRows) -> Iterator[_Judged]:
    """The rows of the first runs, and of any later run with a new label."""
    order = marked.order
    chosen = marked.rows[order]
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    lengths, firsts = ends - starts, np.unique(marked.kinds[order[chosen]], return_index=True)[1]
    if lengths.max() > 2 * MOST_IN_A_RUN or len(firsts) > _RUNS_JUDGED:
        return
    # A label that data have too, such as the state SD, promises nothing.
    naming = [
        column
        for column in keys
        if has_usual_label(column) and not is_usual_label(column[order[0]])
    ]
    with_new_label = lengths.cumsum().searchsorted(firsts, "right").tolist()
    for number in sorted({*range(min(_RUNS_JUDGED, len(starts))), *with_new_label}):
        run = order[starts[number] : ends[number]].tolist()
        own = order[ends[number - 1] if number else 0 : starts[number]]
        if any(_repeats_a_level(column, run) for column in naming):
            yield from (_Judged(row, None, False, None) for row in run)
            continue
        for place, fit in enumerate(agreements(figures.at(run), figures.at(own))):
            row, blocks = run[place], [own]
            if not fit and number and (place or number == len(starts) - 1):
                # A total of totals reaches back to the last one of its rank.
                ranked = ends[:number][lengths[:number] > place]
                outer = order[ranked[-1] if place and len(ranked) else 0 : starts[number]]
                blocks.append(outer[~marked.rows[outer]])
                fit = agreements(figures.at([row]), figures.at(blocks[-1]))[0]
            names = [
                *promised(column[row])
                for column in naming
                if column.codes[row] not in column.codes[~marked.rows]
            ]
            if names and not (fit and fit.fitting.intersection(names)):
                kept = (
                    agreements(figures.at([row]), figures.at(b), promised=names) for b in blocks
                )
                fit = next((each for (each,) in kept if each), None)
            if not place and any(_is_one_of_several(column, row, own) for column in keys):
                fit = None
            yield _Judged(row, fit, bool(names), None if place else figures.values[own].tobytes())


def _repeats_a_level(column: TextColumn, run: Sequence[int]) -> bool:
    """Summaries that follow each other have a label each, but for totals of totals."""
    others = [column[row] for row in run if column[row] and not is_usual_label(column[row])]
    return len(set(others)) < len(others)


def _is_one_of_several(column: TextColumn, row: int, block: Integers) -> bool:
    """A summary may repeat its block's key, but not one of the words that vary inside it."""
    same = column.codes[block] == column.codes[row]
    filled = column[block[0]] and column[block[-1]]  # a key may be written once a block
    return bool(column[row][:1].isalpha() and filled and same.any() and not same.all())


def _chance(
    keys: Sequence[TextColumn],
    marked: MarkedRows,
    judged: Sequence[_Judged],
    fits: dict[int, SummaryMatch],
) -> float:
    # The row beside the data could be a last replicate, so it needs evidence of its own.
    # Copies of one block are one coincidence.
    nearest = list({each.block: each for each in judged if each.block is not None}.values())
    matches = [fits[each.row].chance for each in nearest if each.row in fits]
    chance = prod(matches) * comb(len(nearest), len(matches))
    rows, at_an_end = [each.row for each in nearest], marked.rows[0] or marked.rows[-1]
    if all(each.labelled for each in nearest):
        plain = at_an_end and len(fits) == len(judged) and not _among_levels(keys, marked)
        return 0 if plain else chance * _USUAL_LABEL
    # At the top, such a word is the control.
    if not marked.rows[0] and any(words_among_numbers(each)[rows].all() for each in keys):
        others = (fits[each.row].chance for each in judged if each.row in fits and not each.block)
        chance *= _WORD_AMONG_NUMBERS * prod(others)
    return chance if at_an_end else chance * _LABELS_TRIED


def _among_levels(keys: Sequence[TextColumn], marked: MarkedRows) -> bool:
    """Whether the labels are strewn among a variable's levels, and not just once at the foot."""
    places = np.flatnonzero(marked.rows)
    if marked.rows[places[0] :].all() and len(set(marked.kinds[places])) == len(places):
        return False
    order = marked.order
    blocks = np.split(order, np.flatnonzero(marked.rows[order]) + 1)[:_RUNS_JUDGED]
    naming = filter(has_usual_label, keys)
    return any(is_haphazard(column, block) for column in naming for block in blocks)
