"""Whether a factor is levels, a number or calendar time."""

import re
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import counted, listed
from assaystat.tables.columns.outcomes import names_origin
from assaystat.tables.columns.roles import TIME
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.time import holds_dates, read_time
from assaystat.tables.rows.variables import MOST_CODES, Variable
from assaystat.tables.spelling import NUMBER, parse_number, words
from assaystat.tables.values.column import Column

_FEW_CODES = 10  # under a header that does not say what they are
_ISOLATES_PER_CODE = 3  # on average: a code repeats
_FEWEST_AGES = 13  # distinct numbers; with fewer, "3+" or ">32" is one of a set of bands
_CODE = re.compile(r"\b(?:id|code|group|band|class|category|type|batch)\b")
_QUANTITY = re.compile(
    r"\b(?:age|los|stay|length|duration|time|(?:hour|day|week|month|year|bed|dose|course)s?"
    r"|ddd|conc\w*|temp\w*|ph|weight|height|count|copies|score|n|(?:number|no|num) of)\b"
)
_OPEN_ENDED = re.compile(
    rf"(?:[<>]=?|over|under) ?({NUMBER})|({NUMBER}) ?(?:\+|(?:and|or) (?:over|older|more|above))",
    re.IGNORECASE,
)


def is_calendar(variable: Variable) -> bool:
    if variable.labels is not None or TIME.rank(variable.column) is None:
        return False
    known = variable.values[~np.isnan(variable.values)]
    return bool(len(known) and 1900 <= np.median(known) <= 2100)


def coded_columns(rows: Rows, columns: Iterable[str]) -> list[str]:
    """Those whose few whole numbers are names, such as hospitals 1 to 4. 0 and 1 stay numbers."""
    coded = []
    for column in columns:
        text, numbers = words(column), rows.columns[column].numbers
        says_code = bool(_CODE.search(text))
        if _QUANTITY.search(text) and not says_code:
            continue
        most = MOST_CODES if says_code or names_origin(column) else _FEW_CODES
        values = numbers[np.bincount(rows.codes[column], minlength=len(numbers)) > 0]
        values = values[~np.isnan(values)]
        if np.isinf(values).any() or (values != np.floor(values)).any():
            continue
        values = np.unique(values)
        few = 1 < len(values) <= min(most, rows.count.sum() / _ISOLATES_PER_CODE)
        if few and values.tolist() != [0, 1] and not is_calendar(Variable(column, values)):
            coded.append(column)
    return coded


def read_variable(
    rows: Rows, column: str, as_levels: Collection[str], coded: Collection[str]
) -> Variable:
    if column in as_levels:
        return Variable.levels(rows, column)
    if column in coded:
        return Variable(column, rows.numbers(column)).as_levels()
    dated = not rows.is_numeric(column) and (
        TIME.rank(column) is not None or rows.columns[column].derived(holds_dates)
    )
    if dated and (years := read_time(rows, column)) is not None:
        return Variable(column, years)
    if (limits := rows.columns[column].derived(_at_their_limits)) is not None:
        return Variable(column, limits[rows.codes[column]])
    remedy = f"Correct or delete it, or take the column as levels with {named('factor', column)}"
    variable = Variable.read(rows, column, remedy)
    return variable if variable.labels is None else variable.with_absent_first()


def factor_notes(
    rows: Rows, variables: Iterable[Variable], coded: Collection[str]
) -> Iterator[Note]:
    for variable in variables:
        name = variable.column
        if name in coded:
            text = f'The few whole numbers of "{name}" were taken as names of levels.'
            yield Note("info", f"{text} For a slope, give {named('number', name)}.")
        elif variable.labels is None and name in rows.columns:
            column, codes = rows.columns[name], rows.codes[name]
            if column.derived(_at_their_limits) is None:
                continue
            if (open_ended := np.isinf(column.numbers)[codes]).any():
                cells = listed(f'"{label}"' for label in rows.labels(name, open_ended))
                yield Note(
                    "warning",
                    f'In column "{name}", {cells} counted as the number shown '
                    f"({counted(int(rows.count[open_ended].sum()), rows.noun)}). "
                    "If the true values lie "
                    f"far beyond, write the column as bands or choose rows with {named('where')}.",
                )


def _at_their_limits(column: Column) -> Floats | None:
    """The numbers of a column such as age whose only text is open ends, with `90+` as 90."""
    numbers = column.numbers
    text, known = np.flatnonzero(np.isinf(numbers)), numbers[np.isfinite(numbers)]
    if not len(text) or len(np.unique(known)) < _FEWEST_AGES:
        return None
    numbers = numbers.copy()
    for at in text:
        found = _OPEN_ENDED.fullmatch(column.labels[at])
        limit = parse_number(found[1] or found[2]) if found else None
        if limit is None or known.min() < limit < known.max():
            return None
        numbers[at] = limit
    return numbers
