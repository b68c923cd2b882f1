"""A wide sheet of a dose-response test: doses, replicates or times across its columns."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import NUMBER, fold, parse_number
from assaystat.tables.values.column import encode
from assaystat.tables.values.dose import amounts, is_dose, treatment_among_doses

type HeaderKind = Literal["dose", "replicate", "time"]

_REPLICATE = re.compile(r"(?:rep|replicate|r)[ ._]?(?:\d+|[a-j])|[a-h]")
_TIME = re.compile(
    rf"(?:hour|day|week)[ _]?{NUMBER}|{NUMBER} ?(?:min|h|hrs?|hours?|d|days?|weeks?)"
)
# Replicates 1, 2, 3 are taken for days only if fewer than one sheet in this many is so ordered.
_RARE_ORDER = 2000
# A further replicate lies about as far from its row's mean as the others, seldom thrice as far.
_LIKE_A_REPLICATE = 3


@dataclass(frozen=True)
class WideSheet:
    """`cells` has a column for each of the `headers`, which stand for a `heading` each."""

    heading: HeaderKind
    headers: list[str]
    cells: Floats
    times: Mapping[str, str] = frozendict()  # of headers that say more than their time

    @property
    def labels(self) -> dict[str, str]:
        return {header: self.times.get(header, header) for header in self.headers}

    def at_each_time(self) -> dict[str, Floats]:
        """The cells of each time's replicates."""
        labels = np.array([*self.labels.values()])
        return {time: self.cells[:, labels == time] for time in self.labels.values()}


def find_sheet(
    source: Source, dose: str | None, across: Sequence[str], settled: bool
) -> WideSheet | None:
    """`dose` is the column that would hold doses, and `settled` whether the user said so."""
    headers = list(across or source.columns)
    doses = [header for header in headers if is_dose(header) and header != dose]
    # "Conc" in the corner may name the header row, and stand over the replicates' numbers.
    if dose and not settled and len(doses) >= 3 and _names_replicates(source, dose):
        if not (across or has_control(doses) or np.isnan(_header_numbers(doses)).all()):
            raise _two_places(source, dose)
        dose = None
    if dose is None:
        chosen = list(across) or doses
        return WideSheet("dose", chosen, _cells(source, chosen)) if len(chosen) >= 3 else None
    times = [header for header in headers if _TIME.fullmatch(fold(header))]
    if len(times) >= 2:
        return WideSheet("time", times, _cells(source, times))
    numbered = [header for header in headers if parse_number(fold(header)) is not None]
    lettered = [header for header in headers if _REPLICATE.fullmatch(fold(header))]
    if len(chosen := list(across) or lettered + numbered) < 2:
        return None
    cells = _cells(source, chosen)
    timed = chosen == numbered and _are_times(_header_numbers(numbered), cells)
    return WideSheet("time" if timed else "replicate", chosen, cells)


def headed_sheet(source: Source, headers: list[str], times: Mapping[str, str]) -> WideSheet:
    """Columns at these `times`, or else replicates."""
    headers = list(times) or headers
    return WideSheet("time" if times else "replicate", headers, _cells(source, headers), times)


def check_headings(source: Source, sheet: WideSheet, dose: str | None) -> None:
    """Refuses numbers in the header that could as well stand for something else."""
    numbers, headers = _header_numbers(sheet.headers), listing(sheet.headers)
    if sheet.heading == "dose" and is_numbering(numbers) and numbers.min() == 1:
        raise InputError(
            f"The headers {headers} of {source.name} look like the numbers of replicates. Name "
            f"the column of doses with {named('dose')}, or these with {named('across')} if they "
            "are the doses.",
            "dose",
        )
    if sheet.heading == "replicate" and np.isfinite(numbers).all() and not is_numbering(numbers):
        raise InputError(
            f'The headers {headers} of {source.name} could be times or replicates, beside "{dose}".'
            f" Take each in turn with {named('by', 'time')}, or give {named('pool')}.",
            "by",
        )


def check_strays(source: Source, sheet: WideSheet, taken: Collection[str | None]) -> None:
    """Refuses a further column that looks like the doses, or like those with the results."""
    for column in source.columns:
        if column in taken or column in sheet.headers:
            continue
        values = numbers_in(source, column)
        if sheet.heading == "dose" and _holds_doses(source, column) and np.nanmin(values) == 0:
            raise _two_places(source, column)
        if _like_results(sheet, values):
            raise InputError(
                f'Column "{column}" of {source.name} looks like the results under '
                f"{listing(sheet.headers)}, but its header is no {sheet.heading}. Name each column "
                f"of results with {named('across')}, or this one with {named('dose')} or "
                f"{named('total')}.",
                "across",
            )


