"""A study as the model that `predict` uses, with the experience that guards it."""

import numpy as np

from assaystat.analyses.outbreak.agent_model import (
    INCUBATION,
    PUBLISHED,
    STANDARD,
    AgentModel,
    Profile,
)
from assaystat.analyses.outbreak.train.records import Records
from assaystat.analyses.outbreak.train.study import Study
from assaystat.core.arrays import Floats

_MARGIN = 1.25
_SUPPORT = 5
# With this spread, a rare answer to a yes-or-no question does not make an outbreak foreign.
_INDICATOR_SD = 0.5


def agent_model(study: Study, origin: str) -> AgentModel:
    return AgentModel(
        study.classes.names,
        study.classes.merged,
        study.predictors,
        study.coefficients,
        profiles(study),
        incubation_range(study.records),
        origin,
        {term.name: term.levels for term in study.chosen if term.levels},
    )


def profiles(study: Study) -> tuple[Profile, ...]:
    """Of the chosen predictors and of the paper's five, chosen or not. The commonest is first."""
    records = study.records
    columns = {
        name: values
        for term in records.terms
        for name, values in zip(term.names, term.values.T, strict=True)
        if name in study.predictors or (name in STANDARD and np.ptp(values) > 0)
    }
    indicators = {name for name, values in columns.items() if np.isin(values, (0, 1)).all()}
    found = []
    for code, agent in enumerate(records.agents):
        own = np.flatnonzero(records.agent_of == code)
        mean = {name: float(values[own].mean()) for name, values in columns.items()}
        sd = {
            name: _INDICATOR_SD if name in indicators else float(values[own].std(ddof=1))
            for name, values in columns.items()
            if len(own) > 1
        }
        found.append(Profile(agent, len(own), mean, sd))
    return tuple(sorted(found, key=lambda profile: -profile.count))


def hours(records: Records) -> Floats | None:
    return next((term.values[:, 0] for term in records.terms if term.name == INCUBATION), None)


def incubation_range(records: Records) -> tuple[float, float] | None:
    """The times seen, with a margin. It takes several outbreaks to pass the published range."""
    if (seen := hours(records)) is None or PUBLISHED.incubation_range is None:
        return None
    low, high = PUBLISHED.incubation_range
    ordered = np.sort(seen)
    shortest, longest = ordered[:_SUPPORT], ordered[-_SUPPORT:]
    return (
        float(max(shortest[0] / _MARGIN, min(low, shortest[-1]))),
        float(min(longest[-1] * _MARGIN, max(high, longest[0]))),
    )
