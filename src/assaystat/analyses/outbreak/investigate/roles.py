"""Sorts the yes/no columns into foods, symptoms and results of illness, by who said yes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assaystat.analyses.outbreak.investigate.columns import LineListColumns
from assaystat.analyses.outbreak.investigate.hints import has_food_word
from assaystat.analyses.outbreak.investigate.people import any_yes, telling_symptoms
from assaystat.analyses.outbreak.investigate.unnamed import check_not_illness
from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.models.outbreak.agent_model import SYMPTOMS
from assaystat.models.outbreak.consequences import RARE, UNCOMMON, Illness
from assaystat.tables.rows.answers import Codes, read_answers
from assaystat.tables.rows.rows import Rows


def settle_roles(rows: Rows, layout: LineListColumns, codes: Codes) -> LineListColumns:
    """The layout once the answers have been held against the headers, over all groups."""
    count = rows.count * 1.0
    answers = {}
    for column in [*layout.symptoms, *layout.others]:
        portions = column not in layout.hinted or has_food_word(column)
        if (read := read_answers(rows, column, codes, portions=portions)).are_answers(count):
            answers[column] = read.values
    illness = Illness(_who_was_ill(rows, layout, codes, answers), count)
    unnamed = [each for each in layout.others if each in answers and each not in layout.named]
    if not (layout.ill or layout.defining):
        check_not_illness(rows.name, {c: answers[c] for c in unnamed}, illness.ill == 1, count)

    hinted = [column for column in layout.hinted if column in answers]
    following = [
        column
        for column in dict.fromkeys([*hinted, *unnamed])
        if _follows(illness, answers[column], column in hinted, has_food_word(column))
    ]
    plain = [each for each in answers if each in layout.others or each in hinted]
    menu = [each for each in plain if each not in following]
    alone = len(following) == 1 and not any(illness.goes_with(answers[each]) for each in menu)
    placed = _among_foods(layout, menu, alone)
    following = [column for column in following if column not in placed]
    dropped = [*following, *(column for column in layout.hinted if column not in answers)]
    foods = [each for each in dict.fromkeys([*layout.others, *hinted]) if each not in dropped]
    symptoms = {column: name for column, name in layout.symptoms.items() if column not in foods}

    dishes = {column: answers[column] for column in foods if column in answers}
    lacking = not set(SYMPTOMS) <= set(symptoms.values())
    doubtful = [
        column
        for column in following
        if (lacking and column not in hinted)
        or (
            illness.goes_with(answers[column])
            and illness.could_be_due_to(answers[column], dishes.values())
        )
    ]
    leader = illness.false_leader(dishes)
    if leader and leader not in layout.named:
        share = RARE if has_food_word(leader) else UNCOMMON
        doubtful += [leader] if illness.spares_the_well(dishes[leader], share) else []

    # Where symptoms say who is a case, the well are expected to have had the milder ones.
    common = [
        column
        for column in symptoms
        if layout.ill
        and column in answers.keys() - layout.named
        and not illness.spares_the_well(answers[column], UNCOMMON)
    ]
    overruled = [column for column in hinted if column in menu and not has_food_word(column)]
    by_place = [column for column in plain if column in foods and column not in (*menu, *doubtful)]
    return replace(
        layout,
        symptoms={column: name for column, name in symptoms.items() if column not in doubtful},
        others=[column for column in layout.order if column in foods and column not in doubtful],
        passed_over=[*layout.passed_over, *(each for each in dropped if each not in symptoms)],
        doubtful=doubtful,
        notes=_warnings(
            ("Not taken as food, since few", [c for c in following if c not in symptoms]),
            ("Taken as a symptom, since few", [c for c in following if c in symptoms]),
            ("Taken as a symptom, though many", common),
            ("Taken as food, since many", overruled),
            ("Taken as food for its place beside the other foods, though few", by_place),
        ),
    )


def check_settled(name: str, layout: LineListColumns) -> None:
    if layout.doubtful:
        first, each = layout.doubtful[0], "each" if layout.doubtful[1:] else "it"
        raise InputError(
            f"In {name}, almost only the ill said yes to {listing(layout.doubtful, 30)}. That fits "
            "a symptom, a result of illness, or a dish that made nearly all its eaters ill. Say "
            f"which {each} is: {named('food', first)} for a dish, {named('symptom', first)} for a "
            f"symptom, or {named('ignore', first)}. For the prediction to use a symptom, add "
            f"which it is ({', '.join(SYMPTOMS)}), as in {named('symptom', f'{first}=fever')}.",
            "food",
        )


def _follows(illness: Illness, answers: Floats, hinted: bool, edible: bool) -> bool:
    """With no hint in the header, or one each way, the answers must be clear."""
    if hinted != edible:
        return hinted and illness.spares_the_well(answers, UNCOMMON)
    return illness.spares_the_well(answers, RARE) and illness.goes_with(answers)


def _among_foods(layout: LineListColumns, menu: list[str], alone: bool) -> Sequence[str]:
    """The run of columns that holds the foods, if the list keeps them apart from its symptoms.

    A result of illness may well stand at either end of the run. The column just before it counts
    only if the symptoms come later, and it `alone` could explain the illness.
    """
    place = {column: at for at, column in enumerate(layout.order)}
    foods = [place[column] for column in menu]
    signs = [place[column] for column in layout.symptoms if column not in layout.hinted]
    if min(len(foods), len(signs)) < 2:
        return []
    first, last = min(foods), max(foods)
    illness = [place[each] for each in (layout.ill, layout.incubation, *layout.onset) if each]
    if (min(signs) < last and first < max(signs)) or any(first < at < last for at in illness):
        return []
    return layout.order[max(first - (alone and last < min(signs)), 0) : last]


def _warnings(*verdicts: tuple[str, list[str]]) -> list[Note]:
    advice = f"Change that with {named('food')}, {named('symptom')} or {named('ignore')}."
    return [
        Note("warning", f"{verdict} of the well said yes: {listing(columns, 30)}. {advice}")
        for verdict, columns in verdicts
        if columns
    ]


def _who_was_ill(
    rows: Rows, layout: LineListColumns, codes: Codes, answers: dict[str, Floats]
) -> Floats:
    """Without a column for it, only the symptoms that are beyond doubt may say."""
    if layout.ill:
        ill = read_answers(rows, layout.ill, codes).values
    else:
        times = [] if layout.defining else filter(None, [*layout.onset, layout.incubation])
        timed = any_yes([(rows.text(column)[1] >= 0) * 1.0 for column in times], len(rows))
        sure = [each for each in layout.symptoms if each in answers and each not in layout.hinted]
        signs = [
            answers[c] for c in telling_symptoms(layout, sure, bool(timed.any())) if c in answers
        ]
        ill = (any_yes(signs, len(rows)) | timed) * 1.0
        if not ill.any():
            return np.full(len(rows), np.nan)
    if layout.attended:
        return np.where(read_answers(rows, layout.attended, codes).values == 0, np.nan, ill)
    return ill
