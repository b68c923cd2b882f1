"""Rows that only summarise the others, whatever their labels."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from assaystat.core.arrays import Flags, distinct_rows, sum_by
from assaystat.tables.files import summary_labels as labels
from assaystat.tables.files import summary_signs as signs
from assaystat.tables.files.arithmetic import BEYOND_CHANCE, Figures
from assaystat.tables.files.cells import FIRST_ROWS, Cells
from assaystat.tables.files.header import TIMES_FOR_A_LEVEL, is_total
from assaystat.tables.files.summary_blocks import MarkedRows, RowStatistics, first_fitting
from assaystat.tables.files.summary_labels import LABEL_COLUMNS, MOST_IN_A_RUN
from assaystat.tables.files.texts import TextColumn

_MOST_COLUMNS = 100  # more would add nothing to the evidence
_TELLING_COLUMNS = 3
# Totals add up to all the other rows, and a level on a third of the rows to about half of them.
_NEARLY_ALL = 0.9


def summary_rows(cells: Cells) -> RowStatistics:
    """Those of one kind. Without them, the table may show others."""
    head, keys = cells.first_texts, cells.columns[:LABEL_COLUMNS]
    if len(head[keys[0]]) < 2:
        return {}
    ends = signs.ends_of(cells)

    def with_figures(rows: int | None) -> list[TextColumn]:
        numeric = (
            name for name in head if name in keys or np.isfinite(head[name].figures[0]).any()
        )
        return list(cells.texts([*numeric][:_MOST_COLUMNS], rows).values())

    levels = [
        (key, end[at][-1])
        for end in ends
        for at, key in enumerate(keys)
        if signs.could_be_pooled(end[at])
    ]
    if signs.names_a_summary(cells):
        texts = cells.texts(keys)
        if found := _by_label(list(texts.values()), lambda: with_figures(None)):
            return found
        worded = {key: text for key, text in texts.items() if labels.has_usual_label(text)}
        usual = [*_usually_labelled(worded.values())]
        if usual and (found := first_fitting(with_figures(None), usual, sifted=False)):
            return found
        for key, text in worded.items():
            levels += [(key, each) for each in filter(labels.is_usual_label, text.labels)][:2]
    odd = any(map(signs.stands_out, ends))
    if not odd and (marked := [*_recurring(head[key] for key in keys)]):
        odd = cells.is_short or bool(first_fitting(with_figures(FIRST_ROWS), marked))
    if odd:
        whole = with_figures(None)
        if found := first_fitting(whole, [*_at_the_ends(whole), *_recurring(whole[: len(keys)])]):
            return found
    return _pooled_level(cells, levels)


def _by_label(texts: Sequence[TextColumn], whole: Callable[[], list[TextColumn]]) -> RowStatistics:
    """Rows that start with "Total", or have "Mean" in place of a number, need no arithmetic."""
    found: RowStatistics = {}
    unnamed = np.ones(len(texts[0]), dtype=bool)
    for column in texts:
        if labels.has_usual_label(column):
            certain = unnamed & column.where(is_total)
            among_numbers = labels.in_place_of_numbers(column)
            if (certain & ~among_numbers).any() and _could_be_a_level(certain, whole):
                certain[:] = False
            certain |= among_numbers
            for at in np.flatnonzero(certain).tolist():
                found[at] = (*labels.promised(column[at]), "sum")[0]
        unnamed &= ~column.where(bool)
    return dict(sorted(found.items()))


def _could_be_a_level(totals: Flags, whole: Callable[[], list[TextColumn]]) -> bool:
    """Whether rows headed "Total" are too many for totals, or have figures like any other row."""
    if 3 * totals.sum() > len(totals):
        return True
    if totals.sum() < TIMES_FOR_A_LEVEL:
        return False
    values = np.abs(Figures.of(whole()).values)
    values = values[:, 2 * np.isfinite(values[~totals]).sum(axis=0) > (~totals).sum()]
    own, others = np.nansum(values[totals], axis=0), np.nansum(values[~totals], axis=0)
    filled = 2 * np.isfinite(values[totals]).sum(axis=0) > totals.sum()
    return bool(values.size and filled.all() and not (own > _NEARLY_ALL * others).any())


def _usually_labelled(texts: Iterable[TextColumn]) -> Iterator[MarkedRows]:
    """The rows with each usual word, and with any. One that comes in runs is a level's name."""
    every = []
    for column in texts:
        kinds = column.mapped(lambda label: "".join(labels.promised(label)))
        alone = labels.apart(column)[column.codes]
        for code in (code for code, kind in enumerate(kinds.labels) if kind):
            every.append(MarkedRows((kinds.codes == code) & alone, kinds.codes))
    if every := [each for each in every if each.rows.any()]:
        yield from every
        yield MarkedRows(np.any([each.rows for each in every], axis=0), every[0].kinds)


