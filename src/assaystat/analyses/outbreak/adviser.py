"""What the advice on an agent rests on: a model, and a region's mix of agents."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from assaystat.analyses.outbreak.model_file import LARGEST, load_model
from assaystat.analyses.outbreak.options import ModelFile
from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.options import Pairs, named
from assaystat.core.wording import listed
from assaystat.models.outbreak.agent_model import AgentModel
from assaystat.models.outbreak.shortlist import regional_mix, usual_mix
from assaystat.tables.spelling import parse_number, words


@dataclass(frozen=True)
class Adviser:
    """`file` names a user's own model. `regional` says that the user gave the `mix`."""

    model: AgentModel
    file: str | None
    mix: Floats
    regional: bool


def load_adviser(path: ModelFile, mix: Pairs) -> Adviser:
    model = load_model(path)
    weights = regional_mix(_frequencies(model, mix)) if mix else usual_mix(model)
    return Adviser(model, None if path is None else Path(path).name, weights, bool(mix))


def _frequencies(model: AgentModel, mix: Pairs) -> Floats:
    agents = [profile.agent for profile in model.profiles]
    given: dict[str, float] = {}
    for pair in mix:
        name, _, text = pair.rpartition("=")
        number = parse_number(text.removesuffix("%").strip())
        if not words(name) or number is None or not 0 <= number < LARGEST:
            raise _bad_mix(f'takes AGENT=NUMBER, such as Salmonella=30, not "{pair}"')
        agent = _agent(name, agents)
        if agent in given:
            raise _bad_mix(f"gives {agent} twice")
        given[agent] = number
    if not any(given.values()):
        raise _bad_mix("needs a number above zero for some agent")
    return np.array([given.get(agent, 0.0) for agent in agents])


def _agent(name: str, agents: list[str]) -> str:
    """The agent of this name, or the only one that it abbreviates, as "E. coli" does."""
    parts = words(name).split()
    matches = [agent for agent in agents if words(agent) == words(name)] or [
        agent
        for agent in agents
        if all(any(word.startswith(part) for word in words(agent).split()) for part in parts)
    ]
    if len(matches) != 1:
        raise _bad_mix(f'names "{name}", which is not plainly one of {listed(agents)}')
    return matches[0]


def _bad_mix(problem: str) -> InputError:
    return InputError(f"{named('mix')} {problem}.", "mix")
