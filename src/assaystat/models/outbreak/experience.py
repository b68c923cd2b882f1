"""The experience that guards a trained model: each agent's profile, and the times seen."""

from collections.abc import Mapping, Sequence

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.outbreak.agent_model import AgentProfile
from assaystat.models.outbreak.published import PUBLISHED_HOURS

# The next outbreak may lie a little beyond those seen.
_MARGIN = 1.25
# It takes several outbreaks to pass the published range, so that one mistyped time cannot.
_SUPPORT = 5
# With this spread, a rare answer to a yes-or-no question does not make an outbreak foreign.
_INDICATOR_SD = 0.5


def agent_profiles(
    columns: Mapping[str, Floats], agents: Sequence[str], agent_of: Integers
) -> tuple[AgentProfile, ...]:
    """The commonest agent is first."""
    indicators = {name for name, values in columns.items() if np.isin(values, (0, 1)).all()}
    found = []
    for code, agent in enumerate(agents):
        own = np.flatnonzero(agent_of == code)
        mean = {name: float(values[own].mean()) for name, values in columns.items()}
        sd = {
            name: _INDICATOR_SD if name in indicators else float(values[own].std(ddof=1))
            for name, values in columns.items()
            if len(own) > 1
        }
        found.append(AgentProfile(agent, len(own), mean, sd))
    return tuple(sorted(found, key=lambda profile: -profile.count))


def incubation_range(hours: Floats) -> tuple[float, float]:
    low, high = PUBLISHED_HOURS
    ordered = np.sort(hours)
    shortest, longest = ordered[:_SUPPORT], ordered[-_SUPPORT:]
    return (
        float(max(shortest[0] / _MARGIN, min(low, shortest[-1]))),
        float(min(longest[-1] * _MARGIN, max(high, longest[0]))),
    )
