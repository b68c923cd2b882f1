"""Each row's dose, and which kind of control it is."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables.rows.rows import Rows, with_remedies
from assaystat.tables.spelling import fold
from assaystat.tables.values.dose import (
    WITH_UNIT,
    Treatment,
    amounts,
    treatment_among_doses,
    treatment_named,
)

MOST_LABELS = 2_000  # a column with more holds names or measurements, not the groups' labels

_HEADER_UNIT = re.compile(r"[(\[](.*/.*|%|pp[mbt]|[munµμ]M)[)\]]")
_DOSE_UNIT = re.compile(r"(?:[pnumk]|mc)?(?:g|mol)[a-z.]*/(?:[mdk]?[lg]|ha)|[num]m|pp[mbt]|%")


def read_amounts(rows: Rows, column: str) -> tuple[Floats, Flags, str]:
    """Each row's number, infinite for other text; whether it came with a unit; and that unit."""
    values, codes = rows.columns[column], rows.codes[column]
    numbers, units = amounts(values)
    unread = np.intersect1d(np.flatnonzero(np.isinf(numbers)), codes).tolist()
    unclear = [at for at in unread if WITH_UNIT.fullmatch(fold(values.labels[at]))]
    problem = "is not plainly one number. Write it with no mark for thousands"
    rows.refuse(np.isin(codes, unclear), column, problem)
    with_unit = np.isin(codes, list(units))
    present = sorted({units[at] for at in np.unique(codes[with_unit]).tolist()})
    if len(set(map(fold, present))) > 1:
        raise InputError(f'Column "{column}" of {rows.name} mixes units: {listing(present)}.')
    # Bare numbers are in the header's unit.
    bare = ~with_unit & np.isfinite(numbers[codes]) & (numbers[codes] != 0)
    headed = _HEADER_UNIT.search(column)
    if present and bare.any() and headed and not _same_unit(present[0], headed[1]):
        both = listing([headed[1], *present])
        raise InputError(f'Column "{column}" of {rows.name} mixes units: {both}.')
    return numbers[codes], with_unit, "".join(present[:1])


def unit_key(unit: str) -> str:
    """The same for all spellings of a unit."""
    return fold(unit).replace("µ", "u").replace(" ", "")


def refuse_mixed_units(rows: Rows, columns: Sequence[str], dosed: Flags) -> None:
    """Doses are never converted, so a column of units must give them all the same one."""
    for column in columns:
        if len(rows.columns[column].values) > MOST_LABELS:
            continue
        units = {unit_key(label): label for label in rows.labels(column, dosed)}
        if len(units) > 1 and all(map(_DOSE_UNIT.fullmatch, units)):
            raise InputError(
                f'Column "{column}" of {rows.name} gives the doses in several units: '
                f"{listing(units.values())}. Convert them to one, or keep them apart with "
                f"{named('by', column)}.",
                "by",
            )


def _same_unit(in_cell: str, in_header: str) -> bool:
    """The header may say more, as in "nominal, mg/L"."""
    return unit_key(in_cell) in map(unit_key, [in_header, *re.split("[ ,;]", in_header)])


def read_doses(rows: Rows, column: str) -> tuple[Floats, Integers, str]:
    """Each row's dose, 0 for any control and NaN where missing; its `Treatment`; and the unit."""
    doses, _, unit = read_amounts(rows, column)
    kinds = _kinds(rows, column, treatment_among_doses)
    problem = 'is not a dose: a plain number, or "Control"'
    rows.refuse(
        np.isinf(doses) & (kinds == Treatment.DOSED), column, with_remedies(problem, "dose"), "dose"
    )
    kinds[doses == 0] = Treatment.CONTROL
    in_header = re.search(r"[(\[](.+)[)\]]", column)
    return np.where(np.isinf(doses), 0, doses), kinds, unit or (in_header[1] if in_header else "")


def with_labels(
    rows: Rows, columns: Sequence[str], test: Integers, doses: Floats, kinds: Integers
) -> tuple[Floats, Integers]:
    """The doses and treatments, after what any of these columns says about controls."""
    for column in columns:
        if len(rows.columns[column].values) > MOST_LABELS:
            continue
        spelled = _kinds(rows, column, treatment_named)
        hinted = _kinds(rows, column, treatment_among_doses)
        at_zero = (doses == 0) & (hinted == Treatment.SOLVENT)
        if not (spelled.any() or at_zero.any()):
            continue
        # Where the column names the control, "Reference" alone is plain enough.
        beside_control = (spelled == Treatment.CONTROL).any() & (hinted == Treatment.REFERENCE)
        said = np.where(spelled > 0, spelled, hinted * (at_zero | beside_control))
        # A "control" with several doses is a series of its own, such as one on a control diet.
        series = distinct_rows(test, rows.codes[column])[1]
        spans = np.bincount(series[distinct_rows(series, np.nan_to_num(doses))[0]]) > 1
        said[spans[series] & np.isin(said, (Treatment.CONTROL, Treatment.SOLVENT))] = 0
        # A test of nothing but the reference item is a test of that item.
        tested = np.bincount(test, (doses > 0) & (said == Treatment.DOSED)) > 0
        said[~tested[test] & (doses > 0)] = Treatment.DOSED
        open_to_it = np.isin(kinds, (Treatment.DOSED, Treatment.CONTROL, Treatment.UNDETECTED))
        kinds = np.where(open_to_it & (said > 0), said, kinds)
    controls = np.isin(kinds, (Treatment.CONTROL, Treatment.SOLVENT))
    return np.where(controls | (np.isnan(doses) & (kinds > 0)), 0, doses), kinds


def names_controls(rows: Rows, column: str) -> bool:
    few = len(rows.columns[column].values) <= MOST_LABELS
    return few and bool(_kinds(rows, column, treatment_named).any())


def _kinds(rows: Rows, column: str, kind_of: Callable[[str], Treatment]) -> Integers:
    values = rows.columns[column]
    kinds = np.zeros(len(values.numbers), dtype=np.intp)
    texts = np.flatnonzero(np.isinf(values.numbers))
    kinds[texts] = [kind_of(values.labels[at]) for at in texts.tolist()]
    return kinds[rows.codes[column]]
