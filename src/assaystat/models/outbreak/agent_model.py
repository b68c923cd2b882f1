"""A model of which agent caused an outbreak, with the experience that it rests on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from assaystat.core.arrays import Floats

INCUBATION = "incubation"
SYMPTOMS = ("diarrhea", "fever", "vomiting", "abdominal_pain")
STANDARD = (INCUBATION, *SYMPTOMS)
PATIENTS = "patients"
OTHERS = "others"


@dataclass(frozen=True)
class AgentProfile:
    """One agent's outbreaks, before any merging: their number, and each value's mean and sd.

    Every predictor has a mean. Values that the model dropped may be kept too, and then still
    guard it. `sd` leaves out what is unknown, as it is for an agent that was seen once.
    """

    agent: str
    count: int
    mean: Mapping[str, float]
    sd: Mapping[str, float]


@dataclass(frozen=True)
class AgentModel:
    """A multinomial logit of the agent. Incubation is in hours and symptoms are in percent.

    Attributes:
        classes: The names that are ranked, with the reference first.
        merged: The agents that the reference stands for; empty if it is a single agent.
        predictors: The names of the values that the formula uses.
        coefficients: A row for the intercept and then one for each predictor, with a column for
            each class. The reference's column is zero.
        profiles: One for each agent, whether it has its own class or was merged.
        incubation_range: The hours outside which no ranking is given; None if it knows no
            incubation times.
        origin: Sentences on where the model comes from, and how often it is right.
        levels: For each column of levels, all of them. Each but the first is a predictor, named
            `COLUMN=LEVEL`.
    """

    classes: tuple[str, ...]
    merged: tuple[str, ...]
    predictors: tuple[str, ...]
    coefficients: Floats
    profiles: tuple[AgentProfile, ...]
    incubation_range: tuple[float, float] | None
    origin: str
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def described(self) -> tuple[str, ...]:
        """The values that every profile describes: the predictors, and any that were dropped."""
        names = dict.fromkeys([*STANDARD, *self.profiles[0].mean])
        return tuple(name for name in names if all(name in each.mean for each in self.profiles))

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """Every value that the formula or its guards can use."""
        guarded = (INCUBATION,) if self.incubation_range else ()
        return tuple(dict.fromkeys([*guarded, *self.described]))
