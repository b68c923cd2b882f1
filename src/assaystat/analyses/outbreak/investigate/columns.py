"""What each column of a line list is for, going by its header and its first cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from assaystat.analyses.outbreak.investigate.hints import has_fact_word, is_plain
from assaystat.analyses.outbreak.symptoms import SYMPTOM_WORDS, symptom_name
from assaystat.core.errors import InputError
from assaystat.core.options import Pairs, named
from assaystat.core.result import Note
from assaystat.tables.columns.roles import Role, containing, find_column, several_columns
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import words

_WHEN = "date|time|datetime|day|hour|at|dt"
_ILL = Role(
    "ill",
    "who was ill",
    (
        "(?:(?:is|was|became|got) )?(?:ill|sick|case|illness|unwell)(?: status| y n| yn)?",
        "case (?:or )?control|symptomatic|(?:any )?symptoms|disease|gastroenteritis|outcome|status",
    ),
)
_ATTENDED = Role(
    "attended",
    "who attended",
    (containing("attend|attended|attendance"), "present|participated|(?:ate )?meal"),
    never="doctor|gp|hospital|clinic|school|work|ed|er",
)
_INCUBATION = Role("incubation", "the incubation times", (containing(r"incub\w*"),))
_MEAL_WORDS = "meal|exposure|exposed|exp|ate|eaten|eating|dinner|lunch|supper"
_MEAL = Role(
    "meal",
    "the time of the meal",
    (rf"(?:{_MEAL_WORDS})(?: ?(?:{_WHEN}))*|(?:(?:{_WHEN}) ?)+(?:of )?(?:{_MEAL_WORDS})",),
)
_ONSET = Role(
    "onset",
    "the onset",
    (
        r".*onset.*|(?:symptoms?|illness) (?:start|started|began).*"
        rf"|(?:{_WHEN})(?: and time| time)? (?:of |became |fell )?(?:ill|sick|illness|sickness)"
        r"|(?:date|time) of (?:first )?symptoms?|illness (?:date|time|datetime|date time)",
    ),
    never="age",
)


@dataclass(frozen=True)
class LineListColumns:
    """`symptoms` gives each column's standard name, if it has one. `others` may be exposures.

    The user gave the `named` columns their role. The `hinted` ones have a word for a symptom or
    another fact in a header that might still name a dish. `settle_roles` decides those, and leaves
    the `doubtful` ones to the user.
    """

    ill: str | None
    attended: str | None
    meal: list[str]
    onset: list[str]
    incubation: str | None
    symptoms: dict[str, str]
    defining: list[str]
    others: list[str]
    named: list[str]
    hinted: list[str]
    passed_over: list[str]
    unexplained: list[str]
    order: Sequence[str]
    doubtful: Sequence[str] = ()
    notes: Sequence[Note] = ()

    @property
    def columns(self) -> list[str]:
        single = filter(None, [self.ill, self.attended, self.incubation])
        return [*single, *self.meal, *self.onset, *self.symptoms, *self.others]

    @property
    def taken(self) -> dict[str, str | None]:
        return {
            "ill": self.ill,
            "attended": self.attended,
            "meal": '" with "'.join(self.meal),
            "onset": '" with "'.join(self.onset),
            "incubation": self.incubation,
        }


def find_layout(
    source: Source,
    *,
    ill: str | None = None,
    attended: str | None = None,
    incubation: str | None = None,
    meal: Sequence[str] = (),
    onset: Sequence[str] = (),
    symptom: Pairs = (),
    case: Sequence[str] = (),
    food: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> LineListColumns:
    """What the user named comes first, and no column gets two roles."""
    symptoms = dict(_named_symptom(source, entry) for entry in symptom)
    defining = source.each_column(case, "case")
    symptoms = {column: symptom_name(column) or "" for column in defining} | symptoms
    foods = source.each_column(food, "food")
    meals, onsets = source.each_column(meal, "meal"), source.each_column(onset, "onset")
    if ill and defining:
        either = f"{named('ill')} or {named('case')}"
        raise InputError(f"Give {either}, not both: each says who is a case.", "case")
    given = {_ILL: ill, _ATTENDED: attended, _INCUBATION: incubation}
    single: dict[Role, str | None]
    single = {role: find_column(source, role, name) for role, name in given.items() if name}
    if both := [column for column in foods if column in symptoms]:
        raise InputError(f'{named("food")}: "{both[0]}" is also named as a symptom.', "food")
    chosen = [*symptoms, *foods]
    taken = {*chosen, *meals, *onsets, *single.values()}
    taken.update(source.each_column(ignore, "ignore"))
    free = [column for column in source.columns if column not in taken]

    def claim(role: Role, among: list[str], most: int) -> list[str]:
        fitting = role.best(among)
        if len(fitting) > most:
            raise several_columns(source, role, fitting)
        free[:] = [column for column in free if column not in fitting]
        return fitting

    # "meal" may hold a time, or whether the person ate it.
    timed = [column for column in _MEAL.best(free) if _holds_times(source.sample(column))]
    meals = meals or claim(_MEAL, timed, 2)
    onsets = onsets or claim(_ONSET, free, 2)
    for role in given:
        single[role] = single.get(role) or next(iter(claim(role, free, 1)), None)
    for column in free:
        if (name := symptom_name(column)) is not None and not _is_other_fact(column, name):
            symptoms[column] = name
    rest = [column for column in free if column not in symptoms]
    unexplained = [each for each in rest if not has_fact_word(each)]
    hinted = [each for each in free if each not in unexplained and not is_plain(each)]
    others = [*foods, *(each for each in rest if each in unexplained or each in hinted)]
    return LineListColumns(
        None if defining else single[_ILL],
        single[_ATTENDED],
        meals,
        onsets,
        single[_INCUBATION],
        symptoms,
        defining,
        others,
        chosen,
        hinted,
        [column for column in rest if column not in others],
        unexplained,
        source.columns,
    )


def _is_other_fact(column: str, name: str) -> bool:
    """Whether this is a symptom's duration or the like, and not the symptom itself."""
    about = containing(f"{_WHEN}|duration|days|hours|episodes|times")
    return bool(name and re.fullmatch(about, words(column)))


def _named_symptom(source: Source, entry: str) -> tuple[str, str]:
    header, equals, meaning = entry.rpartition("=")
    column = source.column(header if equals else entry, "symptom")
    name = symptom_name(meaning if equals else column)
    if equals and not name:
        known = ", ".join(filter(None, SYMPTOM_WORDS))
        raise InputError(f'{named("symptom")}: "{meaning}" is not one of {known}.', "symptom")
    return column, name or ""


def _holds_times(sample: list[str]) -> bool:
    return any(re.search(r"\d\d\d|\d[-/:.h ]|\d ?[ap]m", text) for text in sample)
