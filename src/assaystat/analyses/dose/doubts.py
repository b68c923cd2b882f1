"""Signs in the values that a column was taken for what it is not. Each asks the user."""

from collections.abc import Sequence

import numpy as np

from assaystat.analyses.dose.replicates import ReplicateRows
from assaystat.core.arrays import distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.tables.columns.dose_layout import DoseLayout
from assaystat.tables.columns.dose_roles import DOSE, OUTCOMES, REPLICATE, TOTAL
from assaystat.tables.columns.dose_sheet import has_control, is_numbering
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values.dose import is_dose

# Survivors pile up at the number exposed; young seldom tie at their maximum so often.
_AT_CEILING, _CONTROLS_AT_CEILING = 4, 0.75


def check_guesses(
    rows: Rows, layout: DoseLayout, others: Sequence[str], found: ReplicateRows
) -> None:
    """`rows` and `found` are those in use, and `others` the columns that are not."""
    numeric = [column for column in others if rows.is_numeric(column)]
    if layout.dose_guessed:
        _check_doses(rows, layout.dose, others, found)
    if layout.outcome_guessed and layout.outcome == "response":
        _check_response(rows, layout, numeric, found)
    elif layout.outcome_guessed and OUTCOMES[layout.outcome].rank(layout.value):
        _check_direction(rows, layout, found)


def _check_doses(rows: Rows, dose: str, others: Sequence[str], found: ReplicateRows) -> None:
    """Refuses 1, 2, 3 and so on where another column looks more like doses."""
    vague = DOSE.rank(dose) == len(DOSE.patterns) - 1
    if not (is_numbering(found.dose) or (vague and is_numbering(found.dose + 1))):
        return
    groups = len(np.unique(found.dose))
    for column in others:
        labels, level = rows.text(column)
        unnamed = all(role.rank(column) is None for role in (REPLICATE, TOTAL, *OUTCOMES.values()))
        in_step = len(labels) == groups == len(distinct_rows(level + 1, found.dose)[0])
        if unnamed and in_step and all(map(is_dose, labels)) and (vague or has_control(labels)):
            raise InputError(
                f'Column "{dose}" of {rows.name} seems to number the groups, and "{column}" could '
                f"hold the doses. Choose with {named('dose')}.",
                "dose",
            )


def _check_response(
    rows: Rows, layout: DoseLayout, numeric: Sequence[str], found: ReplicateRows
) -> None:
    """Refuses whole numbers that could be organisms out of a total."""
    value, control = found.value, found.dose == 0
    if (value % 1).any() or value.min() < 0:
        return
    called_response = OUTCOMES["response"].rank(layout.value) is not None
    for column in numeric:
        total = rows.numbers(column)
        bounds = (total >= value).all() and (total > 0).all() and not (total % 1).any()
        # Against its header, it takes most controls that reach the total to raise a doubt.
        reached = 2 * (value == total)[control].sum() > control.sum()
        if bounds and (reached or (not called_response and (2 * value >= total).any())):
            raise _organisms_or_response(rows, layout, f'never exceed column "{column}"')
    at_top = (value == value.max()) * found.count
    piled = at_top[control].sum() >= _CONTROLS_AT_CEILING * max(int(found.count[control].sum()), 1)
    if piled and at_top.sum() >= _AT_CEILING and not called_response:
        raise _organisms_or_response(rows, layout, f"pile up at {value.max():g}")


def _organisms_or_response(rows: Rows, layout: DoseLayout, sign: str) -> InputError:
    alive, affected, response = (
        named("cells", outcome) if layout.wide else named(outcome) for outcome in OUTCOMES
    )
    where = "the cells" if layout.wide else f'column "{layout.value}"'
    return InputError(
        f"The numbers in {where} of {rows.name} {sign}, as if they counted survivors or deaths. "
        f"If so, give {named('total')} with {alive} or {affected}; if not, give {response}.",
        "total",
    )


def _check_direction(rows: Rows, layout: DoseLayout, found: ReplicateRows) -> None:
    """Refuses a header such as "not alive": most would be dead at first, and alive at the end."""
    ends = (found.dose == found.dose.min(), found.dose == found.dose.max())
    first, last = (found.value[end].sum() / found.total[end].sum() for end in ends)
    if first < 0.5 and last > first:
        raise InputError(
            f'If column "{layout.value}" of {rows.name} holds {OUTCOMES[layout.outcome].meaning}, '
            f"survival rises with the dose. Name it with {named('alive')} or {named('affected')}.",
            "affected",
        )
