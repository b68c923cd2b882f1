"""Past outbreaks as classes, and the model that is trained on them."""

from dataclasses import dataclass

import numpy as np

from assaystat.analyses.outbreak.train.read import PastOutbreaks
from assaystat.core.arrays import Flags, Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.models.outbreak.agent_model import OTHERS, STANDARD, AgentModel, AgentProfile
from assaystat.models.outbreak.experience import agent_profiles, incubation_range
from assaystat.models.outbreak.training import MOST_CLASSES, Training, fewest_for_a_class


@dataclass(frozen=True)
class AgentClasses:
    """The names that are ranked, with the reference first, and each outbreak's."""

    names: tuple[str, ...]
    merged: tuple[str, ...]
    of: Integers
    fewest: int

    @property
    def named(self) -> Flags:
        """Whether each outbreak's class names its agent."""
        return self.of >= bool(self.merged)

    @classmethod
    def merging(cls, records: PastOutbreaks, fewest: int | None) -> AgentClasses:
        """Without two rare agents to merge, the commonest is the reference."""
        agents, counts = records.agents, np.bincount(records.agent_of)
        commonest = np.argsort(-counts, kind="stable").tolist()
        fewest = fewest or fewest_for_a_class(counts)
        vague = [at for at in commonest if agents[at].lower() in ("other", OTHERS)]
        rare = [at for at in commonest if counts[at] < fewest or at in vague]
        if len(rare) == 1 and not vague:
            rare = []  # alone in "others", it would only lose its name
        own = [at for at in commonest if at not in rare]
        names = (*[OTHERS] * bool(rare), *(agents[at] for at in own))
        if len(agents) == 1:
            raise InputError(f'Every outbreak has the agent "{agents[0]}". Training needs two.')
        if len(names) < 2:
            raise InputError(
                f"No agent has the {fewest} outbreaks that a class of its own needs: the "
                f'commonest, "{agents[commonest[0]]}", has {counts.max()}. '
                f"Lower {named('min_outbreaks')}.",
                "min_outbreaks",
            )
        if len(names) > MOST_CLASSES:
            raise InputError(
                f"There would be {len(names)} classes ({listing(names, 5)}), and the limit is "
                f"{MOST_CLASSES}. Raise {named('min_outbreaks')}.",
                "min_outbreaks",
            )
        place = np.zeros(len(agents), dtype=np.intp)
        place[own] = np.arange(len(own)) + bool(rare)
        return cls(names, tuple(agents[at] for at in rare), place[records.agent_of], fewest)


@dataclass(frozen=True)
class TrainedAgents(Training):
    records: PastOutbreaks
    classes: AgentClasses

    @property
    def profiles(self) -> tuple[AgentProfile, ...]:
        """Of the chosen predictors and of the paper's five, chosen or not."""
        columns = {
            name: values
            for term in self.terms
            for name, values in zip(term.names, term.values.T, strict=True)
            if name in self.predictors or (name in STANDARD and np.ptp(values) > 0)
        }
        return agent_profiles(columns, self.records.agents, self.records.agent_of)

    def agent_model(self, origin: str) -> AgentModel:
        return AgentModel(
            self.classes.names,
            self.classes.merged,
            self.predictors,
            self.coefficients,
            self.profiles,
            None if self.records.hours is None else incubation_range(self.records.hours),
            origin,
            {term.name: term.levels for term in self.chosen if term.levels},
        )
