"""Merged rows of a table, each with the number of isolates that it stands for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import counted, percent, plural
from assaystat.tables.files.cells import SHEET_STEP, row_label
from assaystat.tables.files.stacking import Stacking
from assaystat.tables.files.text_file import encoding_hint
from assaystat.tables.spelling import parse_number, tidy
from assaystat.tables.values.column import Column
from assaystat.tables.values.mic import OFF_SERIES, OTHER_UNIT, ZERO

MISSING_GROUP = "(missing)"
_MOST_LOST = 0.2  # beyond this share, the rest cannot stand for the table
_UNUSABLE_RESULTS = (OFF_SERIES, OTHER_UNIT, ZERO)


@dataclass(frozen=True)
class Intake:
    """How many rows a table had, and the isolates that filters set aside, by reason."""

    rows: int
    left_out: Mapping[str, int] = frozendict()
    rows_without_count: int = 0
    unused: Sequence[str] = ()
    miscounted: Mapping[tuple[str, ...], InputError] = frozendict()  # by group
    remarks: Sequence[Note] = ()  # on the names that were merged or passed over


@dataclass(frozen=True, kw_only=True)
class RowAccount(Note):
    """The note on the rows read. `lost` were neither filtered out nor untested, by reason."""

    noun: str
    used: int
    left_out: Mapping[str, int]
    lost: Mapping[str, int]
    unused: Sequence[str]
    remarks: Sequence[Note] = ()

    def unit(self, long: bool) -> str:
        """What was counted. In a `long` table an isolate has a row for each drug."""
        return "result" if long and self.noun == "isolate" else self.noun

    @property
    def lost_share(self) -> float:
        return sum(self.lost.values()) / max(self.used + sum(self.lost.values()), 1)

    @property
    def loss(self) -> str:
        reasons = "; ".join(f"{number:,} {reason}" for reason, number in self.lost.items())
        return f"{percent(self.lost_share)} could not be used: {reasons}."


@dataclass(frozen=True)
class Rows:
    """`codes` index each column's distinct values. `origin` is from `Cells.row_numbers`.

    `noun` is what `count` counts.
    """

    name: str
    columns: Mapping[str, Column]
    codes: Mapping[str, Integers]
    count: Integers
    origin: Integers
    intake: Intake | None = None
    noun: str = "isolate"
    stacking: Stacking | None = None
    sheets: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.count)

    @cached_property
    def row_number(self) -> Integers:
        """As the user sees it, within its sheet."""
        return self.origin % SHEET_STEP

    def place(self, index: int) -> str:
        """`row 5`, or `row 5 of sheet "2022"`."""
        return f"row {row_label(self.origin[index], self.sheets)}"

    def text(self, column: str) -> tuple[list[str], Integers]:
        """The labels that occur, in natural order, and each row's code: -1 where missing."""
        labels, levels = self.columns[column].levels
        own = levels[self.codes[column]]
        present = np.flatnonzero(np.bincount(own + 1, minlength=1)[1:])
        if len(present) == len(labels):
            return list(labels), own
        place = np.full(len(labels) + 1, -1)
        place[present] = np.arange(len(present))
        return [labels[level] for level in present.tolist()], place[own]

    def labels(self, column: str, among: Flags) -> list[str]:
        """The labels that occur in some of the rows."""
        return self.narrowed([column]).take(among).text(column)[0]

    def combinations(self, columns: Sequence[str | None]) -> tuple[list[tuple[str, ...]], Integers]:
        """Each distinct row of cells, empty under a column that is None, and each row's place."""
        members, codes = distinct_rows(*(self.codes[column] for column in columns if column))
        cells = (
            [self.columns[column].labels[code] for code in self.codes[column][members].tolist()]
            if column
            else [""] * len(members)
            for column in columns
        )
        return list(zip(*cells, strict=True)), codes

    def numbers(self, column: str, remedy: str = "") -> Floats:
        """Each row's number, NaN where missing."""
        numbers = self.columns[column].numbers[self.codes[column]]
        if (unreadable := np.isinf(numbers)).any():
            index = self.first(unreadable)
            cell = self.cell(index, column)
            if "," in cell and parse_number(cell) is not None:
                problem = "could hold a decimal comma or a thousands comma. Write it without one"
                raise self.error(index, column, problem)
            raise self.error(index, column, f"is not a number. {remedy}".strip())
        return numbers

    def is_numeric(self, column: str) -> bool:
        """Whether the column holds numbers, and nothing else but missing values."""
        numbers = self.columns[column].numbers[self.codes[column]]
        return bool(np.isfinite(numbers).any() and not np.isinf(numbers).any())

    def group_codes(self, by: Sequence[str]) -> tuple[list[tuple[str, ...]], Integers]:
        """Each combination of labels, in natural order with missing ones last, and each row's."""
        if not by:
            return [()], np.zeros(len(self), dtype=np.intp)
        texts = [self.text(column) for column in by]
        levels = [([*labels, MISSING_GROUP], codes % (len(labels) + 1)) for labels, codes in texts]
        members, group = distinct_rows(*(codes for _, codes in levels))
        return [tuple(labels[codes[at]] for labels, codes in levels) for at in members], group

    def groups(self, by: Sequence[str]) -> list[tuple[tuple[str, ...], Rows]]:
        if not by:
            return [((), self)]
        keys, group = self.group_codes(by)
        return [(key, self.take(part)) for key, part in zip(keys, places_of(group), strict=False)]

    def narrowed(self, columns: Iterable[str | None]) -> Rows:
        """The same rows with fewer columns, so that taking some of them is cheap."""
        codes = {column: self.codes[column] for column in columns if column}
        return replace(self, columns={each: self.columns[each] for each in codes}, codes=codes)

    def merged(self, *keys: Integers) -> tuple[Rows, Integers, Integers]:
        """One row for those with the same keys, where it was first, and where each row went."""
        first, place = distinct_rows(*keys)
        count = np.bincount(place, self.count).astype(np.intp)
        return replace(self.take(first), count=count, intake=self.intake), first, place

    def take(self, chosen: Flags | Integers) -> Rows:
        codes = {column: codes[chosen] for column, codes in self.codes.items()}
        count, origin = self.count[chosen], self.origin[chosen]
        return Rows(
            self.name,
            self.columns,
            codes,
            count,
            origin,
            None,
            self.noun,
            self.stacking,
            self.sheets,
        )

    def first(self, chosen: Flags) -> int:
        """The index of the chosen row that comes first in the file."""
        indices = np.flatnonzero(chosen)
        return int(indices[self.origin[indices].argmin()])

    def cell(self, index: int, column: str) -> str:
        return tidy(self.columns[column].values[int(self.codes[column][index])])

    def error(self, index: int, column: str, problem: str, option: str | None = None) -> InputError:
        """`problem` continues a sentence that begins with the value: "is not a number"."""
        row, value = int(self.origin[index]), self.cell(index, column)
        header = self.stacking.header(column, row, value) if self.stacking else column
        place, value = f'{self.name}, {self.place(index)}, column "{header}"', value[:80]
        hint = encoding_hint(value)
        return InputError(f'{place}: "{value}" {problem.rstrip(".")}.{hint}', option)

    def refuse(self, wrong: Flags, column: str, problem: str, option: str | None = None) -> None:
        """Raises the `error` of the first row that is wrong, if any is."""
        if wrong.any():
            raise self.error(self.first(wrong), column, problem, option)

    def usable(
        self, left_out: Mapping[str, Flags], faulty: Mapping[str, Flags] = frozendict()
    ) -> tuple[Flags, RowAccount]:
        """As `account`, refusing when nothing is left, or too much was lost."""
        usable, note = self.account(left_out, faulty)
        if not usable.any():
            raise InputError(f"No row can be analysed. {note.text}")
        if note.lost_share > _MOST_LOST:
            raise InputError(
                f"Of the {plural(self.noun)} in {self.name}, {note.loss} That is over a fifth, so "
                f"the rest could mislead. Correct them, or choose the rows with {named('where')}.",
                "where",
            )
        return usable, note

    def account(
        self, left_out: Mapping[str, Flags], faulty: Mapping[str, Flags] = frozendict()
    ) -> tuple[Flags, RowAccount]:
        """The usable rows, and a note on the rest. A reason follows a number: "with no MIC".

        The `faulty` rows should have been usable, unlike those that were not tested.
        """
        usable = np.ones(len(self), dtype=bool)
        lost = {}
        for reason, chosen in {**left_out, **faulty}.items():
            lost[reason] = int(self.count[usable & chosen].sum())
            usable &= ~chosen
        used = int(self.count[usable].sum())
        lost.update(self.intake.left_out if self.intake else {})
        isolates = used + sum(lost.values())
        read = counted(isolates, self.noun)
        reasons = [f"{number:,} {reason}" for reason, number in lost.items() if number]
        if self.intake:
            rows = counted(self.intake.rows, "row")
            read = rows if self.intake.rows == isolates else f"{rows} ({read})"
            if self.intake.rows_without_count:
                reasons.append(f"{counted(self.intake.rows_without_count, 'row')} with no count")
        ending = f", left out: {'; '.join(reasons)}" if reasons else ""
        return usable, RowAccount(
            "info",
            f"Read {read}, used {used:,}{ending}.",
            noun=self.noun,
            used=used,
            left_out=frozendict({why: number for why, number in lost.items() if number}),
            lost=frozendict(
                {why: lost[why] for why in (*_UNUSABLE_RESULTS, *faulty) if lost.get(why)}
            ),
            unused=self.intake.unused if self.intake else (),
            remarks=self.intake.remarks if self.intake else (),
        )


def places_of(codes: Integers) -> list[Integers]:
    """The places that hold 0, those that hold 1, and so on."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def with_remedies(problem: str, option: str) -> str:
    """For a cell that cannot be read: it, its row or the choice of column may be at fault."""
    remedies = f"Correct or delete it, or name the right column with {named(option)}"
    return f"{problem.rstrip('.')}. {remedies}"
