"""The people of a line list: who is a case, what they had, and what they ate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from assaystat.analyses.outbreak.investigate.columns import LineListColumns
from assaystat.analyses.outbreak.investigate.unnamed import check_not_attendance
from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listed, listing
from assaystat.tables.rows.answers import Answers, Codes, read_answers
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import words

_DEFINING = ("diarrhea", "vomiting", "bloody_stools")
# Where a column has no "no", odd codes pass as slips only in under one person in this many.
_SLIP = 20
# A column may be yes and no in the list's own coding if it has at most this many values, and
# under so many odd codes to each answer.
_FEW_VALUES, _ODD_TO_ONE = 4, 10
# Portions repeat a yes/no column if they agree this many times for each time that they differ. A
# header such as "portion" names no food, so it takes more.
_AGREEING, _AGREEING_UNNAMED = 5, 50


@dataclass(frozen=True)
class People:
    """Answers are 1, 0 or NaN. `ill` is NaN for everyone who is left out."""

    count: Floats
    ill: Floats
    symptoms: dict[str, Floats]
    foods: dict[str, Floats]
    notes: list[Note]

    @property
    def cases(self) -> Flags:
        return np.equal(self.ill, 1)

    def number(self, chosen: Flags) -> int:
        return int(self.count[chosen].sum())


def read_people(rows: Rows, layout: LineListColumns, codes: Codes, has_onset: Flags) -> People:
    reader = _AnswerReader(rows, codes, list(layout.passed_over), list(layout.notes))
    symptoms = reader.symptoms(list(layout.symptoms), layout.defining)
    foods = reader.foods(layout.others, layout.named)
    if layout.ill:
        ill = reader.required(layout.ill, "ill")
    else:
        ill = _cases(reader, layout, symptoms, has_onset)
    if not layout.attended:
        check_not_attendance(rows.name, foods, reader.count, layout.named)

    left_out = {}
    if layout.attended:
        attended = reader.required(layout.attended, "attended")
        ate = any_yes(list(foods.values()), len(rows))
        left_out["who did not attend"] = attended == 0
        left_out["not known to have attended or eaten"] = np.isnan(attended) & ~ate
    left_out["not known to be ill or well"] = np.isnan(ill)
    used, account = rows.usable(left_out)
    ill = np.where(used, ill, np.nan)
    if not (ill == 1).any():
        advice = f"Say who was ill with {_either('ill', 'case')}."
        raise InputError(f"{rows.name} has no cases. {advice}", "ill")
    notes = [*reader.closing_notes(account.unused), account]
    return People(reader.count, ill, symptoms, foods, notes)


def telling_symptoms(layout: LineListColumns, symptoms: list[str], timed: bool) -> list[str]:
    """The symptoms that make a case, in a list that does not say who was ill."""
    telling = [name for name in symptoms if layout.symptoms[name] in _DEFINING]
    return layout.defining or (telling if timed else symptoms)


@dataclass
class _AnswerReader:
    """Reads columns of answers, and keeps what the user must be told about them."""

    rows: Rows
    codes: Codes
    unused: list[str]
    notes: list[Note]
    undeclared: list[str] = field(default_factory=list)

    @property
    def count(self) -> Floats:
        return self.rows.count * 1.0

    def required(self, column: str, option: str) -> Floats:
        answers = read_answers(self.rows, column, self.codes)
        if answers.odd.any() and not self._readable(answers):
            problem = (
                f"is neither yes nor no. {_declare()} Or name another column with {named(option)}"
            )
            raise self.rows.error(self.rows.first(answers.odd), column, problem, option)
        if answers.blank.any() and not (answers.values == 0).any():
            option = named("no", f"{column}=blank")
            self._warn(f'"{column}" has no "no". If a blank is one, give {option}.')
        return self._accepted(column, answers)

    def symptoms(self, columns: list[str], required: list[str]) -> dict[str, Floats]:
        read = {column: read_answers(self.rows, column, self.codes) for column in columns}
        if _only_ticks(list(read.values())) and "" not in self.codes.of(None):
            options = _either("no", "missing", value="blank")
            raise InputError(f"The symptoms hold only yes and blanks. Give {options}.", "no")
        found = {}
        for column, answers in read.items():
            if column in required or self._readable(answers):
                found[column] = (
                    self.required(column, "case") if answers.odd.any() else answers.values
                )
            else:
                self._pass_over(column, answers)
        return found

    def foods(self, columns: list[str], chosen: list[str]) -> dict[str, Floats]:
        read = {each: read_answers(self.rows, each, self.codes, portions=True) for each in columns}
        plain = {name: each for name, each in read.items() if not each.portions}
        found, repeated = {}, []
        for column, answers in read.items():
            if not self._readable(answers):
                if column in chosen:
                    self.required(column, "food")
                self._pass_over(column, answers)
            elif answers.portions and column not in chosen and _has_twin(column, answers, plain):
                repeated.append(column)
            else:
                found[column] = self._accepted(column, answers)
        if amounts := [column for column in found if read[column].portions]:
            self._warn(f"Read as portions, with any amount above 0 as eaten: {listing(amounts)}.")
        if repeated:
            text = f"Not used, as portions of a food that has its own column: {listing(repeated)}."
            self.notes.append(Note("info", text))
        if _only_ticks([read[column] for column in found]):
            option = named("no", "blank")
            self._warn(f"The foods hold only yes and blanks. If a blank is a no, give {option}.")
        return found

    def closing_notes(self, unread: Sequence[str]) -> list[Note]:
        """The `unread` columns are left to the note that every analysis gives of them."""
        if self.undeclared:
            self._warn(
                "Undeclared codes, counted as neither yes nor no: "
                f"{'; '.join(self.undeclared)}. {_declare()}"
            )
        if unused := [column for column in self.unused if column not in unread]:
            advice = f"Name any with {_either('food', 'symptom')}."
            text = f"Read, but taken as neither food nor symptom: {listing(unused, 30)}. {advice}"
            self.notes.append(Note("info", text))
        return self.notes

    def _readable(self, answers: Answers) -> bool:
        """A code in a column that has no "no" may be its "no", as 2 often is."""
        one_sided = answers.odd.any() and not (answers.values == 0).any()
        rare = _SLIP * self.count[answers.odd].sum() < self.count.sum()
        return answers.are_answers(self.count) and (not one_sided or bool(rare))

    def _accepted(self, column: str, answers: Answers) -> Floats:
        if answers.odd.any():
            self.undeclared.append(self._odd_codes(column, answers))
        return answers.values

    def _pass_over(self, column: str, answers: Answers) -> None:
        self.unused.append(column)
        known, odd = self.count[answers.values >= 0].sum(), self.count[answers.odd].sum()
        if 0 < odd < _ODD_TO_ONE * known and len(self.rows.text(column)[0]) <= _FEW_VALUES:
            self.undeclared.append(f"{self._odd_codes(column, answers)}, which is not used")

    def _odd_codes(self, column: str, answers: Answers) -> str:
        labels = self.rows.take(answers.odd).text(column)[0]
        first = self.rows.place(self.rows.first(answers.odd))
        times = self.rows.count[answers.odd].sum()
        where = first if times == 1 else f"{times:,} people, first in {first}"
        return f'{listing(labels, 5)} in "{column}" ({where})'

    def _warn(self, text: str) -> None:
        self.notes.append(Note("warning", text))


def _either(*options: str, value: str | None = None) -> str:
    return listed((named(option, value) for option in options), "or")


def _declare() -> str:
    return f"Declare a code with {_either('missing', 'yes', 'no')}, as CODE or COLUMN=CODE."


def _cases(
    reader: _AnswerReader, layout: LineListColumns, symptoms: dict[str, Floats], has_onset: Flags
) -> Floats:
    """Who is a case, in a list that does not say."""
    timed = bool(has_onset.any()) and not layout.defining
    defining = telling_symptoms(layout, list(symptoms), timed)
    if not (defining or timed):
        raise InputError(
            f"No column of {reader.rows.name} plainly says who was ill, with which symptoms or "
            f"when: name one with {named('ill')}. Its columns include "
            f"{listing(dict.fromkeys(reader.unused + layout.others))}.",
            "ill",
        )
    ill = any_yes([symptoms[name] for name in defining], len(has_onset)) | (has_onset & timed)
    signs = [*(f'"{name}"' for name in defining), *(["a time of onset"] if timed else [])]
    text = f"A case is anyone with {listed(signs, 'or')}."
    if milder := int(reader.count[~ill & any_yes(list(symptoms.values()), len(ill))].sum()):
        text += f" The rest are taken to be well, including {milder:,} with other symptoms only."
    if not layout.defining:
        text = f"No column says who was ill. {text} Change that with {_either('ill', 'case')}."
    reader.notes.append(Note("info" if layout.defining else "warning", text))
    return ill * 1.0


def any_yes(columns: list[Floats], size: int) -> Flags:
    return np.asarray(np.equal([np.zeros(size), *columns], 1).any(axis=0))


def _only_ticks(columns: list[Answers]) -> bool:
    """Whether these could be tick boxes, where a blank is a no and not a missing answer."""
    mixed = any((each.values == 0).any() or each.odd.any() for each in columns)
    ticked = np.array([each.values == 1 for each in columns])
    # Blanks tell only beside a tick: the well have no symptoms to tick.
    return not mixed and any((each.blank & ticked.any(axis=0)).any() for each in columns)


def _has_twin(column: str, portions: Answers, plain: dict[str, Answers]) -> bool:
    """Whether a yes/no column asks about the same food."""
    generic = re.search("portion|amount|serving|dose|quantity", column.lower())
    for name, other in plain.items():
        if generic or words(name) in words(column):
            same, differ = (portions.values == other.values), (portions.values == 1 - other.values)
            if same.sum() > (_AGREEING_UNNAMED if generic else _AGREEING) * differ.sum():
                return True
    return False