def counts_whole_rows(sheet: WideSheet, total: Floats, survivors: bool) -> bool:
    """Whether a column of totals belongs to all of a row's replicates together, not to each."""
    *_, last = sheet.at_each_time().values()
    cells = last if last.shape[1] > 1 else sheet.cells
    timed = sheet.heading == "time" and last.shape[1] == 1
    sums, known = np.nansum(cells, axis=1), np.isfinite(total)
    full, within = (sums == total)[known], (sums <= total)[known].all()
    # Some replicate reaches an equal share of the total, and none goes past it.
    beyond_share = cells * cells.shape[1] - total[:, None]
    shared = (beyond_share == 0).any() and not (beyond_share > 0).any()
    return bool(full.all() or (within and not timed and (survivors or shared)))


def numbers_in(source: Source, column: str) -> Floats:
    """Each row's number, 0 for a control, and otherwise NaN."""
    values, codes = encode(source.collect([column])[column])
    numbers = amounts(values)[0]
    for at in np.flatnonzero(np.isinf(numbers)).tolist():
        numbers[at] = 0 if has_control([values.labels[at]]) else np.nan
    return numbers[codes]


def is_numbering(numbers: Floats) -> bool:
    """Whether these count up in ones from above zero, as replicates and vessels do."""
    levels = np.unique(numbers)
    return len(levels) > 1 and bool(levels[0] >= 1 and (np.diff(levels) == 1).all())


def _two_places(source: Source, column: str) -> InputError:
    return InputError(
        f'Both the header and column "{column}" of {source.name} could hold the doses. '
        f"Name the column with {named('dose')}, or the headers with {named('across')}.",
        "dose",
    )


def _names_replicates(source: Source, column: str) -> bool:
    numbers = numbers_in(source, column)
    lettered = all(_REPLICATE.fullmatch(label) for label in source.sample(column))
    return lettered or is_numbering(numbers[np.isfinite(numbers)])


def _holds_doses(source: Source, column: str) -> bool:
    numbers = numbers_in(source, column)
    levels = np.unique(numbers[np.isfinite(numbers)])
    return len(levels) >= 3 and not is_numbering(levels)


def has_control(labels: Sequence[str]) -> bool:
    # A lone C is as often the third replicate.
    words = (fold(label) for label in labels if fold(label) != "c")
    return any(treatment_among_doses(word) or re.match(r"0(?![.,]?\d)", word) for word in words)


def _header_numbers(headers: Sequence[str]) -> Floats:
    return np.array([parse_number(fold(header)) for header in headers], dtype=float)


def _cells(source: Source, headers: Sequence[str]) -> Floats:
    return np.column_stack([numbers_in(source, header) for header in headers])


def _are_times(headers: Floats, cells: Floats) -> bool:
    """Whether deaths never fall, or survivors never rise, from each header to the next."""
    cells = cells[:, np.argsort(headers)]
    steps = np.diff(cells, axis=1)
    if (steps < 0).any() and (steps > 0).any():
        return False
    if not is_numbering(headers):
        return True
    # A row's cells have n! / (ties! ...) orders, and the sheet may run either way.
    place = np.arange(1, cells.shape[1] + 1)
    tied = np.tril(cells[:, :, None] == cells[:, None, :]).sum(axis=2)
    orders = np.log(place / np.where(tied > 0, tied, place)).sum()
    return bool(orders > np.log(2 * _RARE_ORDER))


def _like_results(sheet: WideSheet, values: Floats) -> bool:
    known = np.isfinite(values) & np.isfinite(sheet.cells).any(axis=1)
    if 2 * known.sum() <= len(values) or (sheet.heading == "dose" and is_numbering(values[known])):
        return False
    values, cells = values[known], sheet.cells[known]
    if (values % 1).any() and not np.nan_to_num(cells % 1).any():
        return False
    if sheet.heading == "dose":
        # Without a control among the headers, the missing column may be it, and lie above all.
        lacking = not has_control(sheet.headers)
        inside = min(np.nanmin(cells), 0) <= np.median(values) <= np.nanmax(cells) * (1 + lacking)
        # A constant is a condition such as the temperature, unless replicates are that alike too.
        alike = (np.ptp(cells, axis=0) <= 1).any() or values[0] == 0
        return bool(inside and (lacking or alike or np.ptp(values) > 0))
    means = np.nanmean(cells, axis=1)
    scatter, distance = np.nanmean(np.abs(cells - means[:, None])), np.abs(values - means)
    is_mean = distance.max() <= min(0.5, scatter)
    follows = distance.mean() < np.abs(values - values.mean()).mean()
    return bool(follows and not is_mean and distance.mean() <= _LIKE_A_REPLICATE * scatter)
