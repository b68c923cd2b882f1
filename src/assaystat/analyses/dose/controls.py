"""What a test takes from rows outside its curve: shared or unused controls, and lost doses."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from assaystat.analyses.dose.replicates import ReplicateRows
from assaystat.analyses.groups import Key
from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.result import Note
from assaystat.core.wording import listed, plain_number
from assaystat.tables.columns.dose_layout import DoseLayout
from assaystat.tables.columns.dose_roles import OUTCOMES, TOTAL
from assaystat.tables.rows.rows import Rows, places_of
from assaystat.tables.values.dose import Treatment

SOLVENT_METHOD = (
    "A solvent control was pooled with a plain control unless a two-sided t test at 5% told them "
    "apart, and otherwise served as the control alone."
)


def shared_controls(keys: list[Key], found: ReplicateRows) -> tuple[Integers, Integers]:
    """The rows, with a shared control's once for each test that it serves, and their tests.

    A group of nothing but controls serves the tests that agree with it in every label that tests
    use: the control of 24 hours serves each substance at 24 hours.
    """
    control = (found.dose == 0) & (found.kind != Treatment.REFERENCE)
    dosed = found.sums(1.0, found.dose > 0) > 0
    plain, solvent = (
        found.sums(1.0, control & (is_solvent == (found.kind == Treatment.SOLVENT))) > 0
        for is_solvent in (False, True)
    )
    rows, tests = [np.arange(len(found.test))], [found.test]
    givers = np.flatnonzero(~dosed & (plain | solvent))
    if not (len(givers) and dosed.any()):
        return rows[0], tests[0]
    labels, members = np.array(keys, dtype=str), places_of(found.test)
    in_tests = np.column_stack([np.isin(each, each[dosed]) for each in labels.T])
    kept = np.ones(len(found.test), dtype=bool)
    for giver in givers.tolist():
        agrees = (labels == labels[giver])[:, in_tests[giver]].all(axis=1)
        # A test with its own solvent control may still lack the plain one.
        served = np.flatnonzero(dosed & agrees & ~plain & (plain[giver] | ~solvent))
        own = members[giver]
        kept[own] = not len(served)
        rows.append(np.tile(own, len(served)))
        tests.append(np.repeat(served, len(own)))
    rows[0], tests[0] = rows[0][kept], tests[0][kept]
    return np.concatenate(rows), np.concatenate(tests)


def lower_control(found: ReplicateRows, used: Flags) -> Floats:
    """For each test, the lower mean of its plain and its solvent control. NaN without either."""
    control, solvent = found.complete & (found.dose == 0), found.kind == Treatment.SOLVENT
    plain = (used & ~solvent) | (found.kind == Treatment.CONTROL)
    means = (
        np.where(found.sums(1.0, control & own) > 0, found.mean(control & own), np.nan)
        for own in (plain, solvent)
    )
    return np.fmin(*means)


def solvent_notes(found: ReplicateRows, used: Flags, set_aside: Flags) -> list[Note]:
    """What became of the solvent controls. `set_aside` are the plain ones that differ from them."""
    control, is_solvent = used & (found.dose == 0), found.kind == Treatment.SOLVENT
    solvent, plain = (found.sums(1.0, control & own) > 0 for own in (is_solvent, ~is_solvent))
    notes = []
    if differ := set_aside.any():
        text = "The solvent control differs from the plain one, so it alone was used."
        notes.append(Note("warning", text))
    if (solvent & plain).any():
        why = "where" if differ else "as"
        text = f"The solvent and plain controls were pooled, {why} they do not clearly differ."
        notes.append(Note("answer", text))
    elif solvent.any() and not differ:
        notes.append(Note("info", "The solvent control served as the control."))
    return notes


def lost_doses(
    rows: Rows, layout: DoseLayout, others: Sequence[str], found: ReplicateRows
) -> defaultdict[int, list[Note]]:
    """By test, a note on the doses at which nothing was measured, or nothing lived."""
    notes: defaultdict[int, list[Note]] = defaultdict(list)
    if layout.outcome != "response":
        return notes
    first, cell = distinct_rows(found.test, np.nan_to_num(found.dose))
    dosed = (found.dose > 0) & (found.kind == Treatment.DOSED)
    listed_here = np.bincount(cell, dosed) > 0
    alive = _survivors(rows, others)
    # Young that were summed over time include those of parents that died later.
    died = listed_here & (np.bincount(cell, dosed & (alive != 0)) == 0) & (not layout.remark)
    unmeasured = listed_here & (np.bincount(cell, dosed & found.complete) == 0)
    all_died = "All died at {}. The figures for {} describe only those that lived."
    missing = "There is no result at {}, so the figures for {} say nothing of it."
    for chosen, text in ((died, all_died), (unmeasured & ~died, missing)):
        doses = defaultdict(list)
        for row in first[chosen].tolist():
            doses[int(found.test[row])].append(plain_number(found.dose[row]))
        for test, own in doses.items():
            said = text.format(listed(own), f'"{layout.label}"')
            notes[test].append(Note("answer" if text is all_died else "warning", said))
    return notes


def _survivors(rows: Rows, others: Sequence[str]) -> Floats:
    """In each row, by the sheet's other columns. NaN where they do not say."""
    numeric = [column for column in others if rows.is_numeric(column)]
    if alive := OUTCOMES["alive"].first(numeric):
        return rows.numbers(alive)
    dead, total = OUTCOMES["affected"].first(numeric), TOTAL.first(numeric)
    if dead and total:
        return rows.numbers(total) - rows.numbers(dead)
    return np.full(len(rows), np.nan)