def _at_the_ends(texts: Sequence[TextColumn]) -> Iterator[MarkedRows]:
    """The rows at an end, alone or with their namesakes."""
    height = len(texts[0])
    places = np.arange(height)
    for run in range(1, min(MOST_IN_A_RUN, height - 2) + 1):
        yield MarkedRows(places >= height - run, places)
        yield MarkedRows(places < run, places)
    for column in texts[:LABEL_COLUMNS]:
        yield MarkedRows(labels.words_among_numbers(column), column.codes)
        for alike in () if column.is_numeric else labels.namesakes(column):
            yield from _with_namesakes(alike, range(height)[::-1])
            yield from _with_namesakes(alike, range(height))


def _recurring(texts: Iterable[TextColumn]) -> Iterator[MarkedRows]:
    """A word that could end each block, alone or with those of the rows that follow it."""
    for column in texts:
        for alike in () if column.is_numeric else labels.namesakes(column):
            for rows in labels.recurring(alike):
                yield from _with_namesakes(alike, rows)


def _with_namesakes(column: TextColumn, rows: Iterable[int]) -> Iterator[MarkedRows]:
    marked = np.zeros(len(column), dtype=bool)
    for at in islice(rows, MOST_IN_A_RUN):
        if labels.STARTS_AS_NUMBER.match(column[at]):
            break
        marked = marked | (column.codes == column.codes[at])
        yield MarkedRows(marked, column.codes)


def _pooled_level(cells: Cells, levels: Sequence[tuple[str, str]]) -> RowStatistics:
    """The rows of a level such as "All laboratories", whose counts add up those of the others."""
    head = cells.first_texts
    counting = [name for name in head if signs.could_count(head[name])] if levels else []
    if not counting:
        return {}
    # A few columns rule most levels out, without the whole table being read.
    telling = sorted(counting, key=lambda name: -len(head[name].labels))[:_TELLING_COLUMNS]
    texts = cells.texts([*dict.fromkeys([*(key for key, _ in levels), *telling])])
    some = np.nan_to_num(Figures.of([texts[name] for name in telling]).values)
    for key, label in dict.fromkeys(levels):
        pooled = texts[key].where(label.__eq__)
        own = pooled @ some
        if len(texts[key].labels) < 3 or not ((2 * own == some.sum(axis=0)) & (own > 0)).any():
            continue
        whole = list(cells.texts([name for name in head if name != key]).values())
        counts = np.nan_to_num(Figures.of(whole).values)
        summed = (2 * (pooled @ counts) == counts.sum(axis=0)) & counts.any(axis=0)
        codes = (column.codes for column, adds in zip(whole, summed, strict=True) if not adds)
        place = distinct_rows(np.zeros(len(pooled), np.intp), *codes)[1]
        signed = np.where(pooled[:, None], counts, -counts)[:, summed]
        chance = np.prod(1 / (1 + np.abs(counts[pooled][:, summed])))
        balanced = not sum_by(place, signed, int(place.max()) + 1).any()
        if balanced and 1 < len(set(place[pooled])) == pooled.sum() and chance < BEYOND_CHANCE:
            return dict.fromkeys(np.flatnonzero(pooled).tolist(), "sum")
    return {}
