"""The published model, fitted to 529 outbreaks in Japan."""

from dataclasses import replace

import numpy as np

from assaystat.models.outbreak.agent_model import OTHERS, STANDARD, AgentModel, AgentProfile


def _published(agent: str, count: int, mean: list[float], sd: list[float]) -> AgentProfile:
    return AgentProfile(
        agent, count, dict(zip(STANDARD, mean, strict=True)), dict(zip(STANDARD, sd, strict=False))
    )


# Tables 1 and 2 of "Evaluation of multinomial logistic regression models for predicting causative
# pathogens of food poisoning cases" (PMC6115259).
_TABLE_1 = (
    _published("Campylobacter", 139, [62.3, 95.4, 63.2, 9.2, 81.8], [13.5, 10.2, 20.6, 13, 16.1]),
    _published("Norovirus", 138, [36.9, 74.2, 54.6, 59.6, 55.6], [5.6, 15.7, 18.2, 17.3, 18.2]),
    _published(
        "Vibrio parahaemolyticus", 112, [17.4, 96.7, 38.5, 44.2, 84.3], [2.9, 5.8, 18, 18.9, 18.9]
    ),
    _published("Salmonella", 73, [31.6, 94.3, 69.1, 19.2, 73.3], [14.7, 7.8, 22.3, 14.5, 17.5]),
    _published("Staphylococcus aureus", 44, [5, 71.1, 26.3, 70.8, 57], [2.9, 21.4, 21, 25.5, 23.5]),
    _published(
        "Clostridium perfringens", 11, [12.5, 92.1, 6.2, 1.8, 60.3], [1.8, 15.4, 12.3, 1.6, 24.2]
    ),
    _published(
        "Diarrheagenic Escherichia coli",
        10,
        [31.4, 87, 36.9, 19.7, 77.6],
        [17.4, 26.9, 16.9, 17.1, 19.8],
    ),
    _published("Aeromonas hydrophila", 1, [13, 83, 50, 67, 67], []),
    _published("Bacillus cereus", 1, [3.63, 37, 3, 56, 16], []),
)

# The paper's one outbreak of Bacillus cereus was of the vomiting form. The CDC's "Guide to
# Confirming an Etiology in Foodborne Disease Outbreak" gives the diarrheal form the 6 to 24 hours
# and the symptoms (diarrhea, cramps, seldom fever) that Clostridium perfringens has here.
FURTHER_FORMS = (replace(_TABLE_1[5], agent="Bacillus cereus"),)
FORM_NOTES = {
    "Bacillus cereus": "its diarrheal form, which resembles Clostridium perfringens. The table of "
    "profiles has only its vomiting form"
}

# Agents count alike, since the paper's mix is one region's. Aeromonas alone caused one outbreak in
# 529 and is not in the CDC's guide, so it needs five times the evidence. That is a judgement.
EVEN_MIX = tuple(0.2 if each.agent == "Aeromonas hydrophila" else 1.0 for each in _TABLE_1)

# The paper gives no extremes. Five days is over four sd above its slowest agent's mean.
PUBLISHED_HOURS = (1, 120)

PUBLISHED = AgentModel(
    classes=(OTHERS, *(profile.agent for profile in _TABLE_1[:5])),
    merged=tuple(profile.agent for profile in _TABLE_1[5:]),
    predictors=STANDARD,
    coefficients=np.array(
        [
            [0, -15.763, -5.933, -8.441, -8.955, 2.803],
            [0, 0.244, 0.165, -0.114, 0.101, -0.706],
            [0, 0.03, -0.028, 0.085, 0.026, 0.03],
            [0, 0.114, 0.065, 0.026, 0.123, 0.031],
            [0, -0.015, 0.126, 0.078, -0.008, 0.073],
            [0, 0.006, -0.033, 0.017, -0.009, 0.009],
        ]
    ),
    profiles=_TABLE_1,
    incubation_range=PUBLISHED_HOURS,
    origin=(
        "The published model's 86.4% agreement is a leave-one-out cross-validation on 529 Japanese "
        "outbreaks of five or more patients, each caused by one of nine pathogens. "
        "Elsewhere it may be right less often."
    ),
)
