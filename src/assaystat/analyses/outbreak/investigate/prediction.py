"""The likely agent, from the cases' symptoms and incubation times."""

import re

import numpy as np

from assaystat.analyses.outbreak.adviser import Adviser
from assaystat.analyses.outbreak.assessment import assess
from assaystat.analyses.outbreak.investigate.columns import LineListColumns
from assaystat.analyses.outbreak.investigate.course import symptom_share
from assaystat.analyses.outbreak.investigate.exposures import Exposures
from assaystat.analyses.outbreak.investigate.timing import Timing
from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.analyses.outbreak.wording import sign_notes
from assaystat.core.result import Note, Result
from assaystat.models.outbreak.agent_model import INCUBATION, SYMPTOMS
from assaystat.tables.columns.roles import containing
from assaystat.tables.spelling import words

_FOOD_SIGNS = ("mushrooms", "fish")


def predict_agent(
    adviser: Adviser, layout: LineListColumns, exposures: Exposures, timing: Timing
) -> Result:
    people = exposures.people
    shares: dict[str, float | None] = {}
    for name in dict.fromkeys(layout.symptoms[column] for column in people.symptoms):
        # Cramps and abdominal pain, asked apart, are one symptom to the model.
        alike = [
            each for column, each in people.symptoms.items() if layout.symptoms[column] == name
        ]
        shares[name] = symptom_share(people, np.fmax.reduce(alike))[2]
    values = {INCUBATION: timing.sure_mean, **{name: shares.get(name) for name in SYMPTOMS}}
    signs = [name for name in SIGNS if shares.get(name)]
    for dish in exposures.suspects:
        signs += [
            name
            for name in _FOOD_SIGNS
            if re.fullmatch(containing(SIGNS[name].header), words(dish.name))
        ]
    if all(value is None for value in values.values()):
        text = (
            "No agent is predicted: that needs incubation times, diarrhea, fever, vomiting or pain."
        )
        return Result("", (*sign_notes(signs), Note("answer", text)), ())
    return assess(adviser, values, signs, people.number(people.cases))
