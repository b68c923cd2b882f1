"""A distribution given in percent or as fractions, turned into counts where its n allows."""

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables.columns import roles
from assaystat.tables.files.arithmetic import Figures
from assaystat.tables.files.source import Source


def counts_from_shares(source: Source, headers: list[str]) -> tuple[Floats, str] | None:
    """The counts under `headers` and the column of their n, if the cells are shares of it."""
    texts = source.cells.texts(source.columns)
    values, units = Figures.of([texts[header] for header in headers])
    rounding = units.min() / 2
    sums, filled = np.nansum(values, axis=1), (values > 0).sum(axis=1)
    marked = any(label.endswith("%") for header in headers for label in texts[header].labels)
    whole = 1 if rounding < 0.5 and not marked and sums.max() < 2 else 100
    # Errors of rounding mostly cancel: their sum stays within about four standard deviations.
    adds_up = np.abs(sums - whole) <= rounding * np.minimum(filled, 2.5 * np.sqrt(filled)) + 1e-6
    if not (sums.any() and adds_up[sums > 0].all()):
        return None
    others = [column for column in source.columns if column not in headers]
    numbers = {column: Figures.of([texts[column]]).values[sums > 0, 0] for column in others}
    sizes = {name: n for name, n in numbers.items() if _could_be_n(name, n)}
    could_be_counts = rounding == 0.5 and not marked
    if could_be_counts:
        equal = any((n == sums[sums > 0]).all() for n in numbers.values())
        if not sizes or equal:  # about a hundred isolates in each row
            return None
    for column, size in sizes.items():
        n = np.zeros(len(sums))
        n[sums > 0] = size
        shares = np.nan_to_num(values) / whole
        counts = np.round(shares * n[:, None])
        fits = np.abs(counts - shares * n[:, None]) <= (rounding / whole + 1e-9) * n[:, None]
        # Under an unknown header, only cells that cannot be counts are taken for shares of it.
        sure = roles.COUNT.rank(column) is not None or (len(sizes) == 1 and not could_be_counts)
        if sure and fits.all() and (counts.sum(axis=1) == n).all():
            return counts, column
    way = (
        f"They are rounded too far to give counts, or their n ({listing(sizes)}) is not plain"
        if sizes
        else "No column gives the number of isolates in each row"
    )
    raise InputError(
        f'In {source.name}, the cells under "{headers[0]}" to "{headers[-1]}" add up to {whole} in '
        f"each row, so they seem to be {'percentages' if whole == 100 else 'fractions'}. {way}. "
        f'Give the counts, or exact shares beside a column "n". If they are counts, give '
        f"{named('as_written', True)}.",
        "as_written",
    )


def _could_be_n(header: str, numbers: Floats) -> bool:
    if not ((numbers > 0) & (numbers % 1 == 0)).all():
        return False
    if roles.COUNT.rank(header) is not None:
        return True
    years = ((numbers >= 1900) & (numbers <= 2100)).all()
    in_step = len(numbers) > 2 and (np.diff(numbers) == 1).all()
    return not (years or in_step)
